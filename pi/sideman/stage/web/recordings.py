"""Recordings, to take home."""

import asyncio
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import quote

from aiohttp import web

from sideman.files.recording import MIDI, recordings_folder
from sideman.stage.jobs import start_job
from sideman.stage.web.guard import answer, asked

LISTED = 30
# The files that are made on request, and by what. Their modules are too heavy to load here.
MAKERS = {
    "performance.wav": "sideman.files.export.sound:render_sound",
    "performance.png": "sideman.files.export.picture:render_picture",
    "performance.musicxml": "sideman.files.export.score.sheet:render_score",
}
_making = asyncio.Lock()


async def listing(request: web.Request) -> web.Response:
    """The latest first. One that is still being played has no MIDI file yet."""
    wanted = request.query.get("find", "").casefold().split()
    takes = [take for take in _takes() if all(word in take.name for word in wanted)]
    return answer({"takes": [take.name for take in takes[:LISTED] if (take / MIDI).exists()], "count": len(takes)})


async def make(request: web.Request) -> web.Response:
    await asked(request, type(None))
    path = _file(request)
    async with _making:
        if not path.exists():
            await asyncio.wrap_future(start_job(partial(_render, path)))
    return answer()


async def download(request: web.Request) -> web.FileResponse:
    path = _file(request)
    name = quote(path.parent.name + path.suffix)
    return web.FileResponse(path, headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"})


def _takes() -> list[Path]:
    return sorted(recordings_folder().glob("[!.]*"), key=lambda take: take.name, reverse=True)


def _file(request: web.Request) -> Path:
    """Names are only compared with those that are there, so a request cannot choose a path."""
    take = next((take for take in _takes() if take.name == request.match_info["take"]), None)
    if not take or request.match_info["file"] not in (MIDI, *MAKERS) or not (take / MIDI).exists():
        raise web.HTTPNotFound(text="There is no such recording.")
    return take / request.match_info["file"]


def _render(path: Path) -> None:
    resolve_name(MAKERS[path.name])(path.parent)
