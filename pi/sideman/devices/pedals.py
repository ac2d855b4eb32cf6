"""Foot switches on the Pi's GPIO pins, each wired to ground."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from sideman.devices.gpio import gpio


class Pedals:
    """Calls `moved(seconds, name, down)` on another thread at every edge, bounces included.

    Whatever a switch reads at the start is "up", so normally open and normally closed ones both work.
    """

    def __init__(self, pins: dict[str, int], moved: Callable[[float, str, bool], None]) -> None:
        from gpiozero import BadPinFactory

        self._buttons: list[Any] = []
        self.fault = ""
        try:
            with gpio() as gpiozero:
                for name, pin in pins.items():
                    self._buttons.append(button := gpiozero.Button(pin))
                    closed_at_rest = button.is_pressed
                    button.when_pressed = partial(_tell, moved, name, not closed_at_rest)
                    button.when_released = partial(_tell, moved, name, closed_at_rest)
        except Exception as error:  # Each pin library raises its own kind, and no pedal is worth the gig.
            self.close()
            self.fault = "this computer has no GPIO pins" if isinstance(error, BadPinFactory) else str(error)

    def close(self) -> None:
        for button in self._buttons:
            button.close()


def _tell(moved: Callable[[float, str, bool], None], name: str, down: bool) -> None:
    moved(time.monotonic(), name, down)
