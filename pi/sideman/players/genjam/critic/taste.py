"""A mentor's taste, fitted to every press so far: a sparse Bayesian linear model of the features of a bar.

Only sums of products are kept, so the memory is the same size after one tune and after a thousand.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sideman.players.genjam.critic.features import BROAD, FEATURES
from sideman.players.genjam.soloist import Soloist

Floats = NDArray[np.float64]
SIZE = len(FEATURES) + 1  # The verdict is the last column.
UPPER = np.triu_indices(SIZE)
# How much of a verdict's variance one feature is expected to explain, before there is evidence.
BROAD_PRIOR, DETAIL_PRIOR = 0.01, 0.001
PRIOR_STRENGTH = 0.3  # Against one feature's own evidence.
REFITS = 15
RAREST_VARIANCE = 1e-3  # A feature that was hardly ever heard must not be scaled up into a strong opinion.


def remember(sums: Sequence[float], features: Sequence[Sequence[float]], verdicts: Sequence[float]) -> list[float]:
    """`sums` (empty at first) with one more tune's bars.

    Each tune is measured from its own average, because mentors grow stricter as the soloist improves.
    """
    rows = np.column_stack([features, verdicts])
    rows -= rows.mean(axis=0)
    added = np.append((rows.T @ rows)[UPPER], len(rows))
    return [round(value, 5) for value in (added + sums if sums else added).tolist()]


def refitted(soloist: Soloist) -> Soloist:
    """The soloist with a critic that has caught up with all that it remembers."""
    if "sums" not in soloist.taste:
        return soloist
    weights, evidence = fit(soloist.taste["sums"])
    return replace(soloist, taste={**soloist.taste, "weights": weights, "evidence": evidence})


def fit(sums: Sequence[float]) -> tuple[list[float], list[float]]:
    """Each feature's weight, and how many standard errors its plain link with the verdicts is from none."""
    bars = sums[-1]
    covariance = np.zeros((SIZE, SIZE))
    covariance[UPPER] = np.asarray(sums[:-1]) / bars
    covariance += np.triu(covariance, 1).T
    spread = np.sqrt(covariance.diagonal() + RAREST_VARIANCE)
    correlation = covariance / np.outer(spread, spread)
    among, with_verdict = correlation[:-1, :-1], correlation[:-1, -1]
    weights = _sparse_weights(among, with_verdict, bars)
    return (weights / spread[:-1]).round(5).tolist(), (with_verdict * np.sqrt(bars)).round(2).tolist()


def _sparse_weights(among: Floats, with_verdict: Floats, bars: float) -> Floats:
    """Ridge regression in which each feature's penalty is learned too, since a taste rests on a few features."""
    expected = np.array([BROAD_PRIOR if feature in BROAD else DETAIL_PRIOR for feature in FEATURES])
    prior, noise = expected, 1.0
    for _ in range(REFITS):
        doubt = np.linalg.inv(bars * among / noise + np.diag(1 / prior))
        weights: Floats = doubt @ with_verdict * bars / noise
        prior = (weights**2 + doubt.diagonal() + PRIOR_STRENGTH * expected) / (1 + PRIOR_STRENGTH)
        noise = max(1 - float(weights @ with_verdict), 0.2)
    return weights
