"""The phrase mutations that look at the whole population, and keep it from converging on one lick."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from sideman.music.meter import PHRASE_BARS
from sideman.players.genjam.genes.genome import MEASURES, PhraseGenes

CONTESTANTS = 3


@dataclass(frozen=True, slots=True)
class Census:
    """The measure population, as phrases see it."""

    merits: Sequence[float]  # Of each measure.
    uses: Counter[int]  # How many slots of the phrase population each fills.


def repair(genes: PhraseGenes, census: Census, rng: Random) -> PhraseGenes:
    """The least fit measure gives way to another."""
    return _replaced(genes, min(genes, key=census.merits.__getitem__), _winner(census, rng))


def super_phrase(genes: PhraseGenes, census: Census, rng: Random) -> PhraseGenes:
    """A new phrase of tournament winners."""
    return tuple(_winner(census, rng) for _ in range(PHRASE_BARS))


def thin_lick(genes: PhraseGenes, census: Census, rng: Random) -> PhraseGenes:
    """The measure that is most used across the phrases gives way to a rare one."""
    return _replaced(genes, max(genes, key=census.uses.__getitem__), _rarest(census, rng)[0])


def orphan_phrase(genes: PhraseGenes, census: Census, rng: Random) -> PhraseGenes:
    """A new phrase of the least used measures, so that they get a hearing."""
    return tuple(_rarest(census, rng)[:PHRASE_BARS])


def _winner(census: Census, rng: Random) -> int:
    return max(rng.sample(range(MEASURES), CONTESTANTS), key=census.merits.__getitem__)


def _rarest(census: Census, rng: Random) -> list[int]:
    return sorted(range(MEASURES), key=lambda measure: census.uses[measure] + rng.random())


def _replaced(genes: PhraseGenes, old: int, new: int) -> PhraseGenes:
    bar = genes.index(old)
    return (*genes[:bar], new, *genes[bar + 1 :])


DIVERSITY_OPERATORS: dict[str, Callable[[PhraseGenes, Census, Random], PhraseGenes]] = {
    "repair": repair,
    "super phrase": super_phrase,
    "lick thinner": thin_lick,
    "orphan phrase": orphan_phrase,
}
