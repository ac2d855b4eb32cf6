"""The sender with real devices, in a process of its own. When its pipe closes it silences everything and ends."""

import gc
import os
import select
import signal
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from sideman.devices.midi_ports import SCAN_EVERY_S
from sideman.devices.pedals import Pedals
from sideman.devices.serial_port import find_boards, open_board
from sideman.devices.sound_cards import sound_cards
from sideman.music.midi_bytes import TICK
from sideman.perform.messages import ArmsAt, Device, Health, InputLost, RobotState
from sideman.perform.programme.wiring import SENDER_PRIORITY, VIRTUAL, Wiring
from sideman.perform.sender.arms import RobotOutput
from sideman.perform.sender.patch_bay import PatchBay
from sideman.perform.sender.sender import Sender

SCAN_ROOM_S = 0.012  # Scans wait for a gap between notes.
PICTURE_EVERY_S = 0.05
RETRY_WRITE_S = 0.005
DRAIN_S = 0.05  # A closed port may drop what it has not yet passed on.


class SenderLoop:
    def __init__(self, pipe: Connection, wiring: Wiring) -> None:
        self._pipe, self._wiring = pipe, wiring
        self._arrivals: deque[Callable[[], None]] = deque()  # From the devices' own threads.
        self._bell, self._ring = os.pipe()
        os.set_blocking(self._ring, False)
        settings = wiring.settings
        self._bay = PatchBay(wiring, self._midi, self._lost, lambda: self._sender.synth.rejoin())
        self._sender: Sender = Sender(
            self._bay.to_synth, self._bay.to_clock, settings.controllers, settings.synth_delay_ms / 1000
        )
        self._pedals = Pedals(settings.pedal_pins, lambda *edge: self._arrive(partial(self._sender.pedal, *edge)))
        self._arms = self._connect_arms(wiring.board not in ("", VIRTUAL), time.monotonic())
        self._scan_s = self._picture_s = 0.0
        self._devices_ns = 0
        self._health: Health | None = None
        self._positions: dict[str, float] = {}

    def run(self) -> None:
        sender = self._sender
        while True:
            due_s = min(sender.due_s, max(self._scan_s, time.monotonic() + SCAN_ROOM_S))
            if sender.reports:
                due_s = min(due_s, time.monotonic() + RETRY_WRITE_S)
            board = self._arms.connection.fileno()
            watched = [self._pipe.fileno(), self._bell, *([] if board is None else [board])]
            ready = select.select(watched, [], [], max(due_s - time.monotonic(), 0))[0]
            if self._bell in ready:
                os.read(self._bell, 4096)
            while self._arrivals:
                self._arrivals.popleft()()
            sender.step(time.monotonic())
            if self._pipe.fileno() in ready:
                for order in self._pipe.recv():
                    sender.obey(order, time.monotonic())
            if board in ready:
                sender.step_arms(time.monotonic())
            self._look_around(time.monotonic())
            # A performer that is not reading must not hold up the notes.
            if sender.reports and select.select([], [self._pipe], [], 0)[1]:
                self._pipe.send(sender.take_reports())

    def close(self) -> None:
        self._sender.stop(now_s := time.monotonic())
        self._arms.connection.close(now_s)
        time.sleep(DRAIN_S)
        self._bay.close()
        self._pedals.close()

    def _arrive(self, work: Callable[[], None]) -> None:
        self._arrivals.append(work)
        with suppress(BlockingIOError):
            os.write(self._ring, b".")

    def _midi(self, source: str, at_s: float, data: bytes) -> None:
        if data and (data[0] < TICK or source == self._wiring.clock_in):
            at_s -= self._wiring.settings.input_delay_ms / 1000 * (data[0] < TICK)
            self._arrive(partial(self._sender.midi, at_s, source, data))

    def _lost(self, source: str) -> None:
        self._sender.reports.append(InputLost(source))

    def _connect_arms(self, real: bool, now_s: float) -> RobotOutput:
        opener = partial(open_board, self._wiring.board or None) if real else None
        self._sender.arms = arms = RobotOutput(self._wiring.rig, self._sender.reports.append, opener, now_s)
        self._sender.step_arms(now_s)
        return arms

    def _look_around(self, now_s: float) -> None:
        if self._arms.virtual and now_s >= self._picture_s:
            self._picture_s = now_s + PICTURE_EVERY_S
            if (positions := self._arms.virtual.positions_mm(now_s)) != self._positions:
                self._positions = positions
                self._sender.reports.append(ArmsAt(positions))
        overdue = now_s >= self._scan_s + SCAN_EVERY_S
        if overdue or (now_s >= self._scan_s and self._sender.synth.due_s > now_s + SCAN_ROOM_S):
            self._scan_s = now_s + SCAN_EVERY_S
            self._scan(now_s)

    def _board_came(self) -> bool:
        """Whether one board has appeared. Listing the ports is slow, so it is done only when /dev has changed."""
        before_ns, self._devices_ns = self._devices_ns, Path("/dev").stat().st_mtime_ns
        return before_ns != self._devices_ns and len(find_boards()) == 1

    def _scan(self, now_s: float) -> None:
        self._bay.scan(now_s)
        if self._arms.virtual and not self._wiring.board and self._board_came():
            self._arms = self._connect_arms(True, now_s)  # It stays still until the next number.
            self._sender.reports.append(RobotState(ready=False, real=True))
        arms = self._arms
        board = "virtual rig" if arms.virtual else self._wiring.board or "board"
        devices = (
            *self._bay.devices(),
            Device("board", board, bool(arms.connection.port) and not arms.link.trouble, arms.link.trouble),
            Device("pedals", "pedals", not self._pedals.fault, self._pedals.fault),
        )
        health = Health(
            devices, tuple(self._bay.sources), tuple(self._bay.outputs), tuple(c.name for c in sound_cards())
        )
        if health != self._health:
            self._health = health
            self._sender.reports.append(health)


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit())
    pipe = Connection(int(sys.argv[1]))
    loop = SenderLoop(pipe, pipe.recv())
    with suppress(PermissionError, AttributeError):  # Granted on a Pi by `setup.sh pi`.
        os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(SENDER_PRIORITY))
    gc.freeze()
    try:
        with suppress(EOFError, ConnectionError):
            loop.run()
    finally:
        loop.close()


if __name__ == "__main__":
    main()
