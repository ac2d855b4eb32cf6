"""The composition phase: small tournaments, copying or mating, then mutation."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sideman.players.ludwig.relations import Pieces, Scores


class Taste(Protocol):
    """What a composer prizes, and how it changes a piece."""

    tournament_size: int
    mating_chance: float
    reach: int | None  # How far round the population a tournament draws its members. None is all the way.

    def judge(self, pieces: Pieces) -> Scores: ...

    def mutate(self, pieces: Pieces, progress: float, random: np.random.Generator) -> Scores:
        """Change the pieces in place and judge them. `progress` runs from 0 to 1 over the generations."""


def evolve(
    pieces: Pieces, taste: Taste, population: int, generations: int, random: np.random.Generator
) -> Iterator[tuple[Pieces, Scores]]:
    """Each generation with its fitnesses, starting with the one that is given.

    Each `population` pieces in a row evolve apart from the rest, so that many sections can share the array operations.
    """
    fitness = taste.judge(pieces)
    yield pieces, fitness
    for number in range(1, generations):
        bests = fittest(fitness, population)
        best, best_fitness = pieces[:, bests], fitness[bests]
        mothers, fathers = (pieces.take(winners(fitness, taste, population, random), axis=1) for _ in range(2))
        pieces = mate(mothers, fathers, taste.mating_chance, random)
        fitness = taste.mutate(pieces, number / (generations - 1), random)
        lost = fitness[fittest(fitness, population)] < best_fitness  # The best piece so far always survives.
        worsts = fittest(-fitness, population)[lost]
        pieces[:, worsts], fitness[worsts] = best[:, lost], best_fitness[lost]
        yield pieces, fitness


def fittest(fitness: Scores, population: int) -> NDArray[np.int64]:
    """The column of each population's best piece."""
    columns: NDArray[np.int64] = fitness.reshape(-1, population).argmax(axis=1) + np.arange(0, len(fitness), population)
    return columns


def winners(fitness: Scores, taste: Taste, population: int, random: np.random.Generator) -> NDArray[np.int64]:
    """For each place in the next generation, the fittest of a small random group."""
    columns = np.arange(len(fitness))
    nearest, past = (-taste.reach, taste.reach + 1) if taste.reach else (0, population)
    rivals = columns + random.integers(nearest, past, size=(taste.tournament_size, len(fitness)))
    groups = columns - columns % population + rivals % population
    return np.take_along_axis(groups, fitness[groups].argmax(axis=0)[None], axis=0).ravel()


def mate(mothers: Pieces, fathers: Pieces, chance: float, random: np.random.Generator) -> Pieces:
    """Each child is a copy of its mother or, by this chance, has a stretch of its father in it."""
    length, count = mothers.shape
    starts, ends = np.sort(random.integers(length + 1, size=(2, count)), axis=0) * (random.random(count) < chance)
    places = np.arange(length)[:, None]
    return np.where((starts <= places) & (places < ends), fathers, mothers)
