from dataclasses import replace
from itertools import groupby
from statistics import mean

import pytest

from sideman.files.charts.typed import read_typed
from sideman.files.recording import read_recording
from sideman.music.feel import FEELS
from sideman.music.harmony.transpose import transpose_chart
from sideman.music.notes import BeatNote
from sideman.music.tune import Tune
from sideman.perform.offline import perform_offline
from sideman.players.band.kit import KEYS
from tests.bandstand import bars_of, chart_of, on_grid, perform, slots_of
from tests.takes import programme


def played(chart, feel="swing", kinds=("head",), seed=1, ending="hold", **tune):
    slots = [replace(slot, ending=slot.ending and ending) for slot in slots_of(chart, kinds)]
    return {part: on_grid(notes) for part, notes in perform(Tune(chart, feel, **tune), slots, seed).items()}


def with_bars(chart, **changes):
    """`changes` are fields of bars, by index."""
    bars = list(chart.bars)
    for field, values in changes.items():
        for index, value in values.items():
            bars[index] = replace(bars[index], **{field: value})
    return replace(chart, bars=tuple(bars))


def beats(notes, start, end, pitch=None):
    return sorted({round(n.beat, 2) for n in notes if start <= n.beat < end and pitch in (None, n.pitch)})


# Each chord with the notes above its root that the books allow a pianist there.
TEXTBOOK = {
    "Dm7 | G7 | Cmaj7 | Cmaj7": [(0, 2, 3, 5, 7, 9, 10), (0, 2, 4, 7, 9, 10), (0, 2, 4, 7, 9, 11)],
    "Am7b5 | D7b13 | Gm6 | Gm6": [(0, 3, 5, 6, 8, 10), (0, 1, 3, 4, 7, 8, 10), (0, 2, 3, 5, 7, 9, 11)],
    "Em7 | Am7 | Dm7 G7 | Cmaj7": [(0, 3, 5, 7, 10), (0, 2, 3, 5, 7, 10)],
    "Cmaj7 | E7 | Am7 | Dm7 G7": [(0, 2, 4, 7, 9, 11), (0, 1, 3, 4, 7, 8, 10)],
    "Dm7 | Db7 | Cmaj7 | Cmaj7": [(0, 2, 3, 5, 7, 9, 10), (0, 2, 4, 6, 7, 9, 10)],
    "Cmaj7 | C#dim7 | Dm7 | G7": [(0, 2, 4, 7, 9, 11), (0, 3, 6, 9)],
}


@pytest.mark.parametrize("progression", TEXTBOOK)
def test_voicings_agree_with_the_books_in_twelve_keys(progression):
    for semitones in range(12):
        chart = transpose_chart(chart_of(progression), semitones)
        piano = played(chart, ("swing", "ballad", "bossa")[semitones % 3], ["head"] * 2, semitones)["piano"]
        for bar, allowed in enumerate(TEXTBOOK[progression]):
            root = chart.bars[bar].changes[0].chord.root
            steps = {(n.pitch - root) % 12 for n in piano if (n.beat + 0.5) % 16 // 4 == bar and n.beat < 31}
            assert steps and steps <= set(allowed)


@pytest.mark.parametrize("feel", FEELS)
def test_piano_never_rubs_against_a_long_melody_note(feel):
    # The root over a major seventh, the third over a minor ninth, the eleventh over a third, and a tie into a change.
    melody = (BeatNote(0, 4, 72), BeatNote(4, 4, 65), BeatNote(8, 3.5, 72), BeatNote(11.5, 4.5, 70))
    for seed in range(4):
        parts = played(chart_of("Cmaj7 | Dm9 | G7 | A7", melody=melody), feel, ["head"] * 2, seed)
        for held in parts["head"]:
            under = [n for n in parts["piano"] if n.beat < held.end_beat and held.beat < n.end_beat]
            assert not [note for note in under if abs(note.pitch - held.pitch) % 12 == 1]


@pytest.mark.parametrize("feel", ["swing", "bossa", "mambo", "funk"])
def test_kicks_are_hit_together_with_rests_between_and_a_silent_bar_is_silent(feel):
    chart = with_bars(chart_of("C7 | F7 | F7 | C7", tempo_bpm=120), kicks={1: (0, 1.5)}, silent={2: True})
    parts = played(chart, feel)
    hits = [4, 5.67 if feel == "swing" else 5.5]
    assert beats(parts["bass"], 3.9, 12) == beats(parts["piano"], 3.9, 12) == hits
    assert beats(parts["drums"], 4, 12, KEYS["kick"]) == hits
    assert {note.pitch for note in parts["drums"] if 6 <= note.beat < 12} == {KEYS["foot"]}
    assert all(12 in beats(parts[part], 12, 13) for part in ("bass", "piano", "drums"))


def test_a_bar_has_its_own_feel_and_double_time():
    parts = played(with_bars(chart_of("C7 | C7 | F7 | G7", tempo_bpm=100), feel={1: "bossa"}, double_time={2: True}))
    assert beats(parts["drums"], 4, 8, KEYS["hat"]) == [4 + eighth / 2 for eighth in range(8)]
    assert set(beats(parts["bass"], 8, 12)) >= {8 + eighth / 2 for eighth in range(8)}


def test_intro_interlude_and_coda_have_their_melodies():
    asides = {name: bars_of("G7") for name in ("intro", "interlude", "coda")}
    lines = {f"{name}_melody": (BeatNote(1, 1, pitch),) for name, pitch in zip(asides, (60, 62, 64), strict=True)}
    chart = chart_of("C | C", melody=(BeatNote(0, 1, 72),), **asides, **lines)
    horn = played(chart, kinds=["head", "rest"])["head"]
    assert [(note.beat, note.pitch) for note in horn[:4]] == [(1, 60), (4, 72), (13, 62), (25, 64)]
    assert "head" not in played(chart, kinds=["head", "rest"], head="human")


@pytest.mark.parametrize("feel", ["swing", "bossa", "funk"])
def test_a_pedal_in_the_intro_stays_put(feel):
    bass = played(chart_of("C | C", intro=bars_of("Dm7/G | Cmaj7/G | Dm7/G | Ab/G")), feel)["bass"]
    assert {note.pitch % 12 for note in bass if note.beat < 15} == {7}


@pytest.mark.parametrize("feel", FEELS)
def test_a_cut_is_one_short_hit_and_a_hold_fills_its_bar(feel):
    chart = chart_of("C7 | G7", tempo_bpm=120)
    cut, held = (played(chart, feel, ending=ending) for ending in ("cut", "hold"))
    assert {note.beat for notes in cut.values() for note in notes if note.end_beat > 8.01} == {8}
    assert max(note.end_beat for notes in cut.values() for note in notes) <= 8.6
    assert all(max(note.end_beat for note in held[part]) == pytest.approx(12) for part in ("bass", "piano"))


def test_the_feels_do_not_all_end_alike():
    def shape(feel):
        parts = played(chart_of("C7 | G7", tempo_bpm=120), feel)
        return len(beats(parts["piano"], 8, 12)) // 4, frozenset(n.pitch for n in parts["drums"] if 8 < n.beat < 11)

    assert len(set(map(shape, FEELS))) >= 9


def test_a_sequence_plays_only_the_heads_where_solos_have_their_own_form():
    chart = chart_of("C7 | C7", solo_bars=bars_of("F7 | F7"))
    rhythm = {"bass": tuple(BeatNote(beat, 1, 60) for beat in range(8))}
    bass = played(chart, kinds=["head", "rest", "head"], rhythm=rhythm)["bass"]
    assert [sequenced for sequenced, _ in groupby(note.pitch == 60 for note in bass)] == [True, False, True, False]


@pytest.mark.parametrize("feel", ["swing", "mambo", "funk", "waltz"])
def test_in_drum_fours_the_others_stop_and_come_back_on_the_one(feel):
    chart = chart_of(tempo_bpm=160)
    for seed in range(3):
        parts = perform(Tune(chart, feel), slots_of(chart, ["drum-fours"]), seed)
        for part in ("bass", "piano"):
            assert not [note for note in parts[part] if note.end_beat > 16.01 and note.beat < 32]
            assert any(32 <= note.beat < 32.06 for note in parts[part])
        solo = [note for note in parts["drums"] if 16 <= note.beat < 32]
        assert len(solo) > 24 and len({note.pitch for note in solo}) >= 5
        assert any(note.pitch == KEYS["crash"] and 32 <= note.beat < 32.06 for note in parts["drums"])


@pytest.mark.parametrize(("part", "lowest", "highest"), [("bass", 28, 67), ("piano", 45, 96)])
def test_bass_and_piano_take_a_chorus_in_their_own_range_over_a_quieter_band(tmp_path, part, lowest, highest):
    perform_offline(programme("blues", choruses=f"rest,{part},rest", tempo=120), tmp_path)
    tracks = read_recording(tmp_path).tracks
    before, during = ({p: [n for n in tracks[p] if s <= n.onset_s < s + 23.9] for p in tracks} for s in (0, 24))
    onsets = [round(note.onset_s * 6) for note in during[part]]  # In triplets.
    single = [at for at in onsets if onsets.count(at) == 1]
    assert sum(at % 3 > 0 for at in single) >= 12  # A line, and not a walk or chords.
    assert all(lowest <= note.pitch <= highest for note in during[part])
    assert mean(n.velocity for n in during["drums"]) < mean(n.velocity for n in before["drums"])
    assert "soloist" not in tracks
    assert any(48 <= note.onset_s < 48.03 and note.pitch % 12 == 5 for note in tracks["bass"])


def test_under_a_solo_the_band_keeps_time_through_the_head_s_figure_but_still_takes_its_break():
    chart = read_typed("| N.C. D7 Eb7 / | N.C. D7 Eb7 / | Eb7 N.C. / / | N.C. |", "Test")
    head, solo = (played(chart, kinds=[kind]) for kind in ("head", "rest"))
    assert beats(head["bass"], 0, 16) == [1, 2, 5, 6, 8]
    assert {*range(9)} <= {*beats(solo["bass"], 0, 16)} and not beats(solo["bass"], 8.1, 16)
    assert {note.pitch % 12 for note in solo["bass"] if note.beat == 0} == {3}
