"""Keeps the scene and the night up to date with the user's files, whoever changes them."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from sideman.errors import InputError
from sideman.files.library.catalogue import catalogue
from sideman.files.library.phrase_sets import set_names
from sideman.files.library.set_list_choice import set_list_titles
from sideman.files.library.set_list_edits import shown_title
from sideman.files.library.set_lists import SetList, current_set_list_file, load_set_list
from sideman.files.library.soloists import soloist_names
from sideman.files.storage import history, steps, store
from sideman.music.harmony.transpose import HORNS
from sideman.players.haile.controls import CONTROLS
from sideman.requests.number import KINDS, SETTINGS
from sideman.stage import boot
from sideman.stage.messages import FilesChanged
from sideman.stage.numbers import AUDIENCE
from sideman.stage.web.night_line import NightLine

LOOK_EVERY_S = 1.0
FOLDERS = ("set-lists", "tunes", "soloists", "phrases", steps.FOLDER)
Result = TypeVar("Result")


class StoredFiles:
    def __init__(self, night: NightLine) -> None:
        self._night, self._lock = night, asyncio.Lock()
        self._set_list: SetList | None = None
        self._stamps: list[object] = []
        night.show(choices=_choices(), set=_shown(SetList()))

    async def watch(self) -> None:
        while True:
            async with self._lock:
                if _stamps() != self._stamps:
                    await self._read()
            await asyncio.sleep(LOOK_EVERY_S)

    async def change(self, work: Callable[[], Result]) -> Result:
        """One change at a time. The night and the scene have it before the phone is answered."""
        async with self._lock:
            result = await asyncio.to_thread(work)
            await self._read()
        return result

    async def _read(self) -> None:
        self._stamps, before = _stamps(), self._set_list
        try:
            with boot.any_fault("Your files cannot be read"):
                self._set_list, parts = await asyncio.to_thread(_read)
        except InputError as error:  # The night keeps the list that it has.
            parts = {"set": self._night.scene["set"] | {"troubles": [str(error)]}}
        await self._night.ask(FilesChanged(self._set_list if self._set_list != before else None))
        changed = {name: part for name, part in parts.items() if part != self._night.scene.get(name)}
        self._night.show(**changed, filesRead=time.monotonic())


def _stamps() -> list[object]:
    stamps: list[object] = []
    for path in (current_set_list_file(), *(store.home() / folder for folder in FOLDERS)):
        with suppress(OSError):
            stamps.append((path, path.stat().st_mtime_ns))
    return stamps


def _read() -> tuple[SetList, dict[str, Any]]:
    set_list, path = load_set_list(), current_set_list_file()
    undo, redo = history.to_undo(path), history.to_redo(path)
    ways_back = {"undo": undo and undo.id, "redo": redo and redo.id, "lists": set_list_titles()}
    return set_list, {"set": _shown(set_list) | ways_back, "choices": _choices()}


def _shown(set_list: SetList) -> dict[str, Any]:
    known = catalogue() if set_list.number else None
    numbers = [
        {"id": its, "title": shown_title(number, known), "settings": number}
        for its, number in zip(set_list.ids, set_list.number, strict=True)
    ]
    return {"title": set_list.title, "numbers": numbers, "troubles": set_list.troubles, "lists": [set_list.title]}


def _choices() -> dict[str, Any]:
    """The tables from which the page makes its fields."""
    stored = {"soloists": [*soloist_names(), AUDIENCE], "phrases": set_names()}
    settings = {
        name: {"label": s.label, "help": s.help, "kinds": s.kinds, "list": bool(s.split), "switch": s.switch}
        | {"span": s.span, "choices": stored.get(s.stored, list(s.choices))}
        for name, s in SETTINGS.items()
    }
    return {"kinds": KINDS, "settings": settings, "soloists": stored["soloists"], "horns": HORNS, "controls": CONTROLS}
