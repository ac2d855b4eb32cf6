"""Gives a horn's notes breath, slurs, vibrato, scoops and falls, as General MIDI's expression and pitch bend."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from math import ceil, inf, pi, sin
from random import Random
from typing import NamedTuple

from sideman.music.controls import BEND_SEMITONES, PITCH_BEND, UNBENT, ControlChange
from sideman.music.horns import HORNS, Horn
from sideman.music.midi_bytes import EXPRESSION
from sideman.music.notes import Note
from sideman.music.tune import Part

STEP_S = 0.025  # Two controllers at this rate take under a tenth of a DIN cable.
RELEASE_S = 0.4  # The sound has died away by then, so the controllers can go back to rest unheard.
OVERLAP_S = 0.03  # Notes that share more than this are a chord.
SLUR_GAP_S, SLUR_SEMITONES, ACCENT = 0.05, 7, 3  # A later, further or louder note is tongued.
HELD_S, LONG_S, SWELLING_S = 0.25, 0.55, 0.8
BREATH_GAP_S, PHRASE_GAP_S = 0.15, 0.45
# Shares of the part's expression.
USUAL, SETTLED, SWOLLEN, TAPERED, PHRASE_END, FALLEN = 0.88, 0.81, 0.98, 0.76, 0.62, 0.4
VIBRATO_HZ, VIBRATO_FROM_S, VIBRATO_GROWS_S = (4.8, 5.6), 0.22, 0.45
# Both are quick enough that the ears, reading the MIDI file, hear one note at the pitch that was meant.
SCOOP_SEMITONES, SCOOP_S, SCOOP_CHANCE = (0.6, 1.0), 0.11, 0.35
FALL_S, FALL_CHANCE, LONGEST_FALLING_S = 0.2, 0.28, 1.0
SLIDES_APART_S = 2.5


class ShapedNote(NamedTuple):
    note: Note
    shape: tuple[ControlChange, ...] = ()  # In time order, from its onset until they are at rest again.
    slurred: bool = False  # It lasts until the next note has begun.


class NoteShaper:
    """For one line. Give it each note once, in order."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._end_s = self._slid_s = -inf

    def shape(self, part: Part, note: Note, following: Note | None) -> ShapedNote:
        if not (horn := HORNS.get(part.program)):
            return ShapedNote(note)
        before_s, after_s = note.onset_s - self._end_s, following.onset_s - note.end_s if following else inf
        self._end_s = max(self._end_s, note.end_s)
        if min(before_s, after_s) < -min(OVERLAP_S, note.duration_s / 2):  # A channel's controllers move every note.
            return ShapedNote(note, _at_rest(note.onset_s, part))
        slurred = bool(following and after_s <= SLUR_GAP_S and _slurs(note, following))
        if slurred:
            note = replace(note, duration_s=note.duration_s + after_s)
        scoop, falls = self._slides(horn, note, before_s, after_s)
        breath = _breath(
            note.duration_s, USUAL if slurred else TAPERED if after_s < BREATH_GAP_S else PHRASE_END, falls
        )
        vibrato_hz = self._rng.uniform(*VIBRATO_HZ)
        vibrato = horn.vibrato_cents / 100 * (note.duration_s >= LONG_S and not falls)
        steps = [step * STEP_S for step in range(ceil(note.duration_s / STEP_S) if note.duration_s >= HELD_S else 1)]
        levels = [round(part.expression * _along(breath, at_s)) for at_s in steps]
        bends = [_bend(at_s, scoop, vibrato, vibrato_hz, note.duration_s if falls else inf) for at_s in steps]
        changes = [*_changes(note, EXPRESSION, levels), *_changes(note, PITCH_BEND, bends)]
        changes.sort(key=lambda change: change.onset_s)
        return ShapedNote(note, (*changes, *_at_rest(note.end_s + RELEASE_S, part)), slurred)

    def _slides(self, horn: Horn, note: Note, before_s: float, after_s: float) -> tuple[float, bool]:
        """The semitones from which the note is scooped, and whether it falls. Each needs silence beside it."""
        if not horn.slides or note.duration_s < HELD_S or note.onset_s < self._slid_s + SLIDES_APART_S:
            return 0.0, False
        ends_phrase = after_s >= PHRASE_GAP_S and note.duration_s <= LONGEST_FALLING_S
        falls = ends_phrase and self._rng.random() < FALL_CHANCE
        tongued = before_s >= BREATH_GAP_S or (before_s > SLUR_GAP_S and note.duration_s >= LONG_S)
        scoops = not falls and tongued and self._rng.random() < SCOOP_CHANCE
        if falls or scoops:
            self._slid_s = note.onset_s
        return scoops * self._rng.uniform(*SCOOP_SEMITONES), falls


def _slurs(note: Note, following: Note) -> bool:
    """Accents are tongued, so swung eighths are slurred from the offbeat to the beat."""
    return 0 < abs(following.pitch - note.pitch) <= SLUR_SEMITONES and following.velocity <= note.velocity + ACCENT


def _breath(duration_s: float, last: float, falls: bool) -> list[tuple[float, float]]:
    """(seconds, share) at the corners of the curve."""
    if falls:
        return [(0.0, USUAL), (duration_s - FALL_S * 0.7, USUAL), (duration_s, FALLEN)]
    if duration_s >= SWELLING_S:
        return [(0.0, USUAL), (0.18, SETTLED), (0.65 * duration_s, SWOLLEN), (duration_s, last)]
    return [(0.0, USUAL), (0.5 * duration_s, (USUAL + SWOLLEN) / 2), (duration_s, last)]


def _along(corners: list[tuple[float, float]], at_s: float) -> float:
    after = next((i for i, (corner_s, _) in enumerate(corners) if corner_s > at_s), 0)
    (from_s, start), (to_s, end) = corners[after - 1], corners[after]
    return start + (end - start) * (at_s - from_s) / (to_s - from_s) if after else USUAL


def _bend(at_s: float, scoop: float, vibrato: float, vibrato_hz: float, fallen_s: float) -> int:
    shaken_s = max(at_s - VIBRATO_FROM_S, 0.0)
    semitones = vibrato * min(shaken_s / VIBRATO_GROWS_S, 1.0) * -sin(2 * pi * vibrato_hz * shaken_s)
    semitones -= scoop * max(1 - at_s / SCOOP_S, 0.0) ** 2
    semitones -= BEND_SEMITONES * max(1 - (fallen_s - at_s) / FALL_S, 0.0) ** 2
    return round(UNBENT * (1 + semitones / BEND_SEMITONES))


def _changes(note: Note, controller: int, values: list[int]) -> Iterator[ControlChange]:
    for value, steps in groupby(range(len(values)), values.__getitem__):
        yield ControlChange(note.onset_s + next(steps) * STEP_S, controller, value)


def _at_rest(at_s: float, part: Part) -> tuple[ControlChange, ...]:
    return ControlChange(at_s, EXPRESSION, part.expression), ControlChange(at_s, PITCH_BEND, UNBENT)
