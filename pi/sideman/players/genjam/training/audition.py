"""Between tunes the critic hears candidates, so that the mentor need not."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import tanh
from random import Random
from statistics import fmean, pstdev

from sideman.music.notes import BeatNote
from sideman.music.slot import Slot
from sideman.players.genjam.characters import CHARACTERS
from sideman.players.genjam.critic.features import FEATURES, ON_THE_CHORD, bar_features, join_features
from sideman.players.genjam.critic.opinions import weighed, weights_of
from sideman.players.genjam.genes.decoding import decode
from sideman.players.genjam.genes.genome import MeasureGenes, MeasureIndividual
from sideman.players.genjam.practice_bars import TURNAROUND, practice_slots
from sideman.players.genjam.soloist import Soloist

TRIAL_BARS = 2
CRITICS_SAY = 0.49  # Under half a press either way, so that the mentor always outranks the critic.
FAINT_SPREAD = 0.1  # A critic that hardly tells measures apart is not given its full say.
# Where the critic has no strong opinion, lines should stay singable. Costs are in its units.
EASY_SEMITONES = 5
COST_PER_SEMITONE_BEYOND = 0.01


class Audition:
    """Tries measures over a few bars of the tune that was just played."""

    def __init__(self, soloist: Soloist, slots: Sequence[Slot], rng: Random) -> None:
        # Which note of a chord a step becomes is settled on the stand. Here it would only fit the trial bars.
        self.weights = [w * (name not in ON_THE_CHORD) for w, name in zip(weights_of(soloist), FEATURES, strict=False)]
        self._character = CHARACTERS[soloist.character]
        self._slots = [
            replace(slot, start_beat=0.0)
            for slot in (
                rng.sample(slots, TRIAL_BARS) if len(slots) >= TRIAL_BARS else practice_slots(TURNAROUND)[:TRIAL_BARS]
            )
        ]
        self._lines: dict[MeasureGenes, list[BeatNote]] = {}
        self._promises: dict[MeasureGenes, float] = {}

    def promise(self, genes: MeasureGenes) -> float:
        if genes not in self._promises:
            low, high = self._character.lowest, self._character.highest
            lines = [decode(genes, slot.bar, 0.0, low, high) for slot in self._slots]
            liking = fmean(weighed(self.weights, row) for row in map(bar_features, lines, self._slots))
            self._lines[genes] = lines[0]
            self._promises[genes] = liking - _strain(lines[0])
        return self._promises[genes]

    def flow(self, before: MeasureGenes, after: MeasureGenes) -> float:
        """How well one measure that has been tried leads into another."""
        first, second = self._lines[before], self._lines[after]
        features = join_features(first, second, self._slots[0].bar.meter.beats)
        return weighed(self.weights[-len(features) :], features) - _strain(first[-1:] + second[:1])

    def opinions(self, measures: Sequence[MeasureIndividual]) -> list[float]:
        """The critic's say on each, in presses."""
        promises = [self.promise(measure.genes) for measure in measures]
        mean, spread = fmean(promises), max(pstdev(promises), FAINT_SPREAD)
        return [CRITICS_SAY * tanh((promise - mean) / spread / 2) for promise in promises]


def _strain(notes: Sequence[BeatNote]) -> float:
    leaps = (abs(second.pitch - first.pitch) for first, second in pairwise(notes))
    return COST_PER_SEMITONE_BEYOND * sum(max(leap - EASY_SEMITONES, 0) for leap in leaps)
