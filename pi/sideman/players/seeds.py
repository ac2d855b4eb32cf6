"""Makes a random generator from a user's seed."""

import numpy as np

from sideman.arguments import refusal


def generator_from(seed: int | np.random.Generator | None) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise refusal("The seed", "a whole number, 0 or more", seed) from None
