"""Breeds one generation, by tournaments of four, in which the children of the two fittest replace the other two.

A classic soloist takes the children as they come. Any other has many born, and keeps those that the critic favours.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import exp
from random import Random

import numpy as np

from sideman.music.meter import PHRASE_BARS
from sideman.players.genjam.critic.taste import refitted
from sideman.players.genjam.genes.crossover import cross_phrases
from sideman.players.genjam.genes.diversity import DIVERSITY_OPERATORS, Census, thin_lick
from sideman.players.genjam.genes.genome import MEASURES, MeasureIndividual, PhraseGenes, PhraseIndividual
from sideman.players.genjam.genes.mutations import PHRASE_MUTATIONS
from sideman.players.genjam.played import PlayedBar
from sideman.players.genjam.soloist import Soloist
from sideman.players.genjam.training.audition import CRITICS_SAY, Audition
from sideman.players.genjam.training.children import measure_children
from sideman.players.genjam.training.screening import Screening

TOURNAMENT = 4
MOST_USES = 8  # Of the 192 slots of the phrase population, by one measure.
PHRASE_BROODS = 12  # Pairs of children that the critic chooses among.
USE_COST = 0.2  # In presses, for each slot that a candidate phrase's measure fills already.
BALANCINGS = 40
LEANING_RANKS = 8  # A phrase this many places further down is chosen 1/e as often.


def next_generation(soloist: Soloist, rng: Random, bars: Sequence[PlayedBar] = ()) -> Soloist:
    """Half of each population is replaced. The critic tries candidates over the `bars` that were just played."""
    soloist = refitted(soloist)
    audition = None if soloist.classic else Audition(soloist, bars, rng)
    measures = _next_measures(soloist, audition, rng)
    phrases = _next_phrases(soloist, measures, audition, rng)
    bred = replace(soloist, measures=measures, phrases=phrases, generation=soloist.generation + 1)
    return with_leanings(bred, audition) if audition else bred


def tournaments(merits: Sequence[float], rng: Random) -> Iterator[list[int]]:
    """Everyone meets three others at random. Each group comes fittest first, with ties in random order."""
    drawn = rng.sample(range(len(merits)), len(merits))
    for start in range(0, len(drawn), TOURNAMENT):
        yield sorted(drawn[start : start + TOURNAMENT], key=merits.__getitem__, reverse=True)


def inherited(
    phrase: PhraseIndividual, old: Sequence[MeasureIndividual], new: Sequence[MeasureIndividual]
) -> PhraseIndividual:
    """A phrase plays whatever replaced its measures, and keeps the share of its fitness that the others earned."""
    kept = sum(old[index].genes == new[index].genes for index in phrase.genes) / PHRASE_BARS
    return PhraseIndividual(phrase.genes, round(phrase.fitness * kept), round(phrase.heard * kept))


def with_leanings(soloist: Soloist, audition: Audition) -> Soloist:
    """Settle how likely each phrase is to be played until the next breeding. Ranks make any rate of tapping alike."""
    merits = _phrase_merits(soloist.phrases, soloist.measures, audition)
    leanings = np.array([exp(-sum(other > merit for other in merits) / LEANING_RANKS) for merit in merits])
    styles = np.array([audition.style(measure.genes) for measure in soloist.measures])
    strayed = (styles - styles.mean(axis=0))[[phrase.genes for phrase in soloist.phrases]].mean(axis=1)
    for _ in range(BALANCINGS):  # The phrases that it leans to keep the style of the whole.
        heard = np.minimum(leanings / np.median(leanings), 1.5)  # None is played twice in a solo.
        leanings *= np.exp(-strayed @ (heard @ strayed / heard.sum()))
    return replace(soloist, taste={**soloist.taste, "leanings": np.maximum(leanings, 1e-5).round(5).tolist()})


def measure_merits(measures: Sequence[MeasureIndividual], audition: Audition | None) -> list[float]:
    """Fitness, with the critic deciding only between measures that the mentor left level."""
    says = audition.opinions([measure.genes for measure in measures]) if audition else [0.0] * MEASURES
    return [measure.fitness + say for measure, say in zip(measures, says, strict=True)]


def _standings(measures: Sequence[MeasureIndividual], audition: Audition | None) -> list[float]:
    """Merits with presses counted as for or against, so that one much-pressed lick cannot carry a phrase."""
    return measure_merits([replace(measure, fitness=_sign(measure.fitness)) for measure in measures], audition)


def _phrase_merits(
    phrases: Sequence[PhraseIndividual], measures: Sequence[MeasureIndividual], audition: Audition
) -> list[float]:
    standings = _standings(measures, audition)
    return [sum(standings[index] for index in phrase.genes) + _sign(phrase.fitness) for phrase in phrases]


def _sign(fitness: int) -> int:
    return (fitness > 0) - (fitness < 0)


def _next_measures(soloist: Soloist, audition: Audition | None, rng: Random) -> tuple[MeasureIndividual, ...]:
    living = [measure.genes for measure in soloist.measures]
    groups = list(tournaments(measure_merits(soloist.measures, audition), rng))
    if audition:
        living = Screening(soloist.measures, audition, rng).next_population(groups)
    else:
        for mother, father, first, second in groups:
            living[first], living[second] = measure_children((living[mother], living[father]), living, rng)
    parents = {index for group in groups for index in group[:2]}
    return tuple(soloist.measures[i] if i in parents else MeasureIndividual(genes) for i, genes in enumerate(living))


def _next_phrases(
    soloist: Soloist, measures: Sequence[MeasureIndividual], audition: Audition | None, rng: Random
) -> tuple[PhraseIndividual, ...]:
    phrases = [inherited(phrase, soloist.measures, measures) for phrase in soloist.phrases]
    standings = _standings(measures, audition) if audition else measure_merits(measures, None)
    says = [sum(standings[index] for index in phrase.genes) / (1 + CRITICS_SAY) for phrase in phrases]
    weight = CRITICS_SAY / PHRASE_BARS if audition else 0.0
    groups = list(tournaments([p.fitness + weight * say for p, say in zip(soloist.phrases, says, strict=True)], rng))
    census = Census(standings, Counter(i for group in groups for parent in group[:2] for i in phrases[parent].genes))

    def worth(genes: PhraseGenes) -> float:
        return sum(standings[index] for index in set(genes)) - USE_COST * sum(census.uses[i] for i in genes)

    for mother, father, *losers in groups:
        parents = phrases[mother].genes, phrases[father].genes
        broods = [_phrase_children(parents, census, rng) for _ in range(PHRASE_BROODS if audition else 1)]
        for loser, children in zip(losers, zip(*broods, strict=True), strict=True):
            child = _thinned(max(children, key=worth), census, {phrase.genes for phrase in phrases}, rng)
            census.uses.update(child)
            phrases[loser] = PhraseIndividual(child)
    return tuple(phrases)


def _phrase_children(parents: Sequence[PhraseGenes], census: Census, rng: Random) -> tuple[PhraseGenes, PhraseGenes]:
    plain, mutant = rng.sample(cross_phrases(parents[0], parents[1], rng), 2)
    name = rng.choice([*PHRASE_MUTATIONS, *DIVERSITY_OPERATORS])
    if name in PHRASE_MUTATIONS:
        return plain, PHRASE_MUTATIONS[name](mutant, rng)
    return plain, DIVERSITY_OPERATORS[name](mutant, census, rng)


def _thinned(genes: PhraseGenes, census: Census, living: set[PhraseGenes], rng: Random) -> PhraseGenes:
    """The lick thinner is also applied to a twin, and to a phrase that would let one measure take over."""
    for _ in range(PHRASE_BARS):
        if genes in living or any(census.uses[index] + genes.count(index) > MOST_USES for index in genes):
            genes = thin_lick(genes, census, rng)
    return genes
