import pickle
from math import sqrt
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sideman.music.notes import Note
from sideman.robot.arm_planner import ArmPlanner
from sideman_shared import protocol
from tests.robot.fuzz import broken_limits, frames_in
from tests.robot.stand import PAPER, SOLENOIDS, Stand, audit


def heard(stand):
    return [(round(hit.onset_s, 4), hit.pitch) for hit in stand.hits]


def test_soft_and_loud_notes_land_on_their_time_with_their_dynamics():
    notes = [Note(0.5 + place / 4, 0.1, 67 + place, 1 + 11 * place) for place in range(12)]
    stand = Stand().play(notes)
    assert heard(stand) == [(note.onset_s, note.pitch) for note in notes]
    assert [hit.velocity for hit in stand.hits] == [note.velocity for note in notes]
    assert pickle.loads(pickle.dumps(stand.commands)) == stand.commands


def test_the_body_gives_the_times_of_steady_acceleration():
    body = PAPER.body()
    assert body.gaps_s[0][0] == pytest.approx(1 / 11, abs=0.001)
    assert body.gaps_s[5][6] == pytest.approx(2 * sqrt(0.04 / 30) + 0.02, abs=0.001)
    assert body.gaps_s[5][11] == pytest.approx(0.24 / 2.5 + 2.5 / 30 + 0.02, abs=0.0015)
    assert body.gaps_s[4][5] == 0


def test_the_longest_reach_is_on_time_with_the_notice_that_the_body_asks_for():
    stand = Stand()
    stand.notice_s = PAPER.body().lead_s
    assert heard(stand.play([Note(1, 0.1, 72), Note(2, 0.1, 78)])) == [(1, 72), (2, 78)]


def test_two_notes_a_little_too_close_are_eased_apart():
    first, second = Stand().play([Note(1, 0.05, 72), Note(1.06, 0.05, 73)]).hits  # The slide needs 93 ms.
    assert first.onset_s == pytest.approx(0.98, abs=1e-4) and 1.073 < second.onset_s <= 1.08


def test_one_far_note_is_given_up_for_two_near_ones():
    stand = Stand().play([Note(1, 0.1, 72), Note(1.2, 0.1, 78), Note(1.26, 0.1, 72), Note(1.34, 0.1, 72)])
    assert [(drop.note.pitch, drop.why) for drop in stand.drops] == [(78, "too fast for the arm")]


@pytest.mark.parametrize("accent", [0, 1])
def test_of_two_that_clash_the_long_loud_one_is_kept(accent):
    notes = [Note(1, 0.03, 72, 50), Note(1.03, 0.03, 76, 50)]
    notes[accent] = Note(notes[accent].onset_s, 0.4, notes[accent].pitch, 110)
    assert heard(Stand().play(notes)) == [(notes[accent].onset_s, notes[accent].pitch)]


def test_a_chord_beyond_the_supply_keeps_its_top_notes():
    stand = Stand(SOLENOIDS).play([Note(1, 0.5, pitch, 127) for pitch in range(70, 76)])
    assert sorted(heard(stand)) == [(1, 72), (1, 73), (1, 74), (1, 75)]
    assert {drop.why for drop in stand.drops} == {"too many coils at once"}


@pytest.mark.parametrize("velocity", [1, 127])
@pytest.mark.parametrize("coils", [2, 4, 8])
@pytest.mark.parametrize("spare_s", [0, 0.2])
def test_whole_chords_are_on_time_at_the_shortest_notice_and_at_more(spare_s, coils, velocity):
    rig = replace(SOLENOIDS, coils_together=coils)
    stand = Stand(rig, cable={"seed": 1})
    stand.notice_s = rig.body().lead_s + spare_s
    notes = [Note(1 + 0.31 * chord, 0.1, 67 + place, velocity) for chord in range(12) for place in range(coils)]
    assert [hit.onset_s for hit in stand.play(notes).hits] == pytest.approx([note.onset_s for note in notes], abs=5e-4)


def test_more_notes_than_the_board_can_read_are_thinned_out_by_the_planner():
    rig = replace(SOLENOIDS, coils_together=8)
    stand = Stand(rig).play([Note(1 + place / 300, 0.1, 67 + place % 23, 1) for place in range(600)])
    assert (stand.missed, stand.losses) == ([], []) and len(stand.hits) > 200


def test_in_a_fast_passage_no_move_has_to_be_sent_twice():
    stand, random, written = Stand(), Random(1), bytearray()
    write = stand.robot.write
    stand.robot.write = lambda data, now_s: (written.extend(data), write(data, now_s))
    stand.play([Note(1 + place * 0.055, 0.1, random.choice([67, 68, 72, 73]), 80) for place in range(200)])
    sequences = [frame[1] for frame in frames_in(written) if frame[0] == protocol.MOVE]
    assert len(sequences) == len(set(sequences)) > 50 and not stand.missed


def test_a_long_roll_thins_out_before_the_board_has_to_refuse():
    stand = Stand(drift_ppm=-100).play([Note(1 + place / 10.5, 0.1, 67, 127) for place in range(450)])
    assert "the coil must cool" in {drop.why for drop in stand.drops}
    assert (stand.missed, broken_limits(PAPER, stand.board)) == ([], [])


def test_notes_in_the_past_or_off_the_rig_are_dropped():
    plan = ArmPlanner(PAPER).plan([Note(-5, 1, 67), Note(-4.7, 1, 20)], -4.9)
    assert (plan.decided, {drop.why for drop in plan.drops}) == (2, {"too little notice", "no such bar"})


@pytest.mark.parametrize(("now_s", "taken"), [(0.974, 1), (0.976, 0)])
def test_a_strike_can_be_taken_back_until_ten_milliseconds_before_its_pulse(now_s, taken):
    stand = Stand(cable={"seed": 1})
    stand.notes.append(Note(1, 0.1, 72, 127))
    stand.run_until(now_s)
    commands, strikes = stand.planner.cancel(now_s)
    stand.send(*commands)
    stand.play([Note(1.3, 0.1, 74)])
    assert (len(strikes), len(stand.hits), stand.missed) == (taken, 2 - taken, [])


def test_a_count_in_lifts_the_big_arm_in_silence():
    stand = Stand()
    for beat_s in (0.5, 1.0, 1.5, 2.0):
        stand.send(*stand.planner.cue(beat_s, 0.0))
    stand.play([Note(1.2, 0.1, 75), Note(2.5, 0.1, 67)])
    assert [round(pulse.end_s, 3) for pulse in stand.board.pulses if pulse.arm == 0][:4] == [0.5, 1.0, 1.5, 2.0]
    assert heard(stand) == [(1.2, 75), (2.5, 67)]


def test_there_is_no_cue_without_a_free_big_arm():
    planner = ArmPlanner(PAPER)
    planner.plan([Note(0.3, 0.1, 67)], 0.0)
    assert planner.cue(0.4, 0.0) == ArmPlanner(SOLENOIDS).cue(0.4, 0.0) == []


def test_a_bar_sounds_only_where_and_when_the_mechanics_really_put_the_mallet():
    left, right = PAPER.arms
    slow = replace(left, striker=replace(left.striker, delays_ms=((1, 47.0),)))
    askew = replace(right, positions_mm=(220.0, *right.positions_mm[1:]))
    stand = Stand(truth=replace(PAPER, arms=(slow, askew))).play([Note(1, 0.1, 67, 127), Note(2, 0.1, 72)])
    assert heard(stand) == [(1.007, 67)]


@given(
    st.sampled_from([PAPER, SOLENOIDS, replace(PAPER, coils_together=1)]),
    st.lists(st.tuples(st.integers(0, 150), st.integers(67, 78), st.integers(1, 127)), min_size=1, max_size=40),
    st.sampled_from([0.03, 0.1, 0.23, 0.45]),
)
def test_the_board_plays_all_that_is_planned_and_no_note_moves_over_20_ms(rig, played, notice_s):
    notes, at_s = [], 0.5
    for gap_ms, pitch, velocity in played:
        at_s += gap_ms / 1000
        notes.append(Note(at_s, 0.1, pitch, velocity))
    stand = Stand(rig)
    stand.notice_s = notice_s
    found = audit(stand.play(notes))
    assert (stand.missed, found.unreported, found.uncalled_for, broken_limits(rig, stand.board)) == ([], 0, 0, [])
    assert len(stand.hits) + len(stand.drops) == len(notes)
    for hit in stand.hits:
        assert any(note.pitch == hit.pitch and abs(note.onset_s - hit.onset_s) < 0.02001 for note in notes)
