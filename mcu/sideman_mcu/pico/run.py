"""Starts the firmware, runs its main loop, and turns everything off however that ends."""

import gc
import json
import sys

from machine import mem32, reset
from micropython import kbd_intr

from sideman_mcu.firmware import NO_RIG, Firmware
from sideman_mcu.pico.board import LAST_WORDS, Pico
from sideman_shared import protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CTRL_C = 3


def run() -> None:
    rig = _stored_rig()
    board = Pico(rig)
    ending = protocol.CRASHED
    try:
        major, minor, patch = sys.implementation.version[:3]
        fault = mem32[LAST_WORDS] if protocol.INTERRUPTED <= mem32[LAST_WORDS] <= protocol.WATCHDOG else 0
        mem32[LAST_WORDS] = protocol.NO_FAULT
        firmware = Firmware(board, rig, major << 12 | minor << 4 | patch, fault)
        gc.collect()
        serve(board, firmware)
    except KeyboardInterrupt:
        kbd_intr(-1)  # A second Ctrl-C must not cut the way out short.
        ending = protocol.INTERRUPTED
    finally:
        try:
            while board.brake() and not board.stop_pressed():
                if board.watchdog:
                    board.watchdog.feed()
        finally:
            board.power(False)
            mem32[LAST_WORDS] = ending
            if board.watchdog:
                reset()  # The only way to stop it.
            kbd_intr(CTRL_C)


def serve(board: Pico, firmware: Firmware) -> None:
    while True:
        firmware.step(board.ticks_us())
        if board.watchdog:
            board.watchdog.feed()


def _stored_rig() -> "dict[str, Any]":
    """With none, or half of one, the board drives no pin and will not arm."""
    try:
        with open(protocol.RIG_FILE) as file:
            rig: dict[str, Any] = json.load(file)
    except (OSError, ValueError):
        return NO_RIG
    return rig if rig.get("version") == protocol.RIG_VERSION else NO_RIG
