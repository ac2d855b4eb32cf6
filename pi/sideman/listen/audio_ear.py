"""Hears one microphone or sound file as a line of notes."""

from bisect import bisect_right
from math import inf, log10

import numpy as np

from sideman.listen.note_tracker import NoteTracker
from sideman.listen.own_sound import OwnSound
from sideman.listen.pitch import PitchFinder
from sideman.listen.spectra import Floats, Spectra
from sideman.music.heard_events import NoteEnd, NoteStart
from sideman.music.notes import Note

SILENCE_DB = -120.0
LOUDEST_SAMPLE = 1e5  # Far past full scale, but a damaged file's values cannot overflow.
DEAD_AFTER_S = 2.0
ONLY_ZEROS = (
    "gives only zeros. It may be muted or turned down (see alsamixer), on another channel (try mic:NAME:2),"
    " without its phantom power, or closed to this program by the system's privacy settings."
)


class AudioEar:
    def __init__(self, source: str, rate_hz: int) -> None:
        self.source = source
        self.level_db = SILENCE_DB  # The last block's peak, against full scale.
        self.rate_hz = rate_hz
        self._spectra = Spectra(rate_hz)
        self._own = OwnSound(self._spectra.bin_hz, self._spectra.bins)
        self._pitch = PitchFinder(self._spectra.bin_hz, self._spectra.bins)
        self._tracker = NoteTracker(source)
        self._zeros = 0
        self._times_s: list[float] = []  # Of the spectra that are taken and not yet heard.
        self._unheard: Floats = np.empty((0, self._spectra.bins), np.float32)

    @property
    def fault(self) -> str | None:
        return f'"{self.source}" {ONLY_ZEROS}' if self._zeros >= DEAD_AFTER_S * self.rate_hz else None

    def played(self, note: Note, part: str) -> None:
        """Say what we play, at or before its onset, so that it is not taken for the human."""
        self._own.played(note, part)

    def hear(self, samples: Floats, start_s: float) -> list[NoteStart | NoteEnd]:
        self.take(samples, start_s)
        return [event for _, event in self.hear_until(inf)]

    def take(self, samples: Floats, start_s: float) -> None:
        """Does the part of hearing that needs no word of our own notes. The last samples must have been heard."""
        peak = float(np.abs(samples).max(initial=0))
        if not peak < LOUDEST_SAMPLE:
            samples, peak = np.where(np.abs(samples) < LOUDEST_SAMPLE, samples, 0), 1.0
        self.level_db = 20 * log10(peak) if peak > 0 else SILENCE_DB
        self._zeros = 0 if peak else self._zeros + len(samples)
        self._times_s, self._unheard = self._spectra.take(samples, start_s)

    def hear_until(self, end_s: float) -> list[tuple[float, NoteStart | NoteEnd]]:
        """The events in what was taken, up to this time, each with the time of the last sample that it needed."""
        if not (count := bisect_right(self._times_s, end_s - self._spectra.delay_s)):
            return []
        times_s, spectra = self._times_s[:count], self._unheard[:count]
        self._times_s, self._unheard = self._times_s[count:], self._unheard[count:]
        frames = self._pitch.frames(times_s, spectra, *self._own.remove(times_s, spectra))
        return [(frame.at_s + self._spectra.delay_s, event) for frame in frames for event in self._tracker.hear(frame)]

    def finish(self) -> list[NoteStart | NoteEnd]:
        """The sound has ended: end its note."""
        return self._tracker.finish()
