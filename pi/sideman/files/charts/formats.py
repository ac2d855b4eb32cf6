"""Tells which kind of chart a file or link holds, and opens it with that reader."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sideman.errors import InputError
from sideman.files.charts.other_formats import refuse_other_file, refuse_other_text
from sideman.files.charts.song import Refusal, Song
from sideman.files.charts.typed_tables import as_typed
from sideman.files.charts.written import one_line
from sideman.files.storage.store import MEGABYTE, decode_text, read_bytes
from sideman.music.chart import BAR_FIELDS, Chart

LARGEST_FILE = 30 * MEGABYTE
LARGEST_TYPED = MEGABYTE
MOST_PLAYLIST_BARS = 2_000_000
LINK = re.compile(r"\s*irealb(ook)?://", re.IGNORECASE)
CHORDPRO = re.compile(
    r"(?im)^[ \t]*\{ *(?:(?:title|t|subtitle|st|artist|key|time|tempo|comment) *:|title |start_of_\w+|so[gcv]\b)"
)
IMPROVISOR = re.compile(r"(?m)^[ \t]*\((?:meter \d+ \d+\)|part\s+\(type |section \(style|title [^()\n]*\)\s*\()")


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
                bars += sum(len(getattr(chart, run)) for run in BAR_FIELDS)
                yield chart


def open_book(source: str | Path, name: str | None = None) -> Book:
    """Open a file or link of any kind. Messages call it `name`, if the user knows it by another than its path.

    The kind is told from the content, since charts arrive under any ending. Each reader is loaded on need.
    """
    if LINK.match(str(source)):
        return _ireal("the iReal Pro link", str(source))
    path, name = Path(source), name or str(source)
    try:
        data = read_bytes(path, LARGEST_FILE)
    except InputError as error:
        raise InputError(str(error).replace(str(path), name, 1)) from error
    title, suffix = one_line(Path(name).stem) or "Untitled", Path(name).suffix.lower()
    refuse_other_file(name, data, suffix)
    opening = data[:4000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    is_score = data.startswith(b"PK\x03\x04") or (opening.startswith(b"<") and b"<score-" in opening)
    text = "" if is_score else decode_text(data, name)
    if re.search(r"(?i)irealb(ook)?://", text):
        return _ireal(name, text)
    if is_score or opening.startswith(b"<"):
        from sideman.files.charts.musicxml import read_musicxml

        return _single(Book(name, []), Song(title, lambda: read_musicxml(data, title)))
    if len(data) > LARGEST_TYPED:
        raise InputError(f"{name}: larger than the limit of {LARGEST_TYPED / MEGABYTE:g} MB.")
    if CHORDPRO.search(text):
        from sideman.files.charts.chordpro import chordpro_songs

        songs = chordpro_songs(text, title)
        return Book(name, songs) if len(songs) > 1 else _single(Book(name, []), songs[0])
    if IMPROVISOR.search(text):
        from sideman.files.charts.improvisor import read_improvisor

        return _single(Book(name, []), Song(title, lambda: read_improvisor(text, title)))
    from sideman.files.charts.typed import read_typed

    refuse_other_text(name, text)
    return _single(Book(name, []), Song(title, lambda: read_typed(as_typed(text, suffix), title)))


def _single(book: Book, song: Song) -> Book:
    chart = book.read(song)
    return Book(book.name, [Song(chart.title, lambda: chart)])


def _ireal(name: str, text: str) -> Book:
    from sideman.files.charts.ireal import ireal_songs

    try:
        return Book(name, ireal_songs(text))
    except InputError as error:
        raise InputError(f"{name}, {error}") from error
