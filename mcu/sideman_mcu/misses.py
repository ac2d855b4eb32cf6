"""Keeps the commands that were not carried out until the Pi has heard of them."""

from sideman_shared.protocol import COUNTER_MASK, LATE, WINDOW

KEPT = 2 * WINDOW  # All that can be unacknowledged, and all that can be queued.
MOST_COUNTED = 0x3FFFF


class Misses:
    def __init__(self) -> None:
        self.sequences = [0] * KEPT
        self.reasons = [0] * KEPT
        self.number = 0  # Of the next miss in this session.
        self.late = 0
        self.refused = 0

    def add(self, sequence: int, why: int) -> None:
        self.sequences[self.number % KEPT] = sequence
        self.reasons[self.number % KEPT] = why
        self.number = (self.number + 1) & COUNTER_MASK
        if why == LATE:
            self.late = min(self.late + 1, MOST_COUNTED)
        else:
            self.refused = min(self.refused + 1, MOST_COUNTED)
