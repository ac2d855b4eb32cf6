"""Which kind of chart a file or link holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sideman.errors import InputError
from sideman.files.charts.song import Refusal, Song
from sideman.files.charts.written import one_line
from sideman.files.storage.store import MEGABYTE, read_bytes, read_text
from sideman.music.chart import Chart

LARGEST_FILE = 30 * MEGABYTE
LARGEST_TYPED = MEGABYTE
MOST_PLAYLIST_BARS = 2_000_000
LINK = re.compile(r"\s*irealb(ook)?://", re.IGNORECASE)
OTHER_FILES = {b"MThd": "a MIDI file", b"%PDF": "a PDF", b"{\\rt": "rich text"}


@dataclass(frozen=True, slots=True)
class Book:
    """The songs of one file or link."""

    name: str
    songs: list[Song]

    def read(self, song: Song) -> Chart:
        try:
            return song.read()
        except InputError as error:
            which = f' "{song.title}",' if len(self.songs) > 1 else ""
            raise InputError(f"{self.name},{which} {error}") from error

    def read_all(self) -> Iterator[Chart | Refusal]:
        bars = 0
        for song in self.songs:
            try:
                if bars > MOST_PLAYLIST_BARS:
                    raise InputError(f"{self.name}: past the limit of {MOST_PLAYLIST_BARS:,} bars. Split the playlist.")
                chart = self.read(song)
            except InputError as error:
                yield Refusal(song.title, str(error))
            else:
                bars += len(chart.intro) + len(chart.bars) + len(chart.coda)
                yield chart


def open_book(source: str | Path) -> Book:
    """The kind is told from the content, since charts arrive under any ending. Each reader is loaded on need."""
    if LINK.match(str(source)):
        return _ireal("the iReal Pro link", str(source))
    path = Path(source)
    data, title = read_bytes(path, LARGEST_FILE), one_line(path.stem) or "Untitled"
    if data[:4] in OTHER_FILES:
        kinds = "a typed chart in plain text, an iReal Pro link or MusicXML"
        raise InputError(f"{path}: this is {OTHER_FILES[data[:4]]}, not a chart. Give {kinds}.")
    opening = data[:4000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    is_score = data.startswith(b"PK\x03\x04") or (opening.startswith(b"<") and b"<score-" in opening)
    if not is_score and re.search(rb"(?i)irealb(ook)?://", data):
        return _ireal(str(path), read_text(path, LARGEST_FILE))
    if is_score or opening.startswith(b"<"):
        from sideman.files.charts.musicxml import read_musicxml

        return _single(Book(str(path), []), Song(title, lambda: read_musicxml(data, title)))
    from sideman.files.charts.typed import read_typed

    text = read_text(path, LARGEST_TYPED)
    return _single(Book(str(path), []), Song(title, lambda: read_typed(text, title)))


def _single(book: Book, song: Song) -> Book:
    chart = book.read(song)
    return Book(book.name, [Song(chart.title, lambda: chart)])


def _ireal(name: str, text: str) -> Book:
    from sideman.files.charts.ireal import ireal_songs

    try:
        return Book(name, ireal_songs(text))
    except InputError as error:
        raise InputError(f"{name}, {error}") from error
