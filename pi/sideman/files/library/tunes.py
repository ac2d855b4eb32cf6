"""Finding a tune: in a chart file, behind a link, in the user's library or among those shipped."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from sideman.errors import InputError, did_you_mean
from sideman.files.charts.formats import LINK, open_book
from sideman.files.charts.song import Refusal, Song
from sideman.files.charts.written import one_line
from sideman.files.storage import store
from sideman.music.chart import Chart
from sideman.music.style import plain_tune
from sideman.music.tune import Tune

if TYPE_CHECKING:
    from sideman.files.library.tune_import import Import

STARTER_TUNES = store.STARTER / "tunes"
CHART_ENDINGS = (".toml", ".txt", ".html", ".htm", ".xml", ".musicxml", ".mxl", ".chart", ".irealb")
LABEL = re.compile(r"""^[ \t]*(title|composer|style)[ \t]*=[ \t]*("(?:[^"\\\n]|\\.)*"|'.*')""", re.I | re.MULTILINE)
ARTICLE = re.compile(r"^(the|an?) |, *(the|an?)$")
TITLES_OFFERED = 8


@dataclass(frozen=True, slots=True)
class Entry:
    """A tune in the library. `find_tune(str(entry.path))` opens exactly this one."""

    title: str
    composer: str
    style: str
    path: Path
    starter: bool


Titled = TypeVar("Titled", bound=Entry | Song)


def library() -> Path:
    return store.home() / "tunes"


def find_tune(name_or_path: str, song: str | None = None, sequences: bool = True) -> Tune:
    """`song` picks one out of a playlist. Without `sequences`, a tune's MIDI files are left unread."""
    source = locate(name_or_path)
    if _is_tune_file(source):
        from sideman.files.library.tune_file import read_tune

        return read_tune(Path(source), sequences)
    book = open_book(source)
    if song is not None:
        return plain_tune(book.read(_pick(song, book.songs, book.name)))
    if len(book.songs) > 1:
        example = f'--song "{book.songs[0].title}"'
        raise InputError(f"{book.name}: this playlist holds {len(book.songs):,} songs. Choose one, as in {example}.")
    return plain_tune(book.read(book.songs[0]))


def read_charts(path: str | Path) -> list[Chart | Refusal]:
    """Every chart of a file or link. A playlist's bad song is a `Refusal`; a lone one raises."""
    return list(each_chart(path))


def each_chart(path: str | Path) -> Iterable[Chart | Refusal]:
    """As `read_charts`, holding one chart at a time."""
    if _is_tune_file(path):
        return [find_tune(str(path), sequences=False).chart]
    book = open_book(path)
    return book.read_all() if len(book.songs) > 1 else [book.read(book.songs[0])]


def import_charts(path: str | Path) -> "Import":
    """Put every chart of a file or link into the library."""
    from sideman.files.library.tune_import import import_source

    return import_source(path)


def list_tunes() -> list[Entry]:
    """The user's tunes and the starter tunes, by title."""
    return sorted([*_entries(library()), *_entries(STARTER_TUNES)], key=lambda entry: title_key(entry.title))


def locate(name_or_path: str) -> str | Path:
    """The link or file that a user means."""
    if LINK.match(name_or_path):
        return name_or_path
    path = Path(os.path.expanduser(name_or_path))  # noqa: PTH111  Unlike Path's, it leaves an unknown ~name alone.
    if (os.path.exists(path) and not path.is_dir()) or path.suffix.lower() in CHART_ENDINGS:  # noqa: PTH110
        return path
    wanted = title_key(name_or_path)
    named = library() / f"{store.slug(wanted)}.toml"
    if named.is_file() and title_key(_entry(named).title) == wanted:
        return named
    entries = [*_entries(library()), *_entries(STARTER_TUNES)]
    by_file = next((entry.path for entry in entries if entry.path.stem == name_or_path), None)
    return by_file or _pick(name_or_path, entries, "your library or the starter tunes").path


def title_key(title: str) -> str:
    """What is left of a title without its case, accents, punctuation and article."""
    plain = "".join(sign for sign in unicodedata.normalize("NFKD", title) if not unicodedata.combining(sign))
    plain = ARTICLE.sub("", plain.casefold().replace("&", " and ").strip())
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"['’]", "", plain)))


def _pick(title: str, choices: Sequence[Titled], where: str) -> Titled:
    if same := next((choice for choice in choices if choice.title == title), None):
        return same
    wanted = title_key(title)
    keys: list[str] = [title_key(choice.title) for choice in choices]
    if wanted in keys:
        return choices[keys.index(wanted)]
    near = {key: choice for key, choice in reversed([*zip(keys, choices, strict=True)]) if f" {wanted} " in f" {key} "}
    if len(near) == 1:
        return next(iter(near.values()))
    if near:
        titles = ", ".join(f'"{near[key].title}"' for key in sorted(near)[:TITLES_OFFERED])
        raise InputError(f'"{title}" matches {len(near):,} tunes in {where}, such as {titles}. Give more of the title.')
    hint = did_you_mean(title[:100], (choice.title for choice in choices))
    if choices and isinstance(choices[0], Song):
        raise InputError(f'{where}: no song is called "{one_line(title)}".{hint}')
    raise InputError(f'"{one_line(title)}" is neither a file nor a tune in {where}.{hint or " See sideman tune list."}')


def _is_tune_file(source: str | Path) -> bool:
    return str(source).lower().endswith(".toml") and not LINK.match(str(source))


def _entries(folder: Path) -> list[Entry]:
    names = sorted(os.listdir(folder), key=lambda name: name[:-5]) if folder.is_dir() else []  # noqa: PTH208
    return [_entry(folder / name, folder == STARTER_TUNES) for name in names if re.fullmatch(r"(?i)[^.].*\.toml", name)]


def _entry(path: Path, starter: bool = False) -> Entry:
    """Only the labels are read: that is quick, and a tune with a mistake in it is still found, and then explained."""
    labels: dict[str, str] = {}
    try:
        for name, quoted in LABEL.findall(store.read_text(path)):
            escaped = quoted[0] == '"' and "\\" in quoted
            labels.setdefault(name.lower(), msgspec.toml.decode(f"a = {quoted}")["a"] if escaped else quoted[1:-1])
    except (InputError, msgspec.DecodeError):
        pass
    title, composer, style = (one_line(labels.get(name, "")) for name in ("title", "composer", "style"))
    return Entry(title or one_line(path.stem), composer, style, path, starter)
