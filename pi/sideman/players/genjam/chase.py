"""The paper's chase: the chromosomes of the human's turn are mutated into the answer."""

from collections.abc import Sequence
from random import Random

from sideman.players.genjam.genes.genome import MeasureGenes, heights_of
from sideman.players.genjam.genes.mutations import MEASURE_MUTATIONS, PHRASE_MUTATIONS, rotate

MUTATION_CHANCE = 0.5


def mutated(call: Sequence[MeasureGenes], bars: int, rng: Random) -> list[MeasureGenes]:
    """The paper's answer: a random choice of operators on the phrase and on its measures, one at least."""
    phrase = tuple(range(len(call)))
    if rng.random() < MUTATION_CHANCE:
        phrase = rng.choice(list(PHRASE_MUTATIONS.values()))(phrase, rng)
    measures = [call[phrase[bar % len(phrase)]] for bar in range(bars)]
    if not any(map(heights_of, measures)):  # Repetition, or a turn cut short, left out all that was played.
        measures[0] = next(filter(heights_of, call))
    certain = rng.choice([bar for bar, genes in enumerate(measures) if heights_of(genes)])
    return [
        _changed(genes, rng) if bar == certain or rng.random() < MUTATION_CHANCE else genes
        for bar, genes in enumerate(measures)
    ]


def _changed(genes: MeasureGenes, rng: Random) -> MeasureGenes:
    """After a mutation that makes a difference."""
    mutations = list(MEASURE_MUTATIONS.values())
    results = (mutation(genes, rng) for mutation in rng.sample(mutations, len(mutations)))
    return next((result for result in results if result != genes), None) or rotate(genes, rng)
