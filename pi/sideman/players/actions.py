"""What a player in free time asks of the performance, and what it may know of the band."""

from dataclasses import dataclass
from typing import Protocol

from sideman.music.harmony.key import Key
from sideman.music.harmony.meaning import Meaning
from sideman.music.notes import Note


@dataclass(frozen=True, slots=True)
class Play:
    notes: tuple[Note, ...]


@dataclass(frozen=True, slots=True)
class TakeBack:
    """Cancel every note of this player that has not sounded yet."""


@dataclass(frozen=True, slots=True)
class Decided:
    """A line for the recording's events, such as kind `mode` with `mode` and `why`."""

    kind: str
    details: dict[str, object]


Action = Play | TakeBack | Decided


class Groove(Protocol):
    """The band's time and chords."""

    @property
    def key(self) -> Key | None: ...

    @property
    def offbeat(self) -> float: ...

    def beat_at(self, time_s: float) -> float: ...

    def seconds_at(self, beat: float) -> float: ...

    def meaning_at(self, beat: float) -> Meaning: ...
