"""Finds by how many beats a player is ahead of the band, from how well their notes fit the changes."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from math import floor

from sideman.music.harmony.meaning import Meaning
from sideman.music.notes import Note

OFFSETS = tuple(range(-8, 9))  # In beats.
ANTICIPATION_BEATS = 0.45  # An offbeat belongs to the next beat's chord.
HIGHEST_BASS_PITCH = 50
# How much likelier a note is at its true place than some beats away, as a logarithm: the root, another chord tone,
# another note of the scale, any other. Fitted to the solos and bass lines of the Weimar Jazz Database (Jazzomat
# Research Project, ODbL 1.0) by `python -m fitting.bar_finder`.
WEIGHTS = {
    "line": (0.09, 0.11, -0.07, -0.17),
    "line on a change": (0.13, 0.16, -0.02, -0.11),
    "bass": (0.38, 0.01, -0.24, -0.2),
    "bass on a change": (1.05, 0.0, -0.51, -0.3),
}
CHORD_WEIGHTS = (0.4, 0.5, -0.2, -1.2)  # Not fitted: comping keeps much closer to the chord than a line does.
TOGETHER_S = 0.04
DOUBT = 0.03  # Taken off the evidence with each note, so that chance does not add up over a long solo.
PROOF, LEAD = 8.0, 1.5  # The evidence that an offset needs, and its lead over the next, which may shrink as it grows.

MeaningAt = Callable[[float], Meaning]


@lru_cache(maxsize=1024)
def _roles(meaning: Meaning) -> tuple[int, ...]:
    kinds = ((meaning.chord.root, meaning.chord.bass), meaning.chord_tones, meaning.scale, range(12))
    return tuple(next(role for role, kind in enumerate(kinds) if note in kind) for note in range(12))


def clue(pitch: int, before: Meaning, meaning: Meaning) -> tuple[str, int] | None:
    """A note's row and column in WEIGHTS, given the chords of the beat before and of its own."""
    if meaning.chord.root is None:
        return None
    row = ("bass" if pitch <= HIGHEST_BASS_PITCH else "line") + " on a change" * (before.chord != meaning.chord)
    return row, _roles(meaning)[pitch % 12]


def clues(pitch: int, beat: float, meaning_at: MeaningAt) -> list[tuple[str, int] | None]:
    """One for each of OFFSETS."""
    first = floor(beat + ANTICIPATION_BEATS) + OFFSETS[0]
    meanings = [meaning_at(max(first + step, 0)) for step in range(-1, len(OFFSETS))]
    return [clue(pitch, before, meaning) for before, meaning in pairwise(meanings)]


class BarFinder:
    """Keeps, for each offset, the evidence that has built up for it against the band's own place."""

    def __init__(self, meaning_at: MeaningAt) -> None:
        self._meaning_at = meaning_at
        self._evidence = [0.0] * len(OFFSETS)
        self._onsets_s: deque[float] = deque(maxlen=4)

    def hear(self, note: Note, beat: float) -> int:
        """The beats by which the player is ahead, at the note that proves it; otherwise 0."""
        in_chord = any(abs(note.onset_s - onset_s) < TOGETHER_S for onset_s in self._onsets_s)
        if note.duration_s > TOGETHER_S:  # Or it is a grace note.
            self._onsets_s.append(note.onset_s)
        weights = dict.fromkeys(WEIGHTS, CHORD_WEIGHTS) if in_chord and note.pitch > HIGHEST_BASS_PITCH else WEIGHTS
        fits = [weights[found[0]][found[1]] if found else 0.0 for found in clues(note.pitch, beat, self._meaning_at)]
        ours = fits[OFFSETS.index(0)] + DOUBT
        self._evidence = [max(so_far + fit - ours, 0) for so_far, fit in zip(self._evidence, fits, strict=True)]
        second, best = sorted(self._evidence)[-2:]
        if best < PROOF or best - second < LEAD * PROOF / best:
            return 0
        offset, self._evidence = OFFSETS[self._evidence.index(best)], [0.0] * len(OFFSETS)
        return offset
