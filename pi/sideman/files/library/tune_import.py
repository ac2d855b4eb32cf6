"""Charts into the library, without ever writing over a tune that its owner has edited."""

import re
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count
from pathlib import Path

from sideman.errors import InputError
from sideman.files.charts.formats import LINK
from sideman.files.charts.song import Refusal
from sideman.files.library.sequences import write_head
from sideman.files.library.tune_file import tune_text
from sideman.files.library.tunes import each_chart, library, title_key
from sideman.files.midi import LIMIT_BYTES
from sideman.files.storage import store
from sideman.music.chart import Chart

# Digests of the song's name, of where it came from, and of what its files held when they were written.
SEAL = re.compile(r'^imported = "(?P<song>\w+)-(?P<source>\w+)-(?P<content>\w+)"\n', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Filed:
    title: str
    path: Path


@dataclass(frozen=True, slots=True)
class Import:
    imported: list[Filed] = field(default_factory=list)  # New, brought up to date, or there already and the same.
    kept: list[Filed] = field(default_factory=list)  # Edited or written by the user, and left alone.
    refused: list[Refusal] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Held:
    """A file of the library, as its seal describes it."""

    path: Path
    head: Path
    source: str
    content: str
    edited: bool


def import_source(source: str | Path) -> Import:
    if str(source).lower().endswith(".toml") and not LINK.match(str(source)):
        raise InputError(f"{source}: this is a tune already. Copy it, with its MIDI files, into {library()}.")
    charts, result = each_chart(source), Import()
    origin = _digest(b"link" if LINK.match(str(source)) else bytes(Path(source).resolve()))
    shelves: dict[str, _Shelf] = {}
    with store.locked(library() / "import"):
        for chart in charts:
            if isinstance(chart, Refusal):
                result.refused.append(chart)
                continue
            name = store.slug(title_key(chart.title))
            shelves[name] = shelves.get(name) or _Shelf(name)
            path, kept = shelves[name].file(chart, origin)
            (result.kept if kept else result.imported).append(Filed(chart.title, path))
    return result


class _Shelf:
    """The files of one name: NAME.toml, NAME-2.toml and so on."""

    def __init__(self, name: str) -> None:
        self.paths = (library() / (f"{name}-{number}.toml" if number > 1 else f"{name}.toml") for number in count(1))
        self.held: dict[str, list[_Held]] = defaultdict(list)
        self.seen: Counter[tuple[str, str]] = Counter()
        self.own: Path | None = None  # Written by the user under this very name.
        self.free = self._read_on()

    def _read_on(self) -> Path:
        """Read the seals as far as the next free name."""
        while (path := next(self.paths)).exists() or _head_path(path).exists():
            text = _bytes_of(path).decode(errors="replace").replace("\r\n", "\n")
            if seal := SEAL.search(text):
                head = _head_path(path, spare=f'"{_head_path(path, spare=True).name}"' in text)
                content = _digest(SEAL.sub("", text).encode() + _bytes_of(head))
                self.held[seal["song"]].append(_Held(path, head, seal["source"], content, content != seal["content"]))
            elif path.exists() and not self.held and not self.seen:
                self.own = self.own or path
        return path

    def file(self, chart: Chart, origin: str) -> tuple[Path, bool]:
        """Where the chart is, and whether that is the user's own version of it."""
        self.seen[name := (chart.title.casefold(), chart.composer.casefold())] += 1
        song = _digest(repr((name, self.seen[name])).encode())
        head, lead_in_beats = _head(chart)

        def text_for(head_path: Path) -> str:
            return tune_text(chart, head_path.name if head else "", lead_in_beats)

        for held in self.held[song]:
            if not held.edited and held.content == _digest(text_for(held.head).encode() + head):
                return held.path, False
        # Another source's chart of the same song is another version, and is not written over.
        ours = next((held for held in self.held[song] if held.source == origin), None)
        edited = [held.path for held in ([ours] if ours else self.held[song]) if held.edited]
        if theirs := next(iter(edited), None if ours else self.own):
            return theirs, True
        path = ours.path if ours else self.free
        # A new head takes the name that is not in use, so that saving the tune changes both at once.
        head_path = _head_path(path, spare=bool(ours and ours.head == _head_path(path) and ours.head.exists()))
        _write(path, head_path, text_for(head_path), head, f"{song}-{origin}")
        if ours and ours.head != head_path:
            ours.head.unlink(missing_ok=True)
        self.free = self.free if ours else self._read_on()
        return path, False


def _head(chart: Chart) -> tuple[bytes, int]:
    if not chart.melody:
        return b"", 0
    with tempfile.TemporaryDirectory() as folder:
        lead_in_beats = write_head(Path(folder, "head.mid"), chart)
        return Path(folder, "head.mid").read_bytes(), lead_in_beats


def _write(path: Path, head_path: Path, text: str, head: bytes, seal: str) -> None:
    version, _, rest = text.partition("\n")
    if head:
        store.write_bytes(head_path, head)
    store.write_bytes(path, f'{version}\nimported = "{seal}-{_digest(text.encode() + head)}"\n{rest}'.encode())


def _head_path(path: Path, spare: bool = False) -> Path:
    return path.with_suffix(".head-b.mid" if spare else ".head.mid")


def _bytes_of(path: Path) -> bytes:
    return store.read_bytes(path, LIMIT_BYTES) if path.exists() else b""


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:10]
