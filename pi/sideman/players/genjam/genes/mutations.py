"""The paper's musically meaningful mutations. Each takes genes and a generator, and keeps classic genes classic."""

from collections.abc import Callable
from itertools import pairwise
from random import Random

from sideman.players.genjam.genes.genome import (
    HIGHEST_HEIGHT,
    HOLD,
    LOWEST_HEIGHT,
    MeasureGenes,
    PhraseGenes,
    events_of,
    heights_of,
    with_events,
    with_heights,
)

TRANSPOSITIONS = (-8, -6, -4, -2, 2, 4, 6, 8)  # In heights: up to four steps.
SMOOTH_MOVE = 2  # One step.


def transpose(genes: MeasureGenes, rng: Random) -> MeasureGenes:
    """Up or down the scale, whole if there is room."""
    heights = heights_of(genes)
    roomy = [by for by in TRANSPOSITIONS if all(LOWEST_HEIGHT <= level + by <= HIGHEST_HEIGHT for level in heights)]
    shift = rng.choice(roomy or TRANSPOSITIONS)
    return with_heights(genes, (level + shift for level in heights))


def retrograde(genes: MeasureGenes, rng: Random) -> MeasureGenes:
    """Backwards. A note keeps its holds."""
    sounds: list[list[int]] = []
    for event in events_of(genes):
        if event == HOLD and sounds:
            sounds[-1].append(event)
        else:
            sounds.append([event])
    return with_events(genes[::-1], (event for sound in reversed(sounds) for event in sound))


def invert(genes: MeasureGenes, rng: Random) -> MeasureGenes:
    """Upside down, in the register that it had."""
    heights = heights_of(genes)
    mirror = (min(heights, default=0) + max(heights, default=0)) // 2 * 2
    return with_heights(genes, (mirror - level for level in heights))


def retrograde_invert(genes: MeasureGenes, rng: Random) -> MeasureGenes:
    return invert(retrograde(genes, rng), rng)


def rotate(genes: MeasureGenes, rng: Random) -> MeasureGenes:
    """The last few events come first."""
    events = events_of(genes)
    cut = rng.randrange(1, len(events))
    return with_events(genes, events[cut:] + events[:cut])


def sort(genes: MeasureGenes, rng: Random) -> MeasureGenes:
    """The notes in rising or falling order, in the same rhythm."""
    return with_heights(genes, sorted(heights_of(genes), reverse=rng.random() < 0.5))


def smooth(genes: MeasureGenes, rng: Random) -> MeasureGenes:
    """Each leap is about halved, in the same direction."""
    heights = heights_of(genes)
    smoothed = heights[:1]
    for before, after in pairwise(heights):
        size = abs(after - before)
        size -= size // 4 * 2 if size > SMOOTH_MOVE else 0
        smoothed.append(smoothed[-1] + (size if after > before else -size))
    return with_heights(genes, smoothed)


def rotate_phrase(genes: PhraseGenes, rng: Random) -> PhraseGenes:
    cut = rng.randrange(1, max(len(genes), 2))
    return genes[cut:] + genes[:cut]


def reverse_phrase(genes: PhraseGenes, rng: Random) -> PhraseGenes:
    return genes[::-1]


def repeat_measure(genes: PhraseGenes, rng: Random) -> PhraseGenes:
    """One measure is played again in place of the next."""
    again = rng.randrange(1, max(len(genes), 2))
    return tuple(genes[bar - (bar == again)] for bar in range(len(genes)))


MEASURE_MUTATIONS: dict[str, Callable[[MeasureGenes, Random], MeasureGenes]] = {
    "transposition": transpose,
    "retrograde": retrograde,
    "inversion": invert,
    "retrograde inversion": retrograde_invert,
    "rotation": rotate,
    "sorting": sort,
    "smoothing": smooth,
}
PHRASE_MUTATIONS: dict[str, Callable[[PhraseGenes, Random], PhraseGenes]] = {
    "rotation": rotate_phrase,
    "reversal": reverse_phrase,
    "repetition": repeat_measure,
}
