"""Measures a line that somebody played against the great players': how likely each pitch is, and its habits."""

from collections.abc import Sequence
from math import log

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sideman.music.notes import BeatNote
from sideman.music.slot import Slot
from sideman.players.genjam.interpret import habits, pitch_inputs
from sideman.players.genjam.interpret.cells import cells_of
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.model import Floats, Ints, line_model, log_chances
from sideman.players.genjam.interpret.pitch_inputs import WIDEST

BATCH_NOTES = 256  # The network takes 13 kB for each.


def surprises(notes: Sequence[BeatNote], slots: Sequence[Slot], tempo_bpm: float) -> list[float]:
    """For each note, the bits of surprise in its pitch. The great players' notes have about 3 each.

    The notes are in order and written, as `music.quantise` gives them, in the beats of the slots.
    """
    if not notes:
        return []
    changes = Changes(slots)
    fixed, values, moving, pointers, degrees, steps = inputs_of(_from_zero(notes, changes), changes)
    told = habits.told(np.zeros((len(notes), len(habits.HABITS))), tempo_bpm)
    network = line_model().pitch
    inputs = np.hstack([values, told])
    batches = (slice(first, first + BATCH_NOTES) for first in range(0, len(notes), BATCH_NOTES))
    outputs = np.concatenate([network.scores(network.setting(fixed[at], inputs[at]), moving[at]) for at in batches])
    chances = log_chances(pitch_inputs.interval_scores(outputs, degrees, pointers))
    bits: list[float] = (chances[range(len(notes)), np.clip(steps, -WIDEST, WIDEST) + WIDEST] / -log(2)).tolist()
    return bits


def habits_of(notes: Sequence[BeatNote], slots: Sequence[Slot]) -> dict[str, float]:
    """The share of each habit in written notes over those bars."""
    changes = Changes(slots)
    line = _from_zero(notes, changes)
    shares = [*habits.rhythm_shares(cells_of(line, changes.beats)[0]), *habits.pitch_shares(line, changes)]
    return dict(zip(habits.HABITS, shares, strict=False))


def inputs_of(notes: Sequence[BeatNote], changes: Changes) -> tuple[Ints, Floats, Ints, Ints, Ints, Ints]:
    """For each note: fixed codes, values, moving codes, pointers, the degree that it leaves, and its interval."""
    beats, lengths = np.array([(note.beat, note.length_beats) for note in notes]).T
    pitches = np.array([note.pitch for note in notes])
    onsets = np.r_[beats[0] - (9, 8), beats, beats[-1] + (8, 9)]
    fixed, values = pitch_inputs.fixed_inputs(changes, onsets[None], lengths[None])
    centre = round(pitches.mean())
    recent = sliding_window_view(np.r_[pitch_inputs.recent_pitches([], centre), pitches[:-1]], pitch_inputs.REMEMBERED)
    roots = changes.roots[changes.span[changes.ticks(beats)]]
    moving, pointers = pitch_inputs.moving_inputs(recent, roots, centre)
    return fixed[0], values[0], moving, pointers, (recent[:, -1] - roots) % 12, pitches - recent[:, -1]


def _from_zero(notes: Sequence[BeatNote], changes: Changes) -> list[BeatNote]:
    return [BeatNote(note.beat - changes.start_beat, note.length_beats, note.pitch) for note in notes]
