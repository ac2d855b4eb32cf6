"""The critic: how much this soloist's mentor would like some bars. `taste.py` fits its weights."""

from collections.abc import Sequence
from math import comb
from operator import mul
from statistics import fmean

from sideman.music.notes import BeatNote
from sideman.music.quantise import EARLY_BEATS
from sideman.music.slot import Slot
from sideman.players.genjam.critic.features import FEATURES, bar_features
from sideman.players.genjam.genes.genome import PHRASES
from sideman.players.genjam.soloist import Soloist

SURE_STANDARD_ERRORS = 3.5  # Among eighty features, chance alone reaches three for one mentor in five.
TASTE_SIZES = {
    "weights": len(FEATURES),
    "evidence": len(FEATURES),
    "sums": comb(len(FEATURES) + 2, 2) + 1,
    "leanings": PHRASES,
}


def is_sound(taste: dict[str, list[float]]) -> bool:
    """Whether a taste that was read from a file can be used."""
    sized = all(len(taste[key]) == size for key, size in TASTE_SIZES.items() if key in taste)
    return sized and min(taste.get("leanings", [1])) > 0 and taste.get("sums", [1])[-1] > 0


def weights_of(soloist: Soloist) -> list[float]:
    """One for each of FEATURES, or none when there is no critic."""
    return [] if soloist.classic else soloist.taste.get("weights", [])


def appeal(soloist: Soloist, notes: Sequence[BeatNote], slots: Sequence[Slot]) -> float:
    """The mean over the bars, in standard deviations of the mentor's verdicts. Only differences mean anything."""
    weights = weights_of(soloist)
    if not weights or not slots:
        return 0.0
    bars = [[note for note in notes if slot.start_beat <= note.beat + EARLY_BEATS < slot.end_beat] for slot in slots]
    return fmean(
        weighed(weights, bar_features(bar, slot, before))
        for bar, slot, before in zip(bars, slots, [[], *bars], strict=False)
    )


def weighed(weights: Sequence[float], features: Sequence[float]) -> float:
    total: float = sum(map(mul, weights, features))
    return total


def opinions(soloist: Soloist, most: int = 4) -> tuple[list[str], list[str]]:
    """What the mentor seems to like and to dislike, the surest first. Hunches are left out."""
    sure = sorted(zip(soloist.taste.get("evidence", []), FEATURES, strict=False), key=lambda pair: -abs(pair[0]))
    likes = [feature for evidence, feature in sure if evidence > SURE_STANDARD_ERRORS]
    dislikes = [feature for evidence, feature in sure if evidence < -SURE_STANDARD_ERRORS]
    return likes[:most], dislikes[:most]
