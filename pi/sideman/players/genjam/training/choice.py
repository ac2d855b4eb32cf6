"""Chooses a full soloist's next phrase. One rule serves training and the stage."""

from collections import Counter, deque
from math import exp
from random import Random
from statistics import fmean

from sideman.players.genjam.genes.genome import PHRASES, REST, MeasureGenes, heights_of
from sideman.players.genjam.soloist import Soloist

REMEMBERED_PHRASES = 24  # 96 bars.
PHRASE_SPREAD_NOTES = 4.5
STALENESS = 0.35  # What each recent hearing of one of its measures leaves of a phrase's chance.


class PhraseChooser:
    """Leans as the soloist's last breeding said, and avoids what it has just played.

    Fitness is not read here, so presses change nothing until the soloist has been bred.
    """

    def __init__(self, soloist: Soloist, rng: Random) -> None:
        self._soloist = soloist
        self._rng = rng
        self._leanings = soloist.taste.get("leanings") or [1.0] * PHRASES
        notes = [_fullness(measure.genes) for measure in soloist.measures]
        totals = [sum(notes[index] for index in phrase.genes) for phrase in soloist.phrases]
        self._busyness = [(total - fmean(totals)) / PHRASE_SPREAD_NOTES for total in totals]
        self._recent: deque[int] = deque(maxlen=REMEMBERED_PHRASES)

    def next(self, busy: float = 0.0) -> int:
        """`busy` is how many standard deviations more notes than usual the moment asks for."""
        phrases = self._soloist.phrases
        hearings = Counter(measure for index in self._recent for measure in phrases[index].genes)
        fresh = [index for index in range(PHRASES) if index not in self._recent]
        chances = [
            self._leanings[index]
            * exp(busy * self._busyness[index])
            * STALENESS ** sum([hearings[measure] for measure in phrases[index].genes])
            for index in fresh
        ]
        self._recent.append(self._rng.choices(fresh, chances)[0])
        return self._recent[-1]


def _fullness(genes: MeasureGenes) -> float:
    """A calm moment wants long notes more than rests, so a beat of silence counts as a note."""
    return len(heights_of(genes)) + sum(set(beat) == {REST} for beat in genes)
