"""What genes cannot hold, the critic leans on as the soloist plays: which notes of the chord, and how high."""

from dataclasses import dataclass
from functools import lru_cache
from math import exp, tanh

from sideman.music.harmony.chord import SCALES, Chord
from sideman.players.genjam.soloist import Soloist
from sideman.players.genjam.training.critic import weights_of
from sideman.players.genjam.training.features import DEGREES, FEATURES

MOST_HEIGHTS = 5.0  # About four semitones.
MOST_FAVOUR = 1.5  # The logarithm of the largest factor on a note's chance.


@dataclass(frozen=True, slots=True)
class Steering:
    heights: float
    chord_tones: float
    outside: float
    degrees: tuple[float, ...]


def steering_of(soloist: Soloist) -> Steering | None:
    if not (weights := dict(zip(FEATURES, weights_of(soloist), strict=False))):
        return None
    return Steering(
        MOST_HEIGHTS * tanh(weights["the high register"] + weights["high peaks"]),
        weights["chord tones"] + weights["chord tones on the beat"] / 2 + weights["ending on a chord tone"],
        weights["notes outside the scale"],
        tuple(weights[f"the chord's {degree}"] for degree in DEGREES),
    )


@lru_cache(maxsize=1024)
def favour(steering: Steering, chord: Chord) -> tuple[float, ...]:
    """A factor on the chance of each pitch class."""
    factors = []
    for pitch_class in range(12):
        degree = (pitch_class - (chord.root or 0)) % 12
        role = steering.chord_tones if degree in chord.tones else steering.outside * (degree not in SCALES[chord.kind])
        factors.append(exp(MOST_FAVOUR * tanh((role + steering.degrees[degree]) / MOST_FAVOUR)))
    return tuple(factors)
