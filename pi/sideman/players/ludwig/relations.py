"""The relational vector: how often each (earlier symbol, later symbol, distance) occurs in a piece.

It is never written out. Slide one piece along another: where they agree in `m` places, every two of those places are
a relation that the pieces share. So the dot product of their vectors is the sum of m(m-1)/2 over all shifts.

Symbols are numbered from 0. An array of pieces has a row for each position and a column for each piece.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Pieces = NDArray[np.int32]
Counts = NDArray[np.float32]
Scores = NDArray[np.float64]
GAP = -1  # Agrees with no symbol.
BLOCK_CELLS = 4_000_000  # Comparisons made at once.


def agreements(pieces: Pieces, others: Pieces) -> Counts:
    """For each shift (rows) and piece, the places in which it agrees with its column of `others`."""
    length, count = pieces.shape
    narrow = np.min_scalar_type(-int(max(pieces.max(), others.max())) - 1)
    flat = pieces.astype(narrow).ravel()
    shifted = sliding_window_view(others.astype(narrow).ravel(), flat.size)[::count]
    step = max(BLOCK_CELLS // flat.size, 1)
    blocks = (shifted[at : at + step] == flat for at in range(0, len(shifted), step))
    total = np.min_scalar_type(length)
    sums = [np.einsum("spc->sc", same.view(np.uint8).reshape(-1, length, count), dtype=total) for same in blocks]
    return np.concatenate(sums, dtype=np.float32)


def echoes(pieces: Pieces) -> Counts:
    """For each distance (rows) and piece, how many of its symbols come again that much later. Row 0 is empty."""
    counts = agreements(pieces, np.concatenate([pieces, np.full_like(pieces[1:], GAP)]))
    counts[0] = 0
    return counts


def shared(counts: Counts) -> Scores:
    """The relations that these agreements amount to, for each piece."""
    pairs: Scores = (counts * (counts - 1)).sum(axis=0, dtype=np.float64) / 2
    return pairs


def squared_norm(echoes: Counts) -> Scores:
    """Each piece's dot product with itself."""
    length = len(echoes)
    return length * (length - 1) / 2 + 2 * shared(echoes)


class Relations:
    """The inspirations' vectors, ready to meet pieces of one length."""

    def __init__(self, passages: Sequence[Pieces], length: int) -> None:
        """A passage has a column for each piece, or is one for all."""
        passages = [passage.reshape(len(passage), -1) for passage in passages]
        self.passages, self.length = passages, length
        gap = np.full((length - 1, passages[0].shape[1]), GAP, np.int32)
        # End to end, and so far apart that no shift of a piece touches two.
        self.line = np.concatenate([gap, *(part for passage in passages for part in (passage, gap))])
        self.shift_counts = [len(passage) + length - 1 for passage in passages]
        self.norms = np.sqrt([squared_norm(echoes(passage)) for passage in passages])

    def agreements(self, pieces: Pieces) -> Counts:
        return agreements(pieces, np.broadcast_to(self.line, (len(self.line), pieces.shape[1])))

    def dots(self, agreements: Counts) -> Scores:
        """The dot product of each inspiration (rows) with each piece."""
        return np.array([shared(part) for part in np.split(agreements, np.cumsum(self.shift_counts)[:-1])])
