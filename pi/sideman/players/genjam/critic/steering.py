"""Turns the critic's weights into a say over what genes cannot hold: which notes, which intervals, and how high."""

from math import tanh

import numpy as np

from sideman.players.genjam.critic.features import DEGREES, FEATURES
from sideman.players.genjam.critic.opinions import weights_of
from sideman.players.genjam.interpret.manner import Liking
from sideman.players.genjam.interpret.pitch_inputs import INTERVALS
from sideman.players.genjam.soloist import Soloist

MOST_SEMITONES = 4.5


def register_of(soloist: Soloist) -> float:
    """How many semitones above the middle of its range the mentor likes it."""
    weights = dict(zip(FEATURES, weights_of(soloist), strict=False))
    return MOST_SEMITONES * tanh(weights["the high register"] + weights["high peaks"]) if weights else 0.0


def liking_of(soloist: Soloist) -> Liking | None:
    if not (weights := dict(zip(FEATURES, weights_of(soloist), strict=False))):
        return None
    tones = weights["chord tones"] + weights["chord tones on the beat"] / 2 + weights["ending on a chord tone"]
    degrees = np.array([weights[f"the chord's {degree}"] for degree in DEGREES])
    roles = np.array([tones, -weights["notes outside the scale"], 0, 0, 0])
    return Liking(np.tanh(degrees), np.zeros(12), np.tanh(roles), np.zeros((len(INTERVALS), len(INTERVALS))))
