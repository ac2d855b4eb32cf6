"""Scores each interval by how well it follows a sketch: its contour, its pitches or its echo."""

from functools import cache

import numpy as np

from sideman.players.genjam.interpret.model import Floats, Ints, line_model
from sideman.players.genjam.interpret.pitch_inputs import INTERVALS, REMEMBERED, WIDEST
from sideman.players.genjam.interpret.wishes import ANY, DOWN, UP, WIDEST_MOVE

# For each firmness: the odds that a move is followed, how far off it may be in semitones, and the worth of a set pitch.
ODDS = np.array([0.0, 12.0, 25.0, 1e3, 1e4])
SLACK = np.array([1.0, 1.3, 1.2, 0.7, 0.5])
PITCH_WORTH = np.array([0.0, 5.0, 7.0, 9.0, 200.0])
SAME_INTERVAL = np.array([2.8, 2.3, 1.0, 0.0])  # For an echo, by how many semitones its interval is off.
SHIFTED = np.array([-4.0, 1.0, 1.5, 1.2, 1.0, 0.5, 0.0])  # The same by how far it lies from what it echoes.
SAME_WAY = 3.0
WITH_THE_ROOT = 0.8


def echo_scores(recent: Ints, ago: Ints, goes_on: Ints, root_move: Ints) -> Floats:
    """Scores for being like the note `ago` notes back, and for moving as it did if the echo `goes_on` from the last.

    The idea moves a step or two, or with the chord's root. Only over the same root may it come again as it was.
    """
    rows, back = np.arange(len(recent)), np.minimum(ago, REMEMBERED - 1)
    model = recent[rows, -back]
    step = (model - recent[rows, -back - 1])[:, None]
    shift = INTERVALS - (model - recent[:, -1])[:, None]
    with_root = ((shift - root_move[:, None]) % 12 == 0) & (np.abs(shift) <= 7)
    placing = np.where(with_root, WITH_THE_ROOT, SHIFTED.take(np.abs(shift), mode="clip"))
    moving = SAME_INTERVAL.take(np.abs(INTERVALS - step), mode="clip")
    moving += SAME_WAY * (np.sign(INTERVALS) == np.sign(step))
    scores: Floats = np.where(goes_on[:, None], moving + placing / 4, placing) * (ago > 0)[:, None]
    return scores


@cache
def move_scores() -> Floats:
    """[firmness, move, interval]: what following the move adds to the interval's score. Falling moves count back.

    Each interval's likeness is divided by its likeness to the average move, so that leaps stay as common as they are.
    """
    shares = line_model().interval_shares
    moves = INTERVALS[:, None]
    slack = SLACK[:, None, None] * (0.6 + np.abs(moves) / 6)
    likeness = np.exp(-(((INTERVALS - moves) / slack) ** 2) / 2) * (np.sign(INTERVALS) == np.sign(moves))
    likeness /= (shares @ likeness)[:, None] + 1e-3
    table = np.zeros((len(ODDS), DOWN + 1 + WIDEST_MOVE, len(INTERVALS)))
    table[:, np.arange(-WIDEST_MOVE, WIDEST_MOVE + 1)] = likeness[:, WIDEST - WIDEST_MOVE : WIDEST_MOVE - WIDEST]
    table[:, ANY], table[:, UP], table[:, DOWN] = 0, (INTERVALS > 0) / 4, (INTERVALS < 0) / 4
    scores: Floats = np.log1p(ODDS[:, None, None] * table)
    return scores
