"""Says how much a soloist's mentor would like a bar. `taste.py` fits its weights."""

from collections.abc import Sequence
from math import comb
from operator import mul

from sideman.music.notes import BeatNote
from sideman.music.slot import Slot
from sideman.players.genjam.critic.features import bar_features
from sideman.players.genjam.critic.qualities import FEATURES, FIRST_VERSION_FEATURES
from sideman.players.genjam.genes.genome import PHRASES
from sideman.players.genjam.soloist import Soloist

SURE_STANDARD_ERRORS = 3.5  # Among a hundred features, chance alone reaches three for one mentor in four.


def is_sound(taste: dict[str, list[float]]) -> bool:
    """Whether a taste that was read from a file can be used."""
    known = (FIRST_VERSION_FEATURES, len(FEATURES))
    sizes = {"weights": known, "evidence": known, "sums": [comb(n + 2, 2) + 1 for n in known], "leanings": [PHRASES]}
    sized = all(len(taste[key]) in allowed for key, allowed in sizes.items() if key in taste)
    return sized and min(taste.get("leanings", [1])) > 0 and taste.get("sums", [1])[-1] > 0


def weights_of(soloist: Soloist) -> list[float]:
    """In the order of FEATURES, or none while the critic has no opinion."""
    weights = soloist.taste.get("weights", [])
    return weights if any(weights) else []


def appeal(soloist: Soloist, notes: Sequence[BeatNote], slot: Slot) -> float:
    """Of one bar, in standard deviations of the mentor's verdicts. Only differences mean anything."""
    return weighed(weights_of(soloist), bar_features(notes, slot))


def weighed(weights: Sequence[float], features: Sequence[float]) -> float:
    total: float = sum(map(mul, weights, features))
    return total


def opinions(soloist: Soloist, most: int = 4) -> tuple[list[str], list[str]]:
    """What the mentor seems to like and to dislike, the surest first. Hunches are left out."""
    sure = sorted(zip(soloist.taste.get("evidence", []), FEATURES, strict=False), key=lambda pair: -abs(pair[0]))
    likes = [feature for evidence, feature in sure if evidence > SURE_STANDARD_ERRORS]
    dislikes = [feature for evidence, feature in sure if evidence < -SURE_STANDARD_ERRORS]
    return likes[:most], dislikes[:most]
