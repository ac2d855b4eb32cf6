"""Starts the web server, starts it again if it dies, and talks to it without ever waiting."""

import socket
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from sideman.stage.messages import News, Request, line_of

RESTART_S = 1.0
CLOSING_S = 3.0
REQUESTS_A_STEP = 8
READ_BYTES = 1 << 16
HUNG_AFTER_S = 30.0  # It sends a tally every second at least.


class WebProcess:
    def __init__(self, listeners: Sequence[socket.socket]) -> None:
        """The sockets are kept here, so that phones wait through a restart. With none there are no pages."""
        self.starts = 0
        self._listeners = listeners
        self._process: subprocess.Popen[bytes] | None = None
        self._line: socket.socket | None = None
        self._unsent, self._unread = bytearray(), bytearray()
        self._lines: deque[bytearray] = deque()
        self._decode = msgspec.json.Decoder(Request).decode
        self._restart_s = self._heard_s = 0.0

    @property
    def watch(self) -> list[int]:
        return [self._line.fileno()] if self._line else []

    @property
    def caught_up(self) -> bool:
        """Whether the server has been given everything so far."""
        return bool(self._line) and not self._unsent

    def tell(self, news: News) -> None:
        if self._line:
            self._unsent += line_of(news)

    def requests(self, now_s: float) -> list[Request]:
        if not self._line:
            self._start(now_s)
        elif not self._lines:
            try:
                if not (data := self._line.recv(READ_BYTES)):
                    raise ConnectionError
                *whole, self._unread = (self._unread + data).split(b"\n")
                self._lines += whole
                self._heard_s = now_s
            except BlockingIOError:
                if now_s > self._heard_s + HUNG_AFTER_S:
                    self._lose()
            except OSError:
                self._lose()
        return [self._decode(self._lines.popleft()) for _ in range(min(len(self._lines), REQUESTS_A_STEP))]

    def flush(self) -> None:
        if self._line and self._unsent:
            with suppress(OSError):  # It is full, or the next read finds it closed.
                del self._unsent[: self._line.send(self._unsent)]

    def close(self) -> None:
        self._lose()
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(CLOSING_S)

    def _start(self, now_s: float) -> None:
        if not self._listeners or now_s < self._restart_s or (self._process and self._process.poll() is None):
            return
        self._restart_s, self._heard_s = now_s + RESTART_S, now_s
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):  # With no memory for it now, it is tried again.
            handed = [theirs.fileno(), *(listener.fileno() for listener in self._listeners)]
            command = [sys.executable, "-P", "-m", "sideman.stage.web", *map(str, handed)]
            self._process = subprocess.Popen(command, pass_fds=handed, stdin=subprocess.DEVNULL, process_group=0)
        ours.setblocking(False)
        self._line, self.starts = ours, self.starts + 1

    def _lose(self) -> None:
        if self._line:
            self._line.close()
        if self._process:
            self._process.kill()
        self._line, self._unsent, self._unread = None, bytearray(), bytearray()
