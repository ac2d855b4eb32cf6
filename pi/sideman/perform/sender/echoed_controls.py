"""Tells the controllers and bends that a synth sends back from a player's own. The ears do the same for notes."""

from collections import Counter
from math import inf

from sideman.music.controls import AT_REST, ControlChange
from sideman.music.midi_bytes import CONTROL

WITHIN_S = 0.6  # Either way, since an input's delay has been taken off its times.
IN_A_ROW = 4  # A source that has sent back this many is one that echoes. A number's settings are enough.
# These always pass: as echoes they do no harm, and a player's own must not be lost.
RESTING = {ControlChange(0, *rest).message(channel) for rest in AT_REST.items() for channel in range(16)}


class EchoedControls:
    def __init__(self) -> None:
        self._sent_s: dict[bytes, float] = {}
        self._returned: Counter[str] = Counter()

    def sent(self, data: bytes, now_s: float) -> None:
        if data[0] >= CONTROL:
            self._sent_s[data] = now_s

    def is_echo(self, at_s: float, source: str, data: bytes) -> bool:
        if data[0] < CONTROL:
            return False
        ours = abs(at_s - self._sent_s.get(data, -inf)) < WITHIN_S
        if self._returned[source] < IN_A_ROW:
            self._returned[source] = (self._returned[source] + 1) * ours
            return False
        return ours and data not in RESTING
