"""The full soloist: genes give each bar its idea, and a search with the model of lines plays it over the changes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from random import Random
from statistics import fmean, median

from sideman.music.meter import PHRASE_BARS
from sideman.music.notes import BeatNote
from sideman.music.quantise import BeatGrids, quantise
from sideman.music.slot import Slot
from sideman.players.genjam.characters import CHARACTERS
from sideman.players.genjam.counterline import clear_register, counter_measure
from sideman.players.genjam.critic.opinions import appeal, weights_of
from sideman.players.genjam.critic.steering import liking_of, register_of
from sideman.players.genjam.genes.encoding import FULL_GRIDS
from sideman.players.genjam.genes.genome import fitted
from sideman.players.genjam.interpret.answers import answer_sketch, contrast_of
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.interpreter import Interpreter, Line
from sideman.players.genjam.interpret.manner import Manner
from sideman.players.genjam.interpret.mood import Mood, leaning_row
from sideman.players.genjam.interpret.phrasing import SOLO_VELOCITY, Touch
from sideman.players.genjam.interpret.sketch import FIRM, FIXED, Sketch, overlaid, sketch_of_genes, sketch_of_notes
from sideman.players.genjam.interpret.story import Story, landed, sketch_of_bars
from sideman.players.genjam.played import Engagement, PlayedBar, ends_turn, played_bars
from sideman.players.genjam.soloist import Soloist
from sideman.players.genjam.training.choice import PhraseChooser

ANSWER_BUSY = 1.0  # A short turn has no use for the ideas that are mostly rest.
COUNTER_VELOCITY = 0.8  # As a share of the human's.
COUNTER_LEANINGS = {"outside notes": -3.0, "blue notes": -1.0, "repeated notes": -1.0}
Steps = Callable[[int], Iterable[int]]


class FullPlayer:
    def __init__(self, soloist: Soloist, engagement: Engagement, rng: Random) -> None:
        self._soloist, self._feel = soloist, engagement.feel
        character, chart = CHARACTERS[soloist.character], engagement.chart
        self._character = replace(character, lay_back=0.0) if engagement.body else character
        # One seed must not open every tune with the same ideas.
        tune = (chart.title, [change.chord.symbol for bar in chart.bars for change in bar.changes]) if chart else ""
        self._rng = rng = Random(f"{rng.random()} {tune}")
        self._compass = Compass(engagement.lowest, engagement.highest, engagement.body)
        self._interpreter = Interpreter(self._compass, engagement.feel, liking_of(soloist))
        self._mood = self._own_mood = Mood.of(soloist, register_of(soloist))
        self._chooser = PhraseChooser(soloist, rng)
        self._story = Story(soloist, self._compass, chart, rng)
        self._next_phrase: int | None = None
        self._past = Line()  # Its own playing, or the call that it is answering.
        self._answering, self._answered = -1.0, Line()  # The first beat of the latest answer, and its notes so far.
        self._phrases: list[int] = []  # Those that the latest answer drew on.

    def solo(self, slots: Sequence[Slot], tempo_bpm: float, steps: Steps) -> list[PlayedBar]:
        if slots[0].turn_bar == 0:
            self._mood, self._next_phrase = self._own_mood.varied(self._rng), None
        changes = self._interpreter.changes(slots, self._past)
        manner = self._mood.manner(changes, self._compass, self._feel, tempo_bpm)
        busy = self._mood.busy(changes, self._feel, tempo_bpm)
        phrase = self._chooser.next(busy) if self._next_phrase is None else self._next_phrase
        sketch, measures = self._story.tell(phrase, changes, manner)
        self._next_phrase = None if ends_turn(slots[-1]) else self._chooser.next(busy)
        if self._next_phrase is not None:
            sketch.append(self._story.opening_of(self._next_phrase, tempo_bpm))
        line = self._best(sketch, changes, self._past, manner, Random(self._rng.random()), steps)
        self._story.remember(line)
        self._past = line.after(self._past)
        notes = Touch.of(self._character, slots, self._feel, tempo_bpm).play(line.notes, self._rng)
        return played_bars(notes, slots, measures, phrase, tempo_bpm)

    def answer(
        self,
        heard: Sequence[BeatNote],
        call_slots: Sequence[Slot],
        slots: Sequence[Slot],
        tempo_bpm: float,
        wanted_beats: tuple[float, float],
        rng: Random,
        steps: Steps,
    ) -> list[BeatNote]:
        """Takes up a figure of the call and goes on with ideas of its own. After silence there are only those."""
        changes, compass = Changes(slots), self._compass
        start_beat = changes.start_beat
        touch = replace(Touch.of(self._character, slots, self._feel, tempo_bpm), entrance_beat=start_beat)
        manner = self._mood.manner(changes, compass, self._feel, tempo_bpm)
        call = quantise(heard, BeatGrids(touch.offbeat_at(start_beat), FULL_GRIDS)).notes
        if call:
            theirs, margin = median(note.pitch for note in call), (compass.highest - compass.lowest) / 6
            octaves = 12 * round((compass.middle - theirs) / 12)
            call = [BeatNote(note.beat, note.length_beats, note.pitch + octaves) for note in call]
            manner = replace(
                manner, centre=min(max(theirs + octaves, compass.middle - margin), compass.middle + margin)
            )
            touch = touch.like(heard, start_beat - call_slots[0].start_beat)
        busy = contrast_of(call, call_slots[-1].end_beat - call_slots[0].start_beat, rng)
        manner = replace(manner, leanings=manner.leanings + leaning_row({"notes": busy / 2}))
        if self._answering != start_beat:
            self._answering, self._answered = start_beat, Line()
            self._phrases = [self._chooser.next(busy + ANSWER_BUSY) for _ in slots[::PHRASE_BARS]]
        pointers = [index for phrase in self._phrases for index in self._soloist.phrases[phrase].genes]
        own = sketch_of_bars(self._soloist, pointers, slots, tempo_bpm)

        # It goes on from the bar line at which it stopped, or else plays its opening again up to the wanted beats.
        (from_beat, until_beat), earlier = wanted_beats, self._answered
        goes_on = from_beat == earlier.end_beat
        part = [
            slot for slot in slots if slot.start_beat < until_beat and not (goes_on and slot.start_beat < from_beat)
        ]
        if not part:
            return []
        first, last = (round(beat - start_beat) for beat in (part[0].start_beat, part[-1].end_beat))
        kept = [replace(note, beat=note.beat - start_beat) for note in earlier.notes]
        opening = sketch_of_notes(
            kept, ceil(from_beat - start_beat) if earlier.cells and not goes_on else 0, FIXED, exact=True
        )
        sketch = answer_sketch(call, own, busy, changes, compass, manner.centre, rng)
        sketch = overlaid(landed(sketch, slots[-1]), opening, 0)[first : last + 1]
        past = earlier if goes_on else Line(tuple(note for note in call if note.beat < start_beat))
        line = self._best(sketch, self._interpreter.changes(part, past), past, manner, rng, steps)
        self._answered = line.after(earlier if goes_on else Line())
        return touch.play(line.notes, self._rng)

    def counter(self, heard: Sequence[BeatNote], slot: Slot, tempo_bpm: float) -> list[BeatNote]:
        touch = Touch.of(self._character, [slot], self._feel, tempo_bpm)
        genes = counter_measure(heard, slot, touch.offbeat_at(slot.start_beat), self._rng)
        centre = clear_register(heard, self._compass.lowest, self._compass.highest)
        manner = Manner(tempo_bpm, leaning_row(COUNTER_LEANINGS), centre, finest=2, straying=3)
        sketch = list(sketch_of_genes(fitted(genes, slot.bar.meter.beats), FIRM))
        changes = self._interpreter.changes([slot], self._past)
        (line,) = self._interpreter.lines([sketch], changes, self._past, manner, self._rng)
        self._past = line.after(self._past)
        level = COUNTER_VELOCITY * (fmean(note.velocity for note in heard) if heard else SOLO_VELOCITY)
        return replace(touch, level_at=lambda _: level).play(line.notes, self._rng)

    def _best(
        self,
        sketch: Sketch,
        changes: Changes,
        past: Line,
        manner: Manner,
        rng: Random,
        steps: Steps,
    ) -> Line:
        """Genes leave the notes partly open. If there is time, the critic chooses among them bar by bar."""
        judges, line = (None, partial(appeal, self._soloist)), Line()
        for step in steps(1 + bool(weights_of(self._soloist))):
            (line,) = self._interpreter.lines([sketch], changes, past, manner, rng, judge=judges[step])
        return line
