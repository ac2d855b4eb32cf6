"""Phrases as arrays, a row each, so that one NumPy call breeds many."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import log

import numpy as np
from numpy.typing import NDArray

from sideman.music.harmony.key import Key
from sideman.music.phrase import LONGEST_S, SEGMENT_NOTES, SHORTEST_S, USUAL_VELOCITY, Phrase

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Places = NDArray[np.intp]

WIDTH = SEGMENT_NOTES
COLUMNS = np.arange(WIDTH)
BEFORE = np.arange(WIDTH + 1)[:, None] > COLUMNS  # Row k marks the first k notes.


@dataclass
class Genes:
    """A batch of phrases, a row each. What a row holds past its length means nothing."""

    pitches: Ints
    log_durations: Floats
    lengths: Places

    @classmethod
    def empty(cls, count: int) -> "Genes":
        return cls(np.zeros((count, WIDTH), np.int32), np.zeros((count, WIDTH), np.float32), np.ones(count, np.intp))

    @classmethod
    def of(cls, phrases: Sequence[Phrase]) -> "Genes":
        """The first 30 notes of each."""
        genes = cls.empty(len(phrases))
        genes.lengths[...] = [min(len(phrase), WIDTH) for phrase in phrases]
        sounding = BEFORE.take(genes.lengths, 0)
        genes.pitches[sounding] = list(chain.from_iterable(phrase.pitches[:WIDTH] for phrase in phrases))
        genes.log_durations[sounding] = np.log(list(chain.from_iterable(p.durations_s[:WIDTH] for p in phrases)))
        return genes

    def phrase(self, row: int, key: Key) -> Phrase:
        length = self.lengths[row]
        pitches = [_audible(pitch) for pitch in self.pitches[row, :length].tolist()]
        logs = np.minimum(np.maximum(self.log_durations[row, :length], log(SHORTEST_S)), log(LONGEST_S - 1))
        durations_s = np.exp(logs, dtype=float).round(5).tolist()
        return Phrase(tuple(pitches), tuple(durations_s), (USUAL_VELOCITY,) * len(pitches), key)

    def take(self, rows: Places) -> "Genes":
        """A copy of these rows."""
        return Genes(self.pitches.take(rows, 0), self.log_durations.take(rows, 0), self.lengths.take(rows))

    def copy_from(self, genes: "Genes", rows: Places) -> None:
        """As `take`, but into these arrays."""
        genes.pitches.take(rows, 0, self.pitches, "clip")
        genes.log_durations.take(rows, 0, self.log_durations, "clip")
        genes.lengths.take(rows, 0, self.lengths, "clip")

    def __getitem__(self, rows: slice) -> "Genes":
        """A view: changing it changes these."""
        return Genes(self.pitches[rows], self.log_durations[rows], self.lengths[rows])

    def __setitem__(self, rows: Places | slice, genes: "Genes") -> None:
        self.pitches[rows] = genes.pitches
        self.log_durations[rows] = genes.log_durations
        self.lengths[rows] = genes.lengths

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Places:
        """Where each row begins in a flattened array."""
        return np.arange(0, self.pitches.size, WIDTH)

    @cached_property
    def row_starts(self) -> Places:
        """The same for each note, since NumPy is slow to broadcast small arrays."""
        return self.starts.repeat(WIDTH).reshape(-1, WIDTH)

    def rearrange(self, columns: Places) -> None:
        """Refill each row with its own notes, from these columns."""
        places = columns + self.row_starts
        self.pitches[...] = self.pitches.take(places, mode="clip")
        self.log_durations[...] = self.log_durations.take(places, mode="clip")


def _audible(pitch: int) -> int:
    """A pitch that has strayed out of MIDI's range comes back by octaves."""
    return pitch % 12 if pitch < 0 else 116 + (pitch - 116) % 12 if pitch > 127 else pitch
