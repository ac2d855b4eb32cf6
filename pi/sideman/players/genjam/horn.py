"""Genes in, sound out. A classic soloist plays them to the letter; a full one paces, voices and phrases them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random
from statistics import fmean, median

from sideman.music.body import Body
from sideman.music.feel import offbeat_in
from sideman.music.notes import BeatNote
from sideman.music.slot import Slot
from sideman.players.genjam import pace
from sideman.players.genjam.characters import CHARACTERS
from sideman.players.genjam.decoding import pitch_of
from sideman.players.genjam.development import displaced, echoed, with_pickup
from sideman.players.genjam.genome import MeasureGenes, note_at
from sideman.players.genjam.habits import Contour
from sideman.players.genjam.harmony import Changes
from sideman.players.genjam.line import FULL_RANGE, Aim, Voice
from sideman.players.genjam.mood import Mood
from sideman.players.genjam.phrasing import Touch, lay_back_beats, plainly
from sideman.players.genjam.recall import Recall
from sideman.players.genjam.sketch import TINY_BEATS, Stroke, joined, sketch
from sideman.players.genjam.soloist import Soloist
from sideman.players.genjam.story import punctuated
from sideman.players.genjam.training.critic import appeal, weights_of
from sideman.players.genjam.training.steering import steering_of

TAKES = 3
OCTAVE = 12
FASTEST_NOTES_PER_S = 15.5
EASY_NOTES_PER_S = 10.0  # Each phrase's own limit lies between these two.
ROBOT_NOTES_PER_S = 8.0
TURN_CHANCE = 0.7  # That a phrase keeps its triplets all the same: a turn lies well under the fingers.
LINGERING = 0.15  # The share of eighths that a liking for long notes takes out.
USUAL_ENERGY = 0.6
BUILD_SEMITONES, BUILD_VELOCITY, BUILD_BUSY = 9.0, 42.0, 0.7  # From no energy to all.
USUAL_VELOCITY = 86
DYNAMICS_BEATS = 2.0  # An answer follows the call's loudness, smoothed over about this long.


@dataclass(frozen=True, slots=True)
class Passage:
    """Notes as they were written, with their pitches, and as they are played."""

    strokes: tuple[Stroke, ...] = ()
    notes: tuple[BeatNote, ...] = ()

    def until(self, beat: float) -> "Passage":
        count = sum(note.beat < beat for note in self.notes)
        return Passage(self.strokes[:count], self.notes[:count])


@dataclass(frozen=True, slots=True)
class Delivery:
    aim: Aim
    level_at: Callable[[float], float]  # Velocity at a beat.
    legato: float | None = None  # None is the character's own.


class Horn:
    def __init__(self, soloist: Soloist, feel: str, lowest: int | None, highest: int | None, body: Body | None):
        self._soloist = soloist
        self._classic, self._feel, self._body = soloist.classic, feel, body
        self._character = character = CHARACTERS[soloist.character]
        # One end that was given wins over the character's other end.
        self.lowest = lowest if lowest is not None else max(min(character.lowest, (highest or 127) - OCTAVE), 0)
        self.highest = highest if highest is not None else min(max(character.highest, self.lowest + OCTAVE), 127)
        pitches = tuple(range(self.lowest, self.highest + 1))
        if body and not self._classic:
            pitches, self.lowest, self.highest = body.bars, body.bars[0], body.bars[-1]
        self._voice = Voice(character, pitches, body, steering_of(soloist))
        self._contour = Contour(character)
        self._changes = Changes()
        self._recall = Recall()
        self._slots: Sequence[Slot] = ()
        self._tempo_bpm = 0.0

    def read(self, slots: Sequence[Slot], tempo_bpm: float) -> None:
        """Turn to the bars that are played next."""
        if slots != self._slots:
            self._changes.read(slots)
        self._slots, self._tempo_bpm = slots, tempo_bpm

    def offbeat_at(self, beat: float) -> float:
        return offbeat_in(self._slot_at(beat).bar.meter, self._feel, self._tempo_bpm)

    def delivery(self, mood: Mood) -> Delivery:
        """Higher and louder as the solo builds."""
        lift = (mood.semitones + BUILD_SEMITONES * self._build()) * min((self.highest - self.lowest) / FULL_RANGE, 1)
        centre = (self.lowest + self.highest) / 2 + lift
        return Delivery(
            Aim(centre, mood.daring + self._build(), mood.blue, mood.insistence, mood.ahead_beats),
            lambda beat: USUAL_VELOCITY + BUILD_VELOCITY * (self._slot_at(beat).energy - USUAL_ENERGY),
        )

    def delivery_like(self, heard: Sequence[BeatNote], beats_later: float) -> Delivery:
        """In the human's register or an octave of it, with their swells and fades, as clipped or smooth as they."""
        middle, theirs = (self.lowest + self.highest) / 2, median(note.pitch for note in heard)
        centre = theirs + OCTAVE * round((middle - theirs) / (1.5 * OCTAVE))
        margin = (self.highest - self.lowest) / 5

        def level_at(beat: float) -> float:
            nearness = [1 / (1 + ((note.beat + beats_later - beat) / DYNAMICS_BEATS) ** 4) for note in heard]
            return fmean([note.velocity for note in heard], nearness)

        held = [a.length_beats / (b.beat - a.beat) for a, b in pairwise(heard) if 0.2 < b.beat - a.beat < 0.8]
        legato = min(max(median(held), 0.45), 0.98) if held else None
        return Delivery(Aim(min(max(centre, middle - margin), middle + margin)), level_at, legato=legato)

    def recite(self, measures: Sequence[MeasureGenes], held_over_beats: float) -> Passage:
        """A classic phrase. The next one may begin with holds, through which the last note lasts."""
        strokes = sketch(measures, self._slots)
        if strokes and strokes[-1].end_beat == self._slots[-1].end_beat:
            strokes[-1] = replace(strokes[-1], length_beats=strokes[-1].length_beats + held_over_beats)
        return self._to_the_letter(strokes)

    def improvise(
        self,
        measures: Sequence[MeasureGenes],
        mood: Mood,
        last: Passage,
        rng: Random,
        tries: Callable[[int], Iterable[int]],
    ) -> Passage:
        """A full soloist's phrase, going on from the `last`.

        Genes leave the notes and the pace partly open, so a soloist that has a critic tries a few ways:
        as many as `tries` has time for.
        """
        remembered, takes = self._recall, []
        for _ in tries(TAKES if weights_of(self._soloist) else 1):
            self._recall = Recall(remembered)
            takes.append((self._take(measures, mood, last, rng), self._recall))
        passage, self._recall = max(takes, key=lambda take: appeal(self._soloist, take[0].notes, self._slots))
        return passage

    def _take(self, measures: Sequence[MeasureGenes], mood: Mood, last: Passage, rng: Random) -> Passage:
        slots, before = self._slots, last.strokes[-1:]
        strokes = self._paced(joined(sketch(measures, slots), slots, before, self._contour, rng), mood, rng)
        strokes = punctuated(echoed(displaced(strokes, slots, rng), last.strokes, mood.riffs, rng), slots)
        if not self._body:  # An arm needs more notice than a pickup leaves it.
            triplets = self._finest_division(EASY_NOTES_PER_S) >= 3
            strokes = with_pickup(strokes, slots[0].start_beat, before[0].end_beat if before else -1, triplets, rng)
        return self._play(strokes, before, self.delivery(mood), rng)

    def reply(
        self, measures: Sequence[MeasureGenes], delivery: Delivery, fixed: Passage, rng: Random, own_idea: bool = False
    ) -> Passage:
        """A turn in a trade, going on from the part of it that is `fixed`."""
        strokes = sketch(measures, self._slots)
        if own_idea and not self._classic:
            strokes = punctuated(joined(strokes, self._slots, (), self._contour, rng), self._slots)
        strokes = pace.thinned(strokes, self._finest_division(FASTEST_NOTES_PER_S))
        before = fixed.strokes[-1:]
        strokes = [stroke for stroke in strokes if not before or stroke.beat > before[0].end_beat - TINY_BEATS]
        rest = self._play(strokes, before, delivery, rng, entrance_beat=self._slots[0].start_beat)
        clear = sum(note.beat < fixed.notes[-1].end_beat for note in rest.notes) if before else 0
        return Passage(fixed.strokes + rest.strokes[clear:], fixed.notes + rest.notes[clear:])

    def accompany(self, genes: MeasureGenes, delivery: Delivery, last: Passage, rng: Random) -> Passage:
        before = last.strokes[-1:]
        strokes = joined(sketch([genes], self._slots), self._slots, before, self._contour, rng)
        return self._play(strokes, before, delivery, rng)

    def _paced(self, strokes: list[Stroke], mood: Mood, rng: Random) -> list[Stroke]:
        busy = mood.busy + BUILD_BUSY * self._build()
        finest = self._finest_division(rng.uniform(EASY_NOTES_PER_S, FASTEST_NOTES_PER_S))
        if rng.random() < TURN_CHANCE:
            finest = max(finest, min(self._finest_division(FASTEST_NOTES_PER_S), 3))
        runs = (pace.double_time_share(self._tempo_bpm) + busy / 2) * self._character.sixteenths if finest >= 4 else 0
        strokes = pace.gathered(pace.spaced(pace.thinned(strokes, finest), -2 * busy, rng))
        long_notes = self._character.long_notes
        shed = (pace.hurry(self._tempo_bpm) - busy) * min(long_notes, 1) + LINGERING * max(long_notes - 1, 0)
        strokes = pace.eased(strokes, shed, mood.pushes, rng)
        eighths = 2 * busy / long_notes
        strokes = pace.filled(strokes, eighths, runs, self._tempo_bpm, self._contour, rng)
        triplets = (mood.triplets + pace.double_time_share(self._tempo_bpm) / 2) * self._character.triplets
        return pace.turned(strokes, triplets * (finest >= 3), self._contour, rng)

    def _play(
        self,
        strokes: list[Stroke],
        before: Sequence[Stroke],
        delivery: Delivery,
        rng: Random,
        entrance_beat: float | None = None,
    ) -> Passage:
        """`before` is the note that the line goes on from, if there is one."""
        if self._classic:
            return self._to_the_letter(strokes)
        line = [*before, *strokes]
        pitches = self._voice.sing(line, self._changes, delivery.aim, self._recall, 60 / self._tempo_bpm, rng)
        voiced = list(zip(strokes, pitches[len(before) :], strict=True))
        written = [BeatNote(stroke.beat, stroke.length_beats, pitch) for stroke, pitch in voiced]
        late = 0.0 if self._body else lay_back_beats(self._tempo_bpm, self._character.lay_back)
        legato = delivery.legato or self._character.legato
        touch = Touch(self.offbeat_at, delivery.level_at, late, legato, entrance_beat)
        return Passage(tuple(replace(stroke, pitch=pitch) for stroke, pitch in voiced), tuple(touch.play(written, rng)))

    def _to_the_letter(self, strokes: list[Stroke]) -> Passage:
        written = []
        for stroke in strokes:
            chord = self._changes.at(stroke.beat)[1].chord
            pitch = pitch_of(note_at(stroke.height), chord, self.lowest, self.highest)
            pitch = self._body.fold(pitch, chord.scale) if self._body else pitch
            written.append(BeatNote(stroke.beat, stroke.length_beats, pitch))
        return Passage(tuple(strokes), tuple(plainly(written, self.offbeat_at)))

    def _finest_division(self, notes_per_s: float) -> float:
        """Of a beat. One that is written in three has no sixteenths."""
        finest = min(notes_per_s, ROBOT_NOTES_PER_S if self._body else notes_per_s) * 60 / self._tempo_bpm
        return min(finest, 3) if any(slot.bar.meter.compound for slot in self._slots) else finest

    def _build(self) -> float:
        return fmean(slot.energy for slot in self._slots) - USUAL_ENERGY

    def _slot_at(self, beat: float) -> Slot:
        return next((slot for slot in self._slots if beat < slot.end_beat), self._slots[-1])
