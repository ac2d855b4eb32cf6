"""What each pitch class means over a chord, given where the chord leads and the key that the changes suggest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from sideman.music.harmony.chord import SCALES, Chord
from sideman.music.harmony.key import Key
from sideman.music.slot import Slot
from sideman.players.genjam.decoding import HOME_CHORD

ALTERATIONS = (1, 3, 6, 8)  # A dominant's b9, #9, #11 and b13.
BLUE_NOTES = (3, 10)  # Above the tonic. The flat fifth only passes.
KEY_MEMORY = 0.88  # What is left of a bar's say in the key one bar later.
BLUES_SHARE = 0.3  # Of the time on one chord, from which that chord is home.
MAJOR_SCALES = tuple(frozenset(Key(tonic).scale) for tonic in range(12))


class Role(IntEnum):
    CHORD_TONE = 0
    SCALE_TONE = 1
    COLOUR = 2  # Outside the chord's scale but at ease on it: a blue note, an alteration, another note of the key.
    AVOID = 3  # Such a note that rubs against the chord. It may pass, not stay.
    CHROMATIC = 4  # It must resolve by a semitone.


@dataclass(frozen=True, slots=True)
class Setting:
    """A chord in its surroundings."""

    chord: Chord
    key: int = 0  # The tonic of the major scale that fits the last few bars.
    home: int = 0  # The tonic that blue notes are counted from.
    resolves: bool = False  # Whether the next root is a fifth or a semitone lower.

    def degree(self, pitch: int) -> int:
        return (pitch - (self.chord.root or 0)) % 12


@lru_cache(maxsize=2048)
def roles(setting: Setting) -> tuple[Role, ...]:
    """The role of each pitch class."""
    chord = setting.chord

    def role(pitch_class: int) -> Role:
        degree = setting.degree(pitch_class)
        if degree in chord.tones:
            return Role.CHORD_TONE
        if degree in SCALES[chord.kind]:
            return Role.SCALE_TONE
        altered = chord.kind == "7" and degree in ALTERATIONS
        if altered and setting.resolves:
            return Role.COLOUR
        belongs = pitch_class in MAJOR_SCALES[setting.key] or (pitch_class - setting.home) % 12 in BLUE_NOTES
        wrong_guide_tone = degree in (4, 11) and degree - 1 in chord.tones
        if wrong_guide_tone or not (belongs or altered or degree == 5):
            return Role.CHROMATIC
        return Role.AVOID if (degree - 1) % 12 in chord.tones else Role.COLOUR

    return tuple(map(role, range(12)))


class Changes:
    """The chords under the bars in hand. Over "no chord" the last chord still holds."""

    def __init__(self) -> None:
        self._settings = [(0.0, Setting(HOME_CHORD))]
        self._end_beat = -1.0
        self._lately = [0.0] * 12
        self._ever = [0.0] * 12
        self._beats_on: Counter[tuple[int, str]] = Counter()

    def read(self, slots: Sequence[Slot]) -> None:
        goes_on = slots[0].start_beat == self._end_beat or slots[0].bar.changes[0].chord.root is None
        changes = [(-1.0, self.at(slots[0].start_beat - 1)[1].chord)] if goes_on else []
        self._end_beat = slots[-1].end_beat
        for slot in slots:
            self._lately = [weight * KEY_MEMORY for weight in self._lately]
            ends = [*(change.beat for change in slot.bar.changes[1:]), slot.bar.meter.beats]
            for change, end in zip(slot.bar.changes, ends, strict=True):
                self._hear(change.chord, end - change.beat)
                changes.append((slot.start_beat + change.beat, change.chord))
        changes.append((slots[-1].end_beat, slots[-1].next_chord))
        sounded = [change for change in changes if change[1].root is not None]
        fresh = [
            now for before, now in zip([None, *sounded], sounded, strict=False) if not before or before[1] != now[1]
        ]
        key, home = _best_key(self._lately), self._home()
        self._settings = [
            (beat, Setting(chord, key, home, ((chord.root or 0) - (following.root or 0)) % 12 in (1, 7)))
            for (beat, chord), (_, following) in zip(fresh, [*fresh[1:], fresh[-1]], strict=True)
        ]

    def at(self, beat: float) -> tuple[float, Setting]:
        """The beat on which the chord at `beat` came, and its setting."""
        return next((entry for entry in reversed(self._settings) if entry[0] <= beat + 1e-6), self._settings[0])

    def _hear(self, chord: Chord, length_beats: float) -> None:
        if chord.root is None:
            return
        self._beats_on[chord.root, chord.kind] += round(length_beats)
        for degree in SCALES[chord.kind]:
            say = length_beats * (1.0 if degree in chord.tones else 0.3)
            self._lately[(chord.root + degree) % 12] += say
            self._ever[(chord.root + degree) % 12] += say

    def _home(self) -> int:
        """The chord that a blues or a vamp keeps to, or else the tonic of the whole tune so far."""
        for (root, _), beats in self._beats_on.most_common(1):
            if beats > BLUES_SHARE * self._beats_on.total():
                return root
        return _best_key(self._ever)


def _best_key(weights: list[float]) -> int:
    return max(range(12), key=lambda tonic: sum(weights[pitch_class] for pitch_class in MAJOR_SCALES[tonic]))
