"""Breeds as the paper does, by tournaments of four in which the children of the two fittest replace the other two."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from sideman.music.meter import PHRASE_BARS
from sideman.players.genjam.genes.crossover import cross_phrases
from sideman.players.genjam.genes.diversity import DIVERSITY_OPERATORS, Census, thin_lick
from sideman.players.genjam.genes.genome import MeasureGenes, MeasureIndividual, PhraseGenes, PhraseIndividual
from sideman.players.genjam.genes.mutations import PHRASE_MUTATIONS
from sideman.players.genjam.soloist import Soloist
from sideman.players.genjam.training.children import measure_children

TOURNAMENT = 4
MOST_USES = 8  # Of the 192 slots of the phrase population, by one measure.
Measures = Sequence[MeasureIndividual]


def tournaments(merits: Sequence[float], rng: Random) -> Iterator[list[int]]:
    """Everyone meets three others at random. Each group comes fittest first, with ties in random order."""
    drawn = rng.sample(range(len(merits)), len(merits))
    for start in range(0, len(drawn), TOURNAMENT):
        yield sorted(drawn[start : start + TOURNAMENT], key=merits.__getitem__, reverse=True)


def inherited(phrase: PhraseIndividual, old: Measures, new: Measures) -> PhraseIndividual:
    """A phrase plays whatever replaced its measures, and keeps the share of its fitness that the others earned."""
    kept = sum(old[index].genes == new[index].genes for index in phrase.genes) / PHRASE_BARS
    return PhraseIndividual(phrase.genes, round(phrase.fitness * kept), round(phrase.heard * kept))


class ClassicBreeder:
    """Fitness alone decides, and children are taken as they come."""

    def __init__(self, soloist: Soloist, rng: Random) -> None:
        self.soloist, self.rng = soloist, rng

    def bred(self) -> Soloist:
        """Half of each population is replaced."""
        old = self.soloist.measures
        groups = list(tournaments(self.measure_merits(old), self.rng))
        parents = {index for group in groups for index in group[:2]}
        living = enumerate(self.with_children(groups))
        measures = tuple(old[index] if index in parents else MeasureIndividual(genes) for index, genes in living)
        generation = self.soloist.generation + 1
        return replace(self.soloist, measures=measures, phrases=self._next_phrases(measures), generation=generation)

    def measure_merits(self, measures: Measures) -> list[float]:
        return [measure.fitness for measure in measures]

    def standings(self, measures: Measures) -> list[float]:
        """The measures' merits, as phrases see them."""
        return self.measure_merits(measures)

    def phrase_merits(self, standings: Sequence[float]) -> list[float]:
        return [phrase.fitness for phrase in self.soloist.phrases]

    def with_children(self, groups: Sequence[Sequence[int]]) -> list[MeasureGenes]:
        living = [measure.genes for measure in self.soloist.measures]
        for mother, father, first, second in groups:
            living[first], living[second] = measure_children((living[mother], living[father]), living, self.rng)
        return living

    def phrase_children(self, mother: PhraseGenes, father: PhraseGenes, census: Census) -> Sequence[PhraseGenes]:
        rng = self.rng
        plain, mutant = rng.sample(cross_phrases(mother, father, rng), 2)
        name = rng.choice([*PHRASE_MUTATIONS, *DIVERSITY_OPERATORS])
        if name in PHRASE_MUTATIONS:
            return plain, PHRASE_MUTATIONS[name](mutant, rng)
        return plain, DIVERSITY_OPERATORS[name](mutant, census, rng)

    def _next_phrases(self, measures: Measures) -> tuple[PhraseIndividual, ...]:
        phrases = [inherited(phrase, self.soloist.measures, measures) for phrase in self.soloist.phrases]
        standings = self.standings(measures)
        groups = list(tournaments(self.phrase_merits(standings), self.rng))
        census = Census(
            standings, Counter(i for group in groups for parent in group[:2] for i in phrases[parent].genes)
        )
        for mother, father, *losers in groups:
            children = self.phrase_children(phrases[mother].genes, phrases[father].genes, census)
            for loser, child in zip(losers, children, strict=True):
                phrases[loser] = PhraseIndividual(self._thinned(child, census, {phrase.genes for phrase in phrases}))
                census.uses.update(phrases[loser].genes)
        return tuple(phrases)

    def _thinned(self, genes: PhraseGenes, census: Census, living: set[PhraseGenes]) -> PhraseGenes:
        """The lick thinner is also applied to a twin, and to a phrase that would let one measure take over."""
        for _ in range(PHRASE_BARS):
            if genes in living or any(census.uses[index] + genes.count(index) > MOST_USES for index in genes):
                genes = thin_lick(genes, census, self.rng)
        return genes
