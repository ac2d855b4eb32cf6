"""Finds where a line fits the chords of other bars better than those that the band was playing."""

from typing import NamedTuple

import numpy as np

from sideman.players.genjam.interpret.model import Floats
from sideman.review.take import Take

# Bars ahead of the band, each with how much more evidence it needs. Players skip more often than they add.
OFFSETS = {2: 0.0, -2: 2.5, 1: 4.0, -1: 4.5, 4: 4.0, -4: 5.0, 8: 5.0, -8: 6.0, 3: 7.0, -3: 7.0}
SHORTEST_BARS, SHORTEST_FORM_BARS = 10, 8
USUAL_NOTES = 6  # In a bar. The notes of a faster run say less each.
RETURN_COST = 5.0  # Remark the place again is a second event, and needs evidence of its own.
FOLLOWING_WEIGHT, FOLLOWING_CREDIT = 1.0, 11.0
MOST = 3


class LostStretch(NamedTuple):
    score: float
    first: int
    end: int
    ahead_bars: int
    gain: float  # The logarithm of how much likelier the line is in the other place.


def lost_stretches(take: Take) -> list[LostStretch]:
    """The likeliest stretches that do not overlap, the surest first, however weak."""
    bars = take.bars
    length = len(take.placed[bars[0]].form)
    if length < SHORTEST_FORM_BARS or len(bars) < SHORTEST_BARS:
        return []
    weights = np.sqrt(USUAL_NOTES / np.maximum(take.counts, USUAL_NOTES))
    gains = {}
    for offset in OFFSETS:
        if -length < 2 * offset <= length:
            moved = take.fit_of(take.notes, [placed.moved(offset) for placed in take.placed])
            gains[offset] = (take.by_bar(moved - take.fit) * weights)[bars]
    # A player who follows no chords at all fits some other place in every bar, but not the same one.
    anywhere = np.logaddexp.reduce([np.zeros(len(bars)), *gains.values()]) - np.log(len(gains) + 1)
    found = []
    for _ in range(MOST):
        score, first, end, offset = max(_best(gain, offset) for offset, gain in gains.items())
        gain = float(gains[offset][first:end].sum())
        score = min(score, FOLLOWING_WEIGHT * (gain - float(anywhere[first:end].sum())) + FOLLOWING_CREDIT)
        found.append(
            LostStretch(score - 2 * take.chances_taken, int(bars[first]), int(bars[end - 1]) + 1, offset, gain)
        )
        for each in gains.values():
            each[first:end] = -RETURN_COST
    return found


def _best(gains: Floats, offset: int) -> tuple[float, int, int, int]:
    """The end with the best odds over every start that it might have, and the likeliest of those starts."""
    sums = np.r_[0, np.cumsum(gains)]
    odds = sums[SHORTEST_BARS:] + np.logaddexp.accumulate(-sums[:-SHORTEST_BARS])
    odds[:-1] -= RETURN_COST
    end = int(odds.argmax()) + SHORTEST_BARS
    first = int(sums[: end - 2].argmin())
    return float(odds.max()) - OFFSETS[offset], first, end, offset
