"""Learns, while we play, how each of our own notes sounds at the microphone.

A human only ever adds to a note's spectrum, and adds something else each time, so what the quieter of its last few
soundings put into each bin is ours alone. Until a note has been heard, its part's level and its harmonics stand in.
"""

from collections import defaultdict, deque

import numpy as np

from sideman.listen.spectra import Floats, frequency_hz
from sideman.music.notes import Note

SOUNDINGS = 6
PART_SOUNDINGS = 24
PART_QUANTILE = 0.4  # Under the median, because the human is in some of them.
NOTE_MARGIN = 1.6  # A room makes no two soundings equally loud.
PART_MARGIN = 3.0
HARMONIC_SLOPE = 1.3
LEADS = ("soloist", "head")  # They sound just like a human, and are the worst thing to mistake for one.
LEAD_MARGIN, LEAD_SLOPE = 3.0, 0.3
LOBE_HZ = 26.0
MISTUNING = 0.015
BAR_OVERTONES_FROM = 2.5  # A bar's overtones are no harmonics, and may be louder than its pitch.
BAR_OVERTONE_GAIN = 6.0
DRUM_SOUNDINGS = 3
VELOCITY_CURVE = 1.5
UNKNOWN = 1e6


def _force(note: Note) -> float:
    return float((max(note.velocity, 10) / 100) ** VELOCITY_CURVE)


class Timbres:
    def __init__(self, bin_hz: float, bins: int) -> None:
        self._bin_hz, self._hz = bin_hz, np.arange(bins, dtype=np.float32) * bin_hz
        self._soundings: dict[tuple[str, int], deque[Floats]] = defaultdict(lambda: deque(maxlen=SOUNDINGS))
        self._learnt: dict[tuple[str, int], Floats] = {}
        self._shapes: dict[tuple[str, int], Floats] = {}
        self._levels: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=PART_SOUNDINGS))

    def learn(self, note: Note, part: str, added: Floats) -> None:
        """`added` is what came into the room as this note was played."""
        added = added / _force(note)
        heard = self._soundings[part, note.pitch]
        heard.append(added)
        self._learnt[part, note.pitch] = NOTE_MARGIN * np.sort(heard, axis=0)[len(heard) // 4]
        fundamental = frequency_hz(note.pitch) / self._bin_hz
        self._levels[part].append(max(float(added[min(round(n * fundamental), len(added) - 1)]) for n in (1, 2)))

    def most(self, note: Note, part: str) -> Floats:
        """The most that this note may put into each bin."""
        key = part, note.pitch
        if part == "drums":
            known = len(self._soundings[key]) >= DRUM_SOUNDINGS
            return _force(note) * self._learnt[key] if known else np.zeros_like(self._hz)
        if key not in self._shapes:
            self._shapes[key] = self._shape(*key)
        levels = sorted(self._levels[part])
        level = PART_MARGIN * levels[int(PART_QUANTILE * len(levels))] if levels else UNKNOWN
        margin = LEAD_MARGIN if part in LEADS else 1
        most: Floats = np.minimum(level * self._shapes[key], self._learnt.get(key, UNKNOWN))
        return margin * _force(note) * most

    def _shape(self, part: str, pitch: int) -> Floats:
        """Where a note can have energy, against its strongest partial."""
        hz = frequency_hz(pitch - 12 * (part in LEADS))  # A reed's attack can growl an octave down.
        harmonic = np.maximum(np.rint(self._hz / hz), 1)
        off_hz = np.maximum(np.abs(self._hz - harmonic * hz) - MISTUNING * self._hz, 0)
        slope = LEAD_SLOPE if part in LEADS else HARMONIC_SLOPE
        shape: Floats = np.maximum(harmonic / 2, 1) ** -slope / (1 + (2 * off_hz / LOBE_HZ) ** 4)
        if part == "xylophone":
            shape[self._hz > BAR_OVERTONES_FROM * hz] = BAR_OVERTONE_GAIN
        return shape
