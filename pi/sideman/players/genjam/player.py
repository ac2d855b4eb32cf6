"""GenJam on the bandstand: it solos, answers and plays along. Notes are final, in the performance's beats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from math import inf
from random import Random
from statistics import fmean, median

from sideman.music.body import Body
from sideman.music.notes import BeatNote
from sideman.music.slot import Slot
from sideman.players.genjam.chase import developed, entering, mutated
from sideman.players.genjam.counterline import clear_register, counter_measure
from sideman.players.genjam.encoding import encode
from sideman.players.genjam.genome import HOLD, PHRASE_BARS, MeasureGenes, events_of, heights_of
from sideman.players.genjam.horn import USUAL_VELOCITY, Delivery, Horn, Passage
from sideman.players.genjam.line import Aim
from sideman.players.genjam.played import PlayedBar
from sideman.players.genjam.soloist import Soloist
from sideman.players.genjam.story import Story
from sideman.players.genjam.training.choice import PhraseChooser
from sideman.players.genjam.training.critic import appeal, weights_of
from sideman.players.thinking import Think, unhurried

CANDIDATE_ANSWERS = 4
PICKUP_BEATS = 2
CALL_REACH = 16  # Semitones either side of its middle within which a call is heard without being squashed.
COUNTER_VELOCITY = 0.8  # As a share of the human's.


@dataclass(frozen=True, slots=True)
class _Answered:
    """An answer that may yet be revised."""

    slot_number: int
    seed: int
    passage: Passage


class GenJam:
    def __init__(
        self,
        soloist: Soloist,
        rng: Random,
        feel: str,
        lowest: int | None = None,
        highest: int | None = None,
        body: Body | None = None,
    ) -> None:
        """`lowest` and `highest` override the soloist's own range. With a `body`, the robot plays the part."""
        self.soloist = soloist
        self.played: dict[int, PlayedBar] = {}  # Solo bars, by slot number.
        self._rng = rng
        self._horn = Horn(soloist, feel, lowest, highest, body)
        self._chooser = PhraseChooser(soloist, rng)
        self._next_phrase = self._chooser.next()
        self._story = Story(soloist, rng)
        self._last = Passage()
        self._answered: _Answered | None = None

    def solo(
        self, slots: Sequence[Slot], tempo_bpm: float, think: Think = unhurried, deadline_s: float = inf
    ) -> list[BeatNote]:
        """One phrase over the next one to four bars. It may start up to a beat early."""
        phrase, self._next_phrase = self._next_phrase, self._chooser.next()
        pointers = self.soloist.phrases[phrase].genes
        self._horn.read(slots, tempo_bpm)
        if self.soloist.classic:
            bars = [(index, self.soloist.measures[index].genes) for index in pointers[: len(slots)]]
            self._last = self._horn.recite([genes for _, genes in bars], self._held_over_beats(slots[-1]))
        else:
            bars = self._story.tell(pointers, slots)
            measures, tries = [genes for _, genes in bars], partial(think, deadline_s)
            self._last = self._horn.improvise(measures, self._story.mood, self._last, self._rng, tries)
        for slot, (measure, _) in zip(slots, bars, strict=True):
            notes = tuple(note for note in self._last.notes if slot.start_beat <= note.beat < slot.end_beat)
            self.played[slot.number] = PlayedBar(slot, measure, phrase, notes)
        return list(self._last.notes)

    def answer(
        self,
        heard: Sequence[BeatNote],
        call_slots: Sequence[Slot],
        slots: Sequence[Slot],
        tempo_bpm: float,
        from_beat: float,
        think: Think = unhurried,
        deadline_s: float = inf,
    ) -> list[BeatNote]:
        """A whole turn in reply to `heard`. Asked again for the same slots, it keeps what lies before `from_beat`."""
        earlier = self._answered if self._answered and self._answered.slot_number == slots[0].number else None
        self._horn.read(slots, tempo_bpm)
        reply = self._replier(heard, call_slots, slots, earlier.passage.until(from_beat) if earlier else Passage())
        if earlier:
            seed, passage = earlier.seed, reply(Random(earlier.seed))
        else:
            # One draw however many candidates there is time for, so that a hurried answer changes no later one.
            seed = self._rng.getrandbits(32)
            count = CANDIDATE_ANSWERS if weights_of(self.soloist) else 1
            candidates = {seed + step: reply(Random(seed + step)) for step in think(deadline_s, count)}
            if len(candidates) > 1:
                seed = max(candidates, key=lambda key: appeal(self.soloist, candidates[key].notes, slots))
            passage = candidates[seed]
        self._answered = _Answered(slots[0].number, seed, passage)
        self._last = passage
        return [note for note in passage.notes if note.beat >= from_beat]

    def counter(self, heard: Sequence[BeatNote], slot: Slot, tempo_bpm: float) -> list[BeatNote]:
        """One bar of a quiet second line, from the human's last few bars."""
        horn = self._horn
        horn.read([slot], tempo_bpm)
        genes = counter_measure(heard, slot, horn.offbeat_at(slot.start_beat), self._rng)
        level = COUNTER_VELOCITY * (fmean(note.velocity for note in heard) if heard else USUAL_VELOCITY)
        delivery = Delivery(Aim(clear_register(heard, horn.lowest, horn.highest), daring=-3.0), lambda _: level)
        self._last = horn.accompany(genes, delivery, self._last, self._rng)
        return list(self._last.notes)

    def _replier(
        self, heard: Sequence[BeatNote], call_slots: Sequence[Slot], slots: Sequence[Slot], fixed: Passage
    ) -> Callable[[Random], Passage]:
        """Listen once, and return what makes one candidate answer from a generator."""
        horn, classic = self._horn, self.soloist.classic
        start_beat, bars = call_slots[0].start_beat, [slot.bar for slot in call_slots]
        heard = [note for note in heard if start_beat - PICKUP_BEATS <= note.beat < call_slots[-1].end_beat]
        middle = round(median(note.pitch for note in heard)) if heard else horn.lowest
        reach = (horn.lowest, horn.highest) if classic else (middle - CALL_REACH, middle + CALL_REACH)
        offbeat = horn.offbeat_at(slots[0].start_beat)
        lead_in, *call = encode(heard, bars[:1] + bars, start_beat - bars[0].meter.beats, classic, offbeat, *reach)
        if not any(map(heights_of, call)):
            own = self._own_idea(len(slots))
            delivery = horn.delivery(self._story.mood)
            return lambda rng: horn.reply(own, delivery, fixed, rng, own_idea=True)
        pickup = lead_in[-PICKUP_BEATS:] if heights_of(lead_in[-PICKUP_BEATS:-1]) else lead_in[-1:]
        delivery = horn.delivery_like(heard, slots[0].start_beat - start_beat)
        if classic:
            return lambda rng: horn.reply(mutated(call, len(slots), rng), delivery, fixed, rng)
        return lambda rng: horn.reply(developed(call, pickup, len(slots), rng), delivery, fixed, rng)

    def _held_over_beats(self, last: Slot) -> float:
        """How long the holds last that open the next classic phrase, if the solo goes on."""
        opening = self.soloist.measures[self.soloist.phrases[self._next_phrase].genes[0]].genes
        holds = len(list(takewhile(HOLD.__eq__, events_of(opening))))
        return min(holds / 2, last.bar.meter.beats) if last.turn_bar < last.turn_bars - 1 else 0.0

    def _own_idea(self, bars: int) -> list[MeasureGenes]:
        phrases = [self.soloist.phrases[self._chooser.next()] for _ in range(0, bars, PHRASE_BARS)]
        measures = [self.soloist.measures[index].genes for phrase in phrases for index in phrase.genes][:bars]
        return measures if self.soloist.classic else entering(measures)
