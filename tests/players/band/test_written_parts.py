from random import Random

from pytest import approx

from sideman.music.harmony.key import Key
from sideman.music.notes import BeatNote
from sideman.music.tune import Part, Tune
from sideman.players.band.band import Band
from tests.bandstand import bars_of, chart_of, perform, slots_of

PICKUP = BeatNote(-1, 1, 67)
MELODY = (
    *(BeatNote(0, 0.5, 72), BeatNote(0.5, 0.5, 74)),
    *(BeatNote(1 + i / 3, 1 / 3, pitch) for i, pitch in enumerate((76, 77, 79))),
    *(BeatNote(2, 2, 76), BeatNote(4, 3, 71)),
)


def tune_with(melody=MELODY, **fields):
    return Tune(chart_of("Cmaj7 | G7", melody=melody, tempo_bpm=100, key=Key(0)), **fields)


def head(tune, kinds=("head", "rest"), **options):
    return perform(tune, slots_of(tune.chart, kinds, **options)).get("head", [])


def test_head_swings_its_eighths_but_not_its_triplets():
    notes = head(tune_with())
    assert [note.pitch for note in notes] == [72, 74, 76, 77, 79, 76, 71]
    assert [note.beat for note in notes] == approx([0, 2 / 3, 1, 4 / 3, 5 / 3, 2, 4])


def test_head_moves_with_the_key_by_the_shorter_way():
    assert head(tune_with(), semitones=2)[0].pitch == 74
    assert head(tune_with(), semitones=10)[0].pitch == 70


def test_no_head_when_it_is_the_humans_or_there_is_no_melody():
    assert head(tune_with(head="human")) == head(tune_with(())) == head(tune_with((), head="harmony")) == []


def test_pickup_comes_in_the_count_in_and_before_each_later_head_only():
    tune = tune_with((PICKUP, *MELODY, BeatNote(7, 1, 67)))
    kinds = ("head", "head", "rest", "head")
    assert [note.beat for note in head(tune, kinds) if note.pitch == 67] == [7, 23]
    (pickup,) = Band(tune, Random(1)).count_in(slots_of(tune.chart, kinds)[0], 100)["head"]
    assert (pickup.beat, pickup.pitch) == (-1, 67)


def test_horn_holds_a_note_of_the_last_chord_after_a_head():
    last = head(tune_with(), ("head",))[-1]
    assert (last.beat, last.length_beats, last.pitch) == (8, 4, 71)


def test_made_up_harmony_is_thirds_and_sixths_with_chord_tones_under_long_notes():
    notes = head(tune_with(head="harmony"))
    assert all(above.pitch - below.pitch in (3, 4, 8, 9) for above, below in zip(MELODY, notes, strict=True))
    assert all(note.pitch % 12 in Key(0).scale for note in notes)
    assert notes[-2].pitch % 12 in (0, 7) and notes[-1].pitch % 12 in (7, 2)


def test_written_harmony_is_played_as_written():
    assert [note.pitch for note in head(tune_with(head="harmony", harmony=(BeatNote(0, 4, 55),)))] == [55]


def played(tune, part, until, **options):
    notes = perform(tune, slots_of(tune.chart, ("rest", "rest", "rest"), **options))[part]
    return [(note.beat, note.pitch) for note in notes if note.beat < until]


def test_rhythm_sequence_follows_the_form_and_the_key_but_drums_keep_their_sounds():
    line = (BeatNote(0, 1, 48), BeatNote(4.5, 1, 43))
    tune = tune_with(rhythm={"guitar": line, "drums": line, "conga": line}, parts={"conga": Part(10)})
    assert played(tune, "guitar", 16, semitones=2) == [(0, 50), (4.5, 45), (8, 50), (12.5, 45)]
    assert played(tune, "drums", 8, semitones=2) == played(tune, "conga", 8, semitones=2) == [(0, 48), (4.5, 43)]
    assert played(tune, "guitar", 8, loop=range(1, 2)) == [(0.5, 43), (4.5, 43)]
    assert played(tune, "piano", 24) == []


def test_silent_last_bar_of_a_sequence_is_a_break():
    tune = Tune(chart_of("C|C|C|C|C|C|C|G7"), rhythm={"bass": tuple(BeatNote(beat, 1, 36) for beat in range(28))})
    assert len(played(tune, "bass", 32)) == 28


def test_band_makes_up_the_bars_that_a_sequence_does_not_cover():
    tune = Tune(chart_of("C | G7", intro=bars_of("D7")), rhythm={"bass": (BeatNote(0, 4, 24),)})
    bass = {round(beat, 1): pitch for beat, pitch in played(tune, "bass", 12)}
    assert (bass[0] % 12, bass[4], bass[8] % 12) == (2, 24, 7)
