"""The pitches that a soloist has, as scores for the search: a range, or the robot's bars and its arms' reach."""

import numpy as np

from sideman.music.body import Body
from sideman.players.genjam.interpret.model import Floats, Ints
from sideman.players.genjam.interpret.pitch_inputs import WIDEST

FULL_RANGE = 31  # Semitones that the genes' 14 steps need.
EDGE_SEMITONES = 2  # The ends of a range are for rare moments.
OUT_OF_RANGE, OUT_OF_REACH = -400.0, -25.0
HORN_NOTES_PER_S, ROBOT_NOTES_PER_S = 15.5, 8.0
SWUNG = 0.7  # The short eighth of a swung pair, as a share of its written length.


class Compass:
    def __init__(self, lowest: int, highest: int, body: Body | None = None, notes_per_s: float | None = None) -> None:
        self.body = body
        self.notes_per_s = notes_per_s or (ROBOT_NOTES_PER_S if body else HORN_NOTES_PER_S)  # At its fastest.
        self._playable = body.bars if body else tuple(range(lowest, highest + 1))
        self.lowest, self.highest = self._playable[0], self._playable[-1]
        self.middle = (self.lowest + self.highest) / 2
        self.scale = min((self.highest - self.lowest) / FULL_RANGE, 1.0)  # Semitones for each height of the genes.
        self.pitches: Ints = np.arange(self.lowest - WIDEST, self.highest + WIDEST + 1)  # All that a leap may reach.
        room = np.minimum(self.pitches - self.lowest, self.highest - self.pitches)
        edges = 0.0 if body else np.log(np.clip((room + 1) / EDGE_SEMITONES, 1 / EDGE_SEMITONES, 1))
        self.scores: Floats = np.where(np.isin(self.pitches, self._playable), edges, OUT_OF_RANGE)
        self._gaps_s = np.zeros((len(self.pitches), len(self.pitches)))
        if body:
            bars = np.array(body.bars) - self.pitches[0]
            self._gaps_s[np.ix_(bars, bars)] = body.gaps_s

    def nearest(self, pitch: float) -> int:
        if round(pitch) in self._playable:
            return round(pitch)
        return min(self._playable, key=lambda playable: abs(playable - pitch))

    def reach_scores(self, last_two: Ints, reached: Ints, waits_s: Floats) -> Floats:
        """Marks down each of `reached` (indexes into `pitches`) that an arm cannot get to from the last two notes."""
        came = np.clip(last_two - self.pitches[0], 0, len(self.pitches) - 1)
        late = self._gaps_s[came[..., None], reached[:, None]] > (waits_s * (1, SWUNG))[..., None]
        scores: Floats = OUT_OF_REACH * late.sum(axis=1)
        return scores
