"""A full soloist's first measures and phrases: a fair sample of the bars that the model plays for its character."""

from collections.abc import Sequence
from itertools import combinations, pairwise, product
from math import log
from random import Random

import numpy as np

from sideman.music.meter import PHRASE_BARS
from sideman.players.genjam.characters import Character
from sideman.players.genjam.genes.encoding import encode
from sideman.players.genjam.genes.genome import MEASURE_BEATS, MEASURES, PHRASES, MeasureGenes, PhraseGenes, heights_of
from sideman.players.genjam.interpret import cells, rhythm_inputs
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.habits import told
from sideman.players.genjam.interpret.interpreter import Interpreter, Line
from sideman.players.genjam.interpret.manner import Manner
from sideman.players.genjam.interpret.model import Floats, Ints, line_model, log_chances
from sideman.players.genjam.interpret.mood import drawn_leanings, leaning_row
from sideman.players.genjam.interpret.sketch import Cue, sketch_of_genes
from sideman.players.genjam.practice_bars import STANDARD, practice_slots
from sideman.players.genjam.soloist import MEDIUM_BPM

CHORUSES = 48  # Of 16 bars, from which the first measures are chosen.
SWAPS = 3  # Times that each choice is made again.
PLACE_WEIGHT = 4  # Rhythm is played as it is written, so its accent matters more than that of the moves.
MOVE_KINDS = range(-3, 4)


def invent(interpreter: Interpreter, leanings: Floats, choruses: int, rng: Random) -> list[MeasureGenes]:
    """The bars of so many choruses of 16, each in a mood of its own."""
    slots, compass = practice_slots(STANDARD), interpreter.compass
    changes, bars = Changes(slots), [slot.bar for slot in slots]
    manner = Manner(MEDIUM_BPM, leanings + np.array([drawn_leanings(rng) for _ in range(choruses)]), compass.middle, 4)
    lines = interpreter.lines([[Cue()] * changes.beats] * choruses, changes, Line(), manner, rng, 2)
    return [
        genes for line in lines for genes in encode(line.notes, bars, 0, False, 0.5, compass.lowest, compass.highest)
    ]


def first_genes(character: Character, rng: Random) -> tuple[list[MeasureGenes], list[PhraseGenes]]:
    """Measure n was played as bar n of four, and phrases keep it there."""
    leanings = leaning_row(character.leanings)
    interpreter = Interpreter(Compass(character.lowest, character.highest), "swing")
    measures = _fair_sample(invent(interpreter, leanings, CHORUSES, rng), rng)
    return measures, _linked(measures, leanings, rng)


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
        *[int(side[cell]) for cell in row for side in (cells.ON_THE_BEAT, cells.OFF_THE_BEAT)] * PLACE_WEIGHT,
        *(moves.count(move) for move in range(-8, 9)),
        *(pairs.count(pair) for pair in product(MOVE_KINDS, MOVE_KINDS)),
        *(len(heights), len(heights) ** 2, not heights, sum(heights) - 16 * len(heights)),
    ]


def _linked(measures: Sequence[MeasureGenes], leanings: Floats, rng: Random) -> list[PhraseGenes]:
    """Bar by bar, each phrase takes a measure whose rhythm is likelier after its own than after the others'."""
    rhythms = np.array([[cue.cell for cue in sketch_of_genes(genes)] for genes in measures])
    choices = MEASURES // PHRASE_BARS
    phrases = np.arange(PHRASES)[:, None] % choices * PHRASE_BARS
    for bar in range(1, PHRASE_BARS):
        before = np.repeat(rhythms[phrases].reshape(PHRASES, -1), choices, axis=0)
        rows = np.hstack([before, np.tile(rhythms[bar::PHRASE_BARS], (PHRASES, 1))])
        scores = _last_bar_scores(rows, leanings).reshape(PHRASES, choices)
        scores += [[-log(rng.expovariate(1)) for _ in range(choices)] for _ in range(PHRASES)]
        # Every measure has the same number of places, and pairs of phrases trade them while that helps.
        taken = np.arange(PHRASES) % choices
        for first, second in list(combinations(range(PHRASES), 2)) * SWAPS:
            mine, yours = taken[first], taken[second]
            if scores[first, yours] + scores[second, mine] > scores[first, mine] + scores[second, yours] + 1e-6:
                taken[first], taken[second] = yours, mine
        phrases = np.column_stack([phrases, taken * PHRASE_BARS + bar])
    return list(map(tuple, phrases.tolist()))


def _last_bar_scores(rows: Ints, leanings: Floats) -> Floats:
    """The logarithm of the chance of each row's last bar of cells."""
    network, beats = line_model().rhythm, rows.shape[1]
    codes = rhythm_inputs.fixed_inputs(Changes(practice_slots(STANDARD)), even=False)
    padded = np.hstack([np.tile(rows[:, :MEASURE_BEATS], rhythm_inputs.REMEMBERED // MEASURE_BEATS), rows])
    total = np.zeros(len(rows))
    for beat in range(beats - MEASURE_BEATS, beats):
        moving = rhythm_inputs.moving_inputs(padded[:, beat : beat + rhythm_inputs.REMEMBERED])
        scores = network.scores(network.setting(codes[beat], told(leanings[None], MEDIUM_BPM)), moving)
        total += log_chances(scores)[range(len(rows)), rows[:, beat]]
    return total
