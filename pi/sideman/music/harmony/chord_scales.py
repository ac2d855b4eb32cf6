"""The scale for a chord, and which of its notes may be held. The symbol decides, then the melody, then the key."""

from functools import cache
from typing import NamedTuple

from sideman.music.harmony.quality import Quality

MODES = {
    "major": (0, 2, 4, 5, 7, 9, 11),
    "lydian": (0, 2, 4, 6, 7, 9, 11),
    "lydian augmented": (0, 2, 4, 6, 8, 9, 11),
    "lydian #9": (0, 3, 4, 6, 7, 9, 11),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
    "lydian dominant": (0, 2, 4, 6, 7, 9, 10),
    "mixolydian b13": (0, 2, 4, 5, 7, 8, 10),
    "phrygian dominant": (0, 1, 3, 4, 5, 7, 8, 10),  # With the sharp nine, as players use it.
    "half-whole diminished": (0, 1, 3, 4, 6, 7, 9, 10),
    "altered": (0, 1, 3, 4, 6, 8, 10),
    "whole tone": (0, 2, 4, 6, 8, 10),
    "blues": (0, 3, 5, 6, 7, 10),
    "dorian": (0, 2, 3, 5, 7, 9, 10),
    "aeolian": (0, 2, 3, 5, 7, 8, 10),
    "phrygian": (0, 1, 3, 5, 7, 8, 10),
    "dorian b9": (0, 1, 3, 5, 7, 9, 10),
    "melodic minor": (0, 2, 3, 5, 7, 9, 11),
    "harmonic minor": (0, 2, 3, 5, 7, 8, 11),
    "locrian": (0, 1, 3, 5, 6, 8, 10),
    "locrian natural 9": (0, 2, 3, 5, 6, 8, 10),
    "whole-half diminished": (0, 2, 3, 5, 6, 8, 9, 11),
}
_MAJOR = ("major", "lydian", "lydian augmented", "lydian #9")
_DOMINANT = ("mixolydian", "lydian dominant", "mixolydian b13", "half-whole diminished", "phrygian dominant")
_MINOR = ("dorian", "aeolian", "phrygian", "dorian b9", "melodic minor", "harmonic minor")
CHOICES = {
    Quality.MAJOR: _MAJOR,
    Quality.TRIAD: (*_MAJOR, *_DOMINANT),
    Quality.DOMINANT: (*_DOMINANT, "altered", "whole tone", "blues"),
    Quality.SUSPENDED: ("mixolydian", "mixolydian b13", "phrygian", "dorian b9", "dorian"),
    Quality.MINOR_SEVENTH: _MINOR,
    Quality.MINOR: _MINOR,
    Quality.HALF_DIMINISHED: ("locrian", "locrian natural 9"),
    Quality.DIMINISHED: ("whole-half diminished",),
}
MOST_FITS = 8


class ChordScale(NamedTuple):
    """Semitones above the root."""

    name: str
    scale: tuple[int, ...]
    fits: tuple[int, ...]
    tensions: tuple[int, ...]


@cache
def chord_scale(
    quality: Quality, named: frozenset[int], first_choice: str, also: tuple[int, ...], sung: frozenset[int]
) -> ChordScale:
    """`named` are the symbol's notes, and `sung` those that the melody holds over it."""
    wanted = set(MODES[first_choice])
    blue = {3} & named & set(also)  # On a blues's own chord, a sharp nine is the blue third and alters nothing else.
    no_fifth = quality == Quality.DOMINANT and 8 in named and 7 not in named

    def misfit(name: str) -> tuple[int, int, bool, bool, int]:
        mode = set(MODES[name])
        unlike = mode ^ wanted
        return len(named - blue - mode), len(sung - blue - mode), no_fifth and 7 in mode, 8 in unlike, len(unlike)

    name = min(CHOICES[quality], key=misfit)
    scale = named.union(MODES[name])
    tensions = [step for step in sorted(scale - named) if not _is_avoided(step, quality, named)]
    # A symbol or a melody that has chosen among the tensions leaves no other reading.
    undecided = name == first_choice and not named & {1, 2, 8} and not sung & set(tensions)
    others = [step for step in also if undecided and not {step - 1, step + 1} & named & {10, 11}]
    fits = list(dict.fromkeys([*named, *tensions, *others]))[: max(MOST_FITS, len(named))]
    # A major seventh on a minor chord is for the composer to ask for.
    voiced = [step for step in tensions if step in fits and not (step == 11 and quality == Quality.MINOR)]
    return ChordScale(name, tuple(sorted(scale)), tuple(sorted(fits)), tuple(voiced))


def _is_avoided(step: int, quality: Quality, named: frozenset[int]) -> bool:
    """A semitone above a note of the chord. A dominant takes any tension but the fourth."""
    if quality == Quality.DOMINANT or (quality == Quality.TRIAD and step in (1, 8)):
        return (step == 5 and 4 in named) or (step == 2 and 3 in named)
    if quality == Quality.SUSPENDED:
        return step == 4
    return step not in (3, 10) and (step - 1) % 12 in named - {2, 5}
