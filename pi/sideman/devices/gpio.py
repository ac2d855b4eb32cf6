"""Opens the Pi's header pins, for the pedals and the LED."""

import os
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any

HEADER_LABELS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")  # A Pi 5, a Pi 4, and those before.
CHIP_NUMBERS = range(64)


@contextmanager
def gpio() -> Iterator[Any]:
    """gpiozero, set to the header's chip, and without its warning about each pin library that it tries."""
    # lgpio opens a pipe in the working folder. Shared, it would shut out other users and split the pedals' edges.
    with warnings.catch_warnings(action="ignore"), TemporaryDirectory() as folder, chdir(folder):
        import gpiozero

        if not gpiozero.Device.pin_factory and os.environ.get("GPIOZERO_PIN_FACTORY", "lgpio") == "lgpio":
            with suppress(ImportError):
                gpiozero.Device.pin_factory = _header_pins()
        yield gpiozero


def _header_pins() -> Any:
    """Opens the chip with the header's label. gpiozero would take 0 or 4, but kernels number them differently."""
    import lgpio
    from gpiozero.pins.lgpio import LGPIOFactory

    for number in CHIP_NUMBERS:
        with suppress(lgpio.error):
            handle = lgpio.gpiochip_open(number)
            *_, label = lgpio.gpio_get_chip_info(handle)
            lgpio.gpiochip_close(handle)
            if label in HEADER_LABELS:
                return LGPIOFactory(chip=number)
    return None
