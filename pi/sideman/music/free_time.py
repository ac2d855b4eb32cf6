"""A beat, and written lengths, for a line that was played with no band or click."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf
from statistics import median

from sideman.music.notes import BeatNote, Note
from sideman.music.tempo import FASTEST_BPM, SLOWEST_BPM

USUAL_EIGHTH_S, SLOWEST_EIGHTH_S = 0.25, 0.4
# Up to each bound, a played length in beats is written so. The eighth's span holds both halves of a swung pair.
PLAYED_LENGTHS = ((0.3, 0.25), (0.75, 0.5), (1.25, 1.0), (1.75, 1.5), (2.5, 2.0), (3.5, 3.0), (inf, 4.0))
BREATH_BEATS = 0.75  # A shorter silence is articulation.


def find_tempo(phrases: Iterable[Sequence[Note]]) -> float:
    """The tempo at which the usual note is an eighth or, if slow, a quarter."""
    # Notes are timed in pairs, which swing does not change.
    pairs_s = [third.onset_s - note.onset_s for notes in phrases for note, third in zip(notes, notes[2:], strict=False)]
    usual_s = max(median(pairs_s) / 2, 0.01) if pairs_s else USUAL_EIGHTH_S
    return round(min(max((30 if usual_s <= SLOWEST_EIGHTH_S else 60) / usual_s, SLOWEST_BPM), FASTEST_BPM))


def written_line(notes: Sequence[Note], tempo_bpm: float) -> list[BeatNote]:
    """The line from beat 0. Each length is rounded alone, since free playing drifts from any grid."""
    per_s, beat = tempo_bpm / 60, 0.0
    line: list[BeatNote] = []
    for note, after in pairwise([*notes, *notes[-1:]]):
        span = (note.duration_s if after is note else after.onset_s - note.onset_s) * per_s
        breathes = (after.onset_s - note.end_s) * per_s >= BREATH_BEATS
        held = max(_rounded(note.duration_s * per_s), 0.5) if breathes else _rounded(span)
        if beat % 0.5 and (held > 0.25 or after is note):  # An odd sixteenth would put all the rest off the beat.
            line[-1], beat = replace(line[-1], length_beats=0.5), beat + 0.25
        line.append(BeatNote(beat, held, note.pitch, note.velocity))
        beat += held + (_rounded(span - held) if breathes else 0)
    return line


def _rounded(length_beats: float) -> float:
    return next(written for bound, written in PLAYED_LENGTHS if length_beats <= bound)
