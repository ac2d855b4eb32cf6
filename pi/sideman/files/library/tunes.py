"""Finding a tune: in a chart file, behind a link, in the user's library or among those shipped."""

import os
from collections.abc import Iterable
from pathlib import Path

from sideman.errors import InputError
from sideman.files.charts.formats import LINK, open_book
from sideman.files.charts.song import Refusal
from sideman.files.library.catalogue import find_entry, nearest
from sideman.music.chart import Chart
from sideman.music.style import plain_tune
from sideman.music.tune import Tune

CHART_ENDINGS = (
    *(".toml", ".txt", ".md", ".csv", ".chart", ".html", ".htm", ".irealb", ".xml", ".musicxml", ".mxl"),
    *(".cho", ".chordpro", ".chopro", ".crd", ".pro", ".ls"),
)


def find_tune(name_or_path: str, song: str | None = None, sequences: bool = True) -> Tune:
    """`song` picks one out of a playlist. Without `sequences`, a tune's MIDI files are left unread."""
    source = locate(name_or_path)
    if _is_tune_file(source):
        from sideman.files.library.tune_file import read_tune

        return read_tune(Path(source), sequences)
    book = open_book(source)
    if song is not None:
        return plain_tune(book.read(book.songs[nearest(song, [each.title for each in book.songs], book.name)]))
    if len(book.songs) > 1:
        example = f'--song "{book.songs[0].title}"'
        raise InputError(f"{book.name}: this playlist holds {len(book.songs):,} songs. Choose one, as in {example}.")
    return plain_tune(book.read(book.songs[0]))


def each_chart(path: str | Path, name: str | None = None) -> Iterable[Chart | Refusal]:
    """Of a file or link, one at a time. A playlist's bad song is a `Refusal`. Messages call the file `name`."""
    if _is_tune_file(path):
        return [find_tune(str(path), sequences=False).chart]
    book = open_book(path, name)
    return book.read_all() if len(book.songs) > 1 else [book.read(book.songs[0])]


def locate(name_or_path: str) -> str | Path:
    """The link or file that a user means."""
    if LINK.match(name_or_path):
        return name_or_path
    path = Path(os.path.expanduser(name_or_path))  # noqa: PTH111  Unlike Path's, it leaves an unknown ~name alone.
    if (os.path.exists(path) and not path.is_dir()) or path.suffix.lower() in CHART_ENDINGS:  # noqa: PTH110
        return path
    return find_entry(name_or_path)


def _is_tune_file(source: str | Path) -> bool:
    return str(source).lower().endswith(".toml") and not LINK.match(str(source))
