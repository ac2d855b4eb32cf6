"""Expected notes are the theory books', written in C or A minor and checked in all twelve keys."""

from random import Random

import pytest

from sideman.music.harmony.analysis import analyse
from sideman.music.harmony.chord_symbols import pitch_class
from sideman.music.harmony.home_key import estimate_key
from sideman.music.harmony.key import Key
from sideman.music.harmony.transpose import transpose_chart
from sideman.music.notes import BeatNote
from tests.bandstand import bars_of, chart_of

C_BLUES = "C7 | F7 | C7 | C7 | F7 | F7 | C7 | A7 | Dm7 | G7 | C7 | G7"
MINOR_BLUES = "Am7 | Am7 | Am7 | Am7 | Dm7 | Dm7 | Am7 | Am7 | F7 | E7 | Am7 | Am7"
RHYTHM = "C Am7 | Dm7 G7 | C Am7 | Dm7 G7 | C | E7 | E7 | A7 | A7 | D7 | D7 | G7 | G7 | C | Dm7 G7 | C"
MODAL = "Dm7 | " * 8 + "Ebm7 | " * 4 + "Dm7 | Dm7 | Dm7 | Dm7"
LEAVES = "Dm7 | G7 | Cmaj7 | Fmaj7 | Bm7b5 | E7 | Am6 | Am6"
TEXTBOOK = [  # Bars, the bar in question from 1, its numeral, its function, the notes that fit.
    ("Dm7 | G7 | Cmaj7 | Cmaj7", 1, "ii", "two", "D E F G A B C"),
    ("Dm7 | G7 | Cmaj7 | Cmaj7", 2, "V", "dominant", "G A B D E F"),
    ("Dm7 | G7 | Cmaj7 | Cmaj7", 3, "I", "tonic", "C D E G A B"),
    ("Dm7 | G7b9 | Cmaj7 | Cmaj7", 2, "V", "dominant", "G Ab Bb B C# D E F"),
    ("Dm7 | G7alt | Cmaj7 | Cmaj7", 2, "V", "dominant", "G Ab Bb B Db Eb F"),
    ("Dm7 | G7sus4 | Cmaj7 | Cmaj7", 2, "V", "dominant", "G A C D E F"),
    ("Cmaj7 | Fmaj7 | Em7 | Am7 | Dm7 | G7 | C | C", 2, "IV", "subdominant", "F G A B C D E"),
    ("Cmaj7 | Fmaj7 | Em7 | Am7 | Dm7 | G7 | C | C", 3, "iii", "tonic", "E G A B D"),
    ("Cmaj7 | Fmaj7 | Em7 | Am7 | Dm7 | G7 | C | C", 4, "vi", "tonic", "A B C D E G"),
    (C_BLUES.replace("C7", "C7#9"), 1, "I", "blues", "C Eb E G A Bb"),
    (C_BLUES.replace("F7", "F7#9"), 5, "IV", "blues", "F Ab A C D Eb"),
    ("Em7 | A7 | Dm7 | G7 | C | C", 1, "iii", "two", "E G A B D"),
    ("Em7 | A7 | Dm7 | G7 | C | C", 2, "V/ii", "secondary dominant", "A Bb B C C# E F G"),
    ("C | E7 | Am7 | Dm7 G7 | C", 2, "V/vi", "secondary dominant", "E F G G# B C D"),
    ("C | E7 | Fmaj7 | G7 | C", 2, "V/vi", "secondary dominant", "E F G G# B C D"),
    ("C | D7 | Dm7 | G7 | C", 2, "V/V", "secondary dominant", "D E F# A B C"),
    ("C | Gm7 | C7 | Fmaj7 | Dm7 G7 | C", 2, "ii/IV", "two", "G A Bb C D E F"),
    ("Dm7 | Db7 | Cmaj7 | Cmaj7", 2, "subV", "tritone substitute", "Db Eb F G Ab Bb B"),
    ("C | Fm7 | Bb7 | Cmaj7", 3, "bVII", "back door", "Bb C D E F G Ab"),
    ("C | Fmaj7 | Fm6 | Cmaj7", 3, "iv", "borrowed", "F G Ab Bb C D Eb E"),
    ("C | C#dim7 | Dm7 | G7 | C", 2, "#i°", "passing diminished", "C# D# E F# G A Bb C"),
    ("C | Em7 | Ebdim7 | Dm7 | G7 | C", 3, "biii°", "passing diminished", "Eb F F# G# A B C D"),
    (LEAVES, 3, "I", "tonic", "C D E G A B"),
    (LEAVES, 5, "iiø", "two", "B D E F G A"),
    (LEAVES, 6, "V", "dominant", "E F G G# B C D"),
    (LEAVES, 7, "i", "tonic", "A B C D E F# G G#"),
    (C_BLUES, 1, "I", "blues", "C D Eb E G A Bb"),
    (C_BLUES, 5, "IV", "blues", "F G A C D Eb"),
    (MINOR_BLUES, 9, "subV/V", "tritone substitute", "F G A B C D Eb"),
    (RHYTHM, 6, "V/VI", "secondary dominant", "E F# G# B C# D"),
    (MODAL, 1, "i", "modal", "D E F G A B C"),
    (MODAL, 9, "i", "modal", "Eb F Gb Ab Bb C Db"),
]


@pytest.mark.parametrize(("bars", "bar", "numeral", "function", "fits"), TEXTBOOK)
def test_textbook_progression_in_twelve_keys(bars, bar, numeral, function, fits):
    for semitones in range(12):
        meaning = analyse(transpose_chart(chart_of(bars), semitones).bars)[bar - 1][0]
        wanted = tuple((pitch_class(name) + semitones) % 12 for name in fits.split())
        assert (meaning.numeral, meaning.function, meaning.fits) == (numeral, function, wanted)


def test_keys_change_with_each_cadence():
    bars = bars_of("Bmaj7 D7 | Gmaj7 Bb7 | Ebmaj7 | Am7 D7 | Gmaj7 Bb7 | Ebmaj7 F#7 | Bmaj7 | C#m7 F#7")
    assert " ".join(str(m.area) for bar in analyse(bars) for m in bar) == "B G G Eb Eb G G G Eb Eb B B B B"


def test_held_melody_note_outranks_the_guess():
    bars = bars_of("Dm7 | G7 | Cmaj7 | Cmaj7")
    assert analyse(bars, melody=[BeatNote(3.5, 3, 63)])[1][0].fits == (7, 9, 11, 2, 3, 5)
    assert analyse(bars, melody=[BeatNote(4, 0.5, 63)]) == analyse(bars)


def test_guide_tones_and_resolution():
    five = analyse(bars_of("Dm7 | G7sus4 G7 | C6"))[1]
    assert [(m.guide_tones, m.resolves_to.symbol) for m in five] == [((0, 5), "C6"), ((11, 5), "C6")]


def test_relative_keys_are_told_apart():
    assert estimate_key(bars_of(LEAVES)) == Key(9, minor=True)
    assert estimate_key(bars_of("Am7 | Dm7 | G7 | C6 | Am7 | Dm7 G7 | C6 | C6")) == Key(0)


def test_whatever_a_symbol_names_fits_and_no_scale_has_over_eight_notes():
    random = Random(1)
    qualities = [
        "maj7",
        "m7",
        "7",
        "m7b5",
        "dim7",
        "aug",
        "6",
        "m6",
        "m",
        "13",
        "7b9",
        "7#9",
        "7#11",
        "7alt",
        "sus4",
        "7b9sus",
        "mMaj7",
        "maj7#5",
        "m11",
        "5",
        "7/Eb",
        "m/B",
    ]
    symbols = ["N.C.", *(root + quality for root in ("C", "D", "E", "F#", "G", "Ab", "Bb") for quality in qualities)]
    for _ in range(100):
        for (meaning,) in analyse(bars_of(" | ".join(random.choices(symbols, k=random.randint(1, 8))))):
            assert {*meaning.chord_tones, *meaning.tensions} <= set(meaning.fits)
            assert len(meaning.fits) <= 8
