"""The pianist: states each chord in the feel's rhythms, answers in the gaps, and now and then lays out.

A rhythm's letters: x is both hands, l the left and r the right. A montuno has o for octaves and i for the notes
between. A chord struck on the offbeat before a change is the new chord, early.
"""

from dataclasses import dataclass, replace
from math import exp
from random import Random

from sideman.music.harmony.chord import NO_CHORD
from sideman.music.harmony.meaning import Meaning
from sideman.music.notes import BeatNote
from sideman.music.slot import Turn
from sideman.players.band.choosing import PatternChooser
from sideman.players.band.cue import BarCue, Cell
from sideman.players.band.patterns import PatternStep
from sideman.players.band.voice_leading import VoiceLeader
from sideman.players.band.voicing import Voicing

VELOCITY, STAB_ACCENT, MAKING_ROOM, TOP_VOICE = 72, 6, 7, 6
RELEASE_BEATS = 0.06
FAST_BPM = 220
LATEST_BEATS = 1.5  # How long a new chord may wait to be stated.
PASSING_BEATS = 2  # Behind a human, so short a chord in the middle of a bar may be left to the bass.
PEDALLED_BEATS = 1.4  # A shorter chord is played dry.
RESTING_BARS, HOTTEST_REST = (4, 8, 8), 0.72
ANSWER_LIFT = 5


@dataclass(frozen=True, slots=True)
class Hit:
    beat: float
    end: float
    meaning: Meaning
    letter: str = "x"


class Pianist:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._patterns, self.voices = PatternChooser[str](rng), VoiceLeader(rng)
        self._stated = NO_CHORD
        self._free_beat = 0.0  # When the hands come off an early chord that was held over the bar line.
        self._resting_bars = 0
        self._may_rest = False  # Never at the start, nor twice running.
        self.resting = False
        self.pedalled: list[tuple[float, float]] = []  # From and to, in the performance's beats.

    def bar(self, cue: BarCue) -> list[BeatNote]:
        if self._rests(cue):
            self._stated = NO_CHORD
            return []
        notes = []
        for hit in self._hits(cue):
            velocity = VELOCITY + STAB_ACCENT * (hit.end - hit.beat <= 0.7) - MAKING_ROOM * cue.busy
            notes += self.strike(cue, hit, velocity + self._rng.gauss(0, 4))
            self._free_beat = cue.slot.start_beat + hit.end / cue.rate
        return notes

    def strike(self, cue: BarCue, hit: Hit, velocity: float, lift: int = 0) -> list[BeatNote]:
        letter = "x" if cue.slot.turn == Turn.PIANO else hit.letter  # The left hand alone plays no montuno.
        voicing = _part_of(self.voices.voice(cue, hit.meaning, hit.beat, hit.end, lift), letter)
        length = max(hit.end - hit.beat - RELEASE_BEATS, (hit.end - hit.beat) / 2)
        notes = [cue.note(hit.beat, length, pitch, velocity + TOP_VOICE * (pitch == voicing[-1])) for pitch in voicing]
        if notes and cue.groove.piano.pedal and hit.end - hit.beat >= PEDALLED_BEATS and cue.slot.turn != Turn.PIANO:
            self.pedalled.append((notes[0].beat, cue.slot.start_beat + hit.end / cue.rate))
        return notes

    def answer(self, cue: BarCue, beat: float, end: float) -> list[BeatNote]:
        """A short chord, higher than the last, where the soloist has left a gap."""
        span = cue.span_at(beat)
        early = beat % 1 > 0 and span.end - beat <= 0.5
        meaning = span.next_meaning if early else span.meaning
        if (
            meaning.chord.root is None
            or span.chord.root is None
            or (early and span.end == cue.beats and not cue.may_push)
        ):
            return []
        hit = Hit(beat, end if early else min(end, span.end), meaning)
        return self.strike(cue, hit, VELOCITY + STAB_ACCENT + self._rng.gauss(0, 4), ANSWER_LIFT)

    def _rests(self, cue: BarCue) -> bool:
        slot = cue.slot
        self._resting_bars = max(self._resting_bars - 1, 0)
        if slot.turn not in (Turn.SOLO, Turn.REST) or cue.stopped or cue.last:
            self._resting_bars, self._may_rest = 0, slot.number >= RESTING_BARS[-1]
        elif cue.top:
            calm = cue.energy < HOTTEST_REST and cue.rate == 1  # In double time, eight bars would be half a minute.
            rests = self._may_rest and calm and self._rng.random() < cue.groove.piano.lays_out
            self._resting_bars, self._may_rest = self._rng.choice(RESTING_BARS) * rests, not rests
        self.resting = self._resting_bars > 0
        return self.resting

    def _hits(self, cue: BarCue) -> list[Hit]:
        free = (self._free_beat - cue.slot.start_beat) * cue.rate
        patterns = cue.groove.piano
        steps = [s for cell in cue.cells(patterns) for s in self._rhythm(cue, cell) if s.beat >= free - 1e-6]
        if cue.top and free <= 0:
            self._stated = NO_CHORD
        hits: list[Hit] = []
        for span in cue.spans:
            if span.chord.root is None:
                self._stated = NO_CHORD
                continue
            after_break = span.start > 0 and cue.is_break(span.start - 0.01)
            mine = [
                # An early chord is held through the beat that it anticipates.
                Hit(s.beat, min(max(s.end, span.start + 0.5 * (s.beat < span.start)), span.end), span.meaning, s.letter)
                for s in steps
                if _belongs(s, span.start, span.end) and not (after_break and s.beat < span.start)
            ]
            if span.chord != self._stated:
                on_the_beat = patterns.sustains or self._stated == NO_CHORD
                wait = 0 if on_the_beat else max(min(LATEST_BEATS, (span.end - span.start) / 2 - 0.5), 0) + 0.2
                if not any(hit.beat <= span.start + wait for hit in mine):
                    mine.insert(0, Hit(span.start, span.end if patterns.sustains else span.start + 1, span.meaning))
                elif mine[0].letter in "ri" or len(mine) == 1:
                    mine[0] = replace(mine[0], letter="x")
            if cue.reticence and self._rng.random() < cue.reticence:
                passing = cue.register is not None and span.start > 0 and span.end - span.start <= PASSING_BEATS
                needed = span.chord != self._stated and not passing
                longest = span.end if patterns.sustains else LATEST_BEATS
                mine = [
                    Hit(h.beat, min(h.end, h.beat + longest), h.meaning) for h in mine[: needed or patterns.sustains]
                ]
            hits += [replace(hit, end=min(hit.end, span.end)) for hit in mine]
            self._stated = span.chord
        if steps and _belongs(push := steps[-1], cue.beats, cue.beats + 1) and cue.may_push:
            room = min(1.0, cue.rate * _first_change(cue))
            hits.append(
                Hit(
                    push.beat, cue.beats + min(max(push.end - cue.beats, 0.5), room), cue.slot.next_meaning, push.letter
                )
            )
            self._stated = cue.slot.next_chord if push.letter in "xo" else self._stated
        ends = [*(hit.beat for hit in hits[1:]), cue.beats + 1]
        return [replace(hit, end=min(hit.end, end)) for hit, end in zip(hits, ends, strict=False) if end > hit.beat]

    def _rhythm(self, cue: BarCue, cell: Cell) -> list[PatternStep]:
        """More chords as the energy rises, fewer under a busy line, and in its gaps where it has any."""
        wanted = (1.0 + 2.2 * cue.energy - 1.6 * cue.busy - 0.4 * (cue.tempo_bpm > FAST_BPM)) * cell.size / 4
        keenness = 1.5 * (1 - cue.groove.band.repeats) ** 2  # A groove's own rhythm matters more.

        def weight(rhythm: str) -> float:
            steps = cue.steps(rhythm, cell)
            in_the_way = sum(not cue.is_gap(step.beat) for step in steps)
            pushes_again = self._free_beat > cue.slot.start_beat and any(s.beat > cue.beats - 0.6 for s in steps)
            return exp(-keenness * (min((len(steps) - wanted) ** 2, 16) + 0.6 * in_the_way + pushes_again))

        return cue.steps(self._patterns.choose(cue, cue.groove.piano, cell, weight), cell)


def _belongs(step: PatternStep, start: float, end: float) -> bool:
    """Whether a step plays the chord of these beats."""
    reach = 0.5 + 1e-6 if step.beat % 1 else 1e-6
    return start - reach <= step.beat < end - reach


def _first_change(cue: BarCue) -> float:
    changes = cue.following.bar.changes if cue.following else ()
    return changes[1].beat if len(changes) > 1 else 1.0


def _part_of(voicing: Voicing, letter: str) -> Voicing:
    if len(voicing) < 3 or letter == "x":
        return voicing
    octaves = (voicing[-1] - 12, voicing[-1])
    inner = tuple(pitch for pitch in voicing if pitch not in octaves)[:3]
    return {"l": voicing[:2], "r": voicing[2 if len(voicing) > 4 else 1 :], "o": octaves, "i": inner}[letter]
