"""Tunes and the set list, for the operator. Reading and saving happen here, where they cannot delay a note."""

import asyncio
import re
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from aiohttp import web
from msgspec import Struct

from sideman.errors import InputError, choose
from sideman.files.charts.formats import LARGEST_FILE
from sideman.files.library import tunes
from sideman.files.library.catalogue import Entry, catalogue
from sideman.files.library.set_list_choice import make_tonights, read_given_list
from sideman.files.library.set_list_edits import shown_title
from sideman.files.library.set_list_text import SetListText
from sideman.files.library.set_lists import SetList, as_set_list, load_set_list, save_set_list
from sideman.files.library.tune_import import import_charts
from sideman.files.storage import store
from sideman.music.harmony.transpose import HORNS
from sideman.requests.commands import Verb
from sideman.requests.number import Number, typed_number
from sideman.stage import numbers
from sideman.stage.jobs import start_job
from sideman.stage.messages import Ask, Edited
from sideman.stage.web.guard import answer, asked
from sideman.stage.web.night_line import NightLine
from sideman.stage.web.sheet import sheet

LISTED = 40
REFUSALS_TOLD = 5
STALLED_S = 30


class EditedList(Struct):
    number: list[dict[str, Any]] = []  # As they might be typed.


class Edit(Struct):
    seen: str  # The edition that was edited.
    set_list: EditedList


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

    async def catalogue(self, find: str = "") -> list[Entry]:
        async with self._reading:
            return await asyncio.to_thread(lambda: catalogue().search(find))

    async def tunes(self, request: web.Request) -> web.Response:
        found = await self.catalogue(request.query.get("find", ""))
        return answer({"tunes": await asyncio.to_thread(_listed, found[:LISTED]), "count": len(found)})

    async def set_list(self, _: web.Request) -> web.Response:
        async with self._editing:
            set_list = await asyncio.to_thread(load_set_list)
            await self._tell(set_list)  # Its file may have been edited by hand.
        return answer(await asyncio.to_thread(_shown, set_list))

    async def edit(self, request: web.Request) -> web.Response:
        edit = await asked(request, Edit)
        edited = tuple(map(typed_number, edit.set_list.number))
        async with self._editing:
            before = await asyncio.to_thread(load_set_list)
            if edit.seen != _edition(before):
                raise web.HTTPConflict(
                    text="The set list has been changed from another phone. Here it is as it is now."
                )
            await asyncio.to_thread(_check, set_list := _with_ids(edited, before), before)
            await asyncio.to_thread(save_set_list, set_list)
            await self._tell(set_list := await asyncio.to_thread(load_set_list))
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
                said, text = await asyncio.wrap_future(start_job(work))
            except InputError as error:
                raise InputError(str(error).replace(f"{path.parent}/", "")) from error
            finally:
                path.unlink(missing_ok=True)
        if text:
            async with self._editing:
                if await asyncio.to_thread(make_tonights, text):
                    said += "\nThe earlier set list is kept."
                await self._tell(as_set_list(text))
                await self._night.ask(Ask(Verb.SELECT, "0"))
        return answer(said.replace(f"{path.parent}/", ""))

    async def _tell(self, set_list: SetList) -> None:
        if set_list != self._told:
            await self._night.ask(Edited(set_list))
            self._told = set_list


def _listed(found: list[Entry]) -> list[tuple[str, str, str]]:
    """Each tune's name in a set list, its title and its composer."""
    known = catalogue()
    return [(known.name_for(entry), known.label(entry), entry.composer) for entry in found]


def _with_ids(edited: tuple[Number, ...], before: SetList) -> SetList:
    """A number that is as it was keeps its id, and one that was changed takes the id that is left over."""
    free = dict(zip(before.ids, before.number, strict=True))
    ids = []
    for number in edited:
        ids.append(next((its for its, old in free.items() if old == number), ""))
        free.pop(ids[-1], None)
    left = iter(free)
    return SetList(before.title, edited, tuple(its or next(left, "") for its in ids))


def _edition(set_list: SetList) -> str:
    return sha256(msgspec.json.encode(set_list)).hexdigest()[:16]


def _shown(set_list: SetList) -> dict[str, object]:
    known = catalogue()
    titles = {number.tune: shown_title(number, known) for number in set_list.number if number.tune}
    return {
        "seen": _edition(set_list),
        "set_list": {"title": set_list.title, "number": set_list.number},
        "titles": titles,
    }


def _check(set_list: SetList, before: SetList) -> None:
    """A phone may name the library's tunes, and no other file."""
    named = {number.tune for number in before.number}
    for number in set(set_list.number) - set(before.number):
        if (
            number.tune
            and number.tune not in named
            and tunes.locate(number.tune) != getattr(catalogue().get(number.tune), "path", None)
        ):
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


def _take(path: Path, as_list: bool) -> tuple[str, SetListText | None]:
    text, done = read_given_list(str(path), path.name) if as_list else (None, import_charts(path, path.name))
    if text and not done:
        _check(as_set_list(text), load_set_list())
        return f"The set list now has {len(text.numbers)} numbers.", text
    assert done
    count = len(done.filed)
    said = [f"{count} {'tune is' if count == 1 else 'tunes are'} in the {'set list' if as_list else 'library'}."]
    if done.replaced:
        said.append(f"{len(done.replaced)} took the place of an earlier import, which is kept.")
    if done.kept:
        said.append(f"{len(done.kept)} that you had edited are left as they were.")
    if done.refused:
        said += [f"{len(done.refused)} could not be read:", *(song.error for song in done.refused[:REFUSALS_TOLD])]
    return "\n".join(said), text
