"""A long piece is composed in sections, each from the matching passage of every inspiration.

Time and memory then grow only as the piece does, and it follows its inspiration's form.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from sideman.players.ludwig.relations import Pieces

LONGEST_WHOLE = 512  # No section or passage is longer, so the largest distance counted is one less.
SECTION = 128


def sections(
    inspirations: Sequence[Pieces], length: int, random: np.random.Generator
) -> tuple[int, list[list[Pieces]]]:
    """The sections' one length, and the passages of each. Together they may be a little too long."""
    count = 1 if length <= LONGEST_WHOLE else ceil(length / SECTION)
    size = ceil(length / count)
    return size, [
        [
            _passage(each, len(each) * number * size // length, len(each) * size // length, random)
            for each in inspirations
        ]
        for number in range(count)
    ]


def _passage(inspiration: Pieces, start: int, share: int, random: np.random.Generator) -> Pieces:
    """This share of the inspiration: widened if it is too short to learn from, or a part if it is too long."""
    width = min(max(share, SECTION // 2), LONGEST_WHOLE, len(inspiration))
    start += int(random.integers(max(share - width, 0) + 1))
    return inspiration[min(start, len(inspiration) - width) :][:width]
