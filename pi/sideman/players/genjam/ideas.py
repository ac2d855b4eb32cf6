"""A full soloist's first measures and phrases: a fair sample of the bars that the model plays for its character."""

from collections.abc import Sequence
from itertools import pairwise, product
from random import Random

import numpy as np

from sideman.players.genjam.characters import Character
from sideman.players.genjam.genes.encoding import encode
from sideman.players.genjam.genes.genome import (
    MEASURE_BEATS,
    MEASURES,
    PHRASE_BARS,
    PHRASES,
    MeasureGenes,
    PhraseGenes,
    heights_of,
)
from sideman.players.genjam.interpret import cells, rhythm_inputs
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.habits import USUAL_BPM, told
from sideman.players.genjam.interpret.interpreter import Interpreter, Line
from sideman.players.genjam.interpret.manner import Manner
from sideman.players.genjam.interpret.model import Floats, line_model, log_chances
from sideman.players.genjam.interpret.mood import drawn_leanings, leaning_row
from sideman.players.genjam.interpret.sketch import Cue, sketch_of_genes
from sideman.players.genjam.practice_bars import STANDARD, practice_slots

CHORUSES = 48  # Of 16 bars, from which the first measures are chosen.
SWAPS = 3  # Times that each choice is made again.
OVERUSE = 0.03  # Each place that a measure already has in a phrase makes another this much as likely.
MOVE_KINDS = range(-3, 4)


def invent(character: Character, leanings: Floats, choruses: int, rng: Random) -> list[MeasureGenes]:
    """The bars of so many choruses of 16, each in a mood of its own."""
    slots, compass = practice_slots(STANDARD), Compass(character.lowest, character.highest)
    changes = Changes(slots)
    manner = Manner(USUAL_BPM, leanings + np.array([drawn_leanings(rng) for _ in range(choruses)]), compass.middle, 4)
    lines = Interpreter(compass, "swing").lines(
        [[Cue()] * changes.beats] * choruses, changes, Line(), manner, rng, 1, 2
    )
    bars = [slot.bar for slot in slots]
    return [
        genes for line in lines for genes in encode(line.notes, bars, 0, False, 0.5, compass.lowest, compass.highest)
    ]


def first_genes(character: Character, rng: Random) -> tuple[list[MeasureGenes], list[PhraseGenes]]:
    """Measure n was played as bar n of four, and phrases keep it there."""
    leanings = leaning_row(character.leanings)
    measures = _fair_sample(invent(character, leanings, CHORUSES, rng), rng)
    joins, freshness = _joins(measures, leanings), np.ones(MEASURES)
    phrases: list[PhraseGenes] = []
    for _ in range(PHRASES):
        phrase: list[int] = []
        for bar in range(PHRASE_BARS):
            weights = freshness * (joins[phrase[-1]] if phrase else 1)
            phrase += rng.choices(range(bar, MEASURES, PHRASE_BARS), weights[bar::PHRASE_BARS].tolist())
            freshness[phrase[-1]] *= OVERUSE
        phrases.append(tuple(phrase))
    return measures, phrases


def _fair_sample(pool: Sequence[MeasureGenes], rng: Random) -> list[MeasureGenes]:
    """Those whose rhythms and moves together come nearest to the pool's. Chance would give 64 bars an accent."""
    tallies = np.array([_tally(genes) for genes in pool], float)
    tallies = (tallies - tallies.mean(axis=0)) / (tallies.std(axis=0) + 0.2)
    chosen = [PHRASE_BARS * rng.randrange(len(pool) // PHRASE_BARS) + n % PHRASE_BARS for n in range(MEASURES)]
    sizes = (tallies**2).sum(axis=1)
    for place in list(range(MEASURES)) * SWAPS:
        others = chosen[:place] + chosen[place + 1 :]
        costs = (2 * tallies @ tallies[others].sum(axis=0) + sizes).round(6)
        taken = {pool[index] for index in others}
        ranked = (
            np.argsort(costs[place % PHRASE_BARS :: PHRASE_BARS], kind="stable") * PHRASE_BARS + place % PHRASE_BARS
        )
        chosen[place] = next(int(index) for index in ranked if pool[index] not in taken)
    return [pool[index] for index in chosen]


def _tally(genes: MeasureGenes) -> list[int]:
    row = [cue.cell for cue in sketch_of_genes(genes)]
    heights = heights_of(genes)
    moves = [min(max(b - a, -8), 8) for a, b in pairwise(heights)]
    pairs = list(pairwise(min((abs(move) + 1) // 2, 3) * (1 if move > 0 else -1) for move in moves))
    return [
        *(row.count(cell) for cell in range(len(cells.ONSETS))),
        *(side[cell] for cell in row for side in (cells.ON_THE_BEAT, cells.OFF_THE_BEAT)),
        *(moves.count(move) for move in range(-8, 9)),
        *(pairs.count(pair) for pair in product(MOVE_KINDS, MOVE_KINDS)),
        *(len(heights), len(heights) ** 2, not heights, sum(heights) - 16 * len(heights)),
    ]


def _joins(measures: Sequence[MeasureGenes], leanings: Floats) -> Floats:
    """[a, b]: how much likelier measure b's first beat is after measure a than it is anywhere."""
    rows = [[cue.cell for cue in sketch_of_genes(genes)] for genes in measures]
    network = line_model().rhythm
    codes = rhythm_inputs.fixed_inputs(Changes(practice_slots(STANDARD)), even=False)[MEASURE_BEATS]
    recent = np.array([rhythm_inputs.recent_cells(row * 2) for row in rows])
    scores = network.scores(
        network.setting(codes, told(leanings[None], USUAL_BPM)), rhythm_inputs.moving_inputs(recent)
    )
    chances = np.exp(log_chances(scores))[:, [row[0] for row in rows]]
    joins: Floats = chances / chances.mean(axis=0)
    return joins
