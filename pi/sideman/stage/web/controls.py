"""The operator's view of the night, and their commands."""

import asyncio
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from sideman.devices.microphone import list_microphones
from sideman.errors import InputError, choose
from sideman.files.library.phrase_sets import set_names
from sideman.files.library.soloists import soloist_names
from sideman.music.harmony.transpose import HORNS
from sideman.music.slot import TURN_NAMES
from sideman.perform.programme.wiring import is_file
from sideman.players.haile.controls import CONTROLS
from sideman.requests.commands import Via, sent_via
from sideman.requests.number import KINDS, SETTINGS
from sideman.stage.jobs import start_job
from sideman.stage.messages import Ask, Choose
from sideman.stage.numbers import AUDIENCE
from sideman.stage.web.access import Access
from sideman.stage.web.guard import answer, asked
from sideman.stage.web.night_line import NightLine

STILL_THERE_S = 1.0  # The page takes a longer silence for a lost connection.
Text = Annotated[str, Meta(max_length=200, pattern=r"^[^\x00-\x1f]*$")]


class Tapped(Struct):
    name: Text
    value: Text = ""


class Devices(Struct):
    inputs: Annotated[tuple[Text, ...], Meta(max_length=8)]
    synth: Text
    audio_out: Text


class Controls:
    def __init__(self, night: NightLine, access: Access) -> None:
        self._night, self._access = night, access

    async def scene(self, request: web.Request) -> web.WebSocketResponse:
        page = web.WebSocketResponse(heartbeat=10, compress=False, max_msg_size=64)
        await page.prepare(request)
        self._night.watchers.add(changed := asyncio.Event())
        feeding = asyncio.create_task(self._feed(request, page, changed))
        try:
            await page.receive()  # The page says nothing, so this is its leaving.
        finally:
            feeding.cancel()
            self._night.watchers.discard(changed)
        return page

    async def command(self, request: web.Request) -> web.Response:
        command = await asked(request, Tapped)
        name = choose(command.name, sent_via(Via.PHONE), "a command")
        return answer(await self._night.ask(Ask(name, command.value)))

    async def choices(self, _: web.Request) -> web.Response:
        stored = {"soloists": [*soloist_names(), AUDIENCE], "phrases": set_names()}
        settings = {
            name: {"label": s.label, "help": s.help, "kinds": s.kinds, "list": bool(s.split), "switch": s.switch}
            | {"span": s.span, "choices": stored.get(s.stored, list(s.choices))}
            for name, s in SETTINGS.items()
        }
        fixed = {"kinds": KINDS, "settings": settings, "turns": TURN_NAMES}
        return answer({**fixed, "soloists": stored["soloists"], "horns": HORNS, "controls": CONTROLS})

    async def microphones(self, _: web.Request) -> web.Response:
        """Listed by another process: PortAudio cannot list again while it records."""
        return answer([f"mic:{name}" for name in await asyncio.wrap_future(start_job(list_microphones))])

    async def devices(self, request: web.Request) -> web.Response:
        chosen = await asked(request, Devices)
        if any(map(is_file, chosen.inputs)):
            raise InputError("On stage an input is a MIDI port or a microphone, not a file.")
        await self._night.ask(Choose(chosen.inputs, chosen.synth, chosen.audio_out))
        return answer()

    async def _feed(self, request: web.Request, page: web.WebSocketResponse, changed: asyncio.Event) -> None:
        """A slow phone gets the latest scene, not a queue of old ones."""
        sent: dict[str, Any] = {}
        with suppress(ConnectionError):
            while self._access.allows(request):
                changed.clear()
                news = {name: part for name, part in self._night.scene.items() if sent.get(name, page) is not part}
                sent |= news
                await page.send_str(msgspec.json.encode(news).decode())
                with suppress(TimeoutError):
                    async with asyncio.timeout(STILL_THERE_S):
                        await changed.wait()
            await page.close()
