"""A chord as the band reads it: which of its notes are the frame, and which are colour."""

from functools import lru_cache

from sideman.music.harmony.chord import SCALES, Chord

# In order of precedence: with a major third, three semitones are a sharp nine; with no third, the fourth stands in.
THIRDS, FIFTHS, SEVENTHS = (4, 3, 5, 2), (7, 6, 8), (10, 11, 9)


def degree(chord: Chord, choices: tuple[int, ...]) -> int | None:
    """The first of these intervals that the chord's symbol names."""
    return next((step for step in choices if step in chord.tones), None)


def third(chord: Chord) -> int | None:
    return 5 if chord.kind == "7sus" and 5 in chord.tones else degree(chord, THIRDS)


def fifth(chord: Chord) -> int:
    """A perfect fifth is taken for granted only where the chord's scale has one."""
    named = degree(chord, FIFTHS)
    return named or next(step for step in FIFTHS if step in SCALES[chord.kind])


def classes(chord: Chord, *steps: int | None) -> frozenset[int]:
    """The pitch classes of these intervals above the root."""
    root = chord.root
    return frozenset() if root is None else frozenset((root + step) % 12 for step in steps if step is not None)


@lru_cache(maxsize=1024)
def frame(chord: Chord) -> frozenset[int]:
    """Root, third, fifth, and seventh or sixth."""
    return classes(chord, 0, third(chord), fifth(chord), degree(chord, SEVENTHS))


def bass_class(chord: Chord) -> int | None:
    return chord.root if chord.bass is None else chord.bass
