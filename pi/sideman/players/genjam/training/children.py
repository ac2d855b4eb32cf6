"""The two children of a tournament of measures: as they come, or the best of many that the critic has heard."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from math import inf
from operator import eq
from random import Random

from sideman.players.genjam.genes.crossover import cross_measures
from sideman.players.genjam.genes.fractal import fractal_measure
from sideman.players.genjam.genes.genome import MEASURE_BEATS, MeasureGenes, heights_of, is_note
from sideman.players.genjam.genes.mutations import MEASURE_MUTATIONS
from sideman.players.genjam.training.audition import Audition
from sideman.players.genjam.training.touches import TOUCHES

DRAWS = 3
STRANGERS = 6  # Fresh ideas that compete with the children.
BROODS = 4  # Pairs of children in a round. Each round's best two are the next one's parents.
ROUNDS = 2
POLISHES = 24  # Small changes that each of the chosen two then tries.
# In the critic's units.
WORTH_A_TOUCH = 0.02  # Below this the critic is guessing.
CROWDED_RHYTHM_COST = 0.05  # For each measure beyond a family that has the candidate's rhythm already.
FAMILY = 3
LIKENESS_WORTH = 0.25  # The mentor may have liked something in the parents that the critic cannot hear.


def measure_children(
    parents: Sequence[MeasureGenes], living: Sequence[MeasureGenes], classic: bool, rng: Random
) -> list[MeasureGenes]:
    """With no critic. Splicing makes leaps, so the cut is drawn again if the children come out rougher."""
    for _ in range(DRAWS):
        children = _brood(parents, living, classic, rng)
        if _roughness(children) <= _roughness(parents):
            break
    return children


def _roughness(measures: Sequence[MeasureGenes]) -> float:
    moves = [abs(second - first) for genes in measures for first, second in pairwise(heights_of(genes))]
    return sum(moves) / (len(moves) or 1)


def _brood(
    parents: Sequence[MeasureGenes], living: Sequence[MeasureGenes], classic: bool, rng: Random
) -> list[MeasureGenes]:
    """A crossover, with one child mutated. A child that is somebody's twin is mutated too, or it would add nothing."""
    mutations = list(MEASURE_MUTATIONS.values())
    children: list[MeasureGenes] = []
    for mutant, child in enumerate(rng.sample(cross_measures(parents[0], parents[1], rng, classic), 2)):
        genes = rng.choice(mutations)(child, rng) if mutant else child
        for mutation in rng.sample(mutations, len(mutations)):
            if genes in living or genes in children:
                genes = mutation(child, rng)
        # No mutation makes anything new of silence.
        children.append(fractal_measure(rng) if genes in living or genes in children else genes)
    return children


def screened_children(
    parents: Sequence[MeasureGenes], living: Sequence[MeasureGenes], character: str, audition: Audition, rng: Random
) -> list[MeasureGenes]:
    rhythms = Counter(map(_rhythm, living))
    family = [(parent, _rhythm(parent)) for parent in parents]

    @cache
    def worth(genes: MeasureGenes) -> float:
        if not (rhythm := _rhythm(genes)):
            return -inf  # A mentor who likes space still wants a solo.
        likeness = max(sum(map(eq, genes, parent)) / MEASURE_BEATS + (rhythm == its) for parent, its in family) / 2
        crowding = max(rhythms[rhythm] - FAMILY, 0)
        return audition.promise(genes) + LIKENESS_WORTH * likeness - CROWDED_RHYTHM_COST * crowding

    candidates = [fractal_measure(rng) for _ in range(STRANGERS)]
    children = list(parents)
    for _ in range(ROUNDS):
        candidates += [child for _ in range(BROODS) for child in _brood(children, living, False, rng)]
        best, *rest = sorted((genes for genes in dict.fromkeys(candidates) if genes not in living), key=worth)[::-1]
        # The second child must be another idea, and not the first with a note changed.
        unlike = (genes for genes in rest if _rhythm(genes) != _rhythm(best) and heights_of(genes) != heights_of(best))
        children = [best, next(unlike, rest[0])]
    for child in (0, 1) * POLISHES:
        touched = rng.choice(TOUCHES)(children[child], living, rng)
        if touched not in (*living, *children) and worth(touched) > worth(children[child]) + WORTH_A_TOUCH:
            children[child] = touched
    return children


def _rhythm(genes: MeasureGenes) -> tuple[float, ...]:
    return tuple(at + i / len(beat) for at, beat in enumerate(genes) for i, event in enumerate(beat) if is_note(event))
