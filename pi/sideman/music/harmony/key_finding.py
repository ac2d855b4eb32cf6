"""The key of a stretch of melody, by Krumhansl and Schmuckler's method."""

from collections.abc import Iterable
from functools import cache
from math import dist
from operator import mul
from statistics import fmean

from sideman.music.harmony.key import Key

# Krumhansl and Kessler's ratings of how well each semitone above the tonic fits a major and a minor key.
PROFILES = {
    False: (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88),
    True: (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17),
}


def find_key(pitches: Iterable[int], durations: Iterable[float]) -> Key:
    """The key whose profile correlates best with the time spent on each pitch class. Any unit of time will do."""
    spent = [0.0] * 12
    for pitch, duration in zip(pitches, durations, strict=True):
        spent[pitch % 12] += duration
    keys, templates = _templates()
    fits = [sum(map(mul, template, spent)) for template in templates]
    return keys[fits.index(max(fits))]


@cache
def _templates() -> tuple[list[Key], list[list[float]]]:
    """Each key's profile with mean 0 and length 1, so that a dot product ranks keys as a correlation would."""
    keys = [Key(tonic, minor) for minor in PROFILES for tonic in range(12)]
    templates = []
    for key in keys:
        profile = PROFILES[key.minor]
        mean = fmean(profile)
        spread = dist(profile, [mean] * 12)
        templates.append([(profile[(pitch - key.tonic) % 12] - mean) / spread for pitch in range(12)])
    return keys, templates
