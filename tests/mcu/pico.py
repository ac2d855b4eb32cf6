"""The Pico's own drivers under CPython, on fake `machine` and `rp2`, with their PIO programs run in an emulator."""

import importlib
import sys
from collections import deque
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import FunctionType, SimpleNamespace
from unittest.mock import MagicMock, patch

import adafruit_pioasm
import pioemu

from sideman.robot.stored_rig import stored_rig

FAKES = Path(__file__).parent / "fake_pico"
NOW = 1_000


@contextmanager
def pico(rig):
    """A board whose clock stands at NOW."""
    with (
        patch.dict(sys.modules, select=MagicMock(), micropython=MagicMock(), uctypes=SimpleNamespace(addressof=id)),
        patch.object(sys, "path", [str(FAKES), *sys.path]),
        patch("time.ticks_us", lambda: NOW, create=True),
        patch.object(sys.implementation, "_machine", "Raspberry Pi Pico with RP2040", create=True),
    ):
        run, machine, rp2 = map(importlib.import_module, ("sideman_mcu.pico.run", "machine", "rp2"))
        started = []
        rp2.started[0] = started.append
        yield SimpleNamespace(board=run.Pico(stored_rig(rig)), run=run, machine=machine, rp2=rp2, started=started)


def assemble(program):
    """The opcodes of a function written for `rp2.asm_pio`, from another assembler."""
    function, _ = program
    lines = []

    class Instruction:
        def __init__(self, name):
            self.name = name

        def __call__(self, *arguments):
            lines.append(f"{self.name} {', '.join(map(str, arguments))}")
            return self

        def __getitem__(self, delay):
            lines[-1] += f" [{delay}]"

    names = {name: Instruction(name) for name in ("pull", "out", "mov", "jmp", "set")}
    names |= {name: name for name in ("pins", "x", "y", "osr")} | {"x_dec": "x--", "y_dec": "y--"}
    names |= {"label": lambda name: lines.append(f"{name}:"), "wrap_target": lambda: lines.append(".wrap_target")}
    FunctionType(function.__code__, names, closure=function.__closure__)()
    return adafruit_pioasm.Program("\n".join(lines))


def edges(machine):
    """Each (microsecond, levels) at which its pins change, from its start until it starves, with no help at all."""
    program, options = assemble(machine.program), machine.program[1]
    opcodes = list(program.assembled)
    idle = options.get("out_init") or (options["set_init"],)
    levels = sum((level & 1) << place for place, level in enumerate(idle))
    state = pioemu.State(pin_values=levels, transmit_fifo=deque(machine.words[: machine.count]))
    wiring = {"out_count": len(idle), "set_count": 1, "wrap_target": program.pio_kwargs.get("wrap_target", 0)}
    found = []
    while state.transmit_fifo or opcodes[state.program_counter] != 0x80A0:  # Until `pull` finds nothing.
        before, state = next(pioemu.emulate(opcodes, stop_when=lambda *_: False, initial_state=state, **wiring))
        if state.pin_values != before.pin_values:
            found.append((before.clock * 1e6 / machine.freq, state.pin_values))
        if state.program_counter == before.program_counter:  # A one-cycle countdown: run its middle at a stroke.
            name = "x_register" if state.x_register != before.x_register else "y_register"
            skipped = max(0, getattr(state, name) - 2)
            state = replace(state, clock=state.clock + skipped, **{name: getattr(state, name) - skipped})
    return found, state.clock * 1e6 / machine.freq
