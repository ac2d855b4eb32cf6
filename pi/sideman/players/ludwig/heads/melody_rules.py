"""What a head's pitches must keep to: the chords, a singable line, the form's repeats and an ending."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from sideman.music.harmony.analysis import HELD_BEATS
from sideman.music.harmony.meaning import Meaning
from sideman.players.ludwig.heads.rhythm import Placed
from sideman.players.ludwig.heads.source import BEAT
from sideman.players.ludwig.relations import Counts, Pieces, Scores
from sideman.players.ludwig.rules import BREAKS_A_LIMIT, FORBIDDEN, run_costs, run_excess

MeaningAt = Callable[[float], Meaning]

# Costs are in units of what one good choice of symbol gains.
WRONG, RUBS, NOT_A_CHORD_TONE, NOT_HOME = BREAKS_A_LIMIT, 1.0, 0.1, 3.0
#        Semitones: 0     1    2    3     4     5     6    7    8    9    10   11   12
LEAPS = np.array([0.12, 0.0, 0.0, 0.03, 0.05, 0.12, 1.6, 0.6, 1.2, 1.2, 3.0, 6.0, 2.0, *[WRONG] * 115], np.float32)
QUICK_LEAP, LEAP_AFTER_BREATH = 1.5, 0.4  # Times as costly.
UNRESOLVED, TWO_LEAPS, SEESAW, WIDEST_SKIP = 3.0, 0.4, 0.7, 4
LONGEST_RUN = 3
UNSHARED = 0.3  # For a pitch that, at its note's length, shares less with the inspirations than the best one would.


def harmony_costs(note: Placed, meaning_at: MeaningAt) -> Counts:
    """Of each pitch class. A short note may be any of the scale; a long one must fit each chord that it lasts into."""
    beat, length = note.onset / BEAT, note.length / BEAT
    if length < HELD_BEATS:
        anticipates = beat % 1 >= 0.5 and beat % 1 + length > 1
        return _costs(meaning_at(beat + 0.5 * anticipates), length >= 1, note.closes, strong=beat % 2 == 0)
    own, struck = meaning_at(beat + 0.5), meaning_at(beat)
    later = {meaning_at(beat + part) for part in range(1, int(length))} - {own}
    costs: Counts = _costs(own, True, note.closes) + sum(_costs(each, True, False) for each in later) / 4
    costs += _costs(struck, True, False) * (struck is not own) / 8
    return costs


@lru_cache(maxsize=1024)
def _costs(meaning: Meaning, held: bool, closes: bool, strong: bool = False) -> Counts:
    costs = np.full(12, WRONG, np.float32)
    costs[list(meaning.scale)] = WRONG if held and meaning.fits else RUBS if strong else RUBS / 8
    costs[list(meaning.fits)] = RUBS if held else RUBS / 4  # Those that are not in the scale, such as a blue third.
    costs[list(meaning.tensions)] = NOT_A_CHORD_TONE * (4 if closes else held or strong)
    costs[list(meaning.chord_tones)] = 0
    return costs


def _leap_weight(note: Placed, after: Placed) -> float:
    return LEAP_AFTER_BREATH if after.onset > note.onset + note.length else QUICK_LEAP if note.length < BEAT // 2 else 1


class MelodyRules:
    """A piece has a place for each of the head's notes, and its symbols are numbers in `pitches`."""

    def __init__(
        self,
        notes: Sequence[Placed],
        pitches: Sequence[int],
        compass: range,
        shared: Counts,
        leaders: Sequence[int],
        meaning_at: MeaningAt,
        home: int | None,
    ) -> None:
        self.leaders, self._pitches = np.array(leaders, np.int32), np.array(pitches, np.int32)
        classes = self._pitches % 12
        # What each pitch costs at each place, and whether it must move on by a step.
        self._alone = np.array([harmony_costs(note, meaning_at)[classes] for note in notes])
        self._passing = np.zeros(self._alone.shape, bool)
        for place, note in enumerate(notes):
            if note.length < BEAT and (meaning := meaning_at(note.onset / BEAT)).fits:
                self._passing[place] = ~np.isin(classes, (*meaning.chord_tones, *meaning.tensions))
        self._alone += UNSHARED * (shared.max(axis=1, keepdims=True) - shared)
        self._alone += FORBIDDEN * ~np.isin(self._pitches, compass)
        self._alone[-1] += NOT_HOME * (classes != home)
        self._weights = np.array([_leap_weight(*pair) for pair in pairwise(notes)], np.float32)

    def any_pieces(self, count: int, random: np.random.Generator) -> Pieces:
        drawn = (self._alone[:, :, None] + random.random((*self._alone.shape, count))).argmin(axis=1)
        pieces: Pieces = drawn.astype(np.int32)[self.leaders]
        return pieces

    def costs(self, pieces: Pieces, place: int) -> Counts:
        first = max(place - LONGEST_RUN, 0)
        near = pieces[first : place + LONGEST_RUN + 1]
        tried = np.repeat(near[:, None], len(self._pitches), axis=1)
        tried[place - first] = np.arange(len(self._pitches))[:, None]
        line = self._line_costs(tried.reshape(len(near), -1), first).reshape(len(self._pitches), -1)
        runs = run_costs(self._pitches[near], place - first, self._pitches[:, None], LONGEST_RUN)
        costs: Counts = self._alone[place, :, None] + line + runs
        return costs

    def excess(self, pieces: Pieces) -> Scores:
        """A cost of one at every place halves the fitness."""
        alone = np.take_along_axis(self._alone, pieces, axis=1).sum(axis=0)
        runs = BREAKS_A_LIMIT * run_excess(pieces, LONGEST_RUN)
        excess: Scores = (alone + runs + self._line_costs(pieces, 0)) / len(pieces)
        return excess

    def _line_costs(self, notes: Pieces, first: int) -> Counts:
        """Of the moves between these notes, which start at place `first`."""
        moves = np.diff(self._pitches[notes], axis=0)
        sizes, weights = np.abs(moves), self._weights[first : first + len(moves), None]
        passing = np.take_along_axis(self._passing[first : first + len(moves)], notes[:-1], axis=1)
        unresolved = passing & ((sizes > 2) | (sizes == 0))
        # After a leap a singer turns back, or at least does not leap again.
        twice = (sizes[:-1] > WIDEST_SKIP) & ((sizes[1:] > WIDEST_SKIP) | (moves[:-1] * moves[1:] > 0))
        costs: Counts = (LEAPS[sizes] * weights + UNRESOLVED * unresolved).sum(axis=0) + TWO_LEAPS * twice.sum(axis=0)
        costs += SEESAW * ((moves[:-2] == -moves[1:-1]) & (moves[:-2] == moves[2:])).sum(axis=0)
        return costs
