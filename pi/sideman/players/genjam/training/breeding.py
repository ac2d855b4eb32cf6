"""Breeds a generation. A full soloist has many children born, and keeps those that the critic favours."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp
from random import Random

import numpy as np

from sideman.music.meter import PHRASE_BARS
from sideman.players.genjam.critic.taste import refitted
from sideman.players.genjam.genes.diversity import Census
from sideman.players.genjam.genes.genome import MeasureGenes, PhraseGenes
from sideman.players.genjam.played import PlayedBar
from sideman.players.genjam.soloist import Soloist
from sideman.players.genjam.training.audition import CRITICS_SAY, Audition
from sideman.players.genjam.training.screening import Screening
from sideman.players.genjam.training.tournaments import ClassicBreeder, Measures

PHRASE_BROODS = 12  # Pairs of children that the critic chooses among.
USE_COST = 0.2  # In presses, for each slot that a candidate phrase's measure fills already.
LEANING_RANKS = 8  # A phrase this many places further down is chosen 1/e as often.
BALANCINGS = 40


def next_generation(soloist: Soloist, rng: Random, bars: Sequence[PlayedBar] = ()) -> Soloist:
    """The critic tries candidates over the `bars` that were just played."""
    return (ClassicBreeder(soloist, rng) if soloist.classic else FullBreeder(refitted(soloist), rng, bars)).bred()


class FullBreeder(ClassicBreeder):
    def __init__(self, soloist: Soloist, rng: Random, bars: Sequence[PlayedBar] = ()) -> None:
        super().__init__(soloist, rng)
        self.audition = Audition(soloist, bars, rng)

    def bred(self) -> Soloist:
        """Also settles how likely each phrase is to be played until the next. Ranks make any rate of tapping alike."""
        soloist = super().bred()
        standings, phrases = self.standings(soloist.measures), soloist.phrases
        merits = [sum(standings[index] for index in phrase.genes) + _sign(phrase.fitness) for phrase in phrases]
        leanings = np.array([exp(-sum(other > merit for other in merits) / LEANING_RANKS) for merit in merits])
        styles = np.array([self.audition.style(measure.genes) for measure in soloist.measures])
        strayed = (styles - styles.mean(axis=0))[[phrase.genes for phrase in phrases]].mean(axis=1)
        for _ in range(BALANCINGS):  # The phrases that it leans to keep the style of the whole.
            heard = np.minimum(leanings / np.median(leanings), 1.5)  # None is played twice in a solo.
            leanings *= np.exp(-strayed @ (heard @ strayed / heard.sum()) / 2)
        return replace(soloist, taste={**soloist.taste, "leanings": np.maximum(leanings, 1e-5).round(5).tolist()})

    def measure_merits(self, measures: Measures) -> list[float]:
        """Fitness, with the critic deciding only between measures that the mentor left level."""
        says = self.audition.opinions([measure.genes for measure in measures])
        return [measure.fitness + say for measure, say in zip(measures, says, strict=True)]

    def standings(self, measures: Measures) -> list[float]:
        """Presses count only as for or against, so that one much-pressed lick cannot carry a phrase."""
        return self.measure_merits([replace(measure, fitness=_sign(measure.fitness)) for measure in measures])

    def phrase_merits(self, standings: Sequence[float]) -> list[float]:
        say = CRITICS_SAY / PHRASE_BARS / (1 + CRITICS_SAY)
        return [phrase.fitness + say * sum(standings[i] for i in phrase.genes) for phrase in self.soloist.phrases]

    def with_children(self, groups: Sequence[Sequence[int]]) -> list[MeasureGenes]:
        return Screening(self.soloist.measures, self.audition, self.rng).next_population(groups)

    def phrase_children(self, mother: PhraseGenes, father: PhraseGenes, census: Census) -> Sequence[PhraseGenes]:
        def worth(genes: PhraseGenes) -> float:
            return sum(census.merits[i] for i in set(genes)) - USE_COST * sum(census.uses[i] for i in genes)

        brood = super().phrase_children
        broods = [brood(mother, father, census) for _ in range(PHRASE_BROODS)]
        return [max(children, key=worth) for children in zip(*broods, strict=True)]


def _sign(fitness: int) -> int:
    return (fitness > 0) - (fitness < 0)
