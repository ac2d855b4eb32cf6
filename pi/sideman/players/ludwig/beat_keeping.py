"""Rules for music with no bars: notes that share a beat stay in their groups, and none is repeated too often."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, cycle, groupby

import numpy as np

from sideman.errors import InputError
from sideman.music.jfugue import parse_token, quarters
from sideman.players.ludwig.relations import Counts, Pieces, Scores
from sideman.players.ludwig.rules import FORBIDDEN, run_costs, run_excess

QUARTER = 3360  # Ticks: 128ths, and tuplets of three, five and seven, are whole numbers of them.
ON_THE_BEAT = 0.9  # Where so many of the long notes start on a beat, eighths are kept in pairs too.
LONGEST_GROUP = 16
SHORTEST_RUN_LIMIT = 2


def ticks(token: str) -> int:
    return round(quarters([token]) * QUARTER)


def beat_groups(lengths: Sequence[int], unit: int) -> Iterator[range]:
    """The shortest runs of notes that fill whole units of time. A pickup, or a stray note, is left out."""
    onsets = [0, *accumulate(lengths)]
    weights = Counter[int]()
    for onset, length in zip(onsets, lengths[: 2 * LONGEST_GROUP], strict=False):
        weights[onset % unit] += length * length
    phase = max(weights, key=weights.__getitem__)
    start = next(at for at, onset in enumerate(onsets) if onset % unit == phase)
    while start < len(lengths):
        ends = range(start + 1, min(start + LONGEST_GROUP, len(lengths)) + 1)
        if end := next((end for end in ends if (onsets[end] - onsets[start]) % unit == 0), 0):
            yield range(start, end)
        start = end or start + 1


@dataclass(frozen=True)
class SymbolRhythm:
    """What the inspirations' symbols are as music. The arrays go by symbol."""

    lengths: Pieces  # In ticks.
    sounds: Pieces  # A number for the pitches.
    unit: int  # A quarter or an eighth.
    longest_run: int

    def model(self, passages: Sequence[Pieces]) -> Iterator[list[int]]:
        """The passages' groups of symbols, round and round."""
        groups = [
            each[group].tolist() for each in passages for group in beat_groups(self.lengths[each].tolist(), self.unit)
        ] or [passages[0].tolist()]
        return cycle(groups)


def rhythm_of(spellings: Sequence[str], inspirations: Sequence[Pieces]) -> SymbolRhythm | None:
    """None unless every symbol is JFugue. Bare numbers and letters are, but then all are quarter notes."""
    try:
        lengths = np.array([ticks(str(token)) for token in spellings], np.int32)
    except InputError:
        return None
    numbers: dict[tuple[int, ...], int] = {}
    pitches = (parse_token(str(token))[0].pitches for token in spellings)
    sounds = np.array([numbers.setdefault(each, len(numbers)) for each in pitches], np.int32)
    on_the_beat = long_notes = 0
    for piece in inspirations:
        phases = (np.cumsum(lengths[piece], dtype=np.int64) - lengths[piece])[lengths[piece] >= QUARTER] % QUARTER
        on_the_beat, long_notes = on_the_beat + int(np.bincount(phases, minlength=1).max()), long_notes + len(phases)
    longest = max(len(list(run)) for piece in inspirations for _, run in groupby(sounds[piece].tolist()))
    unit = QUARTER if on_the_beat >= ON_THE_BEAT * long_notes > 0 else QUARTER // 2
    return SymbolRhythm(lengths, sounds, unit, max(longest, SHORTEST_RUN_LIMIT))


class KeepingTheBeat:
    """Each place takes only symbols that end as far into the beat as the model's does there."""

    def __init__(self, rhythm: SymbolRhythm, symbols: Pieces, model: Pieces) -> None:
        """`symbols` and `model` hold the inspirations' own numbers, in a column for each piece or one for all."""
        self.leaders = np.arange(len(model), dtype=np.int32)
        self._sounds, self._longest_run = rhythm.sounds[symbols], rhythm.longest_run
        self._overhangs, self._wanted = rhythm.lengths[symbols] % rhythm.unit, rhythm.lengths[model] % rhythm.unit

    def costs(self, pieces: Pieces, place: int) -> Counts:
        first = max(place - self._longest_run, 0)
        near = np.take_along_axis(self._sounds, pieces[first : place + self._longest_run + 1], axis=0)
        off_the_beat = (self._overhangs != self._wanted[place]) * np.float32(FORBIDDEN)
        costs: Counts = run_costs(near, place - first, self._sounds, self._longest_run) + off_the_beat
        return costs

    def excess(self, pieces: Pieces) -> Scores:
        return run_excess(np.take_along_axis(self._sounds, pieces, axis=0), self._longest_run)

    def any_pieces(self, count: int, random: np.random.Generator) -> Pieces:
        shape = (len(self._overhangs), count)
        drawn = [(random.random(shape) + (self._overhangs == wanted)).argmax(axis=0) for wanted in self._wanted]
        return np.array(drawn, np.int32)
