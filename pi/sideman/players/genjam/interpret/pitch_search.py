"""Finds the pitches of each sketch, with a particle filter over the model.

Several lines grow side by side. Each note is drawn by the model's chances times the sketch's and the harmony's, and a
line that has no good way on gives its place to one that has. So the lines that are left aimed at what was coming.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from sideman.music.notes import BeatNote
from sideman.music.slot import Slot
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.contour import PITCH_WORTH, echo_scores, move_scores
from sideman.players.genjam.interpret.habits import HABITS, blue_notes
from sideman.players.genjam.interpret.manner import Liking, Manner
from sideman.players.genjam.interpret.model import Floats, Ints, drawn, line_model, log_chances
from sideman.players.genjam.interpret.pitch_inputs import (
    CLASSES_REACHED,
    INTERVALS,
    LAST_INTERVALS,
    MOVING_OFFSETS,
    REMEMBERED,
    fixed_inputs,
    interval_scores,
    moving_inputs,
    recent_pitches,
)
from sideman.players.genjam.interpret.rules import LEAVING, STRAY_NOTES, rules_for, rut_scores, stray_scores
from sideman.players.genjam.interpret.sketch import FIRM
from sideman.players.genjam.interpret.vocabulary import common_endings
from sideman.players.genjam.interpret.wishes import NO_PITCH, NoteWish

SHARPNESS = 1.35  # The power to which the model's chances are raised.
FORESIGHT = 0.8  # The same for a line's chance of keeping its place.
ROAMING = 0.3  # The ends of the range turn a line back too, so the model is told that it has strayed this much less.
BLUE_PULL = 0.3  # For each standard deviation of a leaning to blue notes beyond the first.
LONG_AGO_BEATS = 8
JUDGES_SAY = 9.0  # For each standard deviation of a mentor's liking for a bar.
IS_CLASS = np.eye(12)
Judge = Callable[[Sequence[BeatNote], Slot], float]


class PitchSearch:
    def __init__(
        self,
        wishes: Sequence[Sequence[NoteWish]],
        changes: Changes,
        past: Sequence[BeatNote],
        told: Floats,
        compass: Compass,
        manner: Manner,
        liking: Liking | None,
    ) -> None:
        """Works out all that does not depend on the line. `past` has negative beats."""
        self._changes, self._compass, self._manner, self._wishes = changes, compass, manner, wishes
        rows, notes = len(wishes), max(1, *map(len, wishes))
        padded = np.array([_padded(row, notes + 2, changes.beats + 1) for row in wishes])
        before = np.array([-2 * LONG_AGO_BEATS, -LONG_AGO_BEATS, *(note.beat for note in past[-2:])][-2:])
        self._onsets = onsets = np.hstack([np.tile(before, (rows, 1)), padded[..., 0]])
        columns: list[Floats] = list(np.moveaxis(padded[:, :-2], -1, 0))
        _, lengths, heights, *whole = columns
        moves, firmness, set_pitches, self._echoes = (column.astype(np.intp) for column in whole)
        spans = changes.span[changes.ticks(onsets[:, 2:-2])]
        self._roots = changes.roots[spans]
        self._past = recent_pitches([compass.nearest(note.pitch) for note in past], compass.nearest(manner.centre))
        codes, values = fixed_inputs(changes, onsets, lengths)
        values = np.concatenate([values, np.repeat(told[:, None], notes, axis=1)], axis=-1)
        self._settings = line_model().pitch.setting(codes, values)

        restated = (firmness == FIRM) & (set_pitches == NO_PITCH)
        beat_s = 60 / manner.tempo_bpm
        by_class, self._leaving, self._outside = rules_for(changes, onsets[:, 1:-1], lengths, restated, beat_s)
        blue = np.maximum(manner.leanings[..., HABITS.index("blue notes")] - 1, 0)
        by_class += BLUE_PULL * np.multiply.outer(blue, blue_notes(changes)).reshape(-1, 1, 12)
        if liking:
            degrees = (np.arange(12) - changes.roots[:, None]) % 12
            by_class += (liking.degrees[degrees] + liking.classes + liking.roles @ changes.notes)[spans]
        pitches, aims = compass.pitches, manner.centre + compass.scale * heights[..., None]
        self._by_pitch = by_class[..., pitches % 12] + compass.scores - ((pitches - aims) / manner.straying) ** 2 / 2
        self._by_pitch += PITCH_WORTH[firmness, None] * (pitches == set_pitches[..., None])
        self._by_last = line_model().by_last_interval + (liking.intervals if liking else 0)
        self._by_move = move_scores()[firmness, moves]

    def run(self, particles: int, rng: np.random.Generator, judge: Judge | None = None) -> Ints:
        """The pitches for each row of wishes. A `judge`, for a single row, has a say at the end of each bar."""
        rows, notes = self._roots.shape
        row = np.repeat(np.arange(rows), particles)
        lines = np.empty((len(row), REMEMBERED + notes), np.intp)
        lines[:, :REMEMBERED] = self._past
        foresight = FORESIGHT * (self._onsets[:, 2:-2] < self._changes.beats + 1)
        bars = self._bars() if judge else {}
        for note, (draws, offsets, more_offsets) in enumerate(rng.random((notes, 3, len(row)))):
            sums = np.exp(self._scores(lines[:, note : note + REMEMBERED], row, note)).cumsum(axis=1)
            kept = _resampled(sums[:, -1].reshape(rows, -1) ** foresight[:, note, None], offsets[:rows])
            lines = lines[kept]
            lines[:, REMEMBERED + note] = lines[:, REMEMBERED + note - 1] + INTERVALS[drawn(sums[kept], draws)]
            if judge and note in bars:
                ways = list(map(tuple, lines[:, REMEMBERED + bars[note][0] : REMEMBERED + note + 1].tolist()))
                verdicts = {way: judge(self._notes(way, bars[note][0]), bars[note][1]) for way in set(ways)}
                weights = np.exp(JUDGES_SAY * (np.array([[verdicts[way] for way in ways]]) - max(verdicts.values())))
                lines = lines[_resampled(weights, more_offsets[:1])]
        chosen: Ints = lines[particles * np.arange(rows) + rng.integers(particles, size=rows), REMEMBERED:]
        return chosen

    def _scores(self, recent: Ints, row: Ints, note: int) -> Floats:
        """For each line and interval: the logarithm of the model's chance, plus what the sketch and the rules add."""
        model, compass, centre = line_model(), self._compass, self._manner.centre
        last, root = recent[:, -1], self._roots[row, note]
        codes, pointers = moving_inputs(recent, root, (ROAMING * last + (1 - ROAMING) * centre + 0.5).astype(np.intp))
        outputs = model.pitch.scores(self._settings[row, note], codes)
        outputs *= SHARPNESS
        outputs[:, -1] += model.by_likeness[codes[:, -2] - MOVING_OFFSETS[-2]]
        scores: Floats = interval_scores(outputs, (last - root) % 12, pointers) + common_endings(recent)
        scores += self._by_last[codes[:, LAST_INTERVALS - 1] - MOVING_OFFSETS[LAST_INTERVALS - 1]]
        reached = (last - compass.pitches[0])[:, None] + INTERVALS
        scores = log_chances(scores)
        scores += self._by_pitch[row[:, None], note, reached]
        scores += self._by_move[row, note] + LEAVING[self._leaving[row, note, last % 12]] + rut_scores(recent)
        if note:
            lately = np.arange(max(note - STRAY_NOTES, 0), note)
            played = recent[:, -len(lately) :] % 12
            counts = self._outside[row[:, None], lately, played][:, None] @ IS_CLASS.take(played, axis=0)
            strays = stray_scores(counts[:, 0], self._outside[row, note])
            scores += strays[np.arange(len(row))[:, None], CLASSES_REACHED.take(played[:, -1], axis=0)]
        if self._echoes[:, note].any():
            ago = self._echoes[row, note]
            goes_on = (ago == self._echoes[row, note - 1]) * (note > 0)
            scores += echo_scores(recent, ago, goes_on, root - self._roots[row, np.maximum(note - ago, 0)])
        if compass.body:
            waits = self._onsets[row, note + 2, None] - self._onsets[row, note : note + 2]
            scores += compass.reach_scores(recent[:, -2:], reached, waits * 60 / self._manner.tempo_bpm)
        return scores

    def _bars(self) -> dict[int, tuple[int, Slot]]:
        """By the last note of each bar, its first note and its slot."""
        beats, slots = self._changes.start_beat + self._onsets[0, 2:-2], self._changes.slots
        edges = beats.searchsorted([slots[0].start_beat, *(slot.end_beat for slot in slots)]).tolist()
        return {
            end - 1: (start, slot) for (start, end), slot in zip(pairwise(edges), slots, strict=True) if end > start
        }

    def _notes(self, pitches: Sequence[int], first: int) -> list[BeatNote]:
        wishes = zip(self._wishes[0][first:], pitches, strict=False)
        return [BeatNote(self._changes.start_beat + wish.beat, wish.length_beats, pitch) for wish, pitch in wishes]


def _padded(wishes: Sequence[NoteWish], count: int, end_beat: int) -> list[NoteWish]:
    """With more notes, which nobody hears: eighths that go on from a line that is still moving at the end."""
    moving = wishes and wishes[-1].beat >= end_beat - 1 and wishes[-1].beat + wishes[-1].length_beats >= end_beat
    start = end_beat if moving else end_beat + LONG_AGO_BEATS
    return [*wishes, *(NoteWish(start + number / 2, 0.5) for number in range(count - len(wishes)))]


def _resampled(weights: Floats, offsets: Floats) -> Ints:
    """Which line takes each place: every row's are kept in proportion to their weights."""
    rows, particles = weights.shape
    sums = weights.cumsum(axis=1)
    marks = (offsets[:, None] + np.arange(particles)) / particles * sums[:, -1:]
    kept: Ints = (sums[:, None, :-1] < marks[..., None]).sum(axis=-1) + particles * np.arange(rows)[:, None]
    return kept.ravel()
