"""What each kind of difference between two melodies costs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sideman.arguments import listed, number
from sideman.errors import InputError, choose

MOST_COST = 1_000_000


class Weights(NamedTuple):
    pitch: float = 0.15  # For each semitone.
    pitch_class: float = 1.0  # For each semitone, the short way round the octave.
    duration: float = 2.0  # For each unit of the natural logarithm: twice as long is 0.69.
    attraction: float = 0.3


Weighting = Sequence[float] | Mapping[str, float]
GapCost = float | Sequence[float]

WEIGHTS = Weights()
GAP_COST = 5.0


def six_costs(weights: Weighting, gap_cost: GapCost) -> tuple[float, ...]:
    """The four weights, then the costs of an insertion and a deletion."""
    if isinstance(weights, Mapping):
        weights = Weights(**{choose(str(name), Weights._fields, "a weight"): value for name, value in weights.items()})
    weights = listed(weights, "weights", "Weights, four numbers or a dictionary")
    gaps = listed(gap_cost, "gap_cost", "one number or two") if isinstance(gap_cost, Iterable) else (gap_cost, gap_cost)
    if len(weights) != len(WEIGHTS) or len(gaps) != 2:
        raise InputError(f"Give four weights ({', '.join(Weights._fields)}), and one gap cost or two.")
    return tuple(float(number(cost, "Each weight and gap cost", 0, MOST_COST)) for cost in (*weights, *gaps))
