"""Tunes and the set list, for the operator. Reading and saving happen here, where they cannot delay a note."""

import asyncio
import re
from functools import cache, lru_cache, partial
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from aiohttp import web
from msgspec import Struct

from sideman.errors import InputError, choose
from sideman.files.charts.formats import LARGEST_FILE
from sideman.files.library import tunes
from sideman.files.library.set_lists import (
    SetList,
    filed_as,
    given_set_list,
    load_set_list,
    name_for,
    save_set_list,
    set_list_of,
    typed_set_list,
)
from sideman.files.storage import store
from sideman.music.harmony.transpose import HORNS
from sideman.requests.commands import Verb
from sideman.requests.number import Number
from sideman.stage import numbers
from sideman.stage.jobs import start_job
from sideman.stage.messages import Ask, Edited
from sideman.stage.web.guard import answer, asked
from sideman.stage.web.night_line import NightLine
from sideman.stage.web.sheet import sheet

LISTED = 40
REFUSALS_TOLD = 5
STALLED_S = 30


class Edit(Struct):
    seen: str  # The edition that was edited.
    set_list: dict[str, Any]  # As it might be typed.


class Library:
    def __init__(self, night: NightLine) -> None:
        self._night = night
        self._told: SetList | None = None
        self._editing, self._uploading, self._reading = asyncio.Lock(), asyncio.Lock(), asyncio.Lock()

    async def chart(self, request: web.Request) -> web.Response:
        """The one that is playing, or else the next number's."""
        horn, chart, plan = choose(request.query.get("horn", "C"), HORNS, "a horn's key"), self._night.chart, {}
        number = None if chart else self._night.scene["night"]["number"]
        if number and (tune := await asyncio.to_thread(numbers.tune_of, msgspec.convert(number, Number))):
            chart, plan = tune.chart, {"choruses": tune.choruses, "soloist": tune.soloist}
        return answer(chart and await asyncio.to_thread(sheet, chart, horn) | plan)

    async def catalogue(self) -> list[tuple[str, str, str, str]]:
        folder = tunes.library()
        async with self._reading:
            return await asyncio.to_thread(_catalogue, folder.exists() and folder.stat().st_mtime_ns)

    async def tunes(self, request: web.Request) -> web.Response:
        wanted, found = tunes.title_key(request.query.get("find", "")).split(), await self.catalogue()
        for word in wanted:
            found = [tune for tune in found if word in tune[0]]
        return answer({"tunes": [tune[1:] for tune in found[:LISTED]], "count": len(found)})

    async def set_list(self, _: web.Request) -> web.Response:
        async with self._editing:
            set_list = await asyncio.to_thread(load_set_list)
            await self._tell(set_list)  # Its file may have been edited by hand.
        return answer(await asyncio.to_thread(_shown, set_list))

    async def edit(self, request: web.Request) -> web.Response:
        edit = await asked(request, Edit)
        set_list = typed_set_list(edit.set_list)
        async with self._editing:
            before = await asyncio.to_thread(load_set_list)
            if edit.seen != _edition(before):
                raise web.HTTPConflict(
                    text="The set list has been changed from another phone. Here it is as it is now."
                )
            await asyncio.to_thread(_check, set_list, before)
            await self._use(set_list)
        return answer(await asyncio.to_thread(_shown, set_list))

    async def upload(self, request: web.Request) -> web.Response:
        """The body is the file. With `as=set-list` it also becomes tonight's set list."""
        if request.content_type != "application/octet-stream":
            raise web.HTTPUnsupportedMediaType(text="Send the file as it is.")
        path = store.home() / ".uploads" / _file_name(request.query.get("name", ""))
        async with self._uploading:
            try:
                await _receive(request, path)
                work = partial(_take, path, request.query.get("as") == "set-list")
                said, set_list = await asyncio.wrap_future(start_job(work))
            except InputError as error:
                raise InputError(str(error).replace(f"{path.parent}/", "")) from error
            finally:
                path.unlink(missing_ok=True)
        if set_list:
            async with self._editing:
                await self._use(set_list)
                await self._night.ask(Ask(Verb.SELECT, "0"))
        return answer(said.replace(f"{path.parent}/", ""))

    async def _use(self, set_list: SetList) -> None:
        await asyncio.to_thread(save_set_list, set_list)
        await self._tell(set_list)

    async def _tell(self, set_list: SetList) -> None:
        if set_list != self._told:
            await self._night.ask(Edited(set_list))
            self._told = set_list


@lru_cache(maxsize=1)
def _catalogue(_changed_ns: int) -> list[tuple[str, str, str, str]]:
    """Each tune's words to search, its name in a set list, its title and its composer."""
    return [
        (
            tunes.title_key(f"{t.title} {t.composer} {t.style} {t.path.stem}"),
            name_for(t.title, t.path),
            t.title,
            t.composer,
        )
        for t in tunes.list_tunes()
    ]


def _edition(set_list: SetList) -> str:
    return sha256(msgspec.json.encode(set_list)).hexdigest()[:16]


def _shown(set_list: SetList) -> dict[str, object]:
    named = {number.tune for number in set_list.number}
    starters = [
        path for path in tunes.STARTER_TUNES.glob("*.toml") if path.stem in named and filed_as(path.stem) == path
    ]
    titles = {path.stem: _title(path) for path in starters}
    return {"seen": _edition(set_list), "set_list": set_list, "titles": titles}


@cache
def _title(starter: Path) -> str:
    return tunes.find_tune(str(starter), sequences=False).chart.title


def _check(set_list: SetList, before: SetList) -> None:
    """A phone may name the library's tunes, and no other file."""
    named = {number.tune for number in before.number}
    for number in set(set_list.number) - set(before.number):
        if number.tune and number.tune not in named and not filed_as(number.tune):
            path = tunes.locate(number.tune)
            if not isinstance(path, Path) or path.parent not in (tunes.library(), tunes.STARTER_TUNES):
                raise InputError(f'"{number.tune}" is not in the library. Upload its chart first.')
        numbers.tune_of(number)


def _file_name(given: str) -> str:
    """A chart with no title is called after its file, so the name is kept, less all that a path needs."""
    name = PurePosixPath(given.replace("\\", "/"))
    ending = name.suffix.lower() if name.suffix.lower() in tunes.CHART_ENDINGS else ".txt"
    return (" ".join(re.findall(r"[\w'&(),!-]+", name.stem))[:50] or "Untitled") + ending


async def _receive(request: web.Request, path: Path) -> None:
    if request.content_length is None or request.content_length > LARGEST_FILE:
        text = f"A chart or playlist may be {LARGEST_FILE // store.MEGABYTE} MB at most."
        raise web.HTTPRequestEntityTooLarge(LARGEST_FILE, request.content_length or 0, text=text)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        try:
            while data := await asyncio.wait_for(request.content.readany(), STALLED_S):
                file.write(data)
        except TimeoutError as error:
            raise InputError("The upload broke off. Try again.") from error


def _take(path: Path, as_set_list: bool) -> tuple[str, SetList | None]:
    if path.suffix == ".toml" and as_set_list:
        _check(set_list := given_set_list(path), load_set_list())
        return f"The set list now has {len(set_list.number)} numbers.", set_list
    done = tunes.import_charts(path)
    count = len(done.imported) + len(done.kept)
    said = [f"{count} {'tune is' if count == 1 else 'tunes are'} in the {'set list' if as_set_list else 'library'}."]
    if done.kept:
        said.append(f"{len(done.kept)} that you had edited are left as they were.")
    if done.refused:
        said += [f"{len(done.refused)} could not be read:", *(song.error for song in done.refused[:REFUSALS_TOLD])]
    return "\n".join(said), set_list_of(path, done) if as_set_list else None
