"""What the pitch network is told about a note, and how its outputs score each interval. Fitting uses this too."""

from collections.abc import Sequence

import numpy as np

from sideman.players.genjam.interpret.changes import FAR_TICKS, FITS, FUNCTIONS, KINDS, SCALE, TONES, Changes
from sideman.players.genjam.interpret.model import Floats, Ints, offsets

WIDEST = 16  # Semitones.
INTERVALS = np.arange(-WIDEST, WIDEST + 1)
REMEMBERED = 48  # Notes.
GAP_LIMITS = (0.2, 0.3, 0.4, 0.6, 0.9, 1.1, 1.6, 2.6, 4.1)  # Beats from one onset to the next.
GAPS = len(GAP_LIMITS) + 1
PART_LIMITS = (0.1, 0.3, 0.4, 0.6, 0.7)  # Of a beat.
LINE_END_BEATS = 1.4
NEAR_END_NOTES = 5
FIXED_SIZES = (
    *(4 * 6, 16, GAPS * GAPS, GAPS, GAPS, 4, NEAR_END_NOTES + 1, len(KINDS), len(FUNCTIONS), 24, 24),
    *(12 * 4, FAR_TICKS + 1, 12 * 3, FAR_TICKS + 1),
)
LAST_INTERVALS, LAST_DEGREES, LIKENESSES = 7, 4, 9
LAST_INTERVAL_RANGE = np.arange(-13, 14)
MOVING_SIZES = (*[27] * LAST_INTERVALS, *[12] * LAST_DEGREES, 27 * 12, 13 * 13, 21, 27, LIKENESSES, 2)
FIXED_OFFSETS, MOVING_OFFSETS = offsets(*FIXED_SIZES), offsets(*MOVING_SIZES)
RETURNS = (2, 3, 4)  # It has a score for going back to the pitch of so many notes ago,
POINTERS = len(RETURNS) + 1  # and one for going on as the likest earlier figure did.
OUTPUTS = len(INTERVALS) + 12 + POINTERS

# The likeness of two figures is the sum of these for each of their last intervals that is the same.
LIKENESS = np.array([0.5, 0.75, 1.0, 1.5, 2.25], np.float32)
FIGURES = np.arange(REMEMBERED - 1 - len(LIKENESS))[:, None] + np.arange(len(LIKENESS))
RECENCY = np.arange(len(FIGURES), dtype=np.float32) / 512
SAME_PITCH = np.float32(2.0)
CLASSES_REACHED = (np.arange(12)[:, None] + INTERVALS) % 12
DEGREE_COLUMNS = len(INTERVALS) + CLASSES_REACHED


def recent_pitches(pitches: Sequence[int], centre: int) -> list[int]:
    """The last REMEMBERED. Before a solo's first note come leaps that nobody plays, ending on the centre."""
    missing = range(REMEMBERED - len(pitches), 0, -1)
    return [*(centre + 20 * (back - 1) * back for back in missing), *pitches[-REMEMBERED:]]


def fixed_inputs(changes: Changes, onsets: Floats, lengths: Floats) -> tuple[Ints, Floats]:
    """Codes and values for each note of each row. `onsets` also has the two notes before and the two after."""
    beats, gaps = onsets[:, 2:-2], np.diff(onsets)
    ticks, sizes = changes.ticks(beats), np.searchsorted(GAP_LIMITS, gaps)
    span, coming, place = changes.span[ticks], changes.coming[ticks], changes.places[ticks // 2]
    root = changes.roots[span]
    index = np.arange(beats.shape[1])
    line_ends = np.where(gaps[:, 2:-1] > LINE_END_BEATS, index, len(index) + NEAR_END_NOTES)
    spans = np.where(onsets < 0, 0, changes.span[changes.ticks(onsets)])
    changed, changing = spans[:, 1:-3] != span, spans[:, 3:-1] != span
    codes = (
        6 * (place % 4) + np.searchsorted(PART_LIMITS, (beats + 0.01) % 1),
        place,
        GAPS * sizes[:, 1:-2] + sizes[:, 2:-1],
        sizes[:, :-3],
        sizes[:, 3:],
        np.searchsorted((0.6, 1.1, 2.1), lengths),
        np.minimum(np.minimum.accumulate(line_ends[:, ::-1], axis=1)[:, ::-1] - index, NEAR_END_NOTES),
        *np.moveaxis(changes.codes[span], -1, 0),
        4 * ((changes.roots[coming] - root) % 12)
        + (changes.until[ticks] <= 4)
        + (changes.until[ticks] <= 1)
        + changing,
        changes.until[ticks],
        3 * ((root - changes.roots[np.maximum(span - 1, 0)]) % 12) + (changes.since[ticks] <= 3) + changed,
        changes.since[ticks],
    )
    degrees = (root[..., None] + np.arange(12)) % 12
    rows = ((span, TONES), (span, FITS), (span, SCALE), (coming, TONES), (coming, FITS))
    values = np.concatenate([changes.notes[chord[..., None], row, degrees] for chord, row in rows], axis=-1)
    return np.stack(codes, axis=-1) + FIXED_OFFSETS, values


def moving_inputs(recent: Ints, roots: Ints, centre: Ints | int) -> tuple[Ints, Ints]:
    """Codes for each row of recent pitches, and the intervals that the POINTERS stand for."""
    rows, last = np.arange(len(recent)), recent[:, -1:]
    steps = recent[:, 1:] - recent[:, :-1]
    same_pitch = recent[:, len(LIKENESS) : -1] == last
    likeness = (
        (steps.take(FIGURES, axis=1) == steps[:, None, -len(LIKENESS) :]) @ LIKENESS + SAME_PITCH * same_pitch + RECENCY
    )
    likest = likeness.argmax(axis=1)
    pointers = np.empty((len(recent), POINTERS), np.intp)
    pointers[:, :-1] = recent[:, -RETURNS[-1] : 1 - RETURNS[0]] - last
    pointers[:, -1] = steps[rows, likest + len(LIKENESS)]
    codes = np.empty((len(recent), len(MOVING_SIZES)), np.intp)
    codes[:, :LAST_INTERVALS] = _within(steps[:, -LAST_INTERVALS:], 13)
    codes[:, LAST_INTERVALS:-6] = (recent[:, -LAST_DEGREES:] - roots[:, None]) % 12
    codes[:, -6] = 12 * codes[:, LAST_INTERVALS - 1] + codes[:, -7]
    codes[:, -5] = _within(steps[:, -2:], 6) @ (13, 1)
    codes[:, -4] = _within((last[:, 0] - centre + 1) // 2, 10)
    codes[:, -3] = _within(pointers[:, -1], 13)
    codes[:, -2] = likeness[rows, likest]
    codes[:, -1] = same_pitch[rows, likest]
    return codes + MOVING_OFFSETS, pointers


def interval_scores(outputs: Floats, last_degrees: Ints, pointers: Ints) -> Floats:
    """An interval's score is its own, plus that of the degree that it reaches, plus those of its pointers."""
    reached = outputs[np.arange(len(outputs))[:, None], DEGREE_COLUMNS[last_degrees]]
    pointed = outputs[:, None, -POINTERS:] @ (pointers[:, :, None] == INTERVALS)
    scores: Floats = outputs[:, : len(INTERVALS)] + reached + pointed[:, 0]
    return scores


def _within(values: Ints, most: int) -> Ints:
    return np.minimum(np.maximum(values + most, 0), 2 * most)
