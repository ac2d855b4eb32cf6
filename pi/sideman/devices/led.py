"""The status LED."""

from contextlib import suppress
from itertools import cycle
from typing import Any

from sideman.devices.gpio import gpio

STEP_S = 0.2
GAP_STEPS = 6


class Led:
    """An LED that is steady when all is well, and otherwise blinks a number. With no GPIO it does nothing."""

    def __init__(self, pin: int) -> None:
        self._led: Any = None
        self._blinks: int | None = None
        with suppress(Exception), gpio() as gpiozero:  # The pedals report a fault of the pins.
            self._led = gpiozero.LED(pin)
            self._led.source_delay = STEP_S

    def show(self, blinks: int) -> None:
        if self._led and blinks != self._blinks:
            self._blinks = blinks
            self._led.source = cycle([1, 0] * blinks + [0] * GAP_STEPS if blinks else [1])

    def close(self) -> None:
        if self._led:
            self._led.close()
