"""GenJam's chromosomes. The paper's are the narrowest setting: four beats of two plain events, 32 bits.

A measure's genes are a tuple of beats, and a beat is a tuple of 2, 3 or 4 events that share it evenly. An event is a
rest, a hold, or a step from 1 to 14 of the chord's scale. Adding BELOW or ABOVE to a step makes the note its chromatic
neighbour. A phrase's genes are four indexes into the measure population.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

MeasureGenes = tuple[tuple[int, ...], ...]
PhraseGenes = tuple[int, ...]

MEASURES = 64
PHRASES = 48
MEASURE_BEATS = 4
DIVISIONS = (2, 3, 4)

REST, HOLD = 0, 15
STEPS = range(1, 15)
BELOW, ABOVE = 16, 32
PLAIN_EVENTS = frozenset((REST, HOLD, *STEPS))
EVENTS = PLAIN_EVENTS | {step + neighbour for step in STEPS for neighbour in (BELOW, ABOVE)}
LOWEST_HEIGHT, HIGHEST_HEIGHT = 2 * STEPS[0], 2 * STEPS[-1]
MIDDLE_HEIGHT = 16


@dataclass(frozen=True, slots=True)
class MeasureIndividual:
    """An individual of the measure population."""

    genes: MeasureGenes
    fitness: int = 0
    heard: int = 0  # Times that a mentor has heard it.


@dataclass(frozen=True, slots=True)
class PhraseIndividual:
    """An individual of the phrase population."""

    genes: PhraseGenes
    fitness: int = 0
    heard: int = 0


def is_note(event: int) -> bool:
    return event not in (REST, HOLD)


def step_of(event: int) -> int:
    return event % BELOW


def inflection(event: int) -> int:
    """Semitones from the note's scale step: -1, 0 or 1."""
    return (0, -1, 1)[event // BELOW]


def height(event: int) -> int:
    """How high a note is on any chord: two for each step, so roughly semitones, and odd for a chromatic neighbour."""
    return 2 * step_of(event) + inflection(event)


def note_at(level: int) -> int:
    """The event of a height. One beyond the scale is reflected back into it."""
    span = HIGHEST_HEIGHT - LOWEST_HEIGHT
    level = HIGHEST_HEIGHT - abs((level - LOWEST_HEIGHT) % (2 * span) - span)
    return (level + 1) // 2 + BELOW * (level % 2)


def events_of(genes: MeasureGenes) -> list[int]:
    return [event for beat in genes for event in beat]


def heights_of(genes: MeasureGenes) -> list[int]:
    return [height(event) for beat in genes for event in beat if is_note(event)]


def with_events(genes: MeasureGenes, events: Iterable[int]) -> MeasureGenes:
    """Other events, in beats that divide as these do."""
    supply = iter(events)
    return tuple(tuple(islice(supply, len(beat))) for beat in genes)


def with_heights(genes: MeasureGenes, heights: Iterable[int]) -> MeasureGenes:
    """The same rhythm on other notes."""
    supply = iter(heights)
    return tuple(tuple(note_at(next(supply)) if is_note(event) else event for event in beat) for beat in genes)


def fitted(genes: MeasureGenes, beats: int) -> MeasureGenes:
    """The measure in a bar of another length: cut short, or begun again."""
    return tuple(genes[beat % len(genes)] for beat in range(beats))


def is_measure(genes: MeasureGenes, classic: bool) -> bool:
    divisions, events = (DIVISIONS[:1], PLAIN_EVENTS) if classic else (DIVISIONS, EVENTS)
    return len(genes) == MEASURE_BEATS and all(len(beat) in divisions and events.issuperset(beat) for beat in genes)
