"""Makes bars to play over when there is no tune: stock changes, or chords that are guessed from notes."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import ceil

import numpy as np

from sideman.music.chart import Bar, Change
from sideman.music.harmony.analysis import analyse
from sideman.music.harmony.chord_symbols import parse_chord
from sideman.music.meter import Meter
from sideman.music.notes import FLAT_NAMES, BeatNote
from sideman.music.slot import Slot, Turn
from sideman.players.genjam.genes.genome import MEASURE_BEATS

TURNAROUND = "Gm7 | C7 | Fmaj7 | Bb7"
STANDARD = f"{TURNAROUND} | Em7b5 | A7b9 | Dm7 | Dm7 G7 | Cm7 F7 | Bbmaj7 | Am7 D7 | G7 | Gm7 | C7 | F6 | F6"
GUESSED_KINDS = ("7", "m7", "maj7", "m7b5")
BASS_BELOW = 55
ROOT_WORTH, STAYING_WORTH = 0.3, 0.2  # Against 2 for a chord that has every note.


@cache
def practice_slots(text: str) -> tuple[Slot, ...]:
    """The middle of a solo over chord symbols with bar lines between them."""
    symbols = [bar.split() for bar in text.split("|")]
    bars = [
        Bar(tuple(Change(MEASURE_BEATS * i / len(row), parse_chord(s)) for i, s in enumerate(row))) for row in symbols
    ]
    return slots_over(bars)


def slots_over(bars: Sequence[Bar]) -> tuple[Slot, ...]:
    meanings, starts = analyse(bars), accumulate((bar.meter.beats for bar in bars), initial=0)
    following = [row[0] for row in (*meanings[1:], meanings[0])]
    return tuple(
        Slot(n, start, bar, then.chord, Turn.SOLO, n + 1, len(bars) + 2, index=n, meanings=own, next_meaning=then)
        for n, (start, bar, own, then) in enumerate(zip(starts, bars, meanings, following, strict=False))
    )


def guessed_bars(notes: Sequence[BeatNote], bars: int, beats: int, chords_in_a_bar: int = 1) -> list[Bar]:
    """Bars of so many beats, with the seventh chords that best hold the notes. A bass note is a likely root."""
    span = beats // chords_in_a_bar
    weights = np.zeros((bars * chords_in_a_bar, 12))
    lowest = np.full(len(weights), 128)
    for note in notes:
        for part in range(max(int(note.beat // span), 0), min(ceil(note.end_beat / span), len(weights))):
            weights[part, note.pitch % 12] += min(note.end_beat, span * (part + 1)) - max(note.beat, span * part)
            if abs(note.beat - span * part) < 0.3:
                lowest[part] = min(lowest[part], note.pitch)
    chords = [parse_chord(root + kind) for kind in GUESSED_KINDS for root in FLAT_NAMES]
    tones = [[((pc - (c.root or 0)) % 12 in c.tones) + (pc in c.scale) for pc in range(12)] for c in chords]
    rooted = (lowest[:, None] < BASS_BELOW) & (lowest[:, None] % 12 == [chord.root for chord in chords])
    scores = weights @ np.transpose(tones) / (weights.sum(axis=1, keepdims=True) + 1e-9) + ROOT_WORTH * rooted
    picks: list[int] = []
    for row in scores:
        picks.append(picks[-1] if picks and row[picks[-1]] >= row.max() - STAYING_WORTH else int(row.argmax()))
    rows = (picks[start : start + chords_in_a_bar] for start in range(0, len(picks), chords_in_a_bar))
    return [
        Bar(tuple(Change(span * n, chords[p]) for n, p in enumerate(row) if row[n - 1 : n] != [p]), Meter(beats))
        for row in rows
    ]
