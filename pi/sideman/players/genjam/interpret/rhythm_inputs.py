"""What the rhythm network is told about a beat. Fitting uses this too."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sideman.players.genjam.interpret.cells import COUNTS, ONSETS, SILENT
from sideman.players.genjam.interpret.changes import FAR_TICKS, FUNCTIONS, Changes
from sideman.players.genjam.interpret.model import Ints, offsets

REMEMBERED = 24  # Beats.
LAST_CELLS = 9
FIXED_SIZES = (4, 16, (FAR_TICKS + 1) ** 2, len(FUNCTIONS), 2)
MOVING_SIZES = (*[len(ONSETS)] * LAST_CELLS, REMEMBERED + 1, REMEMBERED + 1, 12)
FIXED_OFFSETS, MOVING_OFFSETS = offsets(*FIXED_SIZES), offsets(*MOVING_SIZES)


def recent_cells(cells: Sequence[int]) -> list[int]:
    """The last REMEMBERED. A solo follows a short breath after somebody's line."""
    return [*[7] * REMEMBERED, SILENT, SILENT, *cells][-REMEMBERED:]


def running(holds: NDArray[np.bool]) -> Ints:
    """For how many of the last beats in a row something has held."""
    beats: Ints = np.logical_and.accumulate(holds[..., ::-1], axis=-1).sum(axis=-1)
    return beats


def fixed_inputs(changes: Changes, even: bool) -> Ints:
    """Codes for each beat. `even` is a feel whose eighths are not swung."""
    codes = (
        changes.places % 4,
        changes.places,
        (FAR_TICKS + 1) * changes.since[::2] + changes.until[::2],
        changes.codes[changes.span[::2], 1],
        np.full(len(changes.places), even),
    )
    return np.stack(codes, axis=-1) + FIXED_OFFSETS


def moving_inputs(recent: Ints) -> Ints:
    """Codes for each row of recent cells: the last few, and how long and how busy the line or the wait has been."""
    counts = COUNTS[recent]
    codes = np.empty((len(recent), len(MOVING_SIZES)), np.intp)
    codes[:, :LAST_CELLS] = recent[:, -LAST_CELLS:]
    codes[:, -3] = running(recent != SILENT)
    codes[:, -2] = running(counts == 0)
    codes[:, -1] = np.minimum(counts.sum(axis=1) // 6, 11)
    return codes + MOVING_OFFSETS
