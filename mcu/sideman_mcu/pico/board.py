"""Gives the firmware the pins, PIO, USB and watchdog of a Pico or Pico 2."""

import select
import sys

from machine import WDT, Pin, mem32
from rp2 import PIO, StateMachine

from sideman_mcu.pico.drivers import SlideDriver, StrikerDriver, now_ticks
from sideman_shared import protocol
from sideman_shared.limits import MACHINES
from sideman_shared.protocol import ticks_between

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MACHINES_PER_BLOCK = 4
# The watchdog's first scratch register. It outlives a reset, so it tells the next run how this one ended.
LAST_WORDS = 0x400D800C if "RP2350" in sys.implementation._machine else 0x4005800C


class Pico:
    def __init__(self, rig: "dict[str, Any]") -> None:
        self._strikers = [StrikerDriver(arm) for arm in rig["arms"]]  # First of all, this turns every coil off.
        self._machines = [StateMachine(number) for number in range(MACHINES)]
        for machine in self._machines:
            machine.active(False)  # One from before a soft reset may still be running.
        for block in range(MACHINES // MACHINES_PER_BLOCK):
            PIO(block).remove_program()
        self._voices = self._machines[:]
        self._held_by: list[StateMachine | None] = [None] * len(self._strikers)
        self._last_arms = [0] * MACHINES  # By voice.
        self._slides: dict[int, SlideDriver] = {}
        self._all_slides: list[SlideDriver] = []
        for index, arm in enumerate(rig["arms"]):
            if arm["slide"]:
                # A block each, so that every program fits whatever the polarities are.
                block = len(self._slides)
                machine = self._machines[block * MACHINES_PER_BLOCK]
                self._voices.remove(machine)
                self._slides[index] = SlideDriver(arm["slide"], block, machine)
                self._all_slides.append(self._slides[index])
        self._stop = Pin(rig["stop"][0], Pin.IN, Pin.PULL_UP) if rig["stop"] else None
        self._stop_level = int(rig["stop"][1]) if rig["stop"] else 0
        self._braking = False
        self.watchdog: WDT | None = None

        self._byte = bytearray(1)
        self._input = sys.stdin.buffer
        self._output = sys.stdout.buffer
        self._readable = select.poll()
        self._readable.register(sys.stdin, select.POLLIN)
        self._writable = select.poll()
        self._writable.register(sys.stdout, select.POLLOUT)
        _is_ready(self._readable)  # A poller allocates on its first use.
        _is_ready(self._writable)

    def ticks_us(self) -> int:
        return now_ticks()

    def read(self, into: bytearray) -> int:
        count = 0
        while count < len(into) and _is_ready(self._readable):
            self._input.readinto(self._byte)  # One at a time: it waits until its buffer is full.
            into[count] = self._byte[0]
            count += 1
        return count

    def write(self, data: bytearray, length: int) -> None:
        if _is_ready(self._writable):
            self._output.write(data, length)

    def power(self, on: bool) -> None:
        for striker in self._strikers:
            striker.off()
        for slide in self._all_slides:
            slide.power(on)
        self._braking = False
        for machine in self._machines:
            machine.active(False)
        # It cannot be stopped, and would reset a board that is being flashed. So it waits until it is needed.
        if on and not self.watchdog:
            mem32[LAST_WORDS] = protocol.WATCHDOG
            self.watchdog = WDT(timeout=protocol.WATCHDOG_MS)

    def brake(self) -> bool:
        if not self._braking:
            self._braking = True
            for striker in self._strikers:
                striker.off()
        moving = False
        for slide in self._all_slides:
            moving |= slide.brake()
        return moving

    def stroke(self, voice: int, arm: int, start_ticks: int, lift_us: int, pulse_us: int, return_us: int) -> bool:
        if ticks_between(now_ticks(), start_ticks) <= 0:
            return False  # Before touching the voice, which may have a later stroke by now.
        machine = self._voices[voice]
        last = self._last_arms[voice]
        if last != arm and self._held_by[last] is machine:
            # Its last stroke may have started late, behind a USB task. Taken away in mid-pulse, it would stay on.
            self._strikers[last].off()
        self._last_arms[voice] = arm
        self._held_by[arm] = machine
        return self._strikers[arm].stroke(machine, start_ticks, lift_us, pulse_us, return_us)

    def silence(self, voice: int, arm: int) -> None:
        self._strikers[arm].take(self._voices[voice])

    def move(self, arm: int, start_ticks: int, steps: int) -> int:
        return self._slides[arm].move(start_ticks, steps)

    def at_home(self, arm: int) -> bool:
        return self._slides[arm].at_home()

    def stop_pressed(self) -> bool:
        return self._stop is not None and self._stop.value() == self._stop_level


def _is_ready(poller: "Any") -> bool:
    for _ in poller.ipoll(0):
        return True
    return False
