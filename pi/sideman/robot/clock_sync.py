"""Estimates the board's clock from the Pi's, through drift and wrap.

A reading of the board's clock was taken after its poll left and before its answer came. The quickest trip each way
in each second brackets the offset, and a line is fitted through the middles of those brackets.
"""

from collections import deque
from dataclasses import dataclass
from math import inf

from sideman_shared.protocol import TICKS_MASK, ticks_between

BRACKET_S = 1.0
BRACKETS_KEPT = 30
LIKELY_DRIFT = 100e-6  # Keeps the first few brackets from giving a wild slope.
NARROWEST_S = 100e-6


@dataclass(slots=True)
class _Bracket:
    opened_s: float
    high_s: float = inf
    high_at_s: float = 0.0
    low_s: float = -inf
    low_at_s: float = 0.0


class BoardClock:
    def __init__(self) -> None:
        self.readings = 0
        self.drift = 0.0  # How much faster the board's clock runs.
        self.error_s = inf  # The most that the offset can be out: half of the quickest round trip.
        self._offset_s = self._origin_s = 0.0
        self._points: deque[tuple[float, float, float]] = deque(maxlen=BRACKETS_KEPT)
        self._bracket = _Bracket(0.0)

    def ticks_at(self, time_s: float) -> int:
        return round((time_s + self._offset_at(time_s)) * 1e6) & TICKS_MASK

    def observe(self, sent_s: float, ticks: int, received_s: float) -> None:
        if not self.readings:
            self._offset_s, self._origin_s, self._bracket = ticks / 1e6 - sent_s, sent_s, _Bracket(sent_s)
        self.readings += 1
        expected_us = round((sent_s + self._offset_at(sent_s)) * 1e6)
        board_s = (expected_us + ticks_between(expected_us & TICKS_MASK, ticks)) / 1e6
        bracket = self._bracket
        if board_s - sent_s < bracket.high_s + self.drift * (sent_s - bracket.high_at_s):
            bracket.high_s, bracket.high_at_s = board_s - sent_s, sent_s
        if board_s - received_s > bracket.low_s + self.drift * (received_s - bracket.low_at_s):
            bracket.low_s, bracket.low_at_s = board_s - received_s, received_s
        if sent_s - bracket.opened_s >= BRACKET_S:
            self._points.append(self._middle(bracket))
            self._bracket = _Bracket(sent_s)
            self._fit()
        elif not self._points:
            self._origin_s, self._offset_s, width_s = self._middle(bracket)
            self.error_s = width_s / 2

    def _offset_at(self, time_s: float) -> float:
        return self._offset_s + self.drift * (time_s - self._origin_s)

    def _middle(self, bracket: _Bracket) -> tuple[float, float, float]:
        width_s = bracket.high_s - bracket.low_s - self.drift * (bracket.high_at_s - bracket.low_at_s)
        return (bracket.high_at_s + bracket.low_at_s) / 2, (bracket.high_s + bracket.low_s) / 2, max(width_s, 0.0)

    def _fit(self) -> None:
        latest_s, base_s, _ = self._points[-1]
        narrowest_s = min(width_s for _, _, width_s in self._points)
        total = sum_x = sum_y = sum_xx = sum_xy = 0.0
        for at_s, offset_s, width_s in self._points:
            # Only the width beyond the narrowest says that a trip was held up.
            weight = ((width_s - narrowest_s) / 2 + NARROWEST_S) ** -2
            x, y = at_s - latest_s, offset_s - base_s
            total += weight
            sum_x += weight * x
            sum_y += weight * y
            sum_xx += weight * x * x
            sum_xy += weight * x * y
        self.drift = (sum_xy - sum_x * sum_y / total) / (sum_xx - sum_x * sum_x / total + LIKELY_DRIFT**-2)
        self._origin_s, self._offset_s = latest_s + sum_x / total, base_s + sum_y / total
        self.error_s = narrowest_s / 2
