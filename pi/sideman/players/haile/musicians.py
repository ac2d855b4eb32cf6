"""Keeps track of what each human has played lately."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from statistics import median

from sideman.music.heard_events import Heard, NoteEnd, NoteStart, Pause, PhraseEnd

LATELY_S = 8.0
MOST_NOTES = 256


@dataclass(slots=True)
class Musician:
    notes: deque[NoteStart] = field(default_factory=lambda: deque(maxlen=MOST_NOTES))
    holding: bool = False
    phrase_from_s: float = inf  # When the phrase now being played began; infinite between phrases.
    last_heard_s: float = -inf

    def lately(self, now_s: float) -> list[NoteStart]:
        return [note for note in self.notes if note.onset_s > now_s - LATELY_S]

    def density(self, now_s: float) -> float:
        """Notes a second."""
        return len(self.lately(now_s)) / LATELY_S

    def register(self, now_s: float) -> float:
        return median([note.pitch for note in self.lately(now_s)] or [0])

    def resting_s(self, now_s: float) -> float:
        return 0.0 if self.holding else now_s - self.last_heard_s


class Musicians:
    """Every input's musician, by the input's name."""

    def __init__(self, sources: Iterable[str], start_s: float = 0.0) -> None:
        self.start_s = start_s
        self.by_source = {source: Musician() for source in sources}

    def hear(self, event: Heard, now_s: float) -> None:
        if event.source not in self.by_source:
            self.by_source[event.source] = Musician()
        musician = self.by_source[event.source]
        if isinstance(event, NoteStart):
            musician.notes.append(event)
            musician.phrase_from_s = min(musician.phrase_from_s, event.onset_s)
        if isinstance(event, PhraseEnd):
            musician.phrase_from_s = inf
        if not isinstance(event, Pause | PhraseEnd):
            musician.last_heard_s = now_s
        if isinstance(event, NoteStart | NoteEnd | PhraseEnd):
            musician.holding = isinstance(event, NoteStart)

    @property
    def silent_from_s(self) -> float:
        """Since when nobody has played; infinite while a note is held."""
        return max([self.start_s, *(inf if one.holding else one.last_heard_s for one in self.by_source.values())])

    def find(self, wanted: str) -> str | None:
        """The input with this number, from 1, or with this in its name."""
        numbered = {str(number): source for number, source in enumerate(self.by_source, 1)}
        named = sorted((source for source in self.by_source if wanted.casefold() in source.casefold()), key=len)
        return numbered.get(wanted) or next(iter(named), None)
