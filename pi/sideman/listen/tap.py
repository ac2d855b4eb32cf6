"""Turns taps into a tempo."""

from collections import deque
from statistics import linear_regression

from sideman.music.tempo import FASTEST_BPM

SLOWEST_TAP_S = 2.0
FASTEST_TAP_S = 0.9 * 60 / FASTEST_BPM  # Anything quicker is a switch bouncing.
NEW_TEMPO_RATIO = 1.35
FEWEST_TAPS, MOST_TAPS = 3, 8


class Taps:
    def __init__(self) -> None:
        self._taps: deque[float] = deque(maxlen=MOST_TAPS)

    def tap(self, at_s: float) -> float | None:
        """The tempo, from the third steady tap on. A pause or a clearly different pace starts afresh."""
        if self._taps:
            last_s = self._taps[-1]
            if at_s - last_s < FASTEST_TAP_S:
                return None
            if at_s - last_s > SLOWEST_TAP_S:
                self._taps.clear()
            elif len(self._taps) > 1 and not 1 / NEW_TEMPO_RATIO < (at_s - last_s) / self._beat_s() < NEW_TEMPO_RATIO:
                self._taps = deque([last_s], maxlen=MOST_TAPS)
        self._taps.append(at_s)
        return min(60 / self._beat_s(), FASTEST_BPM) if len(self._taps) >= FEWEST_TAPS else None

    def _beat_s(self) -> float:
        return linear_regression(range(len(self._taps)), self._taps).slope
