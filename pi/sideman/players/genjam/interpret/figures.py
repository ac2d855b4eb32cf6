"""Short figures of written notes: cutting one out, changing it, and finding the key in which it fits some chords."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil, floor
from statistics import fmean

import numpy as np

from sideman.music.notes import BeatNote
from sideman.players.genjam.interpret.cells import TINY_BEATS
from sideman.players.genjam.interpret.changes import FITS, TONES, Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.model import Floats
from sideman.players.genjam.interpret.sketch import FIRM, Sketch, sketch_of_notes

Motif = list[BeatNote]  # Starts within beat 0.

LONGEST_LAST_BEATS = 1.5
# How much it matters that a note fits: one that is held or last, on the beat, off it, or leading on by a semitone.
HELD_WEIGHT, BEAT_WEIGHT, OFFBEAT_WEIGHT, LEADING_WEIGHT = 3.0, 1.0, 0.6, 0.15
CHORD_TONE_SHARE = 0.25


def motif_of(notes: Sequence[BeatNote]) -> Motif:
    start = floor(notes[0].beat + TINY_BEATS)
    *others, last = (BeatNote(note.beat - start, note.length_beats, note.pitch) for note in notes)
    return [*others, replace(last, length_beats=min(last.length_beats, LONGEST_LAST_BEATS))]


def beats_in(motif: Motif) -> int:
    return ceil(motif[-1].end_beat - TINY_BEATS)


def moved(motif: Sequence[BeatNote], semitones: int) -> Motif:
    return [BeatNote(note.beat, note.length_beats, note.pitch + semitones) for note in motif]


def inverted(motif: Motif) -> Motif:
    return [replace(note, pitch=2 * motif[0].pitch - note.pitch) for note in motif]


def turned(motif: Motif) -> Motif:
    """Its last notes go the other way, as an answer's do."""
    return motif[:-3] + inverted(motif[-3:])


def shortened(motif: Motif) -> Motif:
    return motif_of(motif[: max(len(motif) * 2 // 3, 2)])


def stretched(motif: Motif) -> Motif:
    """Twice as slow."""
    return motif_of([BeatNote(2 * note.beat, 2 * note.length_beats, note.pitch) for note in motif])


DEVELOPMENTS: tuple[Callable[[Motif], Motif], ...] = (list, list, turned, turned, shortened, inverted)


def fit_by_key(motif: Motif, beat: float, changes: Changes) -> Floats:
    """For each of the 12 ways to move it, how well it fits the chords from that beat on, from 0 to 1."""
    onsets, pitches = np.array([note.beat for note in motif]), np.array([note.pitch for note in motif])
    held = np.diff(onsets, append=np.inf) > 1 - TINY_BEATS
    weights = np.where(np.abs(np.diff(pitches, append=999)) == 1, LEADING_WEIGHT, OFFBEAT_WEIGHT)
    weights = np.where(held, HELD_WEIGHT, weights * np.where(onsets % 1, 1, BEAT_WEIGHT / OFFBEAT_WEIGHT))
    spans = changes.span[changes.ticks(beat + onsets + 0.5 * (held & (onsets % 1 >= 0.5)))]
    good = (1 - CHORD_TONE_SHARE) * changes.notes[:, FITS] + CHORD_TONE_SHARE * changes.notes[:, TONES]
    fits: Floats = good[spans, (pitches + np.arange(12)[:, None]) % 12] @ weights / weights.sum()
    return fits


def in_range(motif: Motif, semitones: int, compass: Compass, near: float) -> Motif:
    """Moved by that much, and then by octaves to lie in the range and near a pitch."""
    pitches = [note.pitch for note in motif]
    lowest, highest, mean = min(pitches), max(pitches), fmean(pitches)
    nearest = semitones + 12 * round((near - mean - semitones) / 12)

    def remoteness(by: int) -> tuple[int, int]:
        return max(compass.lowest - lowest - by, highest + by - compass.highest, 0), abs(by - nearest)

    return moved(motif, min((nearest - 12, nearest, nearest + 12), key=remoteness))


def quoted(motif: Motif) -> Sketch:
    """Cues for these very pitches. One that the harmony forbids is still changed."""
    return sketch_of_notes(motif, beats_in(motif), FIRM, exact=True)


def shaped(motif: Motif, height: int = 0) -> Sketch:
    """Cues for its rhythm and contour, on whatever notes suit the chords."""
    return sketch_of_notes(moved(motif, height - round(fmean(n.pitch for n in motif))), beats_in(motif), FIRM)
