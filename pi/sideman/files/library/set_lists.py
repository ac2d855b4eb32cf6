"""The set list: what is played tonight, in order."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, Struct, convert
from msgspec.structs import replace

from sideman.errors import InputError
from sideman.files.charts.formats import LINK, open_book
from sideman.files.library.tunes import STARTER_TUNES, import_charts, library, title_key
from sideman.files.storage import store
from sideman.requests.number import Number, checked, typed_number

if TYPE_CHECKING:
    from sideman.files.library.tune_import import Import

VERSION = 1
MOST_NUMBERS = 2000


class SetList(Struct, frozen=True, forbid_unknown_fields=True):
    title: str = "Tonight"
    number: Annotated[tuple[Number, ...], Meta(max_length=MOST_NUMBERS)] = ()


def current_set_list_file() -> Path:
    return store.home() / "set-list.toml"


def load_set_list(path: Path | None = None) -> SetList:
    """With no path, tonight's. Until there is one, the starter tunes and a jam."""
    if path is None and not current_set_list_file().exists():
        return starter_set_list()
    return store.load(path or current_set_list_file(), SetList, VERSION, tidy=_tidy)


def given_set_list(path: Path) -> SetList:
    """One that is to replace tonight's, which a failed export must not wipe."""
    if not (set_list := load_set_list(path)).number:
        raise InputError(f"{path}: this set list has no numbers. Start each with a line [[number]].")
    for place, number in enumerate(set_list.number, 1):
        with _at(f"{path}: number {place}"):
            checked(number)
    return set_list


def typed_set_list(fields: dict[str, Any]) -> SetList:
    return convert(_tidy(fields), SetList)


def starter_set_list() -> SetList:
    tunes = [Number(tune=path.stem) for path in sorted(STARTER_TUNES.glob("*.toml"), key=lambda p: p.stem != "blues")]
    return SetList(number=(*tunes, Number("jam"), Number("ludwig")))


def save_set_list(set_list: SetList) -> None:
    store.save(current_set_list_file(), set_list, VERSION)


def set_list_from(source: str) -> SetList:
    """From a set list file, or from a playlist or chart, whose songs go into the library."""
    if source.lower().endswith(".toml") and not LINK.match(source):
        set_list = given_set_list(Path(source))
        return replace(set_list, number=tuple(_beside(Path(source), number) for number in set_list.number))
    return set_list_of(source, import_charts(source))


def set_list_of(source: str | Path, done: "Import") -> SetList:
    """The songs that were imported from a playlist, in its order."""
    book = open_book(source)
    order = {song.title: place for place, song in reversed(list(enumerate(book.songs)))}
    filed = sorted([*done.imported, *done.kept], key=lambda tune: order.get(tune.title, 0))
    if not 0 < len(filed) <= MOST_NUMBERS:
        raise InputError(f"{book.name}: a set list holds 1 to {MOST_NUMBERS} tunes, and {len(filed)} could be read.")
    return SetList(number=tuple(Number(tune=name_for(tune.title, tune.path)) for tune in filed))


def name_for(title: str, path: Path) -> str:
    """What a set list calls a tune of the library. A second version of a song goes by its file's name."""
    return title if path.stem == store.slug(title_key(title)) else path.stem


def filed_as(name: str) -> Path | None:
    """The tune whose file has this name, found without reading a whole library."""
    paths = (folder / f"{name}.toml" for folder in (library(), STARTER_TUNES) if name == store.slug(name))
    return next((path for path in paths if path.is_file()), None)


def _beside(path: Path, number: Number) -> Number:
    """A chart file is looked for beside the set list, and must still be found when that has become tonight's."""
    chart = path.absolute().parent / number.tune
    return replace(number, tune=str(chart)) if chart.suffix and os.path.isfile(chart) else number  # noqa: PTH113


def _tidy(fields: dict[str, Any]) -> dict[str, Any]:
    """Keys and kinds in any case, and lists written as one string."""
    fields = {key.strip().lower(): value for key, value in fields.items()}
    if "numbers" in fields and "number" in fields:
        raise InputError("write every number under [[number]] or every one under numbers, not both.")
    numbers = fields.pop("numbers", None) or fields.pop("number", [])
    if not isinstance(numbers, list):
        raise InputError("each number starts with a line [[number]], with two brackets.")
    if len(numbers) > MOST_NUMBERS:
        raise InputError(f"{len(numbers):,} numbers are more than the limit of {MOST_NUMBERS:,}.")
    return {**fields, "number": [_number(place, number) for place, number in enumerate(numbers, 1)]}


def _number(place: int, typed: Any) -> Number:
    with _at(f"number {place}"):
        return typed_number(typed if isinstance(typed, dict) else {"tune": typed})


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
