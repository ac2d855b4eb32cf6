"""Pumps bytes between the link and a port, and opens the port again after an unplug."""

from collections.abc import Callable
from math import inf
from typing import Protocol

from sideman.robot.link import Link

REOPEN_S = 0.25


class BoardPort(Protocol):
    """The way to a board, real or virtual. Nothing blocks, and an unplug raises OSError."""

    @property
    def due_s(self) -> float:
        """When there will be something to read, for a port with no file to wait on."""

    def write(self, data: bytes, now_s: float) -> None: ...

    def read(self, now_s: float) -> bytes: ...

    def fileno(self) -> int | None: ...

    def close(self) -> None: ...


class Connection:
    def __init__(self, link: Link, open_port: Callable[[], BoardPort]) -> None:
        """`open_port` raises OSError while there is no board."""
        self.link = link
        self.port: BoardPort | None = None
        self._open_port = open_port
        self._reopen_s = -inf

    @property
    def due_s(self) -> float:
        """When to step next, unless `fileno` is readable sooner. Minus infinity before the first step."""
        return min(self.link.due_s, self.port.due_s) if self.port else self._reopen_s

    def fileno(self) -> int | None:
        return self.port.fileno() if self.port else None

    def step(self, now_s: float) -> None:
        try:
            if self.port is None:
                if now_s < self._reopen_s:
                    return
                self.port = self._open_port()
                self.link.connected(now_s)
            if data := self.port.read(now_s):
                self.link.receive(data, now_s)
            if data := self.link.tick(now_s):
                self.port.write(data, now_s)
                if self.port.due_s <= now_s:
                    self.link.receive(self.port.read(now_s), now_s)
        except OSError as error:
            why = "the board is unplugged" if self.port else error.strerror or str(error)
            self._drop_port()
            self._reopen_s = now_s + REOPEN_S
            self.link.disconnected(now_s, why)

    def close(self, now_s: float) -> None:
        """Disarm the board and let go of it."""
        self.link.stop(now_s)
        if self.port:
            self.step(now_s)
        self._drop_port()
        self._reopen_s = inf

    def _drop_port(self) -> None:
        if self.port:
            self.port.close()
        self.port = None
