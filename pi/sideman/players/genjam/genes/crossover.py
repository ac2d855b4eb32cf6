"""Single-point crossover at bit level: a cut may fall inside an event or a pointer."""

from collections.abc import Sequence
from itertools import cycle
from random import Random

from sideman.players.genjam.genes.genome import (
    DIVISIONS,
    EVENTS,
    HOLD,
    MEASURE_BEATS,
    MeasureGenes,
    PhraseGenes,
    step_of,
)

CLASSIC_BEAT_BITS = (4, 4)
FULL_BEAT_BITS = (2, 6, 6, 6, 6)  # The division, then four events. Those that the division leaves unused are holds.
POINTER_BITS = 6


def cross_measures(
    mother: MeasureGenes, father: MeasureGenes, rng: Random, classic: bool
) -> tuple[MeasureGenes, MeasureGenes]:
    """Two children. Classic chromosomes are the paper's 32 bits; full ones are 104."""
    widths = CLASSIC_BEAT_BITS if classic else FULL_BEAT_BITS
    parents = (
        [field for beat in genes for field in (beat if classic else _fields(beat))] for genes in (mother, father)
    )
    first, second = (
        tuple(tuple(fields) if classic else _beat(fields) for fields in _split(child, len(widths)))
        for child in _cross(next(parents), next(parents), widths * MEASURE_BEATS, rng)
    )
    return first, second


def cross_phrases(mother: PhraseGenes, father: PhraseGenes, rng: Random) -> tuple[PhraseGenes, PhraseGenes]:
    """Two children of 24 bits. Any six bits point at one of the 64 measures."""
    first, second = _cross(mother, father, (POINTER_BITS,) * len(mother), rng)
    return tuple(first), tuple(second)


def _cross(mother: Sequence[int], father: Sequence[int], widths: Sequence[int], rng: Random) -> list[list[int]]:
    head_bits = rng.randrange(1, sum(widths))
    children: list[list[int]] = [[], []]
    for hers, his, width in zip(mother, father, cycle(widths)):
        tail = (1 << width - min(max(head_bits, 0), width)) - 1
        children[0].append(hers & ~tail | his & tail)
        children[1].append(his & ~tail | hers & tail)
        head_bits -= width
    return children


def _split(fields: list[int], size: int) -> list[list[int]]:
    return [fields[start : start + size] for start in range(0, len(fields), size)]


def _fields(beat: tuple[int, ...]) -> list[int]:
    return [DIVISIONS.index(len(beat)), *beat, *[HOLD] * (DIVISIONS[-1] - len(beat))]


def _beat(fields: list[int]) -> tuple[int, ...]:
    """Bits that mean nothing, such as a chromatic rest, read as the plain event."""
    division = DIVISIONS[fields[0] % len(DIVISIONS)]
    return tuple(event if event in EVENTS else step_of(event) for event in fields[1 : 1 + division])
