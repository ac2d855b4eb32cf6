"""Turns the critic's weights into a say over what genes cannot hold: which notes, which intervals, and how high."""

from collections import defaultdict
from math import tanh

import numpy as np

from sideman.players.genjam.critic import qualities
from sideman.players.genjam.critic.features import LEAP_SEMITONES, move_of
from sideman.players.genjam.critic.opinions import weights_of
from sideman.players.genjam.interpret.manner import Liking
from sideman.players.genjam.interpret.model import Floats
from sideman.players.genjam.interpret.pitch_inputs import INTERVALS, LAST_INTERVAL_RANGE
from sideman.players.genjam.soloist import Soloist

MOST_SEMITONES = 9.0
GAIN = 1.0  # A note's score, for each unit of weight on a share that the note adds to.
MOST_SCORE = 2.0


def register_of(soloist: Soloist) -> float:
    """How many semitones above the middle of its range the mentor likes it."""
    weight = _weights(soloist)
    return MOST_SEMITONES * tanh(
        weight["the high register"] + weight["high peaks"] + weight["starting high"] - weight["low notes"]
    )


def liking_of(soloist: Soloist) -> Liking | None:
    if not weights_of(soloist):
        return None
    weight = _weights(soloist)
    tones = weight["chord tones"] + weight["chord tones on the beat"] / 2 + weight["ending on a chord tone"]
    guides = weight["thirds and sevenths"]
    by_interval = np.array([_of_interval(weight, interval) for interval in INTERVALS.tolist()])
    by_pair = np.zeros((len(LAST_INTERVAL_RANGE), len(INTERVALS)))
    before, after = (np.array(list(map(move_of, row.tolist()))) for row in (LAST_INTERVAL_RANGE, INTERVALS))
    for (first, second), name in qualities.FIGURES.items():
        for mirror in (1, -1):
            by_pair[np.ix_(before == mirror * first, after == mirror * second)] += 1.5 * weight[name]
    by_pair += (weight["lines that zigzag"] - weight["long runs in one direction"]) * (np.outer(before, after) < 0)
    return Liking(
        _scores(np.array([weight[f"the chord's {degree}"] for degree in qualities.DEGREES])),
        _scores(np.array([weight[name] for name in qualities.NOTE_NAMES])),
        _scores(np.array([tones, -weight["notes outside the scale"], 0, guides, guides, 0])),
        _scores(by_interval + by_pair),
    )


def _of_interval(weight: dict[str, float], interval: int) -> float:
    size, way = abs(interval), (interval > 0) - (interval < 0)
    return (
        weight[qualities.INTERVALS[min(size, len(qualities.INTERVALS) - 1)]]
        + 1.5 * weight[qualities.MOVES.get(move_of(interval), "")]
        + weight["rising lines"] * way
        + weight["ending higher than it began"] * min(size, 4) * way / 2
        + (weight["wide intervals"] + weight["one big leap"]) * min(size, 9) / 6
        + weight["stepwise motion"] * (size in (1, 2))
        + weight["leaps"] * (LEAP_SEMITONES <= size <= 12)
    )


def _weights(soloist: Soloist) -> dict[str, float]:
    return defaultdict(float, zip(qualities.FEATURES, weights_of(soloist), strict=False))


def _scores(weights: Floats) -> Floats:
    scores: Floats = MOST_SCORE * np.tanh(GAIN * weights / MOST_SCORE)
    return scores
