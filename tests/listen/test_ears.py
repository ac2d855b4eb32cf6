from itertools import pairwise
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitting.marking import melody_of
from sideman.listen.ears import Ears, as_messages, hear_messages, phrases_in
from sideman.music.heard_events import ChordStruck, NoteEnd, NoteStart, Pause, PhraseEnd
from sideman.music.notes import Note

SCALE = [72, 71, 69, 67, 65, 64, 62, 60]


def line(pitches, gap_s=0.25, held_s=0.2, start_s=0.0):
    return [Note(start_s + i * gap_s, held_s, pitch) for i, pitch in enumerate(pitches)]


def heard(kind, messages):
    return [(at_s, event) for at_s, event in hear_messages(sorted(messages)) if isinstance(event, kind)]


def pitches(notes):
    return [note.pitch for note in notes]


def pedal(at_s, value):
    return at_s, bytes((0xB0, 64, value))


@pytest.mark.parametrize("held_s", [0.05, 0.25, 0.35])
def test_a_single_line_comes_through_whole_within_30_ms(held_s):
    starts = heard(NoteStart, as_messages(line(SCALE, held_s=held_s)))
    assert [event.pitch for _, event in starts] == SCALE
    assert max(at_s - event.onset_s for at_s, event in starts) == pytest.approx(0.03)


def test_a_slurred_leap_of_two_octaves_down_is_kept():
    assert pitches(melody_of(as_messages(line([84, 60, 84], held_s=0.31)))) == [84, 60, 84]


def test_left_hand_chords_are_not_melody_even_in_its_gaps():
    tune = line([72, 74, 76, 77, 79, 77], gap_s=0.8, held_s=0.4)
    chords = [Note(at_s, 0.3, pitch, 60) for at_s in (0, 1.3, 2.1, 2.9) for pitch in (48, 52, 58)]
    assert pitches(melody_of(as_messages(tune + chords))) == pitches(tune)


def test_a_spread_chord_is_told_once_with_all_its_keys():
    chord = [Note(1 + 0.015 * i, 0.5, pitch) for i, pitch in enumerate((55, 48, 64, 60))]
    assert [event for _, event in heard(ChordStruck, as_messages(chord))] == [ChordStruck("file", 1, (48, 55, 60, 64))]


def test_clock_sensing_drums_and_velocity_zero_do_no_harm():
    clean = as_messages(line(SCALE))
    odd = [(at_s, bytes((0x90, data[1], data[2]))) for at_s, data in clean]
    noise = (b"\xf8", b"\xfe", b"\xe0\x00\x41", b"\xd0\x20", b"\x99\x51\x64", b"\xb0\x01\x40", b"")
    odd += [(i / 50, noise[i % len(noise)]) for i in range(90)]
    assert melody_of(sorted(odd)) == melody_of(clean)


def test_a_key_struck_again_without_a_release_is_two_notes():
    notes = melody_of([(0, b"\x90\x3c\x50"), (0.5, b"\x90\x3c\x40"), (0.75, b"\x80\x3c\x00")])
    assert notes == [Note(0, 0.5, 60, 80), Note(0.5, 0.25, 60, 64)]


def test_the_pedal_carries_a_note_until_it_is_half_way_up():
    messages = [*as_messages([Note(0, 0.1, 60)]), pedal(0.05, 100), pedal(0.3, 70), pedal(0.6, 50)]
    assert melody_of(sorted(messages)) == [Note(0, 0.6, 60)]


def test_a_foot_left_on_the_pedal_does_not_hold_up_the_answer():
    ((at_s, _),) = heard(PhraseEnd, [pedal(0, 127), *as_messages(line(SCALE)), pedal(60, 0)])
    assert at_s < 1.75 + 1.5


def test_a_note_whose_release_was_lost_ends_by_itself():
    assert melody_of([(0, b"\x90\x3c\x50"), pedal(100, 0)]) == [Note(0, 12, 60)]


def test_silence_cuts_phrases_and_a_breath_does_not():
    notes = line(SCALE) + line(SCALE, start_s=2.25) + line(SCALE[:3], start_s=6)
    assert [len(phrase) for phrase in phrases_in(notes)] == [16, 3]


def test_the_wait_is_longer_after_slow_and_after_uneven_playing():
    def wait_s(gaps_s):
        notes = [Note(sum(gaps_s[:i]), 0.1, 60 + i) for i in range(len(gaps_s) + 1)]
        ((at_s, _),) = heard(PhraseEnd, as_messages(notes))
        return at_s - notes[-1].end_s

    assert wait_s([0.12] * 12) < wait_s([0.3] * 12) < wait_s([0.15, 0.45] * 6)


def test_one_pause_gives_a_quarter_of_a_second_of_notice():
    messages = as_messages(line(SCALE))
    ((paused_s, pause),), ((ended_s, end),) = heard(Pause, messages), heard(PhraseEnd, messages)
    assert pause.ends_at_s == end.at_s == ended_s == pytest.approx(paused_s + 0.25)
    assert pitches(pause.notes) == SCALE


def test_two_players_have_their_own_phrases():
    ears = Ears()
    for source, notes in (("piano", line(SCALE)), ("guitar", line([50, 52]))):
        for at_s, data in as_messages(notes):
            ears.midi(source, data, at_s)
    ends = {event.source: pitches(event.notes) for _, event in ears.until(inf) if isinstance(event, PhraseEnd)}
    assert ends == {"piano": SCALE, "guitar": [50, 52]}


def test_unplugging_ends_the_note_of_a_port_and_of_a_microphone():
    ears = Ears()
    ears.midi("piano", b"\x90\x3c\x50", 0)
    ears.note(NoteStart("mic", 0.5, 62, 70), 0.6)
    ears.tick(0.9)
    assert ears.lost("piano", 1) == [NoteEnd("piano", Note(0, 1, 60))]
    assert ears.lost("mic", 1) == [NoteEnd("mic", Note(0.5, 0.5, 62, 70))]


def with_our_notes(ours, incoming):
    """The pitches heard, and those struck, while we send `ours`."""
    struck, events = [], []
    ears = Ears(lambda _onset_s, _velocity, pitch, _drum: struck.append(pitch))
    for at_s, comes_in, data in sorted([(s, 0, d) for s, d in ours] + [(s, 1, d) for s, d in incoming]):
        events += ears.midi("piano", data, at_s) if comes_in else ears.sent(data, at_s) or []
    events += ears.tick(100)
    return [event.pitch for event in events if isinstance(event, NoteStart)], struck


@pytest.mark.parametrize("channel", [0, 3])
def test_echoes_are_ignored_while_the_human_is_heard(channel):
    ours = as_messages(line(SCALE * 2))
    echoes = [(at_s + 0.01, bytes((data[0] | channel, *data[1:]))) for at_s, data in ours]
    human = [Note(0.6, 0.2, 80), Note(1.02, 0.1, 65)]  # The second is in unison with ours.
    assert with_our_notes(ours, echoes + as_messages(human)) == ([80, 65], [80, 65])


def test_a_human_who_happens_on_our_very_note_is_heard_when_the_synth_does_not_echo():
    ours = as_messages(line(SCALE * 3))
    assert with_our_notes(ours, as_messages(line(SCALE[:3], start_s=2.005)))[0] == SCALE[:3]


def test_a_human_in_unison_from_the_first_note_is_heard():
    human = [Note(note.onset_s + 0.01, 0.2, note.pitch, 71) for note in line(SCALE)]
    assert with_our_notes(as_messages(line(SCALE)), as_messages(human))[0] == SCALE


messages = st.tuples(
    st.sampled_from([0x80, 0x81, 0x90, 0x90, 0x91, 0xB0, 0xE0]), st.sampled_from([2, 36, 60, 62, 64, 80, 123])
)


@given(st.lists(st.tuples(st.sampled_from([0, 0.01, 0.03, 0.1, 0.5, 13]), messages, st.sampled_from([0, 50, 127]))))
def test_any_playing_gives_one_line_in_time_order_and_all_of_it_in_phrases(steps):
    at_s = 0
    told = list(hear_messages([(at_s := at_s + gap_s, bytes((*head, value))) for gap_s, head, value in steps]))
    assert [at_s for at_s, _ in told] == sorted(at_s for at_s, _ in told)
    kinds = [type(event) for _, event in told if isinstance(event, NoteStart | NoteEnd)]
    assert kinds == [NoteStart, NoteEnd] * (len(kinds) // 2)
    notes = [event.note for _, event in told if isinstance(event, NoteEnd)]
    assert all(a.onset_s <= b.onset_s for a, b in pairwise(notes))
    assert [note for _, event in told if isinstance(event, PhraseEnd) for note in event.notes] == notes
