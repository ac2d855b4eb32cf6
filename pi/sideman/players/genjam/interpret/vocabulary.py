"""Favours the note that completes a figure which several of the great players have."""

from functools import cache

import numpy as np

from sideman.players.genjam.interpret.model import Floats, Ints, line_model
from sideman.players.genjam.interpret.pitch_inputs import INTERVALS, WIDEST

FIGURE_NOTES = 7
WORTH, FAME = 1.65, 0.2  # The second is for the logarithm of how many more than three players have it.
NARROWEST, MOST_HALF_STEPS = 4, 4  # Trills, repeated notes and chromatic scales need no help.
# A run of pitches times these is a number that depends only on its intervals.
SPELLING = -np.diff(np.r_[0, 64 ** np.arange(FIGURE_NOTES - 2), 0])


def common_endings(recent: Ints) -> Floats:
    """For each row of recent pitches, a score for each interval."""
    openings, endings = _table()
    spelt = recent[:, 1 - FIGURE_NOTES :] @ SPELLING
    places = openings.searchsorted(spelt)
    scores: Floats = endings[places] * (openings[places] == spelt)[:, None]
    return scores


@cache
def _table() -> tuple[Ints, Floats]:
    figures = line_model().figures
    steps = figures[:, :-1]
    width = np.ptp(np.c_[0 * steps[:, 0], steps.cumsum(axis=1)], axis=1)
    figures = figures[(width >= NARROWEST) & ((np.abs(steps) == 1).sum(axis=1) <= MOST_HALF_STEPS)]
    openings, rows = np.unique(figures[:, :-2] @ 64 ** np.arange(FIGURE_NOTES - 2), return_inverse=True)
    endings = np.zeros((len(openings) + 1, len(INTERVALS)))
    endings[rows, figures[:, -2] + WIDEST] = WORTH + FAME * np.log(figures[:, -1] / 3)
    return np.append(openings, np.iinfo(np.int64).max), endings
