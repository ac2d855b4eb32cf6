"""Swing for a written line."""

from collections.abc import Callable, Sequence
from math import floor

from sideman.music.feel import swung
from sideman.music.notes import BeatNote


def swing_line(notes: Sequence[BeatNote], offbeat: float | Callable[[float], float]) -> list[BeatNote]:
    """Only eighths swing: a beat with a triplet or a sixteenth in it, or one that was played in, stays as it is.

    `offbeat` is where the second eighth falls in a beat, or a function of the beat that says so.
    """
    even_beats = {floor(note.beat) for note in notes if abs(note.beat * 2 - round(note.beat * 2)) > 0.01}

    def played(beat: float) -> float:
        return beat if floor(beat) in even_beats else swung(beat, offbeat(beat) if callable(offbeat) else offbeat)

    starts = [played(note.beat) for note in notes]
    return [BeatNote(at, played(n.end_beat) - at, n.pitch, n.velocity) for at, n in zip(starts, notes, strict=True)]
