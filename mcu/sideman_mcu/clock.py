"""Keeps the firmware's time in plain microseconds that never wrap, because now and then everything is set back."""

from sideman_shared.protocol import TICKS_MASK, ticks_between

REBASE_US = 1 << 27
NEVER = 1 << 29


class FirmwareClock:
    def __init__(self, ticks: int) -> None:
        self.now = 0
        self._ticks = ticks

    def advance(self, ticks: int) -> int:
        self.now += (ticks - self._ticks) & TICKS_MASK
        self._ticks = ticks
        return self.now

    def from_ticks(self, ticks: int) -> int:
        return self.now + ticks_between(self._ticks, ticks)

    def to_ticks(self, time: int) -> int:
        # Taking the wrap off first keeps the sum among the integers that need no heap.
        ahead = time - self.now
        return ((self._ticks - TICKS_MASK - 1 if ahead > 0 else self._ticks) + ahead) & TICKS_MASK
