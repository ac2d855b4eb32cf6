import pytest

from fitting.corpus import table
from sideman.errors import InputError
from sideman.music.harmony.chord_symbols import parse_chord

SPELLINGS = [
    ("maj7", {0, 4, 7, 11}, "Cmaj7 CΔ C∆7 C^7 CM7 Cma7 CMAJ7 Cj7 C7M C(maj7) cmaj7"),
    ("maj7", {0, 2, 4, 7, 9}, "C69 C6/9 C6add9 C6(9)"),
    ("maj7", {0, 2, 4, 7}, "Cadd9 C(add9) C(9) Cadd2"),
    ("7", {0, 4, 7, 10}, "C7 Cdom7 C⁷ C7/E"),
    ("m7", {0, 3, 7, 10}, "Cm7 C-7 C–7 Cmi7 Cmin7 CMIN7 C*m7*"),
    ("m7", {0, 2, 3, 7}, "Cmadd9 Cm(add9)"),
    ("m7b5", {0, 3, 6, 10}, "Cm7b5 Cø Cø7 Ch7 C-7♭5 Cm7(b5) Cmin7-5"),
    ("dim", {0, 3, 6, 9}, "Cdim7 C°7 Co7 C07 Cº7 Cdim7/Bb"),
    ("aug", {0, 4, 8}, "C+ Caug C(#5)"),
    ("7#5", {0, 4, 8, 10}, "C7#5 C+7 C7+ C7+5 Caug7 C7b13"),
    ("7#11", {0, 2, 4, 6, 7, 10}, "C9#11 C7911# C7(9,#11)"),
    ("7b9", {0, 1, 4, 7, 10}, "C7b9 C7(♭9) C79b C7-9 C7[b9]"),
    ("7b9", {0, 1, 4, 7, 9, 10}, "C13b9 C79b13"),
    ("7#9", {0, 3, 4, 7, 10}, "C7#9 C79# C7+9"),
    ("7alt", {0, 1, 3, 4, 8, 10}, "C7alt Calt"),
    ("7alt", {0, 3, 4, 8, 10}, "C7#9#5 C7(#5,#9) C+79#"),
    ("m7b9", {0, 1, 3, 7, 10}, "Cm7b9 C-79b"),
    ("maj7#11", {0, 4, 6, 7, 11}, "Cmaj7#11 CΔ♯11 C^7#11"),
    ("mMaj7", {0, 3, 7, 11}, "CmMaj7 C-^7 Cm(maj7) Cm/maj7 CmM7 C-Δ C-j7 Cminmaj7"),
    ("m6", {0, 3, 7, 9}, "Cm6 C-6"),
    ("7sus", {0, 5, 7, 10}, "C7sus C7sus4 Csus7"),
    ("7", {0, 4, 7}, "C/Bb"),
]


@pytest.mark.parametrize(("kind", "tones", "symbols"), SPELLINGS)
def test_every_spelling_of_a_chord_has_its_notes_and_scale(kind, tones, symbols):
    for symbol in symbols.split():
        chord = parse_chord(symbol)
        assert (symbol, chord.root, chord.kind, set(chord.tones)) == (symbol, 0, kind, tones)


def test_an_accidental_belongs_to_the_root_before_the_quality():
    assert [parse_chord(symbol).root for symbol in ("Bb9", "B7b9", "F♯m", "bb7", "Cb", "Bbb")] == [10, 11, 6, 10, 11, 9]
    assert parse_chord("Ab/Gb").bass == 6


@pytest.mark.parametrize("symbol", ["N.C.", "NC", "n.c."])
def test_no_chord_has_no_root(symbol):
    assert parse_chord(symbol).root is None


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Fmja7", "Fmaj7"),
        ("H7", "B7"),
        ("CB7", "Cb7"),
        ("Es7", "Eb7"),
        ("Bes7", "Bb7"),
        ("Fism7", "F#m7"),
        ("As", "Ab"),
    ],
)
def test_a_slip_is_refused_with_the_chord_that_was_meant(typed, meant):
    with pytest.raises(InputError, match=f'"{typed}" is not a chord. Did you mean "{meant}"'):
        parse_chord(typed)


@pytest.mark.parametrize("text", ["", "7", "X7", "C/", "C/H", "Dm7G7", "C7-F7", "Bridge", "C8", "C77", "Cmm", "Cm7(b5"])
def test_nonsense_is_never_guessed_at(text):
    with pytest.raises(InputError):
        parse_chord(text)


def test_real_symbols_are_all_understood_unless_they_hold_free_text(corpus):
    symbols = [row["symbol"] for row in table("charts/chord-symbols.csv") if "*" not in row["symbol"]]
    assert [symbol for symbol in symbols if parse_chord(symbol).root is None] == ["NC"]
