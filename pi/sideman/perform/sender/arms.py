"""The sender's hold on the robot: a real board or the virtual rig, behind the same link."""

from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from math import inf
from typing import cast

from sideman.music.notes import Note
from sideman.perform.messages import Missed, Report, RobotState
from sideman.robot import reports
from sideman.robot.commands import Command, Stroke
from sideman.robot.connection import Connection, Port
from sideman.robot.link import Link
from sideman.robot.rig import Rig
from sideman.robot.virtual_rig import VirtualRig

AFTER_STROKE_S = 0.001


class Arms:
    def __init__(
        self, rig: Rig, tell: Callable[[Report], None], open_board: Callable[[], Port] | None, now_s: float
    ) -> None:
        """With no `open_board` the rig is virtual. The arms stay unpowered until `home`."""
        self.virtual = virtual = None if open_board else VirtualRig(rig, now_s)
        self.connection = Connection(Link(rig, arm=False), open_board or (lambda: cast("Port", virtual)))
        self.wanted = False
        self.trouble = ""
        self._tell = tell
        self._strokes_s: list[float] = []

    @property
    def due_s(self) -> float:
        return min(self.connection.due_s, self._strokes_s[0] if self._strokes_s else inf)

    def home(self, now_s: float) -> None:
        self.stop(now_s)
        self.wanted = True
        self.connection.link.resume(now_s)

    def stop(self, now_s: float) -> None:
        self.wanted = False
        self.connection.link.stop(now_s)
        self.connection.step(now_s)

    def move(self, commands: Sequence[Command], now_s: float) -> None:
        self.connection.link.send(commands, now_s)
        for command in commands:
            if self.virtual and isinstance(command, Stroke):
                heappush(self._strokes_s, command.at_s + AFTER_STROKE_S)

    def step(self, now_s: float) -> list[Note]:
        """Returns what the virtual mallets have hit."""
        while self._strokes_s and self._strokes_s[0] <= now_s:
            heappop(self._strokes_s)
        self.connection.step(now_s)
        for report in self.connection.link.reports():
            if isinstance(report, reports.Missed):
                self._tell(Missed(report.at_s, report.pitch, report.why))
            else:
                lost = isinstance(report, reports.Lost)
                self.trouble = report.why if isinstance(report, reports.Lost) and report.why != "stopped" else ""
                self._tell(RobotState(ready=not lost, real=not self.virtual))
        return self.virtual.hits(now_s) if self.virtual else []
