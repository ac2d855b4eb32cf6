"""The flashed files under the real MicroPython interpreter, on fake `machine` and `rp2`."""

import json
import shutil
import subprocess

from sideman.files.firmware import board_files
from tests.mcu.pico import FAKES
from tests.programs import program

# Runs the real way in and the real main loop with the heap locked. Each slide meets its switch on its first hop, and
# each machine that starts is logged on standard error as its pin and its second word.
BOOT = """
import micropython, sys
from array import array
import machine, rp2
from sideman_mcu.pico import run

record = array("I", [0, 0])
switches = {4: 7, 11: 14}

def started(it):
    if it.pin in switches:
        machine.levels[switches[it.pin]] = machine.levels[it.pin + 1]
    record[0] = it.pin
    record[1] = it.words[1]
    sys.stderr.buffer.write(record)

def locked(board, firmware, serve=run.serve):
    micropython.heap_lock()
    serve(board, firmware)

rp2.started[0] = started
machine.levels[28] = 0
run.serve = locked
import main
"""

# Gives the firmware a recorded conversation, step by step, and counts what it allocates.
REPLAY = """
import gc, json, micropython, sys
import machine, rp2
from sideman_mcu.firmware import Firmware
from sideman_mcu.pico import board, drivers

steps = [(ticks, bytes(data), iter(results)) for ticks, data, results in json.load(open("steps.json"))]
step = [(steps[0][0], b"", iter([steps[0][0]]))]
drivers.ticks_us = lambda: step[0][0]

class Replayed(board.Pico):
    def read(self, into):
        data = step[0][1]
        for index in range(len(data)):
            into[index] = data[index]
        return len(data)

    # The drivers do their work, but what they would find on a board that takes time is from the recording.
    def ticks_us(self):
        return next(step[0][2])

    def brake(self):
        board.Pico.brake(self)
        return next(step[0][2])

    def stroke(self, voice, arm, start, lift_us, pulse_us, return_us):
        board.Pico.stroke(self, voice, arm, start, lift_us, pulse_us, return_us)
        return next(step[0][2])

    def move(self, arm, start, steps):
        board.Pico.move(self, arm, start, steps)
        return next(step[0][2])

    def at_home(self, arm):
        board.Pico.at_home(self, arm)
        return next(step[0][2])

    def stop_pressed(self):
        board.Pico.stop_pressed(self)
        return next(step[0][2])

rig = json.load(open("rig.json"))
firmware = Firmware(Replayed(rig), rig)

def replay():
    gc.collect()
    gc.disable()
    before = gc.mem_alloc()
    micropython.heap_lock()
    for step[0] in steps:
        firmware.step(step[0][0])
    micropython.heap_unlock()
    return gc.mem_alloc() - before

print(replay(), file=sys.stderr)
"""


def flash(rig, folder):
    for name, data in board_files(rig).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    # MicroPython has a `machine` of its own, which would be found first.
    shutil.copy(FAKES / "machine.py", folder / "fake_machine.py")
    shutil.copy(FAKES / "rp2.py", folder)


def command(script):
    fakes = "import sys, fake_machine; sys.modules['machine'] = fake_machine\n"
    return [program("micropython"), "-X", "heapsize=32M", "-c", fakes + script]


def record(stand):
    """From now on, note what the firmware reads at each step, and all that it writes."""
    steps, written, board = [], bytearray(), stand.board
    read, write, firmware, results = board.read, board.write, stand.robot._firmware, []
    step = firmware.step

    def noting(method):
        def call(*values):
            before = len(results)
            result = method(*values)
            results[before:] = [result]  # Not what the virtual board asks of itself.
            return result

        return call

    def noting_step(ticks):
        results.clear()
        steps.append((ticks, [], []))
        rest_us = step(ticks)
        steps[-1][2].extend(results)
        return rest_us

    def noting_read(into):
        count = read(into)
        steps[-1][1].extend(into[:count])
        return count

    for name in ("ticks_us", "brake", "stroke", "move", "at_home", "stop_pressed"):
        setattr(board, name, noting(getattr(board, name)))
    firmware.step, board.read = noting_step, noting_read
    board.write = lambda data, length: (written.extend(data[:length]), write(data, length))
    return steps, written


def replay(rig, steps, folder):
    """What it wrote, and the bytes that it allocated."""
    flash(rig, folder)
    (folder / "steps.json").write_text(json.dumps(steps))
    result = subprocess.run(command(REPLAY), cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    assert result.returncode == 0, result.stdout[-600:] + result.stderr
    return result.stdout, int(result.stderr)
