"""A quick guess at the cosine that a rhythm allows, before its pitches are evolved."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sideman.players.ludwig.heads.melody_rules import RUBS, MeaningAt, harmony_costs
from sideman.players.ludwig.heads.rhythm import Placed
from sideman.players.ludwig.heads.source import BEAT, REST, Source
from sideman.players.ludwig.likeness import MOST_COPIED
from sideman.players.ludwig.relations import Counts, Scores

PASSES = 3


class Promise:
    """Each place takes the symbol that agrees at the best shifts, and the shifts are weighed again, a few times."""

    def __init__(self, source: Source, compass: range, meaning_at: MeaningAt) -> None:
        symbols, self._heard = np.unique(source.symbols, axis=0, return_inverse=True)
        self._heard = self._heard.ravel()
        self._is_symbol = (self._heard[:, None] == np.arange(len(symbols))).astype(np.float32)
        pitches, lengths = symbols.T
        self._pitches = pitches
        self._usual_length = max(float(lengths[self._heard].mean()), BEAT)
        sung = np.isin(pitches, compass)

        @cache
        def could_be(placed: Placed) -> NDArray[np.bool_]:
            fits = (
                pitches == REST
                if placed.pitch == REST
                else sung & (harmony_costs(placed, meaning_at) < RUBS)[pitches % 12]
            )
            usable: NDArray[np.bool_] = fits & (lengths == placed.length)
            return usable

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

    def _weighed(self, rhythm: Sequence[Placed]) -> tuple[Scores, Scores]:
        """The agreements at each shift, and each symbol's worth at each place."""
        usable = np.array([self._could_be(placed) for placed in rhythm])
        length, width = len(rhythm), len(self._heard)
        most = max(min(length, width) // MOST_COPIED, 1)
        shifts = np.arange(width) + np.arange(length)[::-1, None]
        chances = usable / np.maximum(usable.sum(axis=1, keepdims=True), 1) ** 0.5
        agreements = np.bincount(shifts.ravel(), chances[:, self._heard].ravel())
        for _ in range(PASSES):
            worth = np.minimum(agreements, most) ** 2
            gains = (worth[shifts] @ self._is_symbol) * usable
            agrees = (gains.argmax(axis=1)[:, None] == self._heard) & usable[:, self._heard]
            agreements = np.bincount(shifts[agrees], minlength=length + width).astype(np.float64)
        return np.minimum(agreements, most), gains
