import pytest

from sideman.music.harmony.cadence import final_chord
from sideman.music.harmony.key import Key
from tests.bandstand import BLUES, bars_of, chart_of


@pytest.mark.parametrize(
    ("bars", "key", "symbol"),
    [
        (BLUES, None, "F7"),
        ("A7 | A7 | D7 | A7 | E7 | D7 | A7 | E7", None, "A7"),
        ("Cm7 | F7 | Bbmaj7 | Ebmaj7 | Am7b5 | D7b9 | Gm6 | G7", None, "Gm6"),
        ("Fm7 | Bbm7 | Eb7 | Dbmaj7 | Bbm7 | Eb7 | Abmaj7 | Gm7b5 C7", None, "Abmaj7"),
        ("Dm7 | Dm7 | Ebm7 | Dm7", None, "Dm7"),
        ("C | Am7 | Dm7 | G7", None, "C"),
        ("Dm7 | G7 | Em7 | A7 | Dm7 | G7 | C6/E | Em7 A7", Key(0), "C6"),
        ("Am7 | Dm7 | Dm7 | G7 | Cmaj7 | Cmaj7", Key(9, minor=True), "Cmaj7"),
        ("Bb6 | F7 | Bb6 | N.C.", None, "Bb6"),
        ("Em7 | Fmaj7 | B7 | Cmaj7 | Am7 | Fmaj7 | Emaj7 | Em7", Key(4, minor=True), "Em7"),
        ("C6 | Dm7 G7 | C6 | Cm7 F7", None, "C6"),
        ("N.C.", None, "N.C."),
    ],
)
def test_tune_ends_at_home_and_not_on_its_turnaround(bars, key, symbol):
    assert final_chord(chart_of(bars, key=key)).symbol == symbol


def test_coda_that_stops_on_the_dominant_resolves():
    chart = chart_of("Eb7 | Dm6 | Em7b5 A7b9 | Dm6", coda=bars_of("Em7b5 | G7 | Gm7 | A7b9"))
    assert final_chord(chart).symbol == "Dm6"


def test_coda_has_the_last_word():
    assert final_chord(chart_of("C | G7", coda=bars_of("Dm7 | G7 | Dbmaj7"), key=Key(0))).symbol == "Dbmaj7"
