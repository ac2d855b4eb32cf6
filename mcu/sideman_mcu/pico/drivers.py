"""Drives a striker's pins and a slide's pins through PIO."""

from array import array
from time import ticks_us

from machine import Pin
from rp2 import DMA, StateMachine
from uctypes import addressof

from sideman_mcu.pico.programs import END_SEGMENT, PHASE_CYCLES, STEP_CYCLES, step_program, stroke_program
from sideman_shared.limits import DEAD_US
from sideman_shared.protocol import HORIZON_US, TICKS_MASK, ticks_between
from sideman_shared.ramp import CYCLES_PER_US, Ramp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MEGAHERTZ = 1_000_000
PHASES = 7  # Wait, up, dead, down, dead, up, off. A machine's queue holds eight, so `put` never waits.
DIRECTION_SETUP_US = 20
QUEUED_WORDS = 4  # In a step machine's queue.
SETTLE_US = 30_000  # After braking, for a motor that lags behind its steps.
# Strikers that are wired alike share a program, as a PIO block holds only 32 instructions.
_stroke_programs: "dict[tuple[int, bool], Any]" = {}


def now_ticks() -> int:
    return ticks_us() & TICKS_MASK  # type: ignore[operator]


class Output:
    def __init__(self, number: int, active_low: bool) -> None:
        self._off = int(active_low)
        self.pin = Pin(number, Pin.OUT, value=self._off)

    def set(self, on: bool) -> None:
        """This also takes the pin back from PIO."""
        self.pin.init(Pin.OUT, value=self._off ^ int(on))


class StrikerDriver:
    def __init__(self, stored: "dict[str, Any]") -> None:
        pins, active_low = stored["pins"], stored["active_low"]
        self._outputs = [Output(pin, active_low) for pin in sorted(pins)]
        wiring = (len(pins), active_low)
        if wiring not in _stroke_programs:
            _stroke_programs[wiring] = stroke_program(len(pins), active_low)
        self._program = _stroke_programs[wiring]
        self._off = 0b11 if active_low else 0
        self._down = self._off ^ (0b01 if pins[0] == min(pins) else 0b10)
        self._up = self._down ^ 0b11
        self._words = array("I", [0] * PHASES)

    def take(self, machine: StateMachine) -> None:
        """Stop the machine, empty it and put it on these pins, which it holds off."""
        machine.init(self._program, freq=MEGAHERTZ, out_base=self._outputs[0].pin)

    def stroke(self, machine: StateMachine, start_ticks: int, lift_us: int, pulse_us: int, return_us: int) -> bool:
        dead_us = DEAD_US if return_us else 0
        at = self._phase(1, self._up, lift_us)
        at = self._phase(at, self._off, dead_us)
        at = self._phase(at, self._down, pulse_us)
        at = self._phase(at, self._off, dead_us)
        at = self._phase(at, self._up, return_us)
        for place in range(at, PHASES):
            self._words[place] = self._off
        self.take(machine)
        wait_us = ticks_between(now_ticks(), start_ticks)
        if wait_us < PHASE_CYCLES:
            return False
        self._words[0] = (wait_us - PHASE_CYCLES) << 2 | self._off
        # The machine has the stroke's end before it starts, so nothing that happens to the processor can stretch it.
        machine.put(self._words)
        machine.active(True)
        return True

    def off(self) -> None:
        for output in self._outputs:
            output.set(False)

    def _phase(self, at: int, levels: int, length_us: int) -> int:
        if length_us < PHASE_CYCLES:
            return at
        self._words[at] = (length_us - PHASE_CYCLES) << 2 | levels
        return at + 1


class SlideDriver:
    def __init__(self, stored: "dict[str, Any]", block: int, machine: StateMachine) -> None:
        """`machine` is the first of that PIO block."""
        self._step = Output(*stored["step"])
        self._direction = Output(*stored["direction"])
        self._enable = Output(*stored["enable"]) if stored["enable"] else None
        self._home = Pin(stored["home"], Pin.IN, Pin.PULL_UP)
        self._ramp = Ramp(stored["counts"], stored["periods"])
        self._program = step_program(stored["step"][1])
        self._machine = machine
        self._words = array("I", [0] * (4 * len(stored["counts"]) + 2))
        self._dma = DMA()
        self._control = self._dma.pack_ctrl(size=2, inc_write=False, treq_sel=8 * block)
        self._address = addressof(self._words)
        self._count = self._start_ticks = 0  # Of the last move.
        self._braking = self._top_to_come = False
        self._moving_ticks = 0  # When it was last seen to move, while braking.

    def at_home(self) -> bool:
        return not self._home.value()

    def power(self, on: bool) -> None:
        self._step.set(False)
        self._dma.active(False)
        self._count = 0
        self._braking = False
        if self._enable:
            self._enable.set(on)

    def move(self, start_ticks: int, steps: int) -> int:
        self._count = count = self._lay_out(abs(steps))
        self._start_ticks = start_ticks
        machine = self._machine
        machine.init(self._program, freq=CYCLES_PER_US * MEGAHERTZ, set_base=self._step.pin)
        self._direction.set(steps > 0)
        wait_us = ticks_between(now_ticks(), start_ticks)
        machine.put(max(wait_us, DIRECTION_SETUP_US) * CYCLES_PER_US)
        self._dma.config(read=self._words, write=machine, count=count, ctrl=self._control, trigger=True)
        machine.active(True)
        return max(0, DIRECTION_SETUP_US - wait_us)

    def brake(self) -> bool:
        """Cut the move short with no break in its steps. Call it until it returns False: the slide stands."""
        if not self._count:
            return False
        if not self._braking:
            self._braking = True
            self._moving_ticks = now_ticks()
            self._turn_down()
        # The words are the stairs up, the top, and the stairs down. Only the top can be long.
        queued = self._count and self._machine.tx_fifo()
        if self._top_to_come and self._sent() - queued > self._count // 2:
            self._top_to_come = False
            if self._sent() - self._machine.tx_fifo() == self._count // 2 + 1:
                self._machine.exec(END_SEGMENT)
        if queued:
            self._moving_ticks = now_ticks()
        return ticks_between(self._moving_ticks, now_ticks()) < SETTLE_US

    def _turn_down(self) -> None:
        self._top_to_come = False
        if 0 < ticks_between(now_ticks(), self._start_ticks) <= HORIZON_US and self._sent() <= QUEUED_WORDS:
            self._machine.active(False)  # It has not set off.
            self._dma.active(False)
            self._count = 0
            return
        self._dma.active(False)
        sent = self._sent()
        self._top_to_come = sent >= self._count // 2
        # On the way up, go on from the same stair on the way down.
        left = self._count - sent if self._top_to_come else sent
        if left:
            read = self._address + 4 * (self._count - left)
            self._dma.config(read=read, write=self._machine, count=left, ctrl=self._control, trigger=True)

    def _sent(self) -> int:
        read: int = self._dma.read  # type: ignore[attr-defined]
        return (read - self._address) // 4

    def _lay_out(self, steps: int) -> int:
        ramp = self._ramp
        words = self._words
        stairs = ramp.stairs(steps)
        last = 4 * stairs
        for stair in range(stairs):
            at = 2 * stair
            words[at] = words[last - at] = ramp.counts[stair] - 1
            words[at + 1] = words[last - at + 1] = ramp.periods[stair] - STEP_CYCLES
        words[2 * stairs] = ramp.steps_on_top(steps, stairs) - 1
        words[2 * stairs + 1] = ramp.periods[stairs] - STEP_CYCLES
        return last + 2
