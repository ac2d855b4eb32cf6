"""Bars for a soloist to play over when there is no tune."""

from functools import cache

from sideman.music.chart import Bar, Change
from sideman.music.harmony.analysis import analyse
from sideman.music.harmony.chord_symbols import parse_chord
from sideman.music.slot import Slot, Turn
from sideman.players.genjam.genes.genome import MEASURE_BEATS

TURNAROUND = "Gm7 | C7 | Fmaj7 | Bb7"
STANDARD = f"{TURNAROUND} | Em7b5 | A7b9 | Dm7 | Dm7 G7 | Cm7 F7 | Bbmaj7 | Am7 D7 | G7 | Gm7 | C7 | F6 | F6"


@cache
def practice_slots(text: str) -> tuple[Slot, ...]:
    """The middle of a solo over chord symbols with bar lines between them."""
    symbols = [bar.split() for bar in text.split("|")]
    bars = [
        Bar(tuple(Change(MEASURE_BEATS * i / len(row), parse_chord(s)) for i, s in enumerate(row))) for row in symbols
    ]
    meanings = analyse(bars)
    following = [row[0] for row in (*meanings[1:], meanings[0])]
    return tuple(
        Slot(n, MEASURE_BEATS * n, bar, then.chord, Turn.SOLO, n + 1, 99, index=n, meanings=own, next_meaning=then)
        for n, (bar, own, then) in enumerate(zip(bars, meanings, following, strict=True))
    )
