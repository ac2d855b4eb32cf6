"""The genetic algorithm: a base population evolves for a few generations towards a call."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import reduce
from itertools import pairwise
from math import ceil, isnan
from operator import add
from typing import TypeVar

import numpy as np

from sideman.arguments import function, instance, number, refusal, whole_number
from sideman.music.harmony.key import Key
from sideman.music.harmony.key_names import as_key
from sideman.music.phrase import A_PHRASE, Phrase
from sideman.players.haile.costs import GAP_COST, WEIGHTS, GapCost, Weighting
from sideman.players.haile.distance import Distances, distances_of, kernel_costs
from sideman.players.haile.genes import COLUMNS, Genes, Places
from sideman.players.haile.operators import CROSSOVERS, MUTATIONS, CallContext, OwnCrossover, OwnMutation, chosen
from sideman.players.haile.population import Population
from sideman.players.seeds import generator_from

SMALLEST_POOL = 8  # A smaller one is filled with copies, so that it has room to breed.
SMALLEST_BATCH = 5  # An operator costs as much for one child as for many, so in a small pool they take turns.
SORTED_FROM = 64  # This many spins of the roulette wheel are found more quickly in order.
ONE, LOWEST_FITNESS = np.array(1.0), np.array(1e-9)  # NumPy adds an array more quickly than a number.
MOST_GENERATIONS, LARGEST_POOL_SIZE = 1_000_000, 1_000_000
Operator = TypeVar("Operator")


@dataclass(frozen=True, slots=True)
class Generation:
    segment: int  # Which part of a long call is being answered, from 0.
    number: int  # From 1.
    best: Phrase
    distances: Distances  # Of every member, with any penalty.

    @property
    def fitness(self) -> Distances:
        return fitness(self.distances)


def fitness(distances: Distances) -> Distances:
    """The inverse of distance: finite for a perfect match, and low but not zero where lengths cannot be compared."""
    inverse: Distances = np.reciprocal(distances + ONE) + LOWEST_FITNESS
    return inverse


def evolve_answer(
    call: Phrase,
    pool: Iterable[Phrase],
    generations: int = 20,
    seed: int | np.random.Generator | None = None,
    *,
    weights: Weighting = WEIGHTS,
    gap_cost: GapCost = GAP_COST,
    mutations: Iterable[str | OwnMutation] | None = None,
    crossovers: Iterable[str | OwnCrossover] | None = None,
    mating_share: float = 0.5,
    mutation_share: float = 0.75,
    likeness: float = 0.75,
    key: Key | str | None = None,
    pool_size: int | None = None,
    penalty: Callable[[Genes], Distances] | None = None,
    steps: Callable[[int], Iterable[int]] = range,
    on_generation: Callable[[Generation], object] | None = None,
) -> Phrase:
    """A phrase related to the call, and not a copy of it. docs/python.md describes every argument."""
    for name, share in ("mating_share", mating_share), ("mutation_share", mutation_share), ("likeness", likeness):
        number(share, name, 0, 1)
    instance(call, "call", Phrase, A_PHRASE)
    pool = pool if isinstance(pool, Population) else Population(pool)
    generations = whole_number(generations, "generations", 0, MOST_GENERATIONS)
    for name, own, argument in ("penalty", penalty, "phrases"), ("on_generation", on_generation, "generation"):
        if own is not None:
            function(own, name, argument)
    if steps is not range:
        function(steps, "steps", "generations")
    rng, costs = generator_from(seed), kernel_costs(weights, gap_cost)
    mating = chosen(crossovers, CROSSOVERS, "a crossover", "one", "other")
    mutating = chosen(mutations, MUTATIONS, "a mutation", "phrase")
    asked = 0 if pool_size is None else whole_number(pool_size, "pool_size", 0, LARGEST_POOL_SIZE)
    size = max(asked or len(pool.genes), SMALLEST_POOL)
    births = min(ceil(size * mating_share), size - 1)
    # Every generation's children are bred in the same arrays.
    children, mates, backwards = Genes.empty(births), Genes.empty(births), np.arange(births - 1, -1, -1)
    crossings = _turns(mating, births, rng, children, mates)
    changes = _turns(mutating, ceil(births * mutation_share), rng, children)

    parts = []
    for index, segment in enumerate((call if key is None else replace(call, key=as_key(key))).segments()):
        context, members = CallContext.of(segment, rng), _founders(pool.genes, size, len(segment), rng)
        founders = members.take(np.arange(size)), _judge(members, segment, costs, penalty)()
        found, judge_children = founders[1].copy(), _judge(children, segment, costs, penalty)
        if not isinstance(turns := steps(generations if births else 0), Iterable):
            raise refusal("What steps returns", "a range or a generator", turns)
        for step, _ in enumerate(turns if births else ()):
            children.copy_from(members, _roulette(fitness(found), births, rng))
            mates.copy_from(children, backwards)  # Each pair of parents has two children, one each way round.
            for crossover, (some, their_mates) in next(crossings):
                crossover(some, their_mates, context)
            for mutation, (some,) in next(changes):
                mutation(some, context)
            least_fit = found.argsort()[-births:]
            members[least_fit], found[least_fit] = children, judge_children()
            if on_generation:
                best = members.phrase(int(found.argmin()), segment.key)
                on_generation(Generation(index, step + 1, best, found.copy()))
        parts.append(_best_original(segment, [(members, found), founders], likeness))
    return _with_dynamics(reduce(add, parts), call)


def _judge(
    genes: Genes, call: Phrase, costs: object, penalty: Callable[[Genes], Distances] | None
) -> Callable[[], Distances]:
    """A function that gives these genes' distances as they then are, with any penalty."""
    measure = distances_of(genes, call, costs)
    return (lambda: measure() + _checked_penalty(penalty(genes), len(genes))) if penalty else measure


def _checked_penalty(added: Distances, count: int) -> Distances:
    array = np.asarray(added)
    if array.dtype.kind not in "biuf" or array.shape not in ((), (count,)) or isnan(np.add.reduce(array, None)):
        raise refusal("What penalty returns", "a number for each phrase", added)
    return array


def _founders(pool: Genes, size: int, call_notes: int, rng: np.random.Generator) -> Genes:
    """The first generation. If few phrases are near the call's length, the others are cut or repeated to it."""
    rows = np.arange(size) % len(pool) if size >= len(pool) else rng.choice(len(pool), size, replace=False)
    genes = pool.take(rows)
    unlike = (genes.lengths > 2 * call_notes) | (2 * genes.lengths < call_notes)
    if np.count_nonzero(unlike) > 0.75 * size:
        genes.rearrange(COLUMNS % genes.lengths[:, None])
        genes.lengths[unlike] = call_notes
    return genes


def _roulette(chances: Distances, count: int, rng: np.random.Generator) -> Places:
    """Draws `count` rows, each in proportion to its chance."""
    wheel, spins = np.add.accumulate(chances), rng.random(count)
    spins *= wheel[-1, ...]
    if count < SORTED_FROM:
        return wheel.searchsorted(spins)
    order, drawn = spins.argsort(), np.empty(count, np.intp)
    drawn[order] = wheel.searchsorted(spins[order])
    return drawn


def _turns(
    operators: Sequence[Operator], count: int, rng: np.random.Generator, *parents: Genes
) -> Iterator[Iterable[tuple[Operator, list[Genes]]]]:
    """For each generation, the rows that each operator gets. They are in random order, so any run will do."""
    batches = min(len(operators), ceil(count / SMALLEST_BATCH))
    runs = [slice(a * count // batches, b * count // batches) for a, b in pairwise(range(batches + 1))]
    views = [[genes[rows] for genes in parents] for rows in runs]
    while not batches:
        yield ()
    while True:
        yield zip(map(operators.__getitem__, rng.random(len(operators)).argsort().tolist()), views, strict=False)


def _best_original(call: Phrase, generations: Sequence[tuple[Genes, Distances]], likeness: float) -> Phrase:
    """The fittest phrase that does not just repeat the call, from the first of these generations that has one."""
    matcher = SequenceMatcher(None, (), [pitch % 12 for pitch in call.pitches], autojunk=False)
    for genes, found in generations:
        seen = set()
        for row in found.argsort(kind="stable").tolist():
            classes = tuple([pitch % 12 for pitch in genes.pitches[row, : genes.lengths[row]].tolist()])
            if classes not in seen:
                seen.add(classes)
                matcher.set_seq1(classes)
                if matcher.quick_ratio() <= likeness or matcher.ratio() <= likeness:
                    return genes.phrase(row, call.key)
    genes, found = generations[0]
    return genes.phrase(int(found.argmin()), call.key)


def _with_dynamics(answer: Phrase, call: Phrase) -> Phrase:
    """The answer with the call's velocities, stretched to its length."""
    heard, count = len(call), len(answer)
    velocities = tuple(call.velocities[i * heard // count] for i in range(count))
    return Phrase(answer.pitches, answer.durations_s, velocities, answer.key, origin="Evolved")
