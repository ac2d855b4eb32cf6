"""Finds the pitches of each sketch, with a particle filter over the model.

Several lines grow side by side. Each note is drawn by the model's chances times the sketch's and the harmony's, and a
line that has no good way on gives its place to one that has. So the lines that are left aimed at what was coming.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from sideman.music.notes import BeatNote
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.habits import HABITS, blue_notes
from sideman.players.genjam.interpret.manner import Liking, Manner
from sideman.players.genjam.interpret.model import Floats, Ints, drawn, line_model, log_chances
from sideman.players.genjam.interpret.pitch_inputs import (
    INTERVALS,
    REMEMBERED,
    WIDEST,
    fixed_inputs,
    interval_scores,
    moving_inputs,
    recent_pitches,
)
from sideman.players.genjam.interpret.rules import LEAVING, rules_for
from sideman.players.genjam.interpret.wishes import ANY, DOWN, NO_PITCH, UP, WIDEST_MOVE, Wish

SHARPNESS = 1.1  # The power to which the model's chances are raised.
FORESIGHT = 0.7  # The same for a line's chance of keeping its place.
# For each firmness: the odds that a move is followed, how far off it may be in semitones, and the worth of a set pitch.
ODDS = np.array([0.0, 9.0, 1e3, 1e4])
SLACK = np.array([1.0, 1.3, 0.7, 0.5])
PITCH_WORTH = np.array([0.0, 5.0, 9.0, 200.0])
# For an echo, by how many semitones it is off: in its interval, and in its pitch.
SAME_INTERVAL = np.array([4.5, 3.3, 1.2, 0.0])
SAME_PITCH = np.array([0.5, 0.5, 0.5, 0.4, 0.4, 0.3, 0.0])
BLUE_PULL = 0.5  # For each standard deviation of a leaning to blue notes beyond the first.
LONG_AGO_BEATS = 8


def pitches_for(
    wishes: Sequence[Sequence[Wish]],
    changes: Changes,
    past: Sequence[BeatNote],
    told: Floats,
    compass: Compass,
    manner: Manner,
    liking: Liking | None,
    particles: int,
    rng: np.random.Generator,
) -> Ints:
    """[row, particle, note]: several good ways to play each row of wishes. `past` has negative beats."""
    centre, beat_s = manner.centre, 60 / manner.tempo_bpm
    rows, notes = len(wishes), max(1, *map(len, wishes))
    padded = np.array([_padded(row, notes + 2, changes.beats + 1) for row in wishes])
    before = np.array([-2 * LONG_AGO_BEATS, -LONG_AGO_BEATS, *(note.beat for note in past[-2:])][-2:])
    onsets = np.hstack([np.tile(before, (rows, 1)), padded[..., 0]])
    _, lengths, heights, *whole = np.moveaxis(padded[:, :-2], -1, 0)
    moves, firmness, set_pitches, echoes = np.array(whole, np.intp)
    spans = changes.span[changes.ticks(onsets[:, 2:-2])]
    codes, values = fixed_inputs(changes, onsets, lengths)
    network = line_model().pitch
    settings = network.setting(codes, np.concatenate([values, np.repeat(told[:, None], notes, axis=1)], axis=-1))

    by_class, leaving = rules_for(changes, onsets[:, 1:-1], lengths, beat_s)
    blue = np.maximum(manner.leanings[..., HABITS.index("blue notes")] - 1, 0)
    by_class += BLUE_PULL * np.multiply.outer(blue, blue_notes(changes)).reshape(-1, 1, 12)
    if liking:
        degrees = (np.arange(12) - changes.roots[:, None]) % 12
        by_class += (liking.degrees[degrees] + liking.classes + liking.roles @ changes.notes)[spans]
    pitches = compass.pitches
    aims = centre + compass.scale * heights
    by_pitch = by_class[..., pitches % 12] + compass.scores - ((pitches - aims[..., None]) / manner.straying) ** 2 / 2
    by_pitch += (PITCH_WORTH[firmness] * (set_pitches != NO_PITCH))[..., None] * (pitches == set_pitches[..., None])
    by_move = _following()[firmness, moves]

    row = np.repeat(np.arange(rows), particles)
    lines = np.empty((len(row), REMEMBERED + notes), np.intp)
    lines[:, :REMEMBERED] = recent_pitches([compass.nearest(note.pitch) for note in past], compass.nearest(centre))
    roots, live = changes.roots[spans], onsets[:, 2:-2] < changes.beats + 1
    for note, (draws, offsets) in enumerate(rng.random((notes, 2, len(row)))):
        recent, root = lines[:, note : note + REMEMBERED], roots[row, note]
        last = recent[:, -1]
        codes, pointers = moving_inputs(recent, root, round(centre))
        outputs = network.scores(settings[row, note], codes)
        reached = (last - pitches[0])[:, None] + INTERVALS
        scores = SHARPNESS * log_chances(interval_scores(outputs, (last - root) % 12, pointers))
        scores += by_pitch[row[:, None], note, reached] + by_move[row, note] + LEAVING[leaving[row, note, last % 12]]
        if echoes[:, note].any():
            scores += _echoing(recent, echoes[row, note], echoes[row, note - 1] * (note > 0))
        if liking:
            scores += liking.intervals[np.clip(last - recent[:, -2], -WIDEST, WIDEST) + WIDEST]
        if compass.body:
            waits_s = beat_s * (onsets[row, note + 2, None] - onsets[row, note : note + 2])
            scores += compass.reach_scores(recent[:, -2:], reached, waits_s)
        sums = np.exp(scores).cumsum(axis=1)
        if particles > 1:
            kept = _resampled((sums[:, -1].reshape(rows, -1) ** (FORESIGHT * live[:, note, None])), offsets[:rows])
            lines, sums = lines[kept], sums[kept]
        lines[:, REMEMBERED + note] = lines[:, REMEMBERED + note - 1] + INTERVALS[drawn(sums, draws)]
    return lines[:, REMEMBERED:].reshape(rows, particles, notes)


def _padded(wishes: Sequence[Wish], count: int, end_beat: int) -> list[Wish]:
    """With more notes, which nobody hears: eighths that go on from a line that is still moving at the end."""
    moving = wishes and wishes[-1].beat >= end_beat - 1 and wishes[-1].beat + wishes[-1].length_beats >= end_beat
    start = end_beat if moving else end_beat + LONG_AGO_BEATS
    return [*wishes, *(Wish(start + number / 2, 0.5) for number in range(count - len(wishes)))]


def _resampled(weights: Floats, offsets: Floats) -> Ints:
    """Which line takes each place: every row's are kept in proportion to their weights."""
    rows, particles = weights.shape
    sums = weights.cumsum(axis=1)
    marks = (offsets[:, None] + np.arange(particles)) / particles * sums[:, -1:]
    kept: Ints = (sums[:, None, :-1] < marks[..., None]).sum(axis=-1) + particles * np.arange(rows)[:, None]
    return kept.ravel()


def _echoing(recent: Ints, ago: Ints, ago_before: Ints) -> Floats:
    """Scores for being like the note `ago` notes back, and for moving as it did if the note before was an echo too."""
    rows, back = np.arange(len(recent)), np.minimum(ago, REMEMBERED - 1)
    model = recent[rows, -back]
    off = np.abs(INTERVALS - (model - recent[rows, -back - 1])[:, None])
    apart = np.abs(INTERVALS - (model - recent[:, -1])[:, None])
    moving = SAME_INTERVAL[np.minimum(off, len(SAME_INTERVAL) - 1)] * (ago == ago_before)[:, None]
    scores: Floats = (moving + SAME_PITCH[np.minimum(apart, len(SAME_PITCH) - 1)]) * (ago > 0)[:, None]
    return scores


@cache
def _following() -> Floats:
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
    table[:, ANY], table[:, UP], table[:, DOWN] = 0, INTERVALS > 0, INTERVALS < 0
    scores: Floats = np.log1p(ODDS[:, None, None] * table)
    return scores
