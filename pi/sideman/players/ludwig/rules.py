"""What a piece must keep to, whatever it would gain in resemblance."""

from typing import Protocol

import numpy as np

from sideman.players.ludwig.relations import Counts, Pieces, Scores

# Costs are in units of what one good choice of symbol gains.
FORBIDDEN, BREAKS_A_LIMIT = 1e4, 10.0


class PieceRules(Protocol):
    leaders: Pieces  # For each place, the first that must hold the same symbol.

    def costs(self, pieces: Pieces, place: int) -> Counts:
        """Of each symbol (rows) at this place of each piece."""

    def excess(self, pieces: Pieces) -> Scores:
        """How many faults each piece has."""


def run_costs(sounds: Pieces, place: int, symbol_sounds: Pieces, longest: int) -> Counts:
    """For each symbol (rows) that would sound the same as its neighbours more than `longest` times running."""
    run = np.ones(np.broadcast_shapes(symbol_sounds.shape, sounds[:1].shape), np.float32)
    for side in (sounds[max(place - longest, 0) : place][::-1], sounds[place + 1 : place + 1 + longest]):
        if len(side):
            run += (symbol_sounds == side[0]) * np.logical_and.accumulate(side == side[0]).sum(axis=0, dtype=np.float32)
    costs: Counts = (run > longest) * np.float32(BREAKS_A_LIMIT)
    return costs


def run_excess(sounds: Pieces, longest: int) -> Scores:
    """How many places continue a run that is already `longest` long."""
    ends = max(len(sounds) - longest, 0)
    same = [sounds[back : ends + back] == sounds[:ends] for back in range(1, longest + 1)]
    excess: Scores = np.all(same, axis=0).sum(axis=0, dtype=np.float64)
    return excess
