"""A melody as JFugue symbols. Lengths are rounded, or no two notes that a person played would be the same symbol."""

from collections.abc import Sequence
from math import ceil

from sideman.music.free_time import find_tempo, written_line
from sideman.music.jfugue import spell
from sideman.music.notes import BeatNote, Note

GRID = 48  # To a quarter note: 64ths and triplets lie on it.
LONGEST_REST, LONGEST_NOTE = 4.0, 16.0


def is_written(notes: Sequence[BeatNote]) -> bool:
    """Whether nearly every note starts on a 32nd or a triplet 16th, as in a score and not in playing."""
    exact = sum(any(abs(note.beat * parts - round(note.beat * parts)) < 0.04 for parts in (6, 8)) for note in notes)
    return exact >= 0.9 * len(notes)


def from_written(notes: Sequence[BeatNote]) -> list[str]:
    """A line in quarter notes, with its rhythm kept."""
    symbols = []
    for note, after in zip(notes, [*notes[1:], None], strict=False):
        # Sequencers release a note a little early, so an end that is on no triplet goes up to the next 16th.
        on_triplet = abs(note.length_beats * 6 - round(note.length_beats * 6)) < 0.02
        held = max(round(note.length_beats * 6), 1) / 6 if on_triplet else max(ceil(note.length_beats * 4 - 0.1), 1) / 4
        span = max(round((after.beat - note.beat) * GRID), 1) / GRID if after else held
        held = held if span - held > 0.24 else span
        symbols.append(spell(note.pitch, min(held, LONGEST_NOTE)))
        if held < span:
            symbols.append(spell(None, min(span - held, LONGEST_REST)))
    return symbols


def from_played(notes: Sequence[Note]) -> tuple[list[str], float]:
    """A line in seconds, and the tempo at which it is written."""
    tempo_bpm = find_tempo([notes])
    return from_written(written_line(notes, tempo_bpm)), tempo_bpm
