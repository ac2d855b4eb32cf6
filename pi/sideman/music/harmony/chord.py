"""Chords, and the scale that a soloist plays on each of the 17 types."""

from dataclasses import dataclass

# Semitones above the root, avoid notes left out.
SCALES: dict[str, tuple[int, ...]] = {
    "maj7": (0, 2, 4, 7, 9, 11),
    "7": (0, 2, 4, 7, 9, 10),
    "m7": (0, 2, 3, 5, 7, 10),
    "m7b5": (0, 3, 5, 6, 8, 10),
    "dim": (0, 2, 3, 5, 6, 8, 9, 11),
    "aug": (0, 2, 4, 6, 8, 9, 11),
    "7#5": (0, 2, 4, 6, 8, 10),
    "7#11": (0, 2, 4, 6, 7, 9, 10),
    "7alt": (0, 1, 3, 4, 6, 8, 10),
    "7b9": (0, 1, 4, 5, 7, 10),
    "7#9": (0, 3, 4, 7, 9, 10),
    "m7b9": (0, 1, 3, 5, 7, 9, 10),
    "maj7#11": (0, 2, 4, 6, 7, 9, 11),
    "mMaj7": (0, 2, 3, 5, 7, 9, 11),
    "m6": (0, 2, 3, 5, 7, 9),
    "7sus": (0, 2, 5, 7, 9, 10),
    "blues": (0, 3, 5, 6, 7, 10),
}


@dataclass(frozen=True, slots=True)
class Chord:
    symbol: str
    root: int | None  # A pitch class; None is "no chord".
    kind: str = "maj7"  # A key of SCALES.
    tones: tuple[int, ...] = ()  # Semitones above the root, 0 to 11, of the notes that the symbol names.
    bass: int | None = None  # The pitch class under a slash.

    @property
    def scale(self) -> tuple[int, ...]:
        """Pitch classes, from the root up. Empty for no chord."""
        return () if self.root is None else tuple((self.root + step) % 12 for step in SCALES[self.kind])


NO_CHORD = Chord("N.C.", None)
