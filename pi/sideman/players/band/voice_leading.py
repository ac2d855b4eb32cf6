"""Chooses each of the pianist's voicings: near the one before, clear of the front line, and not the same for long."""

from collections import deque
from random import Random

from sideman.music.harmony.meaning import NO_MEANING, Function, Meaning
from sideman.music.slot import Turn
from sideman.players.band.cue import BarCue
from sideman.players.band.voicing import (
    Voicing,
    chord_classes,
    fourths,
    guitar_voicings,
    piano_voicings,
    rubs,
)

LOWEST_TOP, TOP_RISE = 66, 11  # The top voice climbs with the energy.
LEFT_HAND_TOP, OVER_BASS_SOLO_TOP = 62, 72
LOW_PLAYER = 63  # There is no room under somebody whose range is centred below this, so the piano goes above.
LONG_BEATS = 1.0  # A melody note of this length must not be rubbed against at all...
DWELL_BEATS = 0.7  # ...and a shorter one only matters if it sounds with the chord for this long.
PATIENCE = (1, 4)  # How many times a voicing is repeated before the pianist wants another.
STALE, REMEMBERED_VOICINGS = 3.0, 5  # What a restless pianist holds against each recent use of a voicing.
MOTION, DRIFT, SIZE, CROWDING, IN_REGISTER, RUBBING, DOUBLING = 0.5, 0.9, 1.6, 0.8, 3.0, 20.0, 1.5


class VoiceLeader:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._voicing: Voicing = ()
        self._meaning = NO_MEANING
        self._recent: deque[Voicing] = deque(maxlen=REMEMBERED_VOICINGS)
        self._repeats = self._passed_over = 0
        self._wander = 0.0

    def voice(self, cue: BarCue, meaning: Meaning, beat: float, end: float, lift: int = 0) -> Voicing:
        """The notes for a chord that sounds over these beats. `lift` raises it, for an answer."""
        rng, style = self._rng, cue.groove.piano.voicing
        melody = _held(cue, beat, end)
        lasts = meaning.chord == self._meaning.chord
        restless = lasts and style != "guitar" and self._repeats >= rng.randint(*PATIENCE)
        modal = meaning.function == Function.MODAL and style == "rootless" and lasts and cue.slot.turn != Turn.PIANO
        restless = restless or (modal and rng.random() > cue.groove.band.repeats)  # Fourths move along the mode.
        if restless or not lasts:
            self._passed_over = rng.choices((0, 1, 2), (1, 1, 4))[0] if style == "rootless" else 2
            self._wander = 0.7 * self._wander + rng.uniform(-2.5, 2.5)
        pitch_classes = chord_classes(meaning, style, frozenset(pitch % 12 for pitch in melody), self._passed_over)
        options = guitar_voicings(pitch_classes, meaning) if style == "guitar" else piano_voicings(pitch_classes)
        if modal:
            options = [notes for notes in fourths(meaning) if not any(rubs(p, melody) for p in notes)] or options
        top, size = self._wanted(cue)
        floor, before = min(melody, default=128), self._voicing
        low, high = cue.register or (128, 128)

        def cost(notes: Voicing) -> float:
            motion = 2 * abs(notes[-1] - before[-1]) + abs(notes[0] - before[0]) if before else 0
            return (
                MOTION * motion
                + DRIFT * max(abs(notes[-1] - top - lift) - 3, 0)
                + SIZE * abs(len(notes) - size)
                + CROWDING * min(max(notes[-1] + 1 - floor, 0), 8)
                + (IN_REGISTER * sum(low <= pitch <= high for pitch in notes) if cue.register else 0)
                + (RUBBING * sum(rubs(pitch, melody) for pitch in notes) if melody else 0)
                + DOUBLING * (notes[-1] in melody)
            )

        voicing = min(options, key=lambda notes: cost(notes) + STALE * restless * self._recent.count(notes), default=())
        self._repeats = self._repeats + 1 if voicing == before else 0
        self._recent.append(voicing)
        self._voicing, self._meaning = voicing or before, meaning
        return tuple(pitch for pitch in voicing if not rubs(pitch, melody))

    def _wanted(self, cue: BarCue) -> tuple[float, float]:
        """The top note, and how many notes."""
        if cue.slot.turn == Turn.PIANO or cue.groove.piano.voicing == "guitar":
            return LEFT_HAND_TOP, 4
        if cue.slot.turn == Turn.BASS:
            return OVER_BASS_SOLO_TOP, 4
        top = LOWEST_TOP + TOP_RISE * cue.energy + self._wander
        if cue.register:
            low, high = cue.register
            return (max(top, high + 13) if (low + high) / 2 < LOW_PLAYER else min(top, max(low - 2, LEFT_HAND_TOP))), 4
        return top, 3.7 + 2 * cue.energy + self._wander / 5


def _held(cue: BarCue, beat: float, end: float) -> set[int]:
    return {
        note.pitch
        for note in cue.lead
        if min(note.end_beat, end + 0.1) - max(note.beat, beat - 0.1)
        > (0 if note.length_beats >= LONG_BEATS * cue.rate else DWELL_BEATS * cue.rate)
    }
