"""Scores notes by the rules of a good line: what may be held, what it aims at, how it resolves, and that it moves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sideman.players.genjam.interpret.cells import TINY_BEATS
from sideman.players.genjam.interpret.changes import COLOURS, FITS, SCALE, SEVENTH, THIRD, Changes
from sideman.players.genjam.interpret.model import Floats, Ints, line_model
from sideman.players.genjam.interpret.pitch_inputs import INTERVALS, WIDEST

# Scores are natural logarithms of factors on a note's chance.
WRONG_HELD = -9.0
WRONG_LAST = -6.0  # For a short one before a rest, unless it is a colour.
WRONG_QUARTER = -0.7  # The same for one that lasts a beat and moves on.
HELD_BEATS, HELD_S = 1.0, 0.55  # A note that sounds for longer than either is held.
LAST_WORD_BEATS = 7  # One that so long a silence follows stays in the ear as if it were.
CLASHES_LATER = -2.5  # For one that is held on into a chord that it does not fit.
GUIDE_TONE = 0.6  # As the first note on a chord.
WRONG_ARRIVAL, WRONG_DOWNBEAT = -0.2, -0.7  # The second is added if it comes with the chord.
# For a note outside the scale. One that is only avoided has half.
LEFT_BY_SKIP, LEFT_BY_TONE, STRUCK_AGAIN = -1.6, -0.6, -2.5
WRONG_THIRD_LEFT = -5.0  # For a major third on a minor chord, unless it goes on by a semitone.
STRAY_NOTES, STRAYS_AGAIN, SAME_STRAY = 7, -0.3, -0.8  # For an outside note, with each among the last so many.
WRONG_RESTATED = -1.0  # An idea that is moved bends to the scale.
SEVENTH_PREPARES, SEVENTH_FALLS = 0.5, 1.3  # Before a change down a fifth, and for going on to its third.
ANYHOW, AVOIDED, OUTSIDE, WRONG_THIRD, FALLS_SEMITONE, FALLS_TONE = range(6)
MAJOR_THIRD = 4
SIZES = np.abs(INTERVALS)
UNRESOLVED = LEFT_BY_SKIP * (SIZES > 2) + LEFT_BY_TONE * (SIZES == 2) + STRUCK_AGAIN * (SIZES == 0)
LEAVING = np.array(
    [
        *(0 * SIZES, UNRESOLVED / 2, UNRESOLVED, WRONG_THIRD_LEFT * (SIZES != 1)),
        *(SEVENTH_FALLS * (INTERVALS == -1), SEVENTH_FALLS * (INTERVALS == -2)),
    ]
)
# A line that has stayed within so many semitones for so many notes is marked down for staying on.
RUT_SEMITONES, RUT_NOTES, RUT_SCORES = np.array([[2], [5], [9]]), np.array([6, 12, 24]), np.array([-2.0, -1.5, -1.0])
HAMMERED_NOTES, HAMMERED_TIMES, HAMMERED = 20, 6, -0.8  # So is a pitch, for each time more than that among those.
SLIDE_STEPS, SLIDES_ON = 7, -2.0  # And so is a chromatic scale, beyond a fifth.
SLIDES = np.outer((1, -1), np.arange(SLIDE_STEPS + 1))  # Down and up, read backwards from the last note.
IS_INTERVAL = np.eye(len(INTERVALS) + 2, len(INTERVALS), -1, np.int8)  # The end rows are for any that is wider.


def rut_scores(recent: Ints) -> Floats:
    """For each row of recent pitches, a score for each interval."""
    latest = recent[:, : -RUT_NOTES[-1] - 2 : -1] - recent[:, -1:]
    highest = np.maximum.accumulate(latest, axis=1)[:, RUT_NOTES, None]
    lowest = np.minimum.accumulate(latest, axis=1)[:, RUT_NOTES, None]
    scores: Floats = RUT_SCORES @ (np.maximum(highest, INTERVALS) - np.minimum(lowest, INTERVALS) <= RUT_SEMITONES)
    times = IS_INTERVAL.take(latest.T[:HAMMERED_NOTES] + WIDEST + 1, axis=0, mode="clip").sum(axis=0, dtype=np.int8)
    scores[:, WIDEST - 1 : WIDEST + 2 : 2] += SLIDES_ON * (latest[:, None, : SLIDE_STEPS + 1] == SLIDES).all(axis=2)
    scores += HAMMERED * np.maximum(times - HAMMERED_TIMES, 0)
    return scores


def stray_scores(strays: Floats, outside: Floats) -> Floats:
    """One note outside is a colour, but several close together, or the same one again, are another key.

    `strays` counts each pitch class among a line's last notes that were outside. The scores are by pitch class too.
    """
    scores: Floats = outside * (STRAYS_AGAIN * strays.sum(axis=1, keepdims=True) + SAME_STRAY * strays)
    return scores


class Rules(NamedTuple):
    """All are indexed by row, note and pitch class."""

    scores: Floats
    leaving: Ints  # The row of LEAVING that scores the interval to this note, by the note before's pitch class.
    outside: Floats  # 1 for a note that is neither in the scale nor a colour.


def rules_for(changes: Changes, onsets: Floats, lengths: Floats, restated: NDArray[np.bool], beat_s: float) -> Rules:
    """`onsets` also has the note before and the note after. An offbeat that is held over a change anticipates it."""
    beats, lasts = onsets[:, 1:-1], np.diff(onsets)[:, 1:]
    long = lasts > 1 - TINY_BEATS
    span = changes.span[changes.ticks(beats + 0.5 * (long & (beats % 1 >= 0.5)))]
    later = changes.span[changes.ticks(np.maximum(beats + lengths - 0.8, beats + 0.5 * long))]
    before = np.hstack([np.where(onsets[:, :1] < -1.6, span[:, :1], 0), span[:, :-1]])
    notes = changes.notes[span]
    wrong = 1 - notes[..., FITS, :]
    held = (lengths > HELD_BEATS + TINY_BEATS) | (long & (lengths * beat_s > HELD_S)) | (lasts > LAST_WORD_BEATS)
    exposed = np.where(lasts > 1 + TINY_BEATS, WRONG_LAST, WRONG_QUARTER * long)
    allowed = np.maximum(notes[..., FITS, :], notes[..., COLOURS, :] * ~held[..., None])
    arrives = span != before
    degrees = (np.arange(12) - changes.roots[span, None]) % 12
    aims = GUIDE_TONE * (notes[..., THIRD, :] + notes[..., SEVENTH, :] / 2)
    scores = (
        (WRONG_HELD * held[..., None] + exposed[..., None] * (1 - notes[..., COLOURS, :])) * wrong
        + CLASHES_LATER * (later > span)[..., None] * (1 - changes.notes[later, FITS])
        + ~(long | arrives)[..., None] * line_model().by_degree[changes.codes[span, :1], degrees]
        + long[..., None] * allowed * line_model().by_held_degree[changes.codes[span, :1], degrees]
        + WRONG_RESTATED * restated[..., None] * wrong
        + arrives[..., None] * (aims + WRONG_ARRIVAL * wrong)
        + WRONG_DOWNBEAT * ((changes.since[changes.ticks(beats)] == 0) & (beats % 0.5 == 0))[..., None] * wrong
    )
    was, was_degrees = changes.notes[before], (np.arange(12) - changes.roots[before, None]) % 12
    leaving = ((1 - was[..., FITS, :]) * (2 - np.maximum(was[..., SCALE, :], was[..., COLOURS, :]))).astype(np.intp)
    leaving += (leaving == OUTSIDE) & (np.roll(was[..., THIRD, :], 1, axis=-1) > 0) & (was_degrees == MAJOR_THIRD)
    down_a_fifth = (arrives & ((changes.roots[before] - changes.roots[span]) % 12 == 7))[..., None]
    scores[:, :-1] += SEVENTH_PREPARES * (down_a_fifth[:, 1:] & (lasts[:, :-1, None] <= 1)) * notes[:, :-1, SEVENTH]
    for fall, way in ((1, FALLS_SEMITONE), (2, FALLS_TONE)):
        leaving[down_a_fifth & (was[..., SEVENTH, :] * np.roll(notes[..., THIRD, :], fall, axis=-1) > 0)] = way
    return Rules(scores, leaving, 1 - notes[..., [FITS, SCALE, COLOURS], :].max(axis=-2))
