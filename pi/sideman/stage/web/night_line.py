"""The web server's end of the line to the night, and the latest that it has heard."""

import asyncio
import secrets
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from aiohttp import web

from sideman.errors import InputError
from sideman.music.chart import Chart
from sideman.requests.commands import Outcome, Verb
from sideman.stage.messages import Ask, Choose, Edited, News, Pair, Reply, Scene, Sheet, Tally, line_of

MOST_WAITING = 32
STOP = Ask(Verb.STOP)


class NightLine:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, pair: Callable[[], None]) -> None:
        self.scene: dict[str, Any] = {}
        self.chart: Chart | None = None
        self.watchers: set[asyncio.Event] = set()
        self._reader, self._writer, self._pair = reader, writer, pair
        self._waiting: deque[asyncio.Future[Outcome]] = deque()
        self._decode = msgspec.json.Decoder(News).decode

    async def first_scene(self) -> None:
        while "night" not in self.scene and await self._hear():
            pass

    async def listen(self) -> None:
        while await self._hear():
            pass

    def show(self, **parts: Any) -> None:
        self.scene |= parts
        for watcher in self.watchers:
            watcher.set()

    def tell(self, tally: Tally) -> None:
        if not self._writer.transport.get_write_buffer_size():  # Votes that the night cannot take are soon stale.
            self._writer.write(line_of(tally))

    async def ask(self, request: Ask | Choose | Edited) -> Outcome:
        if len(self._waiting) >= MOST_WAITING and request != STOP:
            raise web.HTTPServiceUnavailable(text="Sideman is busy. Try again.")
        self._waiting.append(answered := asyncio.get_running_loop().create_future())
        self._writer.write(line_of(request))
        outcome: Outcome = await asyncio.shield(answered)
        if outcome.state == "refused":
            raise InputError(outcome.text)
        return outcome

    async def _hear(self) -> bool:
        line = b""
        with suppress(ConnectionError):
            line = await self._reader.readline()
        if not line.endswith(b"\n"):
            return False
        match self._decode(line):
            case Scene(parts):
                self.show(**parts)
            case Sheet(chart):
                self.chart = chart
                self.show(sheet=chart and secrets.token_hex(4))
            case Reply(outcome):
                self._waiting.popleft().set_result(outcome)
            case Pair():
                self._pair()
        return True
