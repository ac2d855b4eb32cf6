"""The bass player: walks, or plays the feel's figures on each chord.

A figure's letters: 1, 3, 5, 6, 7 and 8 are degrees of the chord, g a ghost note, A an approach to the note that
follows and N that note early. P is the root, and Q the fifth, unless a chord is about to come: then they push its root.
"""

from collections import deque
from itertools import pairwise
from math import ceil, floor
from random import Random

from sideman.music.harmony.chord import NO_CHORD, Chord
from sideman.music.notes import BeatNote
from sideman.music.slot import Turn
from sideman.players.band.choosing import PatternChooser
from sideman.players.band.cue import BarCue, ChordSpan
from sideman.players.band.patterns import PatternStep
from sideman.players.band.spelling import SEVENTHS, bass_class, classes, degree, fifth, frame, third
from sideman.players.band.walking import FITTED, HIGHEST, HOME, Line, awkwardness, draw_line, places, remoteness

WALK = "walk"
VELOCITY, LIGHT_VELOCITY, GHOST_VELOCITY = 76, 68, 44
FASTEST_SKIP_BPM = 230
DRAFTS = 3
STALE, REMEMBERED_LINES = 0.8, 24  # The cost of a line for each time that it was lately played.
ROOTLESS = 4.0  # The cost of a line that never touches the root of a new chord.
OFF_ROOT = 0.68 * (1 - FITTED["root"])  # A play-along misses the root less than a record does, and never twice running.
QUICK_CHORD_S = 0.6
HIGHEST_ROOT = 40  # Of a figure, which needs the octave above it.


class Bassist:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._patterns = PatternChooser[str](rng)
        self._goal = HOME  # Where the last notes were leading.
        self._chord = NO_CHORD  # The last that was stated.
        self._held_beat = 0.0  # When a note that was pushed over the bar line ends.
        self._recent: deque[Line] = deque(maxlen=REMEMBERED_LINES)

    def bar(self, cue: BarCue) -> list[BeatNote]:
        patterns, notes = cue.groove.bass, []
        for cell in cue.cells(patterns):
            pattern = self._patterns.choose(cue, patterns, cell)
            for span in _within(cue, cell.start, cell.start + cell.size):
                if span.chord.root is None:
                    self._chord = NO_CHORD
                elif pattern == WALK:
                    notes += self._walk(cue, span)
                else:
                    notes += self._figure(cue, span, cue.steps(pattern, cell))
        return notes

    def hit(self, cue: BarCue, beat: float, end: float, chord: Chord, velocity: float) -> list[BeatNote]:
        """The chord's lowest note, with the rest of the band."""
        self._goal = self._root(chord, self._goal, HIGHEST_ROOT)
        return [cue.note(beat, end - beat, self._goal, velocity)]

    def _root(self, chord: Chord, near: int, highest: int = HIGHEST) -> int:
        pitch_class = bass_class(chord)
        if pitch_class is None or (near % 12 == pitch_class and near <= highest):
            return near
        return min(places(pitch_class), key=lambda pitch: (pitch > highest, abs(pitch - near) / 8 + remoteness(pitch)))

    def _walk(self, cue: BarCue, span: ChordSpan) -> list[BeatNote]:
        chord = span.chord
        beats = [span.start, *range(ceil(span.start + 0.3), floor(span.end - 0.4) + 1)]
        free = chord.bass is None and self._goal % 12 in frame(chord) and not (cue.top and span.start == 0)
        start = self._goal if free else self._root(chord, self._goal)
        if _is_pedal(cue, span):
            octave = start + (12 if start < HOME else -12)
            line = (*(octave if step == 2 else start for step in range(len(beats))), start)
        else:
            goals, owes_root = self._goals(cue, span, start), chord != self._chord
            count = DRAFTS * (1 if start % 12 == bass_class(chord) else 3)
            drafts = [draw_line(self._rng, start, len(beats), span.meaning, goals) for _ in range(count)]
            line = min(drafts, key=lambda draft: self._distaste(draft, bass_class(chord) if owes_root else None))
            self._recent.append(line)
        self._goal, self._chord = line[-1], chord
        notes, skip = [], cue.offbeat
        skips = 0.2 * cue.energy**2 * (cue.tempo_bpm < FASTEST_SKIP_BPM)
        for (beat, end), pitch in zip(pairwise([*beats, span.end]), line, strict=False):
            velocity = VELOCITY + 4 * (beat % 2 == 1) + self._rng.gauss(0, 3)
            if beat % 2 == 1 and end - beat == 1 and self._rng.random() < skips:
                notes += [
                    cue.note(beat, skip - 0.05, pitch, velocity),
                    cue.note(beat + skip, 0.2, pitch, GHOST_VELOCITY),
                ]
            else:
                notes.append(cue.note(beat, (end - beat) * cue.groove.bass.legato, pitch, velocity))
        return notes

    def _distaste(self, line: Line, root: int | None) -> float:
        rootless = root is not None and all(pitch % 12 != root for pitch in line[:-1])
        return awkwardness(line) + STALE * self._recent.count(line) + ROOTLESS * rootless

    def _goals(self, cue: BarCue, span: ChordSpan, start: int) -> frozenset[int]:
        """The next root, or now and then, and every other bar of a chord that lasts, its third or fifth."""
        chord, following = span.chord, span.next_chord
        if (root := bass_class(following)) is None:
            return classes(chord, 0)
        crosses = span.end == cue.beats and (cue.slot.ends_section or not cue.may_push)
        if crosses or following.bass is not None or start % 12 != bass_class(chord):
            return frozenset([root])
        if following == chord:
            return classes(chord, 0, third(chord), fifth(chord)) if cue.slot.index % 2 == 0 else frozenset([root])
        if _needs_root(cue, span) or self._rng.random() >= OFF_ROOT:
            return frozenset([root])
        others = [third(following) or 0, 0 if fifth(following) == 8 else fifth(following)]  # A flat 13 is no footing.
        return classes(following, *self._rng.choices(others, [FITTED["third"], FITTED["fifth"]]))

    def _figure(self, cue: BarCue, span: ChordSpan, figure: list[PatternStep]) -> list[BeatNote]:
        chord = span.chord
        root = self._root(chord, self._goal, HIGHEST_ROOT)
        self._goal = self._root(span.next_chord, root, HIGHEST_ROOT)
        free_beat = max((self._held_beat - cue.slot.start_beat) * cue.rate, span.start)
        steps = [step for step in figure if free_beat - 1e-6 <= step.beat < span.end - 1e-6]
        if free_beat == span.start and (chord != self._chord or (cue.top and span.start == 0)):
            steps = _opened(steps, span)
        self._chord = chord
        degrees = _degrees(span, root, self._goal, _is_pedal(cue, span))
        notes: list[BeatNote] = []
        pitch = root
        for step, then in zip(steps, [*steps[1:], None], strict=False):
            beat, end, letter = step.beat, min(step.end, span.end), step.letter
            leads_to = degrees.get(then.letter, root) if then else self._goal
            stops = span.next_chord.root is None or (span.end == cue.beats and not (cue.may_push and cue.goes_on))
            if letter in "PQ" and not then and span.end - beat <= 1 and not stops and step.end > span.end:
                pushed = letter == "P" or span.next_chord != chord
                pitch, self._chord = self._goal if pushed else degrees["5"], span.next_chord
                end = min(step.end, span.end + 1)
                self._held_beat = cue.slot.start_beat + end / cue.rate
            elif letter == "A" and not _is_pedal(cue, span):
                plain = end - beat > 0.5 or span.next_chord == chord or cue.groove.piano.voicing == "plain"
                pitch = _approach(pitch, leads_to, span, plain)
            elif letter != "g":
                pitch = leads_to if letter == "N" else degrees.get(letter, root)
            if letter == "5" and not then and pitch == self._goal != root:
                pitch = degrees["3"]  # Don't give the next root away.
            full = VELOCITY if end - beat > 0.5 or beat % 1 == 0 else LIGHT_VELOCITY
            velocity, legato = (GHOST_VELOCITY, 0.5) if letter == "g" else (full, cue.groove.bass.legato)
            notes.append(cue.note(beat, (end - beat) * legato, pitch, velocity + self._rng.gauss(0, 3)))
        return notes


def _within(cue: BarCue, start: int, end: int) -> list[ChordSpan]:
    return [
        ChordSpan(max(s.start, start), min(s.end, end), s.meaning, s.meaning if end < s.end else s.next_meaning)
        for s in cue.spans
        if s.start < end and s.end > start
    ]


def _needs_root(cue: BarCue, span: ChordSpan) -> bool:
    """Whether the next chord is a semitone away, goes by too quickly, or is the one that the tune lands on."""
    slides = ((bass_class(span.next_chord) or 0) - (bass_class(span.chord) or 0)) % 12 in (1, 11)
    quick = (span.end - span.start) * 60 / cue.tempo_bpm <= QUICK_CHORD_S
    lands = cue.following is not None and bool(cue.following.ending) and span.end == cue.beats
    return slides or quick or lands


def _is_pedal(cue: BarCue, span: ChordSpan) -> bool:
    """A pedal point stays put."""
    chord, following = span.chord, span.next_chord
    stays = chord.bass == bass_class(following) and chord != following
    return chord.bass is not None and (stays or cue.slot.turn == Turn.INTRO)


def _opened(steps: list[PatternStep], span: ChordSpan) -> list[PatternStep]:
    """The steps with the root on the chord's first beat."""
    later = [step for step in steps if step.beat > span.start + 0.2]
    end = steps[0].end if len(later) < len(steps) else later[0].beat if later else span.end
    return [PatternStep(span.start, end, "1"), *later]


def _degrees(span: ChordSpan, root: int, goal: int, pedal: bool) -> dict[str, int]:
    """The pitch for each of a figure's degrees. Under a slash the bass note is the point, and stands in for all."""
    chord = span.chord
    if chord.bass is not None or pedal:
        return {"8": root + 12} | dict.fromkeys("3567Q", root)
    five = root if chord.kind == "7alt" else _beside(root, fifth(chord), goal)
    seventh = degree(chord, SEVENTHS)
    sixth = 9 if (root + 9) % 12 in span.meaning.scale and fifth(chord) == 7 else seventh or 12
    upper = {"3": third(chord) or 0, "6": sixth, "7": 10 if seventh == 10 else sixth, "8": 12}
    return {"5": five, "Q": five} | {letter: root + step for letter, step in upper.items()}


def _approach(before: int, goal: int, span: ChordSpan, plain: bool) -> int:
    """A neighbour of the goal: a half step away or, for a `plain` approach, a note of the scale."""
    scale = span.meaning.scale

    def cost(pitch: int) -> float:
        return (
            abs(pitch - goal)
            + 0.1 * abs(pitch - before)
            + 2 * plain * (pitch % 12 not in scale)
            + 3 * (pitch == before)
        )

    steps = [goal + step for step in (-1, 1, -2, 2) if abs(step) == 1 or (goal + step) % 12 in scale]
    return min((pitch for pitch in steps if pitch in places(pitch % 12)), key=cost)


def _beside(root: int, interval: int, goal: int) -> int:
    """This note of the chord, above the root or below it, whichever is more on the way."""
    either = [pitch for pitch in places((root + interval) % 12) if abs(pitch - root) < 12]
    return min(either, key=lambda pitch: abs(pitch - goal) / 8 + remoteness(pitch))
