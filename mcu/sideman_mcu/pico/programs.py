"""Defines the two PIO programs. Each is given a whole stroke or move before it starts, and ends with its pins off."""

# The assembler supplies the instructions' names while it runs each function.
# ruff: noqa: F821
# mypy: ignore-errors

from rp2 import PIO, asm_pio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PHASE_CYCLES = 4  # What a phase lasts beyond its count.
STEP_CYCLES = 17  # What a step lasts beyond its count. 13 of them are its pulse: 2.6 microseconds.
END_SEGMENT = 0xE020  # The opcode of `set(x, 0)`.


def stroke_program(pin_count: int, active_low: bool) -> "Any":
    """A word is a phase: the pins' levels in the low two bits, and above them how long to hold them."""
    off = PIO.OUT_HIGH if active_low else PIO.OUT_LOW

    @asm_pio(out_init=(off,) * pin_count, out_shiftdir=PIO.SHIFT_RIGHT, fifo_join=PIO.JOIN_TX)
    def stroke():
        pull()
        out(pins, 2)
        out(x, 30)
        label("hold")
        jmp(x_dec, "hold")

    return stroke


def step_program(active_low: bool) -> "Any":
    """The first word is a wait. Then each pair is a segment: its steps less one, and the count between them."""
    off = int(active_low)

    # Its queue is kept short, as what is in it cannot be taken back when the slide must brake.
    @asm_pio(set_init=PIO.OUT_HIGH if active_low else PIO.OUT_LOW)
    def step():
        pull()
        mov(y, osr)
        label("wait")
        jmp(y_dec, "wait")
        wrap_target()
        pull()
        mov(x, osr)
        pull()
        label("step")
        set(pins, 1 - off)[12]
        set(pins, off)
        mov(y, osr)
        label("between")
        jmp(y_dec, "between")
        jmp(x_dec, "step")

    return step
