"""Sketches a solo's phrases: an idea that is stated, changed and answered, quotations, and an end."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from math import exp
from random import Random

from sideman.music.chart import Chart
from sideman.music.choruses import LONGEST_TRADE_BARS
from sideman.music.notes import BeatNote
from sideman.music.slot import Slot
from sideman.players.genjam.genes.genome import fitted, heights_of
from sideman.players.genjam.interpret import figures
from sideman.players.genjam.interpret.cells import HELD, SILENT
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.figures import Motif
from sideman.players.genjam.interpret.habits import HABITS
from sideman.players.genjam.interpret.interpreter import Line
from sideman.players.genjam.interpret.licks import LickBook
from sideman.players.genjam.interpret.manner import Manner
from sideman.players.genjam.interpret.sketch import (
    CLOSE,
    FIRM,
    FIXED,
    USUAL,
    Cue,
    Sketch,
    echoed,
    overlaid,
    sketch_of_genes,
    sketch_of_notes,
)
from sideman.players.genjam.played import ends_turn
from sideman.players.genjam.soloist import Soloist

IDEA_NOTES, SUNG_IDEA_NOTES = 5, 4  # The best size for an idea that a listener is to remember.
RETURN_CHANCE = 0.3  # That the idea opens a section.
RIFF_CHANCE = 0.04  # That a bar says again what was just said. A vamp has twice that.
RIFF_GROWTH, MOST_RIFF_CHANCE = 0.9, 0.5  # With each standard deviation of a leaning to riffs.
QUOTE_CHANCE, SUNG_QUOTE_CHANCE = 0.1, 0.4  # That a phrase has two bars of the head in it.
QUOTE_BARS, QUOTE_NOTES, BARS_BETWEEN_QUOTES = 2, 3, 16
LICK_CHANCES = (0.95, 0.5)  # That a phrase has a lick in it, if it was taught one for those chords.
MUCH_SLOWER = 0.6
BREATH = Cue(SILENT, firmness=FIRM)


def firmness_of(soloist: Soloist, tempo_bpm: float) -> int:
    """Measures that were bred or taught are played more closely, unless the tempo is too slow for that."""
    return CLOSE if (soloist.generation or soloist.licks) and tempo_bpm > MUCH_SLOWER * soloist.tempo_bpm else USUAL


def sketch_of_bars(soloist: Soloist, pointers: Sequence[int], slots: Sequence[Slot], tempo_bpm: float) -> Sketch:
    bars = (fitted(soloist.measures[i].genes, slot.bar.meter.beats) for i, slot in zip(pointers, slots, strict=False))
    return [cue for genes in bars for cue in sketch_of_genes(genes, firmness_of(soloist, tempo_bpm))]


def landed(sketch: Sketch, last: Slot) -> Sketch:
    """At the end of a turn, the last note comes in time to be heard out."""
    beats = min(2, last.bar.meter.beats - 1)
    if not ends_turn(last) or not beats:
        return sketch
    before = sketch[-beats - 1]
    ending = [before._replace(cell=before.cell | HELD), Cue(HELD, firmness=FIRM)] if beats > 1 else [before]
    return [*sketch[: -beats - 1], *ending, Cue(SILENT, firmness=FIXED)]


class Story:
    def __init__(self, soloist: Soloist, compass: Compass, chart: Chart | None, rng: Random) -> None:
        self._soloist, self._compass, self._chart, self._rng = soloist, compass, chart, rng
        self._licks = LickBook(soloist.licks, compass, rng)
        self._idea: Motif = []
        self._idea_measure: int | None = None
        self._stating_until = -1.0  # The beat on which the idea's first statement ends.
        self._section_ended = False
        self._quoted_bar = -BARS_BETWEEN_QUOTES

    def tell(self, phrase: int, changes: Changes, manner: Manner) -> tuple[Sketch, list[int | None]]:
        """The phrase's sketch, and for each bar the measure whose idea it is."""
        slots, pointers = changes.slots, self._soloist.phrases[phrase].genes
        starts = [0, *accumulate(slot.bar.meter.beats for slot in slots)]
        if slots[0].turn_bar == 0:
            self._idea = []
        if slots[0].turn_bar == 0 and slots[0].turn_bars > LONGEST_TRADE_BARS and len(slots) == len(pointers):
            sketch, measures = self._opening(pointers, slots, starts, manner)
        else:
            sketch, measures = (
                sketch_of_bars(self._soloist, pointers, slots, manner.tempo_bpm),
                [*pointers[: len(slots)]],
            )
            for bar in range(len(slots)):
                sketch = self._recalled(sketch, measures, bar, starts, changes, manner)
            sketch = self._with_head(sketch, measures, starts, slots, manner)
            if self._soloist.licks and None not in measures:
                sketch = self._with_licks(sketch, measures, starts, changes, manner)
        self._section_ended = slots[-1].ends_section
        return landed(sketch, slots[-1]), measures

    def opening_of(self, phrase: int, tempo_bpm: float) -> Cue:
        soloist = self._soloist
        return sketch_of_genes(
            soloist.measures[soloist.phrases[phrase].genes[0]].genes, firmness_of(soloist, tempo_bpm)
        )[0]

    def remember(self, line: Line) -> None:
        """Keeps the idea as it was really played."""
        if stated := [note for note in line.notes if note.beat < self._stating_until]:
            self._idea = figures.motif_of(stated)

    def _opening(
        self, pointers: Sequence[int], slots: Sequence[Slot], starts: list[int], manner: Manner
    ) -> tuple[Sketch, list[int | None]]:
        """The idea, a breath, the idea on other notes, and a line that sets out from it."""
        size = SUNG_IDEA_NOTES if manner.sustain > 1 else IDEA_NOTES
        idea, *others = sorted(
            pointers, key=lambda index: abs(len(heights_of(self._soloist.measures[index].genes)) - size)
        )
        cues = sketch_of_genes(fitted(self._soloist.measures[idea].genes, starts[1]))
        self._idea_measure, self._stating_until = idea, slots[1].start_beat
        if cues[-1].heights or self._rng.random() < 0.3:  # It has no room for a breath, or goes on a little.
            measures = [idea, others[0], idea, others[1]]
            sketch = overlaid(
                sketch_of_bars(self._soloist, measures, slots, manner.tempo_bpm), [BREATH] * 2, max(starts[2] - 2, 0)
            )
            return echoed(sketch, starts[2], starts[3] - starts[2], starts[2]), [*measures]
        measures = [idea, idea, *others[:2]]
        sketch = echoed(
            sketch_of_bars(self._soloist, measures, slots, manner.tempo_bpm),
            starts[1],
            starts[2] - starts[1],
            starts[1],
        )
        return echoed(sketch, starts[2], starts[1] // 2, starts[2] - starts[1]), [*measures]

    def _recalled(
        self, sketch: Sketch, measures: list[int | None], bar: int, starts: list[int], changes: Changes, manner: Manner
    ) -> Sketch:
        """A section may open with the idea, changed, and any bar may say again what was just said."""
        rng, start, beats = self._rng, starts[bar], starts[bar + 1] - starts[bar]
        insistence = exp(RIFF_GROWTH * manner.leanings[HABITS.index("riffs")])
        opens_section = changes.slots[bar - 1].ends_section if bar else self._section_ended
        if opens_section and len(self._idea) > 1 and rng.random() < RETURN_CHANCE * insistence:
            measures[bar] = self._idea_measure
            return overlaid(sketch, figures.shaped(rng.choice(figures.DEVELOPMENTS)(self._idea)), start)
        chords = len(set(changes.span[2 * max(start - beats, 0) : 2 * (start + beats)]))
        if bar and rng.random() < min(RIFF_CHANCE * insistence * (1 + (chords != 2)), MOST_RIFF_CHANCE):
            # Quick changes are met with one small cell for each chord, and a vamp with longer ideas.
            ago = rng.choice([1, 2, 2, beats] if chords > 2 else [1, 2, 3, beats, start - starts[max(bar - 2, 0)]])
            if (
                sum(len(cue.heights) for cue in sketch[max(start - ago, 0) : min(start - ago + beats, start)])
                >= min(ago + 1, 3)
                and ago <= start
            ):
                measures[bar] = measures[bar - (2 if ago > beats and bar > 1 else 1)]
                return echoed(sketch, start, beats, ago)
        return sketch

    def _with_licks(
        self, sketch: Sketch, measures: list[int | None], starts: list[int], changes: Changes, manner: Manner
    ) -> Sketch:
        """A second one may come before the first."""
        free_beats = changes.beats - 2 * ends_turn(changes.slots[-1])
        for chance in LICK_CHANCES:
            if self._rng.random() > chance or not (placed := self._licks.placed(sketch, changes, manner, free_beats)):
                break
            beat, cues = placed
            for bar, (start, end) in enumerate(pairwise(starts)):
                if 2 * (min(end, beat + len(cues)) - max(start, beat)) > end - start:
                    measures[bar] = None
            sketch, free_beats = overlaid(sketch, [BREATH, *cues], beat - 1), beat - 2
        return sketch

    def _with_head(
        self, sketch: Sketch, measures: list[int | None], starts: list[int], slots: Sequence[Slot], manner: Manner
    ) -> Sketch:
        """Now and then the melody shows through, in its own place and a freer rhythm."""
        chart, first, bars = self._chart, slots[0], min(QUOTE_BARS, len(slots))
        chance = SUNG_QUOTE_CHANCE if manner.sustain > 0.5 else QUOTE_CHANCE
        if not chart or first.number < self._quoted_bar + BARS_BETWEEN_QUOTES or self._rng.random() > chance:
            return sketch
        own_place = not chart.solo_bars  # Over other changes, only the shape of its opening will do.
        start, beats = first.chart_beat * own_place, starts[bars]
        melody = [replace(n, beat=n.beat - start) for n in chart.melody if 0 <= n.beat - start < beats]
        if len(melody) < QUOTE_NOTES:
            return sketch
        self._quoted_bar, measures[:bars] = first.number, [None] * bars
        if not own_place:
            return overlaid(sketch, figures.shaped(figures.motif_of(melody)), 0)
        notes: list[BeatNote] = figures.in_range(melody, first.semitones, self._compass, manner.centre)
        return overlaid(sketch, sketch_of_notes(notes, beats, USUAL, exact=True), 0)
