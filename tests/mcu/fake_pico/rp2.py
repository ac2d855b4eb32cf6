"""As much of MicroPython's `rp2` as the firmware uses. A machine keeps what it was given, for an emulator to run."""

import machine
from uctypes import addressof

machines = {}
started = [None]  # Called with each machine that is started.


class PIO:
    OUT_LOW, OUT_HIGH, SHIFT_RIGHT, JOIN_TX = 2, 3, 1, 1

    def __init__(self, block):
        self.block = block

    def remove_program(self):
        for number in range(4):
            machines[4 * self.block + number].program = None


def asm_pio(**options):
    return lambda function: (function, options)


class StateMachine:
    def __init__(self, number):
        machines[number] = self
        self.number, self.running, self.program, self.freq, self.pin = number, False, None, 0, 0
        self.words, self.count = [0] * 128, 0

    def init(self, program, freq, out_base=None, set_base=None):
        self.running, self.count = False, 0
        self.program, self.freq = program, freq
        self.pin = (out_base or set_base).number
        machine.owners[self.pin] = "pio"

    def put(self, words):
        if isinstance(words, int):
            self.take(words)
        else:
            for word in words:
                self.take(word)
        assert self.count <= 8, "put would wait for ever"

    def take(self, word):
        assert 0 <= word < 1 << 30
        self.words[self.count] = word
        self.count += 1

    def tx_fifo(self):
        return 0

    def exec(self, opcode):
        pass

    def active(self, running):
        self.running = running
        if running and started[0]:
            started[0](self)


class DMA:
    """It sends everything at once, so braking is left to the whole chip's test."""

    def __init__(self):
        self.read = 0

    def pack_ctrl(self, size, inc_write, treq_sel):
        assert size == 2 and not inc_write
        return treq_sel

    def config(self, read, write, count, ctrl, trigger):
        assert trigger and ctrl == write.number // 4 * 8 + write.number % 4
        for index in range(count):
            write.take(read[index])
        self.read = addressof(read) + 4 * count

    def active(self, running):
        assert not running
