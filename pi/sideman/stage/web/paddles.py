"""Takes the audience's votes. All that a paddle can say is green, red or neither."""

import asyncio
import itertools
import socket
import time
from contextlib import suppress

from aiohttp import web

from sideman.stage.address import addresses, is_loopback
from sideman.stage.audience import GREEN, NEUTRAL, RED, RoomVotes
from sideman.stage.web.guard import answer
from sideman.stage.web.night_line import NightLine

SIDES = {"green": GREEN, "red": RED, "none": NEUTRAL}
COUNTS_A_SECOND = 10
SILENT_S = 30.0
WORDS_A_SECOND = 40  # More than a finger can do.


class Paddles:
    def __init__(self, night: NightLine, listener: socket.socket) -> None:
        self._night, self._listener, self._room = night, listener, RoomVotes()

    async def paddle(self, request: web.Request) -> web.WebSocketResponse:
        """Each word from the phone is answered with whether votes count now."""
        page = web.WebSocketResponse(compress=False, max_msg_size=16, autoping=False, receive_timeout=SILENT_S)
        await page.prepare(request)
        address, second, words = request.remote or "", 0, 0
        try:
            with suppress(TimeoutError, ConnectionError):
                async for word in page:
                    now_s = time.monotonic()
                    second, words = int(now_s), words + 1 if int(now_s) == second else 1
                    if not isinstance(word.data, str) or word.data not in SIDES or words > WORDS_A_SECOND:
                        break
                    self._room.show(address, page, SIDES[word.data], now_s)
                    await page.send_str("open" if self._voting else "closed")
        finally:
            self._room.leave(address, page, time.monotonic())
        return page

    async def count(self) -> None:
        before = None
        for count in itertools.count():
            tally = self._room.tally(time.monotonic())
            if tally.lean_s or count % COUNTS_A_SECOND == 0:  # The night also learns that we are alive.
                self._night.tell(tally)
            room = {"green": tally.green, "red": tally.red, "phones": tally.phones, "balance": self._room.balance}
            if room != before:
                self._night.show(room=(before := room))
            await asyncio.sleep(1 / COUNTS_A_SECOND)

    async def invitation(self, request: web.Request) -> web.Response:
        """The audience's address as this phone reached it, and its QR code as rows of dark squares."""
        import segno

        host, port = request.get_extra_info("sockname")[0], self._listener.getsockname()[1]
        address = f"{addresses(self._listener)[0] if is_loopback(host) else f'http://{host}:{port}/'}vote"
        return answer({"address": address, "squares": [list(row) for row in segno.make_qr(address).matrix_iter()]})

    @property
    def _voting(self) -> bool:
        night = self._night.scene["night"]
        return bool(night["doing"] == "playing" and night["number"].get("kind") == "audience")
