"""Says where in the beat a stroke probably lies, from the lengths of the notes before it and the tempo."""

from math import cos, exp, log, sin, tau

import numpy as np
from numpy.typing import NDArray

from sideman.listen.network import load_layers

HARMONICS = np.arange(1, 7)
GAPS = 2
LONGEST_GAP_BEATS = 8.0
EXACT_BEATS = 6.0  # Over a longer span, the tempo is not known well enough to say what part of a beat is left.
USUAL_GAPS_BEATS, GAP_SPREAD = (0.25, 0.36, 0.5, 0.66, 1.0, 2.0), 0.15
STYLE_WEIGHT = 0.04


class Rhythm:
    """The latest times between a player's strokes, and how common each kind has been: a walk, a ride or a line."""

    def __init__(self) -> None:
        self._gaps = [LONGEST_GAP_BEATS] * GAPS
        self._style = [0.0] * len(USUAL_GAPS_BEATS)
        self._strokes = 0

    def clues(self, gap_beats: float, tempo_bpm: float, drum: bool) -> list[float]:
        """Take in a stroke that comes this long after the last."""
        self._gaps = [min(gap_beats, LONGEST_GAP_BEATS), *self._gaps[:-1]]
        self._strokes += 1
        weight = max(STYLE_WEIGHT, 1 / (self._strokes + 2))
        self._style = [
            share + weight * (exp(-0.5 * (log(gap_beats / usual) / GAP_SPREAD) ** 2) - share)
            for share, usual in zip(self._style, USUAL_GAPS_BEATS, strict=True)
        ]
        clues, span = [2 * log(tempo_bpm / 170), *(3 * share for share in self._style)], 0.0
        for gap in self._gaps:
            span += gap
            exact = max(1 - span / EXACT_BEATS, 0)
            clues += log(2 * gap), exact * cos(tau * span), exact * sin(tau * span)
        return [*clues, drum]


class BeatPlaces:
    """A network, fitted to real players, that gives the harmonics of the chance of each place."""

    def __init__(self, places: NDArray[np.float64]) -> None:
        layers = [np.array(layer, np.float32) for layer in load_layers("beat_places")]
        self._layers = [(layer[:, :-1], layer[:, -1]) for layer in layers]
        angles = tau * np.outer(places, HARMONICS)
        self._waves = 2 * np.hstack((np.cos(angles), np.sin(angles))).astype(np.float32)

    def chances(self, clues: list[float]) -> NDArray[np.float32]:
        """For each place, against an even chance."""
        values = np.array(clues, np.float32)
        for weights, biases in self._layers[:-1]:
            values = np.maximum(weights @ values + biases, 0)
        weights, biases = self._layers[-1]
        chances: NDArray[np.float32] = np.maximum(1 + self._waves @ (weights @ values + biases), 0)
        return chances
