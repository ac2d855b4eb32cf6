"""The genetic algorithm: a base population evolves for a few generations towards a call."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import reduce
from itertools import pairwise
from math import ceil
from operator import add
from typing import TypeVar

import numpy as np

from sideman.arguments import function, instance, number, refusal, whole_number
from sideman.music.harmony.key import Key
from sideman.music.harmony.key_names import as_key
from sideman.music.phrase import A_PHRASE, Phrase
from sideman.players.haile.costs import GAP_COST, WEIGHTS, GapCost, Weighting
from sideman.players.haile.distance import Distances, kernel_costs, warp
from sideman.players.haile.genes import COLUMNS, WIDTH, Genes, Places
from sideman.players.haile.operators import CROSSOVERS, MUTATIONS, CallContext, OwnCrossover, OwnMutation, chosen
from sideman.players.haile.population import Population, into_lanes
from sideman.players.seeds import generator_from

SMALLEST_POOL = 8  # A smaller one is filled with copies, so that it has room to breed.
SMALLEST_BATCH = 5  # An operator costs as much for one child as for many, so in a small pool they take turns.
LOWEST_FITNESS = 1e-9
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
    return 1 / (distances + 1) + LOWEST_FITNESS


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
    size = len(pool) if pool_size is None else whole_number(pool_size, "pool_size", 0, LARGEST_POOL_SIZE) or len(pool)
    size = max(size, SMALLEST_POOL)
    births = min(ceil(size * mating_share), size - 1)
    crossings = _turns(mating, births, rng)
    changes = _turns(mutating, ceil(births * mutation_share), rng)

    parts = []
    for index, segment in enumerate((call if key is None else replace(call, key=as_key(key))).segments()):
        context, judge = CallContext.of(segment, rng), _judge(segment, costs, size, penalty)
        founders = _founders(pool, size, len(segment), rng)
        members, found = founders.take(np.arange(size)), judge(founders)
        if not isinstance(turns := steps(generations if births else 0), Iterable):
            raise refusal("What steps returns", "a range or a generator", turns)
        for step, _ in enumerate(turns):
            parents = _roulette(fitness(found), births, rng)
            # Each pair of parents has two children, one each way round.
            children, mates = members.take(parents), members.take(parents[::-1])
            for crossover, rows in next(crossings):
                crossover(children[rows], mates[rows], context)
            for mutation, rows in next(changes):
                mutation(children[rows], context)
            least_fit = found.argsort()[-births:]
            members[least_fit], found[least_fit] = children, judge(children)
            if on_generation:
                best = members.phrase(int(found.argmin()), segment.key)
                on_generation(Generation(index, step + 1, best, found.copy()))
        parts.append(_best_original(segment, [members, founders], judge, likeness))
    return _with_dynamics(reduce(add, parts), call)


def _judge(
    call: Phrase, costs: object, size: int, penalty: Callable[[Genes], Distances] | None
) -> Callable[[Genes], Distances]:
    starts = np.arange(0, size * WIDTH, WIDTH, dtype=np.int32)

    def judge(genes: Genes) -> Distances:
        lanes = into_lanes(genes.pitches, genes.log_durations, starts, genes.lengths)
        found = warp(lanes, len(genes), call, call.key, costs)
        return found + _checked_penalty(penalty(genes), len(genes)) if penalty else found

    return judge


def _checked_penalty(added: Distances, count: int) -> Distances:
    array = np.asarray(added)
    if array.dtype.kind not in "biuf" or array.shape not in ((), (count,)) or np.isnan(array).any():
        raise refusal("What penalty returns", "a number for each phrase", added)
    return array


def _founders(pool: Population, size: int, call_notes: int, rng: np.random.Generator) -> Genes:
    """The first generation. If few phrases are near the call's length, the others are cut or repeated to it."""
    rows = np.arange(size) % len(pool) if size >= len(pool) else rng.choice(len(pool), size, replace=False)
    genes = pool.genes.take(rows)
    unlike = (genes.lengths > 2 * call_notes) | (2 * genes.lengths < call_notes)
    if unlike.mean() > 0.75:
        genes.rearrange(COLUMNS % genes.lengths[:, None])
        genes.lengths[unlike] = call_notes
    return genes


def _roulette(chances: Distances, count: int, rng: np.random.Generator) -> Places:
    wheel = chances.cumsum()
    drawn: Places = wheel.searchsorted(rng.random(count) * wheel[-1])
    return drawn


def _turns(
    operators: Sequence[Operator], children: int, rng: np.random.Generator
) -> Iterator[list[tuple[Operator, slice]]]:
    """For each generation, the children that each operator gets. They are in random order, so any run will do."""
    batches = min(len(operators), ceil(children / SMALLEST_BATCH))
    runs = [slice(a * children // batches, b * children // batches) for a, b in pairwise(range(batches + 1))]
    while not batches:
        yield []
    while True:
        yield [
            (operators[k], rows) for k, rows in zip(rng.random(len(operators)).argsort().tolist(), runs, strict=False)
        ]


def _best_original(
    call: Phrase, generations: Sequence[Genes], judge: Callable[[Genes], Distances], likeness: float
) -> Phrase:
    """The fittest phrase that does not just repeat the call, from the first of these generations that has one."""
    matcher = SequenceMatcher(None, (), [pitch % 12 for pitch in call.pitches], autojunk=False)
    for genes in generations:
        seen = set()
        for row in judge(genes).argsort(kind="stable").tolist():
            classes = tuple((genes.pitches[row, : genes.lengths[row]] % 12).tolist())
            if classes not in seen:
                seen.add(classes)
                matcher.set_seq1(classes)
                if matcher.quick_ratio() <= likeness or matcher.ratio() <= likeness:
                    return genes.phrase(row, call.key)
    return generations[0].phrase(int(judge(generations[0]).argmin()), call.key)


def _with_dynamics(answer: Phrase, call: Phrase) -> Phrase:
    """It swells and fades as the call did."""
    velocities = tuple(call.velocities[i * len(call) // len(answer)] for i in range(len(answer)))
    return replace(answer, velocities=velocities, origin="Evolved")
