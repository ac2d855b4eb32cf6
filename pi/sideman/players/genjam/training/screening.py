"""Breeds many children for each tournament of measures, and keeps the two that do best in an audition."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from operator import eq
from random import Random

import numpy as np

from sideman.players.genjam.genes.genome import MEASURE_BEATS, MeasureGenes, MeasureIndividual, is_note
from sideman.players.genjam.genes.mutations import invert, transpose
from sideman.players.genjam.interpret.model import Floats
from sideman.players.genjam.training.audition import Audition
from sideman.players.genjam.training.children import brood
from sideman.players.genjam.training.touches import TOUCHES

BROODS = 4  # Pairs of children of the parents.
STRANGER_CHORUSES = 10  # Of fresh bars, which are shared out to compete with them.
ROUNDS, TOUCHED = 4, 5  # In each round the best two are tried again, crossed, and changed in so many small ways.
FINALISTS = 6
# In the critic's units.
DOUBT = 0.06  # What a touch must gain, or the critic is only hearing luck.
CROWDED_RHYTHM_COST, FAMILY = 0.05, 3  # For each measure beyond a family that has the candidate's rhythm already.
# For being like a parent. A mentor may have liked something in it that the critic cannot hear.
LIKENESS, LIKED_LIKENESS = 0.1, 1.2
DRIFT_COST = 0.02  # For the square of how far the whole population's style has gone, in one measure's spreads.


class Screening:
    def __init__(self, measures: Sequence[MeasureIndividual], audition: Audition, rng: Random) -> None:
        living = [measure.genes for measure in measures]
        self._liked = {measure.genes for measure in measures if measure.fitness > 0}
        self._living, self._audition, self._rng = list(living), audition, rng
        self._rhythms = Counter(map(_rhythm, living))
        self._touches: dict[MeasureGenes, int] = {}

    def next_population(self, groups: Sequence[Sequence[int]]) -> list[MeasureGenes]:
        """Each group is two parents, then the two that their children replace."""
        living, audition, rng = self._living, self._audition, self._rng
        parents = [[living[index] for index in group[:2]] for group in groups]
        strangers = audition.strangers(STRANGER_CHORUSES)
        pools = [
            [
                *strangers[number :: len(groups)],
                *(child for _ in range(BROODS) for child in brood(pair, living, False, rng)),
                *(mutation(parent, rng) for parent in pair for mutation in (transpose, invert)),
            ]
            for number, pair in enumerate(parents)
        ]
        audition.hear(genes for pool in pools for genes in pool)
        # The losers take their style with them, and each child should bring its share of that back.
        share = np.mean([audition.style(living[index]) for group in groups for index in group[2:]], axis=0)
        for _ in range(ROUNDS if audition.weights else 0):
            best = [self._ranked(pool, pair, -share, 2) for pool, pair in zip(pools, parents, strict=True)]
            fresh = [self._variants(pair) for pair in best]
            audition.hear(genes for row in (*best, *fresh) for genes in row)
            pools = [pool + more for pool, more in zip(pools, fresh, strict=True)]
        pools = [
            self._ranked(pool, pair, -share, FINALISTS) + pool[::8] for pool, pair in zip(pools, parents, strict=True)
        ]
        audition.hear(genes for pool in pools for genes in pool)
        owed = np.zeros_like(share)
        for group, pool, pair in zip(groups, pools, parents, strict=True):
            for loser in group[2:]:
                (child,) = self._ranked(pool, pair, owed - share, 1)
                owed += audition.style(child) - share
                self._rhythms.update({_rhythm(child): 1, _rhythm(living[loser]): -1})
                living[loser] = child
        return living

    def _ranked(
        self, pool: Sequence[MeasureGenes], parents: Sequence[MeasureGenes], drift: Floats, count: int
    ) -> list[MeasureGenes]:
        """The best that are not alive already. One in the rhythm of a better one is not another idea."""
        audition = self._audition

        def worth(genes: MeasureGenes) -> float:
            if not (rhythm := _rhythm(genes)) or genes in living:
                return -inf  # A mentor who likes space still wants a solo.
            likeness = max(
                (sum(map(eq, genes, parent)) / MEASURE_BEATS + 2 * (rhythm == _rhythm(parent))) / 3 * its
                for parent, its in zip(parents, worths, strict=True)
            )
            crowding, strayed = max(self._rhythms[rhythm] - FAMILY, 0), drift + audition.style(genes)
            costs = (
                CROWDED_RHYTHM_COST * crowding + DRIFT_COST * strayed @ strayed + DOUBT * self._touches.get(genes, 0)
            )
            return float(audition.promise(genes) + likeness - costs)

        living = set(self._living)
        worths = [LIKED_LIKENESS * audition.unexplained if p in self._liked else LIKENESS for p in parents]
        ranked = sorted(dict.fromkeys(pool), key=worth, reverse=True)
        ideas = {_rhythm(genes): genes for genes in reversed(ranked)}
        return [*(genes for genes in ranked if genes in ideas.values()), *ranked][:count]

    def _variants(self, pair: Sequence[MeasureGenes]) -> list[MeasureGenes]:
        variants = brood(pair, self._living, False, self._rng)
        for genes in [*pair] * TOUCHED:
            variants.append(self._rng.choice(TOUCHES)(genes, self._living, self._rng))
            self._touches.setdefault(variants[-1], self._touches.get(genes, 0) + (variants[-1] != genes))
        return variants


@lru_cache(maxsize=4096)
def _rhythm(genes: MeasureGenes) -> tuple[float, ...]:
    return tuple(at + i / len(beat) for at, beat in enumerate(genes) for i, event in enumerate(beat) if is_note(event))
