"""What a head's pitches must keep to: the chords, a singable line, the form's repeats and an ending."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sideman.music.harmony.analysis import HELD_BEATS
from sideman.music.harmony.meaning import Meaning
from sideman.players.ludwig.heads.rhythm import Placed
from sideman.players.ludwig.heads.source import BEAT, REST, Symbol
from sideman.players.ludwig.relations import Counts, Pieces, Scores
from sideman.players.ludwig.rules import BREAKS_A_LIMIT, FORBIDDEN, run_costs, run_excess

MeaningAt = Callable[[float], Meaning]

# Costs are in units of what one good choice of symbol gains.
WRONG, RUBS, NOT_A_CHORD_TONE, NOT_HOME = BREAKS_A_LIMIT, 1.0, 0.1, 3.0
#        Semitones: 0     1    2    3     4     5     6    7    8    9    10   11   12
LEAPS = np.array([0.12, 0.0, 0.0, 0.03, 0.05, 0.12, 0.8, 0.3, 0.6, 0.6, 1.5, 3.0, 1.0, *[WRONG] * 115], np.float32)
QUICK_LEAP, LEAP_AFTER_BREATH = 1.5, 0.4  # Times as costly.
UNRESOLVED, TWO_LEAPS, SEESAW, WIDEST_SKIP = 3.0, 0.4, 0.7, 4
LONGEST_RUN = 3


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


class MelodyRules:
    """A symbol is a number in `symbols`. Each place takes only those of its own length."""

    def __init__(
        self,
        rhythm: Sequence[Placed],
        symbols: Sequence[Symbol],
        compass: range,
        leaders: Sequence[int],
        meaning_at: MeaningAt,
        home: int | None,
    ) -> None:
        self.leaders = np.array(leaders, np.int32)
        self._pitches, lengths = np.array(symbols, np.int32).T
        classes, sung = self._pitches % 12, np.isin(self._pitches, compass)
        self._notes = [place for place, placed in enumerate(rhythm) if placed.pitch != REST]
        self._alone = np.zeros((len(rhythm), len(symbols)), np.float32)  # What each symbol costs at each place.
        self._passing = np.zeros(self._alone.shape, bool)  # Whether it must move on by a step.
        for place, placed in enumerate(rhythm):
            usable = (lengths == placed.length) & (self._pitches == REST if placed.pitch == REST else sung)
            self._alone[place] = FORBIDDEN * ~usable
            if placed.pitch != REST:
                self._alone[place] += harmony_costs(placed, meaning_at)[classes]
                meaning = meaning_at(placed.onset / BEAT)
                quick = placed.length < BEAT and bool(meaning.fits)
                self._passing[place] = quick & ~np.isin(classes, (*meaning.chord_tones, *meaning.tensions))
        self._alone[self._notes[-1]] += NOT_HOME * (classes != home)
        self._order = {place: number for number, place in enumerate(self._notes)}
        self._weights = np.array(
            [
                LEAP_AFTER_BREATH if after > place + 1 else QUICK_LEAP if rhythm[place].length < BEAT // 2 else 1.0
                for place, after in zip(self._notes, self._notes[1:], strict=False)
            ],
            np.float32,
        )

    def any_pieces(self, count: int, random: np.random.Generator) -> Pieces:
        drawn = [(costs[:, None] + random.random((len(costs), count))).argmin(axis=0) for costs in self._alone]
        return np.array(drawn, np.int32)[self.leaders]

    def costs(self, pieces: Pieces, place: int) -> Counts:
        costs = np.repeat(self._alone[place][:, None], pieces.shape[1], axis=1)
        if (number := self._order.get(place)) is None:
            return costs
        usable = np.flatnonzero(self._alone[place] < FORBIDDEN)
        first = max(number - LONGEST_RUN, 0)
        near = self._notes[first : number + LONGEST_RUN + 1]
        tried = np.repeat(pieces[near][:, None], len(usable), axis=1)
        tried[number - first] = usable[:, None]
        runs = run_costs(self._pitches[pieces[near]], number - first, self._pitches[usable, None], LONGEST_RUN)
        costs[usable] += runs + self._line_costs(tried.reshape(len(near), -1), first).reshape(len(usable), -1)
        return costs

    def excess(self, pieces: Pieces) -> Scores:
        """A cost of one at every place halves the fitness."""
        alone = np.take_along_axis(self._alone, pieces, axis=1).sum(axis=0)
        notes = pieces[self._notes]
        runs = BREAKS_A_LIMIT * run_excess(self._pitches[notes], LONGEST_RUN)
        excess: Scores = (alone + runs + self._line_costs(notes, 0)) / len(pieces)
        return excess

    def _line_costs(self, notes: Pieces, first: int) -> NDArray[np.float32]:
        """Of the moves between these notes, which start with the head's note number `first`."""
        moves = np.diff(self._pitches[notes], axis=0)
        sizes, weights = np.abs(moves), self._weights[first : first + len(moves), None]
        passing = np.take_along_axis(self._passing[self._notes[first : first + len(moves)]], notes[:-1], axis=1)
        unresolved = passing & ((sizes > 2) | (sizes == 0))
        # After a leap a singer turns back, or at least does not leap again.
        twice = (sizes[:-1] > WIDEST_SKIP) & ((sizes[1:] > WIDEST_SKIP) | (moves[:-1] * moves[1:] > 0))
        costs: Counts = (LEAPS[sizes] * weights + UNRESOLVED * unresolved).sum(axis=0) + TWO_LEAPS * twice.sum(axis=0)
        costs += SEESAW * ((moves[:-2] == -moves[1:-1]) & (moves[:-2] == moves[2:])).sum(axis=0)
        return costs
