"""A whole emulated Pico, with real MicroPython and the flashed files, as a port for the link. See chip/chip.mjs."""

import json
import os
import struct
import subprocess
from contextlib import contextmanager
from math import inf
from pathlib import Path

import pytest
from littlefs import LittleFS
from rp2040py.device.bootrom import BOOTROM_B1

from sideman.files.firmware import board_files
from sideman.robot.commands import StrokeCommand
from tests.programs import program
from tests.robot.stand import Stand

CHIP = Path(__file__).parent / "chip" / "chip.mjs"
FLASH, FILES_AT, BLOCK, BLOCKS = 0x10000000, 0xA0000, 4096, 352
USB_S = 0.0005  # Each way.
START_S = 1.0  # MicroPython compiles the firmware.
RESTING_STEPS = 100  # From each home switch, at power-up.

needs_image = pytest.mark.skipif(not os.environ.get("SIDEMAN_UF2"), reason="SIDEMAN_UF2 names no MicroPython image")


def flash_image(files):
    flash = bytearray(b"\xff" * FILES_AT)
    for address, size, data in struct.iter_unpack("<12xII12x476s4x", Path(os.environ["SIDEMAN_UF2"]).read_bytes()):
        flash[address - FLASH : address - FLASH + size] = data[:size]
    disk = LittleFS(block_size=BLOCK, block_count=BLOCKS, prog_size=256, disk_version=0x20000)
    for name, data in files.items():
        disk.makedirs(f"/{name}".rpartition("/")[0] or "/", exist_ok=True)
        with disk.open(name, "wb") as file:
            file.write(data)
    return flash + disk.context.buffer


class WholeChip:
    """Its time is the Pi's. `edges` has every (second, pin, level), and `steps` each slide's distance from home."""

    due_s = inf

    def __init__(self, node):
        self._node, self._received = node, bytearray()
        self.now_s, self.edges, self.steps = 0.0, [], []

    def wait(self, until_s):
        """Run until then, or until the board's next answer has reached the Pi."""
        while not self._received and self.now_s < until_s:
            self._run(until_s)
        if self._received:
            self.run_until(self.now_s + USB_S)

    def run_until(self, until_s):
        while self.now_s < until_s:
            self._run(until_s)

    def set_input(self, pin, level):
        self._run(0.0, inputs=[(pin, level)])

    def write(self, data, _now_s):
        self._run(0.0, data)

    def read(self, _now_s):
        data, self._received = bytes(self._received), bytearray()
        return data

    def hits(self, _now_s):
        return []  # It has pins, and no mallets.

    def fileno(self):
        return None

    def close(self):
        pass

    def _run(self, until_s, data=b"", inputs=()):
        order = {"write": list(data), "usb_s": USB_S, "inputs": inputs, "until_s": until_s + 1e-9}
        print(json.dumps(order), file=self._node.stdin, flush=True)
        answer = json.loads(self._node.stdout.readline())
        self.now_s, self.steps = answer["now_s"], answer["steps"]
        self._received += bytes(answer["received"])
        self.edges += map(tuple, answer["edges"])


class ChipStand(Stand):
    """The real planner and link on the chip, which has started and been asked nothing."""

    def __init__(self, rig, chip):
        self.rig, self.robot, self.now_s, self.asks_again = rig, chip, 0.0, False
        chip.set_input(rig.stop_pin, 0)
        chip.run_until(START_S)
        self.now_s = chip.now_s
        self._connect(lambda: chip)
        self.run_until_true(lambda: self.link.identity)

    def home(self):
        self.link.home(self.now_s)
        self.run_until_true(lambda: self.link.ready)
        return self

    def run_until_true(self, done):
        give_up_s = self.now_s + self.rig.homing_s + 1
        while not done():
            assert self.now_s < give_up_s, self.reports
            self.run_until(self.now_s + 0.02)

    def edges(self, pin, level):
        return [at_s for at_s, on, to in self.robot.edges if (on, to) == (pin, level)]

    def lateness_s(self):
        """Of each planned stroke's first edge. A motor's is on its second pin, which also rises for the return."""
        strokes = [command for command in self.commands if isinstance(command, StrokeCommand)]
        rises = [self.edges(arm.striker.pins[-1], 1)[:: len(arm.striker.pins)] for arm in self.rig.arms]
        planned = [[stroke.start_s for stroke in strokes if stroke.arm == arm] for arm in range(len(rises))]
        return [seen - due for both in zip(rises, planned, strict=True) for seen, due in zip(*both, strict=True)]

    def _wait(self, until_s):
        self.robot.wait(until_s)
        self.now_s = self.robot.now_s


@contextmanager
def whole_chip(rig, folder):
    (folder / "bootrom").write_bytes(struct.pack(f"<{len(BOOTROM_B1)}I", *BOOTROM_B1))
    (folder / "flash").write_bytes(flash_image(board_files(rig)))
    slides = [
        {
            "step": s.step_pin,
            "direction": s.direction_pin,
            "enable": s.enable_pin,
            "home": s.home_pin,
            "at": RESTING_STEPS,
        }
        for arm in rig.arms
        if (s := arm.slide)
    ]
    command = [program("node"), CHIP, folder / "bootrom", folder / "flash", json.dumps(slides)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:
        try:
            yield ChipStand(rig, WholeChip(node))
        finally:
            node.kill()
