"""What a chord means in its place: its key, its function, and the notes that fit it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sideman.music.chart import Bar
from sideman.music.harmony.chord import NO_CHORD, Chord
from sideman.music.harmony.key import Key

C_MAJOR = Key(0)


class Function(StrEnum):
    TONIC = "tonic"  # Also iii and vi, which stand in for it.
    SUBDOMINANT = "subdominant"
    TWO = "two"  # The first chord of a ii-V, in any key.
    DOMINANT = "dominant"
    SECONDARY = "secondary dominant"
    TRITONE = "tritone substitute"
    BACK_DOOR = "back door"
    PASSING = "passing diminished"
    BORROWED = "borrowed"  # From outside the key, with no other function.
    BLUES = "blues"  # A seventh chord that is at rest: I or IV of a blues.
    MODAL = "modal"  # Held so long that it is its own key.
    NONE = "none"  # No chord.


@dataclass(frozen=True, slots=True)
class Meaning:
    """Notes are pitch classes, from the root up. Over no chord only `scale` has any: the key's."""

    chord: Chord = NO_CHORD
    home: Key = C_MAJOR  # Of the whole tune.
    area: Key = C_MAJOR  # Of this passage. The numeral counts from it.
    key: Key = C_MAJOR  # Of this moment: A minor for the E7 that is V/vi in C.
    numeral: str = ""
    function: Function = Function.NONE
    scale_name: str = ""
    scale: tuple[int, ...] = ()  # For a line to pass through, avoid notes included.
    fits: tuple[int, ...] = ()  # May be held. At most eight, with every note that the symbol names.
    tensions: tuple[int, ...] = ()  # Those that a voicing may add to the symbol's notes.
    guide_tones: tuple[int, ...] = ()  # The third (or suspended fourth), then any seventh or sixth.
    resolves_to: Chord | None = None  # The next chord, where this one leads to it.

    @property
    def chord_tones(self) -> tuple[int, ...]:
        return tuple(((self.chord.root or 0) + step) % 12 for step in self.chord.tones)


NO_MEANING = Meaning()


def meaning_in(bar: Bar, meanings: Sequence[Meaning], beat: float) -> Meaning:
    """Of a bar's meanings, the one on this beat of it."""
    return meanings[sum(change.beat <= beat + 1e-6 for change in bar.changes[1:])]
