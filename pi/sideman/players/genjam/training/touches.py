"""Small changes to one beat of a measure. A mentor would hardly notice one, but the critic has time to add them up."""

from collections.abc import Callable, Sequence
from random import Random

from sideman.players.genjam.genes.genome import (
    HOLD,
    MEASURE_BEATS,
    REST,
    MeasureGenes,
    events_of,
    height,
    heights_of,
    is_note,
    note_at,
    with_events,
    with_heights,
)

NUDGES = (-4, -2, 2, 4)  # In heights: a step or two.


def borrow_beat(genes: MeasureGenes, others: Sequence[MeasureGenes], rng: Random) -> MeasureGenes:
    at = rng.randrange(MEASURE_BEATS)
    return (*genes[:at], rng.choice(rng.choice(others)), *genes[at + 1 :])


def add_or_drop_note(genes: MeasureGenes, others: Sequence[MeasureGenes], rng: Random) -> MeasureGenes:
    """A note that is added lies near its neighbour."""
    events = events_of(genes)
    at = rng.randrange(len(events))
    notes = [index for index, event in enumerate(events) if is_note(event)]
    if at in notes:
        events[at] = rng.choice((REST, HOLD))
    elif notes:
        nearest = events[min(notes, key=lambda index: abs(index - at))]
        events[at] = note_at(height(nearest) // 2 * 2 + rng.choice(NUDGES))
    return with_events(genes, events)


def bend_line(genes: MeasureGenes, others: Sequence[MeasureGenes], rng: Random) -> MeasureGenes:
    """One interval changes, and the notes after it follow."""
    heights = heights_of(genes)
    at, nudge = rng.randrange(len(heights) or 1), rng.choice(NUDGES)
    return with_heights(genes, heights[:at] + [level + nudge for level in heights[at:]])


TOUCHES: tuple[Callable[[MeasureGenes, Sequence[MeasureGenes], Random], MeasureGenes], ...] = (
    borrow_beat,
    add_or_drop_note,
    bend_line,
)
