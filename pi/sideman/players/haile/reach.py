"""Maps pitches to the xylophone's bars, and penalises steps that the arms would play badly."""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from sideman.music.body import Body
from sideman.players.haile.distance import Distances
from sideman.players.haile.genes import BEFORE, Genes

# In the units of the distance, where a note a semitone from the call's costs about 1.
TOO_FAST_COST = 1.0
FLIP_COST = 1.5  # For a step up that folding turns into a step down, or the other way about.
REPEAT_COST = 1.5  # Interpolation flattens steps, and a hammered bar would dodge both of the costs above.
BUT_LAST = np.roll(BEFORE, 1, 0).astype(np.float32)  # Row k marks the first k notes but for the last.


def repeat_penalty(genes: Genes) -> Distances:
    """The penalty for repeated notes, which is the only one when a synth plays."""
    repeats = (genes.pitches[:, 1:] == genes.pitches[:, :-1]) & BEFORE.take(genes.lengths, 0)[:, 1:]
    total: Distances = REPEAT_COST * repeats.sum(axis=1)
    return total


class Reach:
    def __init__(self, body: Body) -> None:
        self.body = body
        self._number = {bar: number for number, bar in enumerate(body.bars)}
        self._octaves = {bar: [other for other in body.bars if (other - bar) % 12 == 0] for bar in body.bars}
        self._fold = cache(body.fold)

        # Tables over every pair of pitches, one after the other.
        pitches, bars = np.arange(128), np.array([body.fold(pitch) for pitch in range(128)])
        numbers = np.searchsorted(body.bars, bars)
        gaps_s = np.array(body.gaps_s)[np.ix_(numbers, numbers)]
        self._log_gaps = np.log(gaps_s + 1e-9).astype(np.float32)
        fixed = np.array([len(self._octaves[bar]) == 1 for bar in bars.tolist()])
        flipped = np.subtract.outer(pitches, pitches) * np.subtract.outer(bars, bars) < 0
        costs = FLIP_COST * (flipped & np.outer(fixed, fixed)) + REPEAT_COST * np.equal.outer(bars, bars)
        self._step_costs = costs.astype(np.float32)

    def penalty(self, genes: Genes) -> Distances:
        """What the GA adds to each phrase's distance for steps that are too fast, turned over or repeats."""
        pitches = genes.pitches.astype(np.intp)
        steps = pitches * 128
        steps.ravel()[:-1] += pitches.ravel()[1:]
        too_fast = genes.log_durations < self._log_gaps.take(steps, mode="clip")
        costs = self._step_costs.take(steps, mode="clip") + np.float32(TOO_FAST_COST) * too_fast.astype(np.float32)
        total: Distances = np.vecdot(costs, BUT_LAST.take(genes.lengths, 0)).astype(float)
        return total

    def octave_shift(self, pitches: Sequence[int]) -> int:
        """The octaves, in semitones, that bring the middle of a melody nearest to the middle of the bars."""
        return 12 * round((self.body.bars[0] + self.body.bars[-1] - min(pitches) - max(pitches)) / 24)

    def bar(self, pitch: int, scale: Collection[int] = (), last_bar: int = 0, step: int = 0) -> int:
        """The bar for a pitch. Given a choice of octaves, one that lies from the last bar in the step's direction."""
        octaves = self._octaves[self._fold(pitch, tuple(scale))]
        return min(octaves, key=lambda bar: (step != 0 and (bar - last_bar) * step <= 0, abs(bar - pitch)))

    def arm(self, bar: int) -> int:
        return self.body.arms[self._number[bar]]

    def gap_s(self, bar: int, next_bar: int) -> float:
        return self.body.gaps_s[self._number[bar]][self._number[next_bar]]
