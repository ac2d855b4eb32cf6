"""A quick guess at the cosine that a rhythm allows, before its pitches are evolved."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sideman.players.ludwig.heads.melody_rules import RUBS, MeaningAt, harmony_costs
from sideman.players.ludwig.heads.rhythm import Placed
from sideman.players.ludwig.heads.source import BEAT, REST, Source
from sideman.players.ludwig.likeness import MOST_COPIED
from sideman.players.ludwig.relations import Counts

PASSES = 3


class Promise:
    """Each place takes the symbol that agrees at the best shifts, and the shifts are weighed again, a few times."""

    def __init__(self, source: Source, compass: range, meaning_at: MeaningAt) -> None:
        symbols, self._heard = np.unique(source.symbols, axis=0, return_inverse=True)
        self._heard = self._heard.ravel()
        pitches, lengths = symbols.T
        self._pitches = pitches
        self._usual_length = max(float(lengths[self._heard].mean()), BEAT)
        sung = np.isin(pitches, compass)

        @cache
        def could_be(placed: Placed) -> tuple[NDArray[np.intp], float]:
            """The places in the inspiration whose symbol could stand here, and the weight of each at first."""
            fits = (
                pitches == REST
                if placed.pitch == REST
                else sung & (harmony_costs(placed, meaning_at) < RUBS)[pitches % 12]
            )
            usable = fits & (lengths == placed.length)
            return np.flatnonzero(usable[self._heard]), max(int(usable.sum()), 1) ** -0.5

        self._could_be = could_be

    def __call__(self, rhythm: Sequence[Placed]) -> float:
        within = self._weighed(rhythm)[0]
        # More notes share more relations, but a head should be no busier than its inspiration, or than quarter notes.
        calm = min((rhythm[-1].onset + rhythm[-1].length) / len(rhythm) / self._usual_length, 1)
        return float((within * (within - 1)).sum() / (len(rhythm) * len(self._heard))) * calm**2

    def gains(self, rhythm: Sequence[Placed], pitches: Sequence[int]) -> Counts:
        """For each note (rows) and pitch, what it would share with the inspiration at the note's own length."""
        by_pitch = self._weighed(rhythm)[1] @ (self._pitches[:, None] == pitches)
        gains: Counts = by_pitch[[placed.pitch != REST for placed in rhythm]]
        return gains / max(float(gains.max(axis=1).mean()), 1)

    def _weighed(self, rhythm: Sequence[Placed]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The agreements at each shift, and each symbol's worth at each place."""
        theirs, chances = zip(*map(self._could_be, rhythm), strict=True)
        length, width, kinds = len(rhythm), len(self._heard), len(self._pitches)
        most = max(min(length, width) // MOST_COPIED, 1)
        # One entry for each pair of a place here and a place there that could agree.
        here, there = np.repeat(np.arange(length), list(map(len, theirs))), np.concatenate(theirs)
        shifts, symbols = there + (length - 1 - here), self._heard[there]
        cells = here * kinds + symbols
        agreements = np.bincount(shifts, np.array(chances)[here], length + width)
        for _ in range(PASSES):
            worth = np.minimum(agreements, most) ** 2
            gains = np.bincount(cells, worth[shifts], length * kinds).reshape(length, kinds)
            agreements = np.bincount(shifts, gains.argmax(axis=1)[here] == symbols, length + width)
        return np.minimum(agreements, most), gains
