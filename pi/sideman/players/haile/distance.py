"""The distance between melodies, by dynamic time warping. The work is done in cffi_build/dtw.c."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sideman.arguments import refusal
from sideman.music.harmony.key import Key
from sideman.music.harmony.key_names import as_key
from sideman.music.phrase import A_PHRASE, Phrase
from sideman.players.haile._dtw import ffi, lib
from sideman.players.haile.attraction import STABILITIES
from sideman.players.haile.costs import GAP_COST, WEIGHTS, GapCost, Weighting, six_costs
from sideman.players.haile.population import Population

Distances = NDArray[np.float64]
_DOUBLES = ffi.typeof("double[]")


def distances(
    call: Phrase,
    pool: Iterable[Phrase],
    *,
    weights: Weighting = WEIGHTS,
    gap_cost: GapCost = GAP_COST,
    key: Key | str | None = None,
) -> Distances:
    """The distance from the call to each phrase: infinite where one has over twice the notes of the other.

    `gap_cost` is one number, or (insertion, deletion). Attraction is reckoned in `key`, by default the call's.
    """
    if not isinstance(call, Phrase):
        raise refusal("call", A_PHRASE, call)
    if not isinstance(pool, Population):
        pool = Population(pool)
    costs = _USUAL_COSTS if weights is WEIGHTS and gap_cost is GAP_COST else kernel_costs(weights, gap_cost)
    return warp(pool.lanes, len(pool.phrases), call, call.key if key is None else as_key(key), costs)


def warp(lanes: Any, count: int, call: Phrase, key: Key, costs: Any) -> Distances:
    found = np.empty(count)
    stabilities, out = STABILITIES[key.minor][key.tonic], ffi.from_buffer(_DOUBLES, found)
    if not lib.pool_distances(lanes, call.packed, len(call.pitches), stabilities, costs, out):
        raise MemoryError
    return found


def kernel_costs(weights: Weighting, gap_cost: GapCost) -> Any:
    return ffi.new("Costs *", six_costs(weights, gap_cost))


_USUAL_COSTS = kernel_costs(WEIGHTS, GAP_COST)
