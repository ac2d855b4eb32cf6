"""The shape of a solo: it states an idea, comes back to it changed, builds, and ends."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from sideman.music.choruses import LONGEST_TRADE_BARS
from sideman.music.slot import Slot
from sideman.players.genjam.characters import CHARACTERS
from sideman.players.genjam.genome import MeasureGenes, fitted, heights_of
from sideman.players.genjam.mood import Mood
from sideman.players.genjam.mutations import invert, transpose
from sideman.players.genjam.sketch import Stroke, silenced
from sideman.players.genjam.soloist import Soloist

IDEA_NOTES = 5  # The best size for an idea that a listener is to remember.
RETURN_CHANCE = 0.55  # That the idea opens a section.
RIFF_CHANCE = 0.12  # That any bar says again what was just said.
MOST_RIFF_CHANCE = 0.5
LAST_BREATH_BEATS = 1.5


class Story:
    def __init__(self, soloist: Soloist, rng: Random) -> None:
        self._genes = [measure.genes for measure in soloist.measures]
        self._riffs = CHARACTERS[soloist.character].riffs
        self._rng = rng
        self._idea: int | None = None
        self._section_ended = False
        self._said: deque[tuple[int, MeasureGenes]] = deque(maxlen=2)
        self.mood = Mood()

    def tell(self, phrase: Sequence[int], slots: Sequence[Slot]) -> list[tuple[int, MeasureGenes]]:
        """For each bar, the measure that is played there and its genes as they are played."""
        rng = self._rng
        bars = [(index, self._genes[index]) for index in phrase[: len(slots)]]
        if slots[0].turn_bar == 0:
            self._idea = None
            self._said.clear()
            self.mood = Mood.drawn(self._riffs, rng)
        if opens_solo(slots):
            self._idea = min(phrase, key=lambda index: abs(len(heights_of(self._genes[index])) - IDEA_NOTES))
            others = [bar for bar in bars if bar[0] != self._idea] or bars
            stated = (self._idea, self._genes[self._idea])
            bars = [stated, others[0], (self._idea, transpose(stated[1], rng)), others[-1]][: len(slots)]
        else:
            for place, slot in enumerate(slots):
                if self._idea is not None and self._section_ended and rng.random() < RETURN_CHANCE * self._riffs:
                    bars[place] = (self._idea, rng.choice((transpose, transpose, invert))(self._genes[self._idea], rng))
                elif len(set(self._said)) > 1 and rng.random() < min(RIFF_CHANCE * self.mood.riffs, MOST_RIFF_CHANCE):
                    bars[place] = rng.choice(self._said)
                self._said.append(bars[place])
                self._section_ended = slot.ends_section
        self._section_ended = slots[-1].ends_section
        return [(index, fitted(genes, slot.bar.meter.beats)) for (index, genes), slot in zip(bars, slots, strict=True)]


def opens_solo(slots: Sequence[Slot]) -> bool:
    return slots[0].turn_bar == 0 and slots[0].turn_bars > LONGEST_TRADE_BARS


def punctuated(strokes: list[Stroke], slots: Sequence[Slot]) -> list[Stroke]:
    """A breath before the opening idea is said again, and a last note that lands before the turn is over."""
    if opens_solo(slots) and len(slots) > 2:
        strokes = silenced(strokes, slots[2].start_beat - LAST_BREATH_BEATS, slots[2].start_beat)
    last = slots[-1]
    if last.turn_bar == last.turn_bars - 1:
        latest = last.end_beat - LAST_BREATH_BEATS
        landed = silenced(strokes, latest + 0.1, last.end_beat)
        if landed and landed[-1].end_beat > latest:
            landed[-1] = replace(landed[-1], length_beats=last.end_beat - 0.5 - landed[-1].beat)
        return landed or strokes
    return strokes
