"""Loads and runs the model of jazz lines: one small network for pitches and one for rhythm.

It is fitted to the Weimar Jazz Database (Jazzomat Research Project, Hochschule für Musik Franz Liszt Weimar; ODbL 1.0)
by `python -m fitting.lines`.
"""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.intp]

WEIGHTS = Path(__file__).with_name("model.npz")
# Weights and signals are whole multiples of these. Every sum is then exact, so any machine plays the same notes.
WEIGHT_UNIT, SIGNAL_UNIT = 1 / 256, 1 / 16
ROUNDER = np.float32(1.5 * 2**23 * SIGNAL_UNIT)  # Adding it leaves a float32 no bits below SIGNAL_UNIT.


@dataclass(frozen=True, slots=True)
class Network:
    """Two layers. Its inputs are codes, which each pick a row of a table, and values."""

    fixed: Floats  # For codes that are known before the line is.
    moving: Floats  # For codes that depend on the line so far.
    values: Floats
    hidden: Floats
    hidden_bias: Floats
    out: Floats
    out_bias: Floats

    def setting(self, codes: Ints, values: Floats) -> Floats:
        """The share of the first layer that the line does not change."""
        coded = sum(self.fixed.take(column, axis=0) for column in np.moveaxis(codes, -1, 0))
        first: Floats = coded + _rounded(values.astype(np.float32)) @ self.values
        return first

    def scores(self, setting: Floats, codes: Ints) -> Floats:
        """A row of outputs for each row of moving codes."""
        first = _rounded(np.maximum(self.moving.take(codes.T, axis=0).sum(axis=0) + setting, 0))
        second = _rounded(np.maximum(first @ self.hidden + self.hidden_bias, 0))
        return np.asarray(second @ self.out + self.out_bias, np.float64)


@dataclass(frozen=True, slots=True)
class LineModel:
    pitch: Network
    rhythm: Network
    interval_shares: Floats  # How common each of `pitch_inputs.INTERVALS` is.
    cell_shares: Floats  # How common each rhythm cell is.
    habit_curves: Floats  # Each habit's usual level, as a polynomial of `habits.pace`.
    habit_spreads: Floats
    habit_mixing: Floats  # Turns independent draws into habits that go together as the players' do.
    figures: Ints  # The intervals of each figure of seven notes that several players have, and how many do.
    # Following genes and rules bends the networks' habits. These scores bend them back.
    by_last_interval: Floats
    by_degree: Floats  # For a passing note, by the chord's kind.
    by_held_degree: Floats  # The same for a long note that is allowed.
    by_likeness: Floats  # For going on as the likest earlier figure did.
    by_last_cell: Floats
    by_place: Floats  # For a cell, by its beat of the bar.


@cache
def line_model() -> LineModel:
    with np.load(WEIGHTS) as stored:
        pitch, rhythm = (
            Network(*(stored[f"{name}_{field.name}"].astype(np.float32) for field in fields(Network)))
            for name in ("pitch", "rhythm")
        )
        return LineModel(pitch, rhythm, *(stored[field.name] for field in fields(LineModel)[2:]))


def offsets(*sizes: int) -> Ints:
    """Where each kind of code starts in a table that has room for so many of each."""
    return np.cumsum([0, *sizes[:-1]])


def log_chances(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    chances: Floats = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return chances


def drawn(sums: Floats, draws: Floats) -> Ints:
    """One choice for each row of running sums of weights, given a draw between 0 and 1 for each."""
    choices: Ints = (sums < draws[:, None] * sums[:, -1:]).sum(axis=1)
    return choices


def _rounded(signals: Floats) -> Floats:
    return signals + ROUNDER - ROUNDER
