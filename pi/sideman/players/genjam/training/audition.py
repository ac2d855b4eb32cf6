"""Plays candidate measures to the critic between tunes, as they would be played on the stand."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from math import tanh
from random import Random
from statistics import fmean, pstdev

import numpy as np

from sideman.music.notes import BeatNote
from sideman.players.genjam.characters import CHARACTERS
from sideman.players.genjam.critic.features import bar_features
from sideman.players.genjam.critic.opinions import weighed, weights_of
from sideman.players.genjam.critic.qualities import FEATURES, ON_THE_CHORD
from sideman.players.genjam.critic.steering import liking_of, register_of
from sideman.players.genjam.genes.genome import MEASURE_BEATS, MeasureGenes, fitted, heights_of
from sideman.players.genjam.ideas import invent
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.interpreter import Interpreter, Line
from sideman.players.genjam.interpret.manner import Manner
from sideman.players.genjam.interpret.model import Floats
from sideman.players.genjam.interpret.mood import BRED_STRAYING, own_leanings
from sideman.players.genjam.interpret.sketch import Cue, sketch_of_genes
from sideman.players.genjam.interpret.story import firmness_of
from sideman.players.genjam.played import PlayedBar
from sideman.players.genjam.practice_bars import STANDARD, practice_slots
from sideman.players.genjam.soloist import Soloist

PARTICLES = 2
CRITICS_SAY = 0.49  # Under half a press either way, so that the mentor always outranks the critic.
FAINT_SPREAD = 0.1  # A critic that hardly tells measures apart is not given its full say.
# Where the critic has no strong opinion, lines should stay singable. Costs are in its units.
EASY_SEMITONES = 7
COST_PER_SEMITONE_BEYOND = 0.015
# What makes a soloist's style. Each stays as it is, unless the mentor judges it.
STYLE = ("busy bars", "sustained notes", "offbeats", "triplets", "sixteenths", "wide intervals", "the high register")
DENSITY, DENSITY_WEIGHT = FEATURES.index("busy bars"), 2.0  # It is the quality that is most plainly heard.
CLEAR_TASTE = 0.3  # The share of the verdicts' variance that a plain taste explains. The rest is noise.
JUDGED_SHARE = 0.5  # Of the strongest evidence for anything.
# Sparse bars are purer ones, so a taste in harmony looks like a taste for few notes too.
HARMONY, JUDGED_SHARE_BY_HARMONY = (*ON_THE_CHORD, "notes outside the scale"), 0.9
JUDGED_STANDARD_ERRORS = 2.5


class Audition:
    """Tries measures over bars of the tune that was just played."""

    def __init__(self, soloist: Soloist, bars: Sequence[PlayedBar], rng: Random) -> None:
        self.weights, self._rng = weights_of(soloist), rng
        self._slots = [bar.slot for bar in bars] or practice_slots(STANDARD)
        tempo_bpm = bars[-1].tempo_bpm if bars else soloist.tempo_bpm
        character = CHARACTERS[soloist.character]
        compass = Compass(character.lowest, character.highest)
        self._interpreter = Interpreter(compass, "straight", liking_of(soloist))
        centre = compass.middle + compass.scale * register_of(soloist)
        self._manner = Manner(tempo_bpm, own_leanings(soloist), centre, straying=BRED_STRAYING)
        self._firmness = firmness_of(replace(soloist, generation=1), tempo_bpm)
        self._trials: defaultdict[MeasureGenes, list[list[float]]] = defaultdict(list)
        evidence = dict(zip(FEATURES, map(abs, soloist.taste.get("evidence", [])), strict=False))
        share = (
            JUDGED_SHARE_BY_HARMONY if max(evidence, key=evidence.__getitem__, default="") in HARMONY else JUDGED_SHARE
        )
        enough = max(share * max(evidence.values(), default=0), JUDGED_STANDARD_ERRORS)
        self.unjudged = [name for name in STYLE if evidence.get(name, 0) < enough]
        strongest = max(evidence.values(), default=0) ** 2 / soloist.taste.get("sums", [1])[-1]
        self.unexplained = max(1 - strongest / CLEAR_TASTE, 0.2)  # How much of the presses is beyond the critic.
        self._columns = [FEATURES.index(name) for name in self.unjudged]
        self.weights = [
            weight * (name not in self.unjudged) for weight, name in zip(self.weights, FEATURES, strict=False)
        ]
        for _ in range(2):
            self.hear(measure.genes for measure in soloist.measures)
        self._spreads = np.std([self._heard(measure.genes)[1:] for measure in soloist.measures], axis=0) + 0.05
        self._spreads[np.equal(self._columns, DENSITY)] /= DENSITY_WEIGHT

    def hear(self, measures: Iterable[MeasureGenes]) -> None:
        """Gives each one more trial, all over one bar."""
        slot, candidates = replace(self._rng.choice(self._slots), start_beat=0.0), list(dict.fromkeys(measures))
        sketches = [
            [*sketch_of_genes(fitted(genes, slot.bar.meter.beats), self._firmness), Cue()] for genes in candidates
        ]
        lines = self._interpreter.lines(sketches, Changes([slot]), Line(), self._manner, self._rng, PARTICLES)
        for genes, line in zip(candidates, lines, strict=True):
            features = bar_features(line.notes, slot)
            liking = weighed(self.weights, features) - _strain(line.notes)
            # Counted in the genes, or a bar that was thinned by luck would pass for a busy one, and the reverse.
            features[DENSITY] = len(heights_of(genes)) / MEASURE_BEATS
            self._trials[genes].append([liking, *(features[column] for column in self._columns)])

    def strangers(self, choruses: int) -> list[MeasureGenes]:
        """Fresh bars from the model, in the soloist's own manner."""
        return invent(self._interpreter, self._manner.leanings, choruses, self._rng)

    def promise(self, genes: MeasureGenes) -> float:
        """How much the mentor should like one that has been heard."""
        return self._heard(genes)[0]

    def style(self, genes: MeasureGenes) -> Floats:
        """Its `unjudged` qualities, in standard deviations of the population's."""
        style: Floats = self._heard(genes)[1:] / self._spreads
        return style

    def opinions(self, measures: Sequence[MeasureGenes]) -> list[float]:
        """The critic's say on each, in presses."""
        promises = list(map(self.promise, measures))
        mean, spread = fmean(promises), max(pstdev(promises), FAINT_SPREAD)
        return [CRITICS_SAY * tanh((promise - mean) / spread / 2) for promise in promises]

    def _heard(self, genes: MeasureGenes) -> list[float]:
        trials = self._trials[genes]
        return [sum(column) / len(trials) for column in zip(*trials, strict=True)]


def _strain(notes: Sequence[BeatNote]) -> float:
    leaps = (abs(second.pitch - first.pitch) for first, second in pairwise(notes))
    return COST_PER_SEMITONE_BEYOND * sum(max(leap - EASY_SEMITONES, 0) for leap in leaps)
