"""The few qualities of chord that decide a function, whatever the symbol's extensions."""

from enum import StrEnum
from functools import cache

from sideman.music.harmony.chord import Chord


class Quality(StrEnum):
    MAJOR = "major"  # With a sixth or a major seventh.
    TRIAD = "triad"  # A major triad, which may stand for a dominant.
    DOMINANT = "dominant"
    SUSPENDED = "suspended"
    MINOR_SEVENTH = "minor seventh"
    MINOR = "minor"  # A triad, or with a sixth or a major seventh.
    HALF_DIMINISHED = "half-diminished"
    DIMINISHED = "diminished"


MAJORS = frozenset({Quality.MAJOR, Quality.TRIAD})
MINORS = frozenset({Quality.MINOR, Quality.MINOR_SEVENTH})
DOMINANTS = frozenset({Quality.DOMINANT, Quality.SUSPENDED})
MINOR_THIRDS = MINORS | {Quality.HALF_DIMINISHED, Quality.DIMINISHED}


def steps_of(chord: Chord) -> frozenset[int]:
    """Semitones above the root of every note that the symbol names, its bass included."""
    return frozenset(chord.tones if chord.bass is None else (*chord.tones, (chord.bass - (chord.root or 0)) % 12))


def quality_of(chord: Chord) -> Quality:
    return _quality(chord.tones, chord.kind == "blues", 10 in steps_of(chord))


@cache
def _quality(tones: tuple[int, ...], blues: bool, seventh: bool) -> Quality:
    if blues:
        return Quality.DOMINANT
    if 3 in tones and 4 not in tones:
        if 6 in tones and 7 not in tones:
            return Quality.HALF_DIMINISHED if 10 in tones else Quality.DIMINISHED
        return Quality.MINOR_SEVENTH if 10 in tones else Quality.MINOR
    if 11 in tones:
        return Quality.MAJOR
    if 4 not in tones and (5 in tones or seventh):
        return Quality.SUSPENDED
    if seventh or (8 in tones and 7 not in tones):
        return Quality.DOMINANT
    return Quality.MAJOR if 9 in tones else Quality.TRIAD
