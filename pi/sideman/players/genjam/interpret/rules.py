"""What the harmony asks of each note: which may be held, what a line aims at, and how a tension is left."""

from typing import NamedTuple

import numpy as np

from sideman.players.genjam.interpret.cells import TINY_BEATS
from sideman.players.genjam.interpret.changes import FITS, SCALE, SEVENTH, THIRD, TONES, Changes
from sideman.players.genjam.interpret.model import Floats, Ints
from sideman.players.genjam.interpret.pitch_inputs import INTERVALS

# Scores are natural logarithms of factors on a note's chance.
WRONG_HELD = -9.0
WRONG_QUARTER = -2.0  # For one that lasts a beat at most and moves on, unless that is HELD_S.
HELD_S = 0.55
CLASHES_LATER = -2.5  # For one that is held on into a chord that it does not fit.
GUIDE_TONE, CHORD_TONE = 0.6, 0.5  # As the first note on a chord.
WRONG_ARRIVAL = -0.4
LEFT_BY_SKIP, LEFT_BY_TONE = -1.1, -0.3  # For a note outside the scale. One that is only avoided has half.
SEVENTH_FALLS = 1.6
ANYHOW, AVOIDED, OUTSIDE, FALLS_SEMITONE, FALLS_TONE = range(5)
SIZES = np.abs(INTERVALS)
UNRESOLVED = LEFT_BY_SKIP * (SIZES > 2) + LEFT_BY_TONE * (SIZES == 2)
LEAVING = np.array(
    [0 * SIZES, UNRESOLVED / 2, UNRESOLVED, SEVENTH_FALLS * (INTERVALS == -1), SEVENTH_FALLS * (INTERVALS == -2)]
)


class Rules(NamedTuple):
    """Both are indexed by row, note and pitch class."""

    scores: Floats
    leaving: Ints  # The row of LEAVING that scores the interval to this note, by the note before's pitch class.


def rules_for(changes: Changes, onsets: Floats, lengths: Floats, beat_s: float) -> Rules:
    """`onsets` also has the note before and the note after. An offbeat that is held over a change anticipates it."""
    beats, lasts = onsets[:, 1:-1], np.diff(onsets)[:, 1:]
    long = lasts > 1 - TINY_BEATS
    struck = changes.span[changes.ticks(beats)]
    span = changes.span[changes.ticks(beats + 0.5 * (long & (beats % 1 >= 0.5)))]
    later = changes.span[changes.ticks(np.maximum(beats + lengths - 0.8, beats + 0.5 * long))]
    before = np.hstack([np.where(onsets[:, :1] < -1.6, span[:, :1], 0), span[:, :-1]])
    notes = changes.notes[span]
    wrong = 1 - notes[..., FITS, :]
    held = (lasts > 1 + TINY_BEATS) | (lasts * beat_s > HELD_S) | (span != struck)
    arrives = span != before
    aims = GUIDE_TONE * (notes[..., THIRD, :] + notes[..., SEVENTH, :] / 2) + CHORD_TONE * notes[..., TONES, :]
    scores = (
        np.where(held, WRONG_HELD, WRONG_QUARTER * long)[..., None] * wrong
        + CLASHES_LATER * (later > span)[..., None] * (1 - changes.notes[later, FITS])
        + CLASHES_LATER / 2 * (span != struck)[..., None] * (1 - changes.notes[struck, SCALE])
        + arrives[..., None] * (aims + WRONG_ARRIVAL * wrong)
    )
    was = changes.notes[before]
    leaving = ((1 - was[..., FITS, :]) * (2 - was[..., SCALE, :])).astype(np.intp)
    down_a_fifth = (arrives & ((changes.roots[before] - changes.roots[span]) % 12 == 7))[..., None]
    for fall, way in ((1, FALLS_SEMITONE), (2, FALLS_TONE)):
        leaving[down_a_fifth & (was[..., SEVENTH, :] * np.roll(notes[..., THIRD, :], fall, axis=-1) > 0)] = way
    return Rules(scores, leaving)
