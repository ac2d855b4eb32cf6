"""Fits the scores that bend the search back to the players' habits, after genes and rules have bent it away.

Round by round, new soloists play the players' bars, and whatever they do too often is marked down.
"""

from random import Random

import numpy as np

from fitting.performing import human_takes, played_by
from fitting.transcriptions import notes_of
from sideman.players.genjam.birth import new_soloist
from sideman.players.genjam.interpret.cells import ONSETS
from sideman.players.genjam.interpret.changes import COLOURS, FITS, KINDS, Changes
from sideman.players.genjam.interpret.likelihood import inputs_of
from sideman.players.genjam.interpret.model import line_model
from sideman.players.genjam.interpret.pitch_inputs import (
    INTERVALS,
    LAST_INTERVALS,
    LIKENESSES,
    MOVING_OFFSETS,
    MOVING_SIZES,
    WIDEST,
)

RATES = (0.8, 0.8, 0.7, 0.6, 0.5, 0.5, 0.4, 0.3, 0.25, 0.2)
SOLOISTS, BARS = 5, 32  # In a round, which has every other solo.
DOUBT = 10  # Counts below this say little.
MOST = 1.5
SHAPES = {
    "by_last_interval": (MOVING_SIZES[0], len(INTERVALS)),
    "by_degree": (len(KINDS), 12),
    "by_held_degree": (len(KINDS), 12),
    "by_likeness": (LIKENESSES, 2),
    "by_last_cell": (len(ONSETS), len(ONSETS)),
    "by_place": (4, len(ONSETS)),
}
NONE = {name: np.zeros(shape[:1] if name == "by_likeness" else shape) for name, shape in SHAPES.items()}


def tallies(takes):
    """For each correction, how often each outcome (column) came in each situation (row)."""
    counts = {name: np.zeros(shape) for name, shape in SHAPES.items()}
    for take in takes:
        (cells, pitches), changes = take.cells(), Changes(take.slots)
        notes = notes_of(cells, pitches)
        _, _, moving, pointers, degrees, steps = inputs_of(notes, changes)
        moving -= MOVING_OFFSETS
        beats = np.array([note.beat for note in notes])
        spans = changes.span[changes.ticks(beats)]
        long, reached = np.diff(beats, append=np.inf) > 0.99, (degrees + steps) % 12
        passing = ~long & (np.diff(spans, prepend=-1) == 0)
        held = long & changes.notes[spans, :, [note.pitch % 12 for note in notes]][:, [FITS, COLOURS]].any(axis=1)
        for name, places in (
            ("by_last_interval", (moving[:, LAST_INTERVALS - 1], np.clip(steps, -WIDEST, WIDEST) + WIDEST)),
            ("by_degree", (changes.codes[spans, 0][passing], reached[passing])),
            ("by_held_degree", (changes.codes[spans, 0][held], reached[held])),
            ("by_likeness", (moving[:, -2], 1 * (pointers[:, -1] == steps))),
            ("by_last_cell", (cells[:-1], cells[1:])),
            ("by_place", (np.arange(len(cells)) % 4, cells)),
        ):
            np.add.at(counts[name], places, 1)
    return counts


def fitted():
    """The loaded model's corrections are changed in place, and returned."""
    whole = [take for take in human_takes() if not take.held_out]
    theirs, model = tallies(whole), line_model()
    takes = [take.opening(BARS) for take in whole]
    for number, rate in enumerate(RATES):
        soloists = [new_soloist("trial", Random(f"{number} {index}")) for index in range(SOLOISTS)]
        shares = (takes[number % 2 :: 2][index::SOLOISTS] for index in range(SOLOISTS))
        ours = tallies(
            take
            for index, pair in enumerate(zip(soloists, shares, strict=True))
            for take in played_by(*pair, 9 * number + index)
        )
        for name, counts in ours.items():
            wanted = theirs[name] / (theirs[name].sum(axis=1, keepdims=True) + 1e-9) * counts.sum(axis=1, keepdims=True)
            error = np.log((wanted + DOUBT) / (counts + DOUBT))
            scores = getattr(model, name)
            scores += rate * (error[:, 1] - error[:, 0] if scores.ndim == 1 else error / (1 + (name == "by_place")))
            scores.clip(-MOST, MOST, out=scores)
    return {name: getattr(model, name).round(3) for name in SHAPES}
