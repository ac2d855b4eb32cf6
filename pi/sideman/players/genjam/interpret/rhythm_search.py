"""Draws the rhythm of each sketch: as its cues ask, changed where no player would play that here or at this tempo."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sideman.players.genjam.interpret import rhythm_inputs
from sideman.players.genjam.interpret.cells import (
    COUNTS,
    DIVISIONS,
    HELD,
    OFF_THE_BEAT,
    ON_THE_BEAT,
    ONSETS,
    RINGS,
    SILENT,
)
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.manner import Manner
from sideman.players.genjam.interpret.model import Floats, Ints, drawn, line_model
from sideman.players.genjam.interpret.sketch import FIXED, Sketch

# The odds that a cue is followed and not passed over, for each firmness.
ODDS = np.array([0.0, 10.0, 2e3, 1e5, 1e12])
# What it costs to play a cell for another: for the downbeat or the offbeat, each further note, and the ringing on.
EIGHTH_COST, NOTE_COST, RING_COST = 3.0, 0.6, 0.7
STRICTNESS = np.array([1.0, 1.0, 4.0, 7.0, 20.0])  # A factor on those, for each firmness.
ARRIVAL = 0.25  # For a note on the beat on which the chord changes.
LONGEST_WAIT_S, TOO_LONG_A_WAIT = 2.8, -4.5  # A bar's rest is a breath in a fast tune, and a hole in a ballad.
LONGEST_WAIT_SHARE = 1 / 3  # Of a turn: two empty bars out of four are no answer.
BREATH_S, OUT_OF_BREATH = 5.0, 0.7  # A rest gains this much with each second for which a line has outlasted a breath.
# For the cells with at least so many notes: how many of them may come running, and what each one more costs.
RUN_NOTES, RUN_BEATS, RUN_COSTS = np.array([[4], [6]]), np.array([4, 2]), np.array([0.5, 0.8])
IN_RUN = COUNTS >= RUN_NOTES
NEVER = -60.0


def rhythms(
    sketches: Sequence[Sketch],
    changes: Changes,
    past: Sequence[int],
    promised: int | None,
    told: Floats,
    even: bool,
    manner: Manner,
    rng: np.random.Generator,
) -> Ints:
    """A row of cells for each sketch, going on from the `past` ones.

    A `promised` cell comes first: the last phrase has led up to it.
    """
    model, remembered = line_model(), rhythm_inputs.REMEMBERED
    network = model.rhythm
    wanted, firmness, ago = np.array([[(c.cell, c.firmness, c.echo_beats) for c in row] for row in sketches]).T
    beats, rows = len(wanted), np.arange(len(sketches))
    codes = rhythm_inputs.fixed_inputs(changes, even)[:beats]
    settings = network.setting(codes[:, None], told)
    rules = np.where(max(manner.finest, 2) < DIVISIONS, NEVER, 0.0) + np.outer(
        changes.since[::2] == 0, ARRIVAL * ON_THE_BEAT
    )
    rules += model.by_place[changes.places % 4] + manner.sustain * RINGS
    if promised is not None:
        rules[0, promised] -= NEVER / 2
    beat_s, turn_beats = 60 / manner.tempo_bpm, changes.slots[0].turn_bars * changes.slots[0].bar.meter.beats
    longest_wait = min(max(round(min(LONGEST_WAIT_S / beat_s, LONGEST_WAIT_SHARE * turn_beats)), 2), remembered)
    cells = np.empty((len(rows), remembered + beats), np.intp)
    cells[:, :remembered] = rhythm_inputs.recent_cells(past)
    for beat, draws in enumerate(rng.random((beats, len(rows)))):
        recent = cells[:, beat : beat + remembered]
        cue = np.where(ago[beat], recent[rows, -ago[beat]], wanted[beat])
        scores = network.scores(settings[beat], rhythm_inputs.moving_inputs(recent))
        scores[:, SILENT] += TOO_LONG_A_WAIT * (recent[:, -longest_wait:] == SILENT).all(axis=1)
        scores += _tiredness(recent, beat_s)
        scores += rules[beat] + model.by_last_cell[recent[:, -1]] + _following()[firmness[beat], cue]
        scores[:, HELD] += NEVER * ~RINGS[recent[:, -1]]
        cells[:, beat + remembered] = drawn(np.exp(scores).cumsum(axis=1), draws)
    return cells[:, remembered:]


def _tiredness(recent: Ints, beat_s: float) -> Floats:
    """For each row of recent cells, scores that favour a rest after a long line, and slower notes after a long run."""
    scores: Floats = -(RUN_COSTS * np.maximum(rhythm_inputs.running(IN_RUN[:, recent]).T - RUN_BEATS, 0)) @ IN_RUN
    scores[:, SILENT] += OUT_OF_BREATH * np.maximum(rhythm_inputs.running(recent != SILENT) * beat_s - BREATH_S, 0)
    return scores


@cache
def _following() -> Floats:
    """[firmness, cue, cell]: what following the cue adds to the cell's score.

    Each cell's likeness is divided by its likeness to the average cue, so that rare cells stay as common as they are.
    """

    def apart(quality: NDArray[np.intp | np.bool]) -> NDArray[np.float64]:
        distances: NDArray[np.float64] = np.abs(quality[:, None] - quality.astype(float))
        return distances

    eighths = apart(ON_THE_BEAT) + apart(OFF_THE_BEAT)
    pattern = apart(np.arange(len(ONSETS)) // 2) > 0
    cost = EIGHTH_COST * eighths + NOTE_COST * np.maximum(apart(COUNTS) - eighths, pattern) + RING_COST * apart(RINGS)
    likeness = np.exp(-STRICTNESS[:, None, None] * cost)
    scores: Floats = np.log1p(ODDS[:, None, None] * likeness / (line_model().cell_shares @ likeness)[:, None])
    scores[FIXED] = np.where(cost, NEVER / 2, -NEVER)
    return scores
