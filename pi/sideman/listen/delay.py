"""Measures how late a click is heard: a synth's, a mallet's, or a player's who plays along."""

from collections.abc import Iterable, Sequence
from statistics import median

import numpy as np

from sideman.listen.spectra import Floats

LONGEST_S = 0.5
QUIET_S = 0.05  # Before the click, to learn what the room and the last click still give.
OVERSTATED_S = 0.04
ABOVE_QUIET = 2.5
SHARE_OF_RISE = 0.2  # Low, so that the direct sound is found and not a louder echo.
FAINTEST = 1e-4
AGREEING_SHARE = 0.6


def click_delay_s(
    samples: Floats, rate_hz: int, start_s: float, click_s: float, longest_s: float = LONGEST_S
) -> float | None:
    """From `click_s` to the first sound after it, in a recording that begins at `start_s`. None if there is none."""
    first, click, last = (max(round((click_s + by_s - start_s) * rate_hz), 0) for by_s in (-QUIET_S, 0, longest_s))
    # The slope leaves out hum and rumble, and favours an attack over a bar that is still ringing.
    before, after = np.abs(np.diff(samples[first:click])), np.abs(np.diff(samples[click:last]))
    if not len(before) or not len(after):
        return None
    quiet, peak = float(before.max()), float(after.max())
    if peak < max(ABOVE_QUIET * quiet, FAINTEST):
        return None
    threshold = max(quiet + SHARE_OF_RISE * (peak - quiet), 0.7 * ABOVE_QUIET * quiet)
    return (int(np.argmax(after >= threshold)) + 1) / rate_hz


def taped_delay_s(blocks: Iterable[tuple[float, Floats]], rate_hz: int, click_s: float) -> float | None:
    """As `click_delay_s`, from a microphone's blocks and their starts, so that a dropout elsewhere shifts nothing.

    It may be a little below zero, since some cards overstate their latency.
    """
    from_s = click_s - OVERSTATED_S
    near = [(start_s, samples) for start_s, samples in blocks if -2 * QUIET_S < start_s - from_s < LONGEST_S]
    found_s = click_delay_s(np.concatenate([block for _, block in near]), rate_hz, near[0][0], from_s) if near else None
    return None if found_s is None else found_s - OVERSTATED_S


def played_delay_s(onsets_s: Iterable[float], click_s: float, early_s: float, late_s: float) -> float | None:
    """From a click to the first note that was played with it. A player may be early."""
    return min((onset_s - click_s for onset_s in onsets_s if -early_s <= onset_s - click_s < late_s), default=None)


def agreed_delay_s(delays_s: Sequence[float | None], within_s: float) -> float | None:
    """The middle of several tries, if most of them lie near it. A cough or a missed click then changes nothing."""
    heard = [delay_s for delay_s in delays_s if delay_s is not None]
    near = [delay_s for delay_s in heard if abs(delay_s - median(heard)) <= within_s]
    return median(near) if near and len(near) >= AGREEING_SHARE * len(delays_s) else None
