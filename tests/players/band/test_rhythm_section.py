from dataclasses import replace
from itertools import groupby, pairwise
from random import Random
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideman.music.feel import FEELS
from sideman.music.notes import BeatNote
from sideman.music.tune import Tune
from sideman.players.band.band import Band
from tests.bandstand import chart_of, on_grid, perform, slots_of

RIDE, HAT_FOOT, RIM, CRASH, TOMS_AND_SNARE = 51, 44, 37, 49, {38, 41, 45, 48}
QUALITIES = "|m|7|maj7|m7|m7b5|dim7|dim|aug|6|m6|13|7b9|7#9|7alt|7#11|7sus|sus2|5|mMaj7|m11|maj7#5|7b9sus|/E|m7/Bb|add9"
SYMBOLS = st.just("N.C.") | st.builds(
    str.__add__, st.sampled_from(["C", "Eb", "F#", "A"]), st.sampled_from(QUALITIES.split("|"))
)
METERS = [(4, 4), (3, 4), (5, 4), (6, 8), (12, 8), (2, 4), (1, 4), (7, 8), (2, 2), (6, 4), (9, 8), (13, 8)]


def play(chart=None, feel="swing", choruses=1, energy=None, exact=False, **options):
    chart = chart or chart_of()
    slots = slots_of(chart, ["rest"] * choruses)
    slots = slots if energy is None else [replace(slot, energy=energy) for slot in slots]
    parts = perform(Tune(chart, feel), slots, **options)
    return parts if exact else {part: on_grid(notes) for part, notes in parts.items()}


def chords(notes, until):
    return [[note.pitch for note in same] for beat, same in groupby(notes, lambda note: note.beat) if beat < until]


@given(
    st.lists(st.lists(SYMBOLS, min_size=1, max_size=5), min_size=1, max_size=6),
    st.sampled_from(METERS),
    st.sampled_from(list(FEELS)),
    st.sampled_from([40, 140, 320]),
)
def test_any_chart_gives_playable_notes(bars, meter, feel, tempo_bpm):
    chart = chart_of("|".join(map(" ".join, bars)), meter, tempo_bpm=tempo_bpm)
    parts = play(chart, feel, choruses=4, exact=True)
    end = (4 * len(bars) + 1) * chart.bars[0].meter.beats
    for notes in parts.values():
        assert all(0 <= n.beat < n.end_beat <= end + 1e-9 and 0 < n.velocity < 128 for n in notes)
        by_pitch = sorted(notes, key=lambda note: (note.pitch, note.beat))
        assert all(a.end_beat <= b.beat + 1e-9 for a, b in pairwise(by_pitch) if a.pitch == b.pitch)
    assert all(28 <= note.pitch <= 55 for note in parts.get("bass", []))
    assert all(a.end_beat <= b.beat + 1e-9 for a, b in pairwise(parts.get("bass", [])))


@pytest.mark.parametrize("feel", sorted(set(FEELS) - {"swing", "mambo"}))
def test_bass_starts_each_chord_on_its_root_or_slash_note(feel):
    bass = {n.beat: n.pitch % 12 for n in play(chart_of("C | F/A | Dm7 G7 | Eb7"), feel, energy=0.5)["bass"]}
    assert [bass[beat] for beat in (0, 4, 8, 10, 12)] == [0, 9, 2, 7, 3]


def test_walk_has_a_note_on_every_beat_and_leads_to_the_next_root():
    walk = [note for note in play(choruses=6)["bass"] if note.beat % 1 == 0]
    assert [note.beat for note in walk] == list(range(6 * 48 + 1))
    arrivals = [abs(b.pitch - a.pitch) for a, b in pairwise(walk[:-1]) if b.beat % 4 == 0]
    assert set(arrivals) <= {1, 2, 5, 7}
    assert 0.5 < mean(step <= 2 for step in arrivals) < 0.9


def test_two_feel_is_mostly_half_notes():
    assert 2 <= len(play(feel="two-feel", choruses=4, energy=0.4)["bass"]) / 48 < 2.8


def test_choruses_differ_but_a_seed_repeats():
    parts = play(choruses=2, energy=0.5)
    for notes in parts.values():
        first, second = ([(round(n.beat % 48, 2), n.pitch) for n in notes if n.beat // 48 == i] for i in (0, 1))
        assert first != second
    assert parts == play(choruses=2, energy=0.5)


@pytest.mark.parametrize("feel", FEELS)
def test_piano_sounds_the_third_and_seventh_of_every_chord(feel):
    piano = play(chart_of("Dm7 G7 | Cmaj7 | Bm7b5 E7alt | Am6", tempo_bpm=FEELS[feel].tempo_bpm), feel, 8, 0.8)["piano"]
    guides = {(0, 2): {5, 0}, (2, 4): {11, 5}, (4, 8): {4, 11}, (8, 10): {2, 9}, (10, 12): {8, 2}, (12, 16): {0, 6}}
    for top in range(0, 8 * 16, 16):
        for (start, end), classes in guides.items():
            assert classes <= {n.pitch % 12 for n in piano if top + start - 0.5 <= n.beat < top + end - 0.5}


def test_piano_voices_move_by_small_steps():
    voicings = [chord for chord in chords(play(choruses=4)["piano"], until=4 * 48) if len(chord) > 2]
    assert mean(abs(max(a) - max(b)) for a, b in pairwise(voicings)) < 2


def test_piano_plays_less_under_a_busy_line():
    def eighths(slot):
        return [BeatNote(slot.start_beat + i / 2, 0.5, 72) for i in range(8)]

    def heard_a_bar_ago(slot):
        return [replace(note, beat=note.beat - 6) for note in eighths(slot)]

    def hits(**options):
        return len({note.beat for note in play(choruses=8, energy=0.8, **options)["piano"]})

    assert max(hits(lead=eighths), hits(lead=heard_a_bar_ago)) < 0.8 * hits()


def test_piano_drops_its_ninth_under_a_held_flat_nine():
    piano = play(chart_of("G7 | G7"), lead=lambda slot: [BeatNote(slot.start_beat, 4, 80)], feel="ballad")["piano"]
    assert not any(pitch % 12 == 9 for chord in chords(piano, until=8) for pitch in chord)


@pytest.mark.parametrize("feel", FEELS)
def test_band_builds_with_the_energy(feel):
    calm, hot = (play(feel=feel, choruses=4, energy=energy) for energy in (0.2, 0.9))
    assert sum(map(len, hot.values())) > 1.15 * sum(map(len, calm.values()))
    for part in ("bass", "piano", "drums"):
        assert mean(n.velocity for n in hot[part]) > mean(n.velocity for n in calm[part])


@pytest.mark.parametrize(
    ("feel", "meter", "tempo_bpm", "offbeat"),
    [
        ("swing", (4, 4), 100, 0.67),
        ("swing", (4, 4), 300, 0.54),
        ("straight", (4, 4), 100, 0.5),
        ("straight", (12, 8), 300, 0.67),
    ],
)
def test_ride_swings_by_feel_meter_and_tempo(feel, meter, tempo_bpm, offbeat):
    drums = play(chart_of(meter=meter, tempo_bpm=tempo_bpm), feel, 4, exact=True)["drums"]
    ride = [note.beat for note in drums if note.pitch == RIDE]
    late = mean((beat + 0.5) % 1 - 0.5 for beat in ride if abs(beat - round(beat)) < 0.1)
    assert mean(beat % 1 for beat in ride if 0.4 < beat % 1 < 0.8) - late == pytest.approx(offbeat, abs=0.015)


def test_hi_hat_is_on_two_and_four():
    assert [n.beat for n in play()["drums"] if n.pitch == HAT_FOOT and n.beat < 44] == list(range(1, 44, 2))


def test_bossa_has_its_two_bar_rim_pattern_and_fills_only_at_the_ends_of_sections():
    drums = play(chart_of("|".join(["Cm7"] * 16)), "bossa")["drums"]
    assert [note.beat for note in drums if note.pitch == RIM][:5] == [0, 1.5, 3, 5, 6.5]
    assert set() < {note.beat // 4 for note in drums if note.pitch in TOMS_AND_SNARE} <= {7, 15}


def test_no_chord_is_a_break_with_only_the_hi_hat():
    for seed in range(10):
        parts = play(chart_of("C7 | N.C. | N.C. | F7"), seed=seed)
        assert {n.pitch for notes in parts.values() for n in notes if n.end_beat > 4.01 and n.beat < 12} == {HAT_FOOT}


def test_tune_ends_on_a_held_tonic_after_a_fill():
    parts = play()
    (root,) = [note for note in parts["bass"] if note.beat >= 48]
    assert (root.pitch % 12, root.length_beats) == (5, 4)
    assert {9, 3} <= {note.pitch % 12 for note in parts["piano"] if note.beat == 48 and note.end_beat == 52}
    assert any(note.pitch in TOMS_AND_SNARE for note in parts["drums"] if 46 <= note.beat < 48)
    assert any(note.pitch == CRASH and note.beat == 48 for note in parts["drums"])


@pytest.mark.parametrize(
    ("meter", "tempo_bpm", "beats"),
    [((4, 4), 180, [-8, -6, -4, -3, -2, -1]), ((4, 4), 60, [-4, -3, -2, -1]), ((3, 4), 160, [-6, -5, -4, -3, -2, -1])],
)
def test_count_in(meter, tempo_bpm, beats):
    chart = chart_of(meter=meter)
    band, first = Band(Tune(chart), Random(1)), slots_of(chart)[0]
    assert [note.beat for note in band.count_in(first, tempo_bpm)["drums"]] == beats
    assert band.count_in_beats(first, tempo_bpm) == -beats[0]


def test_a_walk_never_arrives_on_a_flat_thirteenth():
    bass = play(chart_of("Am7b5 | D7b13 | Gm6 | Gm6"), choruses=60)["bass"]
    assert {note.pitch % 12 for note in bass if note.beat % 16 == 4} == {2, 6}


@pytest.mark.parametrize(
    ("bars", "tempo_bpm"), [("Dm Ebm | Em Fm | F#m Fm | Em Ebm", 120), ("Bmaj7 D7 | Gmaj7 Bb7 | Ebmaj7 F#7", 260)]
)
def test_a_walk_has_every_root_where_the_chords_slide_or_fly_by(bars, tempo_bpm):
    chart = chart_of(bars, tempo_bpm=tempo_bpm)
    roots = [change.chord.root for bar in chart.bars for change in bar.changes] * 12
    assert [note.pitch % 12 for note in play(chart, choruses=12)["bass"] if note.beat % 2 == 0][:-1] == roots
