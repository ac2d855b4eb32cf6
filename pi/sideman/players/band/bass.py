"""The bass player: a walk in swing, and roots and fifths in the other feels."""

from collections import deque
from dataclasses import replace
from itertools import pairwise
from math import ceil, floor
from random import Random

from sideman.music.harmony.chord import NO_CHORD, Chord
from sideman.music.notes import BeatNote
from sideman.players.band.cue import Cue, Span
from sideman.players.band.spelling import bass_class, classes, fifth, frame, third
from sideman.players.band.walking import HOME, Line, lines, places, remoteness

# An eighth a letter: Root, Fifth, Approach to what follows, Next note early; "-" holds and "." rests.
# By beats in the group, from calm to lively. Groups of one and two take the start of a four.
FIGURES = {
    "two-feel": {4: ("R---F---", "R---F---", "R---F--A", "R--RF---", "R---F-A-"), 3: ("R-----", "R---F-", "R---A-")},
    "ballad": {4: ("R---F---", "R---F---", "R---F--A", "R--RF---", "R--RF-A-"), 3: ("R-----", "R---F-", "R--FA-")},
    "waltz": {4: ("R---F---", "R---F-A-"), 3: ("R-----", "R---F-", "R---A-", "R--F-A")},
    "bossa": {4: ("R--.F--.", "R--NF--N", "R--NF--N", "R--NF--A"), 3: ("R--F--", "R--NF-")},
    "straight": {4: ("R--R----", "R--R--F-", "R--RF--A", "R-.RF-RA"), 3: ("R--F--", "R--FA-", "R-RF-A")},
}
WALKS_FROM_ENERGY = {"swing": 0.0, "shuffle": 0.0, "waltz": 0.65}
VELOCITY, LIGHT_VELOCITY, GHOST_VELOCITY = 76, 64, 46
LEGATO = 0.94
FASTEST_SKIP_BPM = 230
WHIM = 1.6  # How much worse than the best line a line may be and still get played.
STALE, REMEMBERED_LINES = 0.8, 24  # The cost of a line for each time that it was lately played.
HIGHEST_LAST_NOTE = 43


class Bassist:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._goal = HOME  # Where the last notes were leading.
        self._chord = NO_CHORD
        self._recent: deque[Line] = deque(maxlen=REMEMBERED_LINES)

    def bar(self, cue: Cue) -> list[BeatNote]:
        walks = cue.energy >= WALKS_FROM_ENERGY.get(cue.feel, 2.0)
        figure = {} if walks else self._figure(cue)
        notes = []
        for span in cue.spans:
            if span.chord.root is not None and walks:
                edges = [span.start, *(start for start, _ in cue.cells if span.start < start < span.end), span.end]
                for start, end in pairwise(edges):
                    notes += self._walk(
                        cue, Span(start, end, span.chord, span.chord if end < span.end else span.next_chord)
                    )
            elif span.chord.root is not None:
                notes += self._play_figure(cue, span, figure)
            self._chord = span.chord
        return notes

    def last_note(self, cue: Cue) -> list[BeatNote]:
        chord = cue.spans[0].chord
        if chord.root is None:
            return []
        root = self._root(chord, self._goal)
        return [cue.note(0, cue.beats, root - 12 * (root > HIGHEST_LAST_NOTE), VELOCITY)]

    def _root(self, chord: Chord, near: int) -> int:
        pitch_class = bass_class(chord)
        if pitch_class is None or near % 12 == pitch_class:
            return near
        return min(places(pitch_class), key=lambda pitch: abs(pitch - near) / 8 + remoteness(pitch))

    def _walk(self, cue: Cue, span: Span) -> list[BeatNote]:
        chord, following = span.chord, span.next_chord
        beats = [span.start, *range(ceil(span.start + 0.4), floor(span.end - 0.4) + 1)]
        carries_on = chord == self._chord and self._goal % 12 in frame(chord) and chord.bass is None
        start = self._goal if carries_on else self._root(chord, self._goal)
        self._chord = chord
        if chord.bass is not None and chord.bass == bass_class(following) and chord != following:
            octave = start + (12 if start < HOME else -12)  # A pedal point stays put.
            line = (*(octave if step == 2 else start for step in range(len(beats))), start)
        else:
            options = lines(start, len(beats), chord, self._goals(cue, span, start))
            line = min(options, key=lambda option: option[0] + self._distaste(option[1]))[1]
            self._recent.append(line)
        self._goal = line[-1]
        notes = []
        skips = cue.tempo_bpm < FASTEST_SKIP_BPM
        for (beat, end), pitch in zip(pairwise([*beats, span.end]), line, strict=False):
            velocity = VELOCITY + 4 * (beat % 2 == 1) + self._rng.uniform(-4, 4)
            if skips and beat % 2 == 1 and end - beat == 1 and self._rng.random() < 0.2 * cue.energy**2:
                notes += [cue.note(beat, 0.47, pitch, velocity), cue.note(beat + 0.5, 0.3, pitch, GHOST_VELOCITY)]
            else:
                notes.append(cue.note(beat, (end - beat) * LEGATO, pitch, velocity))
        return notes

    def _distaste(self, line: Line) -> float:
        return WHIM * self._rng.random() + STALE * self._recent.count(line)

    def _goals(self, cue: Cue, span: Span, start: int) -> frozenset[int]:
        """The next root, or on a chord that lasts, every other bar, its third or fifth."""
        chord = span.chord
        lasts = span.next_chord == chord and chord.bass is None and not (cue.slot.ends_section or cue.last)
        if lasts and start % 12 == chord.root and cue.slot.index % 2 == 0:
            return classes(chord, 0, third(chord), fifth(chord))
        goal = bass_class(span.next_chord)
        return classes(chord, 0) if goal is None else frozenset([goal])

    def _figure(self, cue: Cue) -> dict[float, str]:
        """The bar's letters by beat, holds left out."""
        letters = ""
        for _, size in cue.cells:
            choices = FIGURES.get(cue.feel, FIGURES["straight"])[3 if size == 3 else 4]
            liveliness = cue.energy + self._rng.uniform(-0.4, 0.4) + 0.4 * (cue.slot.ends_section or cue.last)
            letters += choices[min(max(int(liveliness * len(choices)), 0), len(choices) - 1)][: 2 * size]
        return {eighth / 2: letter for eighth, letter in enumerate(letters) if letter != "-"}

    def _play_figure(self, cue: Cue, span: Span, figure: dict[float, str]) -> list[BeatNote]:
        chord = span.chord
        root = self._root(chord, self._goal)
        self._goal = self._root(span.next_chord, root)
        # The bass note stands in for the fifth under a slash, where it is the point, and on an altered chord.
        other = root if chord.bass is not None or chord.kind == "7alt" else _beside(root, fifth(chord), self._goal)
        letters = {span.start: "R"} | {b: letter for b, letter in figure.items() if span.start + 0.4 < b < span.end}
        notes: list[BeatNote] = []
        pitch = root
        for beat, end in pairwise([*letters, span.end]):
            letter = letters[beat]
            if letter == ".":
                continue
            leads_to = self._goal if end == span.end else other
            if letter == "A":
                pitch = self._approach(pitch, leads_to, span, held=end - beat > 0.5 or span.next_chord == chord)
            else:
                pitch = {"R": root, "F": other, "N": leads_to}[letter]
            if letter == "F" and end == span.end and pitch == self._goal != root:
                pitch = _beside(root, third(chord) or 0, self._goal)  # Don't give the next root away.
            velocity = (VELOCITY if end - beat > 0.5 else LIGHT_VELOCITY) + self._rng.uniform(-4, 4)
            note = cue.note(beat, end - beat, pitch, velocity)
            notes.append(replace(note, length_beats=note.length_beats * LEGATO))
        return notes

    def _approach(self, before: int, goal: int, span: Span, held: bool) -> int:
        """A neighbour of the goal: a half step if it is quick, a note of the scale if it or the chord is held."""

        def cost(pitch: int) -> float:
            outside = pitch % 12 not in span.chord.scale
            return (
                abs(pitch - goal) + 0.1 * abs(pitch - before) + (2.0 if held else 0.0) * outside + 3 * (pitch == before)
            )

        steps = [goal + step for step in (-1, 1, -2, 2) if abs(step) == 1 or (goal + step) % 12 in span.chord.scale]
        return min((pitch for pitch in steps if pitch in places(pitch % 12)), key=cost)


def _beside(root: int, interval: int, goal: int) -> int:
    """This note of the chord, above the root or below it, whichever is more on the way."""
    either = [pitch for pitch in places((root + interval) % 12) if abs(pitch - root) < 12]
    return min(either, key=lambda pitch: abs(pitch - goal) / 8 + remoteness(pitch))
