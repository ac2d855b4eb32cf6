"""Lists what the firmware needs of a board: a Pico's drivers, or the virtual rig. Only the type checker reads this."""

from typing import Protocol


class Hardware(Protocol):
    def ticks_us(self) -> int: ...

    def read(self, into: bytearray) -> int:
        """Take what has come from the Pi, without waiting, and return how much."""

    def write(self, data: bytearray, length: int) -> None:
        """Send to the Pi, or throw away if that would mean waiting."""

    def power(self, on: bool) -> None:
        """On: enable the slides and start the watchdog. Off: every output off at once, even in mid-pulse."""

    def brake(self) -> bool:
        """Turn the coils off at once, and slow the slides down their ramps. Call it until it returns False: at rest."""

    def stroke(self, voice: int, arm: int, start_ticks: int, lift_us: int, pulse_us: int, return_us: int) -> bool:
        """Have a voice play a whole stroke by itself. False, and nothing happens, if its start has passed."""

    def silence(self, voice: int, arm: int) -> None:
        """Take a stroke away from its voice."""

    def move(self, arm: int, start_ticks: int, steps: int) -> int:
        """Have a slide make a whole move by itself, homeward if `steps` is negative. Returns how late it starts."""

    def at_home(self, arm: int) -> bool: ...

    def stop_pressed(self) -> bool: ...
