"""What the ears tell the players. `source` names the input, such as a port or a file."""

from dataclasses import dataclass

from sideman.music.notes import Note


@dataclass(frozen=True, slots=True)
class NoteStart:
    """A note of the melody line has begun, and its pitch is known."""

    source: str
    onset_s: float
    pitch: int
    velocity: int


@dataclass(frozen=True, slots=True)
class NoteEnd:
    """Every NoteStart is followed by its NoteEnd before the same source's next NoteStart."""

    source: str
    note: Note


@dataclass(frozen=True, slots=True)
class ChordStruck:
    """Three or more keys went down together."""

    source: str
    onset_s: float
    pitches: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Pause:
    """The phrase will end at `ends_at_s` unless a note starts first: time to think, and to move the arms."""

    source: str
    notes: tuple[Note, ...]
    ends_at_s: float


@dataclass(frozen=True, slots=True)
class PhraseEnd:
    """The pause lasted. An answer may sound from `at_s` on."""

    source: str
    notes: tuple[Note, ...]
    at_s: float


Heard = NoteStart | NoteEnd | ChordStruck | Pause | PhraseEnd
