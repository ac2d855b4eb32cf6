"""A phrase: one line of melody in free time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import ceil, inf, isfinite, log
from operator import attrgetter
from struct import pack
from typing import TYPE_CHECKING

from sideman.arguments import instance, listed, number, refusal
from sideman.errors import InputError
from sideman.music.harmony.key import Key
from sideman.music.harmony.key_finding import find_key
from sideman.music.harmony.key_names import as_key
from sideman.music.notes import Note

SEGMENT_NOTES = 30
SHORTEST_S, LONGEST_S = 0.001, 3600.0
USUAL_VELOCITY = 80
A_PHRASE = "a Phrase, from Phrase.from_notes"


@dataclass(frozen=True)
class Phrase:
    """Make one with `from_notes` or `from_played`."""

    pitches: tuple[int, ...]
    durations_s: tuple[float, ...]  # From each onset to the next, so a rest belongs to the note before it.
    velocities: tuple[int, ...]
    key: Key
    title: str = ""
    origin: str = ""  # What it is, or where it came from.

    def __post_init__(self) -> None:
        try:
            _check(self.pitches, self.durations_s, self.velocities)
        except (TypeError, ValueError) as error:
            raise error if isinstance(error, InputError) else InputError("Make a phrase with from_notes.") from None
        instance(self.key, "key", Key, "a Key")
        instance(self.title, "title", str, "text")
        instance(self.origin, "origin", str, "text")
        vars(self)["packed"] = pack(f"{2 * len(self)}f", *self.pitches, *map(log, self.durations_s))

    if TYPE_CHECKING:

        @property
        def packed(self) -> bytes:
            """The pitches and log durations as the DTW kernel reads them. Not a field, so it is never stored."""

    @classmethod
    def from_notes(
        cls,
        pitches: Iterable[int],
        durations_s: Iterable[float],
        velocities: Iterable[int] | None = None,
        key: Key | str | None = None,
        title: str = "",
        origin: str = "",
    ) -> "Phrase":
        """A phrase from MIDI pitches and the time from each to the next. Without a key, one is estimated."""
        pitches = listed(pitches, "pitches", "a list of MIDI numbers")
        durations_s = listed(durations_s, "durations_s", "a list of seconds, one for each note")
        velocities = None if velocities is None else listed(velocities, "velocities", "a list, one for each note")
        try:
            numbers, lengths = tuple(map(round, map(float, pitches))), tuple(map(float, durations_s))
            forces = (USUAL_VELOCITY,) * len(numbers) if velocities is None else tuple(map(int, velocities))
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"A phrase's pitches, durations and velocities are lists of numbers: {error}.") from error
        if key is None:
            _check(numbers, lengths, forces)
            key = find_key(numbers, lengths)
        return cls(numbers, lengths, forces, as_key(key), title, origin)

    @classmethod
    def from_played(
        cls, notes: Iterable[Note], key: Key | str | None = None, title: str = "", origin: str = ""
    ) -> "Phrase":
        """The phrase that these notes make, one after another."""
        try:
            line = sorted(notes, key=attrgetter("onset_s"))
            spans_s = [b.onset_s - a.onset_s for a, b in pairwise(line)] + [note.duration_s for note in line[-1:]]
            durations_s = [min(max(round(span_s, 6), SHORTEST_S), LONGEST_S) for span_s in spans_s]
            pitches, velocities = [note.pitch for note in line], [note.velocity for note in line]
        except (TypeError, AttributeError) as error:
            raise refusal("notes", "a list of notes with onset_s, duration_s, pitch and velocity", notes) from error
        return cls.from_notes(pitches, durations_s, velocities, key, title, origin)

    def to_notes(self, start_s: float = 0.0) -> list[Note]:
        onsets_s = accumulate(self.durations_s, initial=number(start_s, "start_s", -inf))
        return list(map(Note, onsets_s, self.durations_s, self.pitches, self.velocities))

    def segments(self) -> list["Phrase"]:
        """As few pieces of at most 30 notes as will do, each cut after the longest note near its even share."""
        if len(self) <= SEGMENT_NOTES:
            return [self]
        cuts = [0]
        for left in range(ceil(len(self) / SEGMENT_NOTES), 1, -1):
            even = cuts[-1] + (len(self) - cuts[-1]) // left
            first = max(even - 4, len(self) - (left - 1) * SEGMENT_NOTES)
            last = min(even + 4, cuts[-1] + SEGMENT_NOTES)
            cuts.append(max(range(first, last + 1), key=lambda cut: self.durations_s[cut - 1]))
        return [
            Phrase(self.pitches[a:b], self.durations_s[a:b], self.velocities[a:b], self.key, self.title, self.origin)
            for a, b in pairwise([*cuts, len(self)])
        ]

    @property
    def length_s(self) -> float:
        return sum(self.durations_s)

    def __add__(self, other: "Phrase") -> "Phrase":
        """This phrase and then the other."""
        instance(other, "What is added to a phrase", Phrase, A_PHRASE)
        notes = self.pitches + other.pitches, self.durations_s + other.durations_s, self.velocities + other.velocities
        return Phrase(*notes, self.key, self.title, self.origin)

    def __len__(self) -> int:
        return len(self.pitches)


def _check(pitches: Sequence[int], durations_s: Sequence[float], velocities: Sequence[int]) -> None:
    if not len(pitches) == len(durations_s) == len(velocities):
        what, count = (
            ("durations", len(durations_s)) if len(durations_s) != len(pitches) else ("velocities", len(velocities))
        )
        raise InputError(f"A phrase has {len(pitches)} pitches but {count} {what}. Give one for each note.")
    if not pitches:
        raise InputError("A phrase needs at least one note.")
    if min(pitches) < 0 or max(pitches) > 127:
        raise InputError("A phrase's pitches are MIDI numbers, from 0 to 127.")
    if min(velocities) < 1 or max(velocities) > 127:
        raise InputError("A phrase's velocities are from 1 to 127.")
    if not (isfinite(sum(durations_s)) and min(durations_s) > 0 and max(durations_s) <= LONGEST_S):
        raise InputError(f"A phrase's durations are seconds, above 0 and at most {LONGEST_S:g}.")
