"""The two crossovers and seven mutations. Each changes a batch of children in place."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from functools import partial
from math import log
from typing import TypeVar

import numpy as np

from sideman.arguments import function, listed
from sideman.errors import InputError, choose
from sideman.music.harmony.key import Key
from sideman.music.phrase import Phrase
from sideman.players.haile.genes import BEFORE, COLUMNS, WIDTH, Floats, Genes, Ints, Places

CHANGED_SHARE = 0.2  # Of the notes, in a random mutation.
PITCH_STEPS = np.array([-4, -3, -2, -1, 1, 2, 3, 4], np.int32)
DURATION_SPREAD = 0.7  # In log duration: up to twice or half as long.

_COUNTS = np.arange(WIDTH + 1)[:, None]
BACKWARDS = (_COUNTS - 1 - COLUMNS).clip(0)  # By length.
AVERAGING = (BEFORE[(_COUNTS[:, 0] - 1).clip(1)] / (_COUNTS - 1).clip(1)).astype(np.float32)  # By length.
DOUBLING = COLUMNS - (_COUNTS < COLUMNS)  # Row k has note k twice.
SKIPPING = (COLUMNS + (_COUNTS < COLUMNS)).clip(max=WIDTH - 1)  # Row k leaves out the note after k.
# Row (a, b) is where each of b notes falls along a contour of a notes: past which note, and how far on to the next.
_ALONG = (COLUMNS / (_COUNTS - 1).clip(1)).clip(max=1) * (_COUNTS - 1).clip(0)[:, None]
PAST = _ALONG.astype(np.intp).clip(max=WIDTH - 2)
ONWARD = (_ALONG - PAST).astype(np.float32)


@dataclass(frozen=True, slots=True)
class CallContext:
    """What the operators may know of the call that is being answered."""

    rng: np.random.Generator
    key: Key
    call: Genes
    pace: Floats
    in_key: Ints  # For each MIDI pitch, the nearest that is in the key or in the call.

    @classmethod
    def of(cls, call: Phrase, rng: np.random.Generator) -> "CallContext":
        classes = {*call.key.scale, *(pitch % 12 for pitch in call.pitches)}
        steps = [next(step for step in (0, -1, 1) if (pitch + step) % 12 in classes) for pitch in range(12)]
        in_key = np.arange(128, dtype=np.int32) + np.array(steps * 11, np.int32)[:128]
        genes = Genes.of([call])
        return cls(rng, call.key, genes, pace(genes), in_key)

    def below(self, limits: Ints) -> Places:
        """A random whole number under each limit, or 0 if the limit is."""
        return (self.rng.random(len(limits)) * limits).astype(np.intp)


def pace(genes: Genes) -> Floats:
    """Each row's mean log duration. The last note is left out, since it is often held."""
    paces: Floats = np.vecdot(genes.log_durations, AVERAGING.take(genes.lengths, 0))
    return paces


def single_point(children: Genes, mates: Genes, context: CallContext) -> None:
    """The mate's notes up to a common dividing point, and the child's own from there."""
    opening = BEFORE.take(context.below(np.minimum(children.lengths, mates.lengths) - 1) + 1, 0)
    np.putmask(children.pitches, opening, mates.pitches)
    np.putmask(children.log_durations, opening, mates.log_durations)


def pitch_rhythm(children: Genes, mates: Genes, context: CallContext) -> None:
    """The mate's contour, interpolated to fit the child's rhythm."""
    lengths = mates.lengths, children.lengths
    places = PAST[lengths] + mates.starts[:, None]
    contour = mates.pitches.astype(np.float32).ravel()
    left, right = contour.take(places), contour[1:].take(places)
    line = left + ONWARD[lengths] * (right - left) + 0.5
    context.in_key.take(line.astype(np.intp), out=children.pitches, mode="clip")


def random_pitch(children: Genes, context: CallContext) -> None:
    """Some notes move by a few semitones."""
    luck = context.rng.random(children.pitches.shape, np.float32)
    steps = PITCH_STEPS.take((luck * (len(PITCH_STEPS) / CHANGED_SHARE)).astype(np.intp), mode="clip")
    np.putmask(children.pitches, luck < CHANGED_SHARE, context.in_key.take(children.pitches + steps, mode="clip"))


def random_duration(children: Genes, context: CallContext) -> None:
    """Some notes grow or shrink, and the whole moves to the call's pace."""
    luck = context.rng.random(children.pitches.shape, np.float32)
    children.log_durations += (luck < CHANGED_SHARE) * (luck * (2 * DURATION_SPREAD / CHANGED_SHARE) - DURATION_SPREAD)
    children.log_durations += (context.pace - pace(children))[:, None]


def density_up(children: Genes, context: CallContext) -> None:
    """One note gives half its time to a passing note or, if the next is a step away, to a neighbour above."""
    full = children.lengths == WIDTH
    split = np.where(full, WIDTH, context.below(children.lengths - 1))
    children.rearrange(DOUBLING.take(split, 0))
    places = (children.starts + split)[~full]
    pitches, log_durations = children.pitches.ravel(), children.log_durations.ravel()
    onward = places + 2 * (children.lengths[~full] > 1)
    here, there = pitches[places], pitches[onward]
    added = np.where(abs(here - there) > 2, (here + there) >> 1, np.maximum(here, there) + 2)
    pitches[places + 1] = context.in_key.take(added, mode="clip")
    log_durations[places] = log_durations[places + 1] = log_durations[places] - log(2)
    children.lengths += ~full


def density_down(children: Genes, context: CallContext) -> None:
    """One note goes, and the note before it takes its time."""
    kept = context.below(children.lengths - 1)
    several = children.lengths > 1
    places, log_durations = (children.starts + kept)[several], children.log_durations.ravel()
    log_durations[places] = np.logaddexp(log_durations[places], log_durations[places + 1])
    children.rearrange(SKIPPING.take(kept, 0))
    children.lengths -= several


def inversion(children: Genes, context: CallContext) -> None:
    """Upside down, about the first note."""
    np.subtract(2 * children.pitches[:, :1], children.pitches, out=children.pitches)


def retrograde(children: Genes, context: CallContext) -> None:
    children.rearrange(BACKWARDS.take(children.lengths, 0))


def transposition(children: Genes, context: CallContext) -> None:
    """The whole moves so that one of its notes meets the call's note at that point."""
    along = context.rng.random(len(children))
    own = children.pitches.take(children.starts + (along * children.lengths).astype(np.intp))
    heard = context.call.pitches.take((along * context.call.lengths).astype(np.intp))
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
