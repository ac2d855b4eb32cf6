"""A base population: the phrases that answers are evolved from."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from sideman.arguments import listed, refusal
from sideman.errors import InputError
from sideman.music.phrase import Phrase
from sideman.players.haile._dtw import ffi, lib
from sideman.players.haile.genes import Floats, Genes, Ints


class Population:
    """A sequence of phrases, prepared for the kernel. It never changes, so threads may share one."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self.phrases = listed(phrases, "A pool", 'a list of phrases, such as load_phrases("starter") gives')
        if not self.phrases:
            raise InputError("The population is empty. It needs at least one phrase.")
        if not all(isinstance(phrase, Phrase) for phrase in self.phrases):
            raise InputError("A population is made of phrases. Make each with Phrase.from_notes.")
        lengths = np.array([len(phrase) for phrase in self.phrases], np.int32)
        pitches = np.fromiter(chain.from_iterable(phrase.pitches for phrase in self.phrases), np.int32)
        durations_s = np.fromiter(chain.from_iterable(phrase.durations_s for phrase in self.phrases), float)
        starts = lengths.cumsum(dtype=np.int32) - lengths
        arrays = kernel_arrays(pitches, np.log(durations_s).astype(np.float32), starts, lengths)
        self.lanes = ffi.gc(into_lanes(arrays), lib.pool_free)

    @cached_property
    def genes(self) -> Genes:
        """What breeds: each phrase, or each segment of a long one."""
        return Genes.of([segment for phrase in self.phrases for segment in phrase.segments()])

    def __len__(self) -> int:
        return len(self.phrases)

    def __iter__(self) -> Iterator[Phrase]:
        return iter(self.phrases)

    def __getitem__(self, index: int) -> Phrase:
        try:
            return self.phrases[index]
        except TypeError:
            raise refusal("An index into a pool", "a whole number or a slice", index) from None

    def __reduce__(self) -> tuple[type["Population"], tuple[tuple[Phrase, ...]]]:
        return Population, (self.phrases,)

    def __repr__(self) -> str:
        return f"<Population of {len(self)} phrases>"


def kernel_arrays(pitches: Ints, log_durations: Floats, starts: Ints, lengths: Ints) -> tuple[Any, ...]:
    """The arguments of `into_lanes`. They are views, so they follow changes to the arrays."""
    view = ffi.from_buffer
    return view("int[]", pitches), view("float[]", log_durations), view("int[]", starts), view("int[]", lengths)


def into_lanes(arrays: tuple[Any, ...]) -> Any:
    """Phrases as the kernel keeps them: sorted by length, one to each SIMD lane. Free them with `lib.pool_free`."""
    if not (lanes := lib.pool_new(*arrays, len(arrays[-1]))):
        raise MemoryError
    return lanes
