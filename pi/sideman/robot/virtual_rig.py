"""Stands in for the robot: a port behind which the real firmware drives simulated pins and mechanics."""

from math import inf

from sideman.music.notes import Note
from sideman.robot.rig import Rig
from sideman.robot.stored_rig import stored_rig
from sideman.robot.virtual_board import VirtualBoard
from sideman_mcu.firmware import BRAKE_EVERY_US, Firmware
from sideman_shared import protocol

CTRL_C = b"\x03"
CTRL_D = b"\x04"


class VirtualRig:
    def __init__(
        self, rig: Rig, start_s: float, truth: Rig | None = None, drift_ppm: float = 0.0, start_ticks: int = 0
    ) -> None:
        """`rig` is what was flashed. `truth` is what was built: its delays, bars and positions may differ."""
        self.board = VirtualBoard(rig, truth or rig, start_s, drift_ppm, start_ticks)
        self._stored = stored_rig(rig)
        self._firmware: Firmware | None = Firmware(self.board, self._stored)  # None at MicroPython's prompt.
        self._now_s = self._step_s = self._stalled_until_s = start_s  # The board's own `now_s` is ahead while it works.
        self._answers = bytearray()
        self._bite_s = inf

    @property
    def due_s(self) -> float:
        """Only answers need a reader on time. Everything else is caught up with on the next call."""
        if self._answers:
            return self._now_s
        if self.board.outgoing:
            return self.board.now_s
        return self._step_s if self.board.incoming else inf

    def write(self, data: bytes, now_s: float) -> None:
        self._run_until(now_s)
        if self._firmware and CTRL_C in data:
            self._interrupt()
        elif self._firmware:
            self.board.incoming += data
        elif CTRL_D in data:
            self._boot(protocol.INTERRUPTED)
        self._wake()

    def read(self, now_s: float) -> bytes:
        self._run_until(now_s)
        data = bytes(self._answers)
        self._answers.clear()
        return data

    def fileno(self) -> None:
        return None

    def close(self) -> None:
        self._answers.clear()
        self.board.outgoing.clear()

    def hits(self, now_s: float) -> list[Note]:
        """What has sounded since the last call."""
        self._run_until(now_s)
        return self.board.hits(now_s)

    def positions_mm(self, now_s: float) -> dict[str, float]:
        """Where each sliding mallet is, by its arm's name."""
        self._run_until(now_s)
        return {arm.arm.name: mm for arm in self.board.arms if (mm := arm.position_mm(now_s)) is not None}

    def flash(self, rig: Rig, now_s: float) -> None:
        """Store the same build with other delays or limits, as after calibration, and restart."""
        self._stored = stored_rig(rig)
        self.board.store(rig)
        self.reset(now_s)

    def reset(self, now_s: float) -> None:
        self._run_until(now_s)
        self._boot(protocol.NO_FAULT)

    def press_stop(self, down: bool, now_s: float) -> None:
        self._run_until(now_s)
        self.board.button_down = down
        self._wake()

    def press(self, arm: int | None, down: bool, now_s: float) -> None:
        """A hand on that arm's home switch, or with None on the stop button."""
        if arm is None:
            self.press_stop(down, now_s)
        else:
            self.board.arms[arm].switch_stuck = down or None

    def stall(self, duration_s: float, now_s: float) -> None:
        """Hold the interpreter up, as a garbage collection or a hang does. PIO goes on."""
        self._run_until(now_s)
        self._stalled_until_s = max(self._stalled_until_s, now_s + duration_s)
        self._step_s = max(self._step_s, self._stalled_until_s)
        if self.board.watchdog_running and duration_s > protocol.WATCHDOG_MS / 1000:
            self._bite_s = self._step_s = now_s + protocol.WATCHDOG_MS / 1000

    def _wake(self) -> None:
        self._step_s = min(self._step_s, max(self.board.now_s, self._stalled_until_s))
        self._run_until(self._now_s)

    def _run_until(self, now_s: float) -> None:
        board = self.board
        if now_s > self._now_s:
            self._now_s = now_s
        while self._step_s <= now_s and self._firmware:
            if board.outgoing:
                self._pass_answers()
            board.now_s = began_s = self._step_s
            if began_s >= self._bite_s:
                self._boot(protocol.WATCHDOG)
            rest_us = self._firmware.step(board.ticks_us())
            self._step_s = max(began_s + rest_us * board.tick_s, board.now_s)
        if board.now_s <= self._now_s:
            board.now_s = self._now_s
            if board.outgoing:
                self._pass_answers()

    def _pass_answers(self) -> None:
        self._answers += self.board.outgoing
        self.board.outgoing.clear()

    def _interrupt(self) -> None:
        if self.board.watchdog_running:
            while self.board.brake():
                self.board.now_s += BRAKE_EVERY_US / 1e6
            self._boot(protocol.INTERRUPTED)
        else:
            self._firmware = None
            self.board.incoming.clear()

    def _boot(self, fault: int) -> None:
        self.board.reset()
        self._firmware = Firmware(self.board, self._stored, fault=fault)
        self._step_s = self._stalled_until_s = self.board.now_s
        self._bite_s = inf
