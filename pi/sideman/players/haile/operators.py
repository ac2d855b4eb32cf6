"""The two crossovers and seven mutations. Each changes a batch of children in place."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cache, partial
from math import log
from typing import TypeVar

import numpy as np

from sideman.arguments import function, listed
from sideman.errors import InputError, choose
from sideman.music.harmony.key import Key
from sideman.music.phrase import Phrase
from sideman.players.haile.genes import BEFORE, COLUMNS, WIDTH, Floats, Genes, Ints, Places

_single = partial(np.array, dtype=np.float32)  # NumPy takes an array more quickly than a number.
CHANGED_SHARE = _single(0.2)  # Of the notes, in a random mutation.
PITCH_STEPS = np.array([-4, -3, -2, -1, 1, 2, 3, 4], np.int32)
DURATION_SPREAD = _single(0.7)  # In log duration: up to twice or half as long.
# The luck that chose a note, stretched by these, also chooses its change.
TO_PITCH_STEP, TO_DURATION_STEP = (
    _single(len(PITCH_STEPS) / CHANGED_SHARE),
    _single(2 * DURATION_SPREAD / CHANGED_SHARE),
)
HALVING, ROUNDING = _single(log(2)), _single(0.5)

# A batch is small, so its cost is the number of NumPy calls, and looking up a table is the quickest call.
_LENGTHS = np.arange(WIDTH + 1)
_COUNTS = _LENGTHS[:, None]
STEPS = _LENGTHS - 1.0  # By length: how many steps lie between the notes.
GROWN, SHRUNK = (_LENGTHS + 1).clip(max=WIDTH), (_LENGTHS - 1).clip(1)  # By length.
HAS_ROOM, TO_NEXT, NO_SPLIT = _LENGTHS < WIDTH, (_LENGTHS - 1).clip(0, 1), WIDTH * (_LENGTHS == WIDTH)  # By length.
UP_TO = BEFORE[1:]  # Row k marks the notes up to note k.
BACKWARDS = (_COUNTS - 1 - COLUMNS).clip(0)  # By length.
AVERAGING = (BEFORE[SHRUNK] / SHRUNK[:, None]).astype(np.float32)  # By length.
DOUBLING = COLUMNS - (_COUNTS < COLUMNS)  # Row k has note k twice.
SKIPPING = (COLUMNS + (_COUNTS < COLUMNS)).clip(max=WIDTH - 1)  # Row k leaves out the note after k.
# By step, a negative one counting from the end: how far above its first note a note that is added in it lies.
ADDED = np.array(
    [step >> 1 if abs(step) > 2 else max(step, 0) + 2 for step in (*range(256), *range(-256, 0))], np.int32
)
# Row PAIRS[a] + b is where each of b notes falls along a contour of a notes: past which note, and how far on.
PAIRS = _LENGTHS * len(_LENGTHS)
_ALONG = ((COLUMNS / (_COUNTS - 1).clip(1)).clip(max=1) * (_COUNTS - 1).clip(0)[:, None]).reshape(-1, WIDTH)
PAST = _ALONG.astype(np.intp).clip(max=WIDTH - 2)
ONWARD = (_ALONG - PAST).astype(np.float32)


@dataclass(frozen=True, slots=True)
class CallContext:
    """What the operators may know of the call that is being answered."""

    rng: np.random.Generator
    key: Key
    pitches: Ints
    pace: Floats
    in_key: Ints  # For each MIDI pitch, the nearest that is in the key or in the call.

    @classmethod
    def of(cls, call: Phrase, rng: np.random.Generator) -> "CallContext":
        genes = Genes.of([call])
        in_key = _nearest_among(frozenset([*call.key.scale, *(pitch % 12 for pitch in call.pitches)]))
        return cls(rng, call.key, genes.pitches[0, : len(call)], pace(genes), in_key)

    def any_step(self, lengths: Places) -> Places:
        """For each length, a random note that is not the last, or 0 if there is only one."""
        return (self.rng.random(len(lengths)) * STEPS[lengths]).astype(np.intp)


@cache
def _nearest_among(classes: frozenset[int]) -> Ints:
    steps = [next(step for step in (0, -1, 1) if (pitch + step) % 12 in classes) for pitch in range(12)]
    return np.arange(128, dtype=np.int32) + np.array(steps * 11, np.int32)[:128]


def pace(genes: Genes) -> Floats:
    """Each row's mean log duration. The last note is left out, since it is often held."""
    paces: Floats = np.vecdot(genes.log_durations, AVERAGING.take(genes.lengths, 0))
    return paces


def single_point(children: Genes, mates: Genes, context: CallContext) -> None:
    """The mate's notes up to a common dividing point, and the child's own from there."""
    opening = UP_TO.take(context.any_step(np.minimum(children.lengths, mates.lengths)), 0)
    np.putmask(children.pitches, opening, mates.pitches)
    np.putmask(children.log_durations, opening, mates.log_durations)


def pitch_rhythm(children: Genes, mates: Genes, context: CallContext) -> None:
    """The mate's contour, interpolated to fit the child's rhythm."""
    pairs = PAIRS[mates.lengths] + children.lengths
    places = PAST.take(pairs, 0) + mates.row_starts
    contour = mates.pitches.astype(np.float32).ravel()
    left, right = contour.take(places, mode="clip"), contour[1:].take(places, mode="clip")
    line = left + ONWARD.take(pairs, 0) * (right - left) + ROUNDING
    context.in_key.take(line.astype(np.intp), None, children.pitches, "clip")


def random_pitch(children: Genes, context: CallContext) -> None:
    """Some notes move by a few semitones."""
    luck = context.rng.random(children.pitches.shape, np.float32)
    steps = PITCH_STEPS.take((luck * TO_PITCH_STEP).astype(np.intp), mode="clip")
    np.putmask(children.pitches, luck < CHANGED_SHARE, context.in_key.take(children.pitches + steps, mode="clip"))


def random_duration(children: Genes, context: CallContext) -> None:
    """Some notes grow or shrink, and the whole moves to the call's pace."""
    luck, logs = context.rng.random(children.pitches.shape, np.float32), children.log_durations
    np.putmask(logs, luck < CHANGED_SHARE, logs + (luck * TO_DURATION_STEP - DURATION_SPREAD))
    logs += (context.pace - pace(children))[:, None]


def density_up(children: Genes, context: CallContext) -> None:
    """One note gives half its time to a passing note or, if the next is a step away, to a neighbour above."""
    lengths, pitches, log_durations = children.lengths, children.pitches.ravel(), children.log_durations.ravel()
    split, growing = context.any_step(lengths), HAS_ROOM[lengths]
    places = (children.starts + split)[growing]
    here = pitches[places]
    step = pitches[places + TO_NEXT[lengths[growing]]] - here
    log_durations[places] -= HALVING
    children.rearrange(DOUBLING.take(split + NO_SPLIT[lengths], 0, None, "clip"))
    pitches[1:][places] = context.in_key.take(here + ADDED.take(step, mode="wrap"), mode="clip")
    lengths[...] = GROWN[lengths]


def density_down(children: Genes, context: CallContext) -> None:
    """One note goes, and the note before it takes its time."""
    kept, shrunk = context.any_step(children.lengths), SHRUNK[children.lengths]
    places, log_durations = (children.starts + kept)[shrunk < children.lengths], children.log_durations.ravel()
    log_durations[places] = np.logaddexp(log_durations[places], log_durations[1:][places])
    children.rearrange(SKIPPING.take(kept, 0))
    children.lengths[...] = shrunk


def inversion(children: Genes, context: CallContext) -> None:
    """Upside down, about the first note."""
    first = children.pitches.take(children.row_starts)
    np.subtract(first + first, children.pitches, children.pitches)


def retrograde(children: Genes, context: CallContext) -> None:
    children.rearrange(BACKWARDS.take(children.lengths, 0))


def transposition(children: Genes, context: CallContext) -> None:
    """The whole moves so that one of its notes meets the call's note at that point."""
    along = context.rng.random(len(children.lengths))
    own = children.pitches.take(children.starts + (along * children.lengths).astype(np.intp))
    heard = context.pitches.take((along * len(context.pitches)).astype(np.intp))
    children.pitches += (heard - own)[:, None]


Crossover = Callable[[Genes, Genes, CallContext], None]
Mutation = Callable[[Genes, CallContext], None]
OwnCrossover = Callable[[Phrase, Phrase, np.random.Generator], Phrase]
OwnMutation = Callable[[Phrase, np.random.Generator], Phrase]
Operator = TypeVar("Operator", Crossover, Mutation)

CROSSOVERS: dict[str, Crossover] = {operator.__name__: operator for operator in (single_point, pitch_rhythm)}
MUTATIONS: dict[str, Mutation] = {
    operator.__name__: operator
    for operator in (random_pitch, random_duration, density_up, density_down, inversion, retrograde, transposition)
}


def chosen(
    wanted: Iterable[str | Callable[..., Phrase]] | None, known: Mapping[str, Operator], what: str, *parents: str
) -> list[Operator]:
    """Operators from their names and the user's own functions. None is all that are known."""
    wanted = list(known) if wanted is None else [wanted] if isinstance(wanted, str) or callable(wanted) else wanted
    wanted = sorted(wanted, key=str) if isinstance(wanted, Set) else wanted  # A set's own order differs between runs.
    return [
        partial(_apply_own, function(one, what.capitalize(), *parents, "rng"))
        if callable(one)
        else known.get(str(one)) or known[choose(str(one), known, what)]
        for one in listed(wanted, f"{what.split()[-1]}s", "a list of names and functions")
    ]


def _apply_own(own: Callable[..., Phrase], children: Genes, *others: Genes | CallContext) -> None:
    """Run a user's function, which takes one phrase or two and a generator, on each child."""
    *mates, context = others
    assert isinstance(context, CallContext)
    parents = [genes for genes in (children, *mates) if isinstance(genes, Genes)]
    made = [own(*(genes.phrase(row, context.key) for genes in parents), context.rng) for row in range(len(children))]
    if not all(isinstance(phrase, Phrase) for phrase in made):
        raise InputError(f"{getattr(own, '__name__', own)} must return a Phrase.")
    children[:] = Genes.of(made)
