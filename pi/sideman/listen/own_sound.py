"""Takes the xylophone and the synth out of what the microphone hears, from what they were told to play."""

from collections import deque
from heapq import heappop, heappush
from itertools import count
from math import inf

import numpy as np

from sideman.listen.spectra import HOP_S, TINY, WINDOW_S, Floats
from sideman.listen.timbres import Timbres
from sideman.music.notes import Note

LONGEST_DELAY_S = 0.22  # Through the synth, across the room and into the sound card.
SHORTEST_NOTE_S = 0.06
TAIL_S = 6.0  # A cymbal in a hall.
RING_DB_PER_S = 20.0  # The slowest that our sound is taken to die away.
ROOM_DB_PER_S = 10.0
LATELY_DB_PER_S = 25.0
HEADROOM = 2.5  # Ours cannot be much more than all that was lately heard.
LIKELY_SHARE = 0.85  # Of the most that could be ours.
KEPT_SHARE = 0.12  # A human's harmonic may lie under one of ours.

BEGINS, ARRIVED, ENDS = range(3)  # The steps of one note: its spectrum is learnt once it must have arrived.
# In one frame. NumPy multiplies by an array of one number sooner than by a Python float.
RING_FALL, LATELY_FALL = (np.array(10 ** (-db * HOP_S / 20), np.float32) for db in (RING_DB_PER_S, LATELY_DB_PER_S))
ROOM_FALL = 10 ** (-ROOM_DB_PER_S * HOP_S / 20)


class OwnSound:
    def __init__(self, bin_hz: float, bins: int) -> None:
        self._timbres = Timbres(bin_hz, bins)
        self._silence = np.zeros(bins, np.float32)
        self._agenda: list[tuple[float, int, int, Note, str]] = []
        self._numbers = count()
        # By note. What was only guessed is not left to ring on, or one bad guess would deafen us for seconds.
        self._guessed_powers: dict[int, Floats] = {}
        self._heard_powers: dict[int, Floats] = {}
        self._history = deque([self._silence], maxlen=round((LONGEST_DELAY_S + WINDOW_S / 2) / HOP_S) + 2)
        self._held = self._sounding = self._ringing = self._lately = self._silence
        self._room_peak = 0.0
        self._quiet_from_s = -inf

    def played(self, note: Note, part: str) -> None:
        number, end_s = next(self._numbers), note.onset_s + max(note.duration_s, SHORTEST_NOTE_S)
        for step, at_s in enumerate(
            (note.onset_s - WINDOW_S / 2, note.onset_s + LONGEST_DELAY_S, end_s + LONGEST_DELAY_S)
        ):
            heappush(self._agenda, (at_s, number, step, note, part))

    def remove(self, times_s: list[float], spectra: Floats) -> tuple[Floats, Floats | None]:
        """The spectra with us turned down, and what cannot be ours, as a share of the room's peak, or None for all."""
        if times_s[0] > self._quiet_from_s and not (self._agenda and self._agenda[0][0] <= times_s[-1]):
            self._history.extend(spectra[-(self._history.maxlen or 0) :])
            return spectra, None
        ceilings, lately, peaks, silent = np.zeros_like(spectra), HEADROOM * spectra, spectra.max(axis=1).tolist(), []
        for row, (at_s, spectrum, ceiling, most) in enumerate(zip(times_s, spectra, ceilings, lately, strict=True)):
            self._history.append(spectrum)
            if self._agenda and self._agenda[0][0] <= at_s:
                self._follow_notes(at_s)
            if at_s > self._quiet_from_s:
                self._ringing = self._lately = self._silence
                self._room_peak = 0.0
                silent.append(row)
                continue
            self._lately = np.maximum(self._lately * LATELY_FALL, most, out=most)
            self._room_peak = peaks[row] = max(self._room_peak * ROOM_FALL, peaks[row])
            if self._heard_powers or self._guessed_powers:
                self._ringing = np.minimum(np.maximum(self._ringing * RING_FALL, self._held), most)
                np.minimum(np.maximum(self._ringing, self._sounding), most, out=ceiling)
            else:  # The same, in fewer steps.
                self._ringing = np.minimum(self._ringing * RING_FALL, most, out=ceiling)
        ours = np.square(ceilings) / (spectra + TINY)
        foreign = (spectra - ours) * (1 / (np.array(peaks, np.float32)[:, None] + TINY))
        if silent:
            foreign[silent] = 1
        return np.maximum(spectra - LIKELY_SHARE**2 * ours, KEPT_SHARE * spectra), foreign

    def _follow_notes(self, at_s: float) -> None:
        added = None
        while self._agenda and self._agenda[0][0] <= at_s:
            _, number, step, note, part = heappop(self._agenda)
            if step == ENDS:
                del self._heard_powers[number]
                continue
            if step == ARRIVED:
                if added is None:
                    added = np.sqrt(np.max(self._history, axis=0) ** 2 - self._history[0] ** 2)
                self._timbres.learn(note, part, added)
                del self._guessed_powers[number]
            powers = self._heard_powers if step == ARRIVED else self._guessed_powers
            powers[number] = self._timbres.most(note, part) ** 2
            self._quiet_from_s = max(self._quiet_from_s, note.end_s + TAIL_S)
        held = sum(self._heard_powers.values(), self._silence)
        self._held, self._sounding = np.sqrt(held), np.sqrt(sum(self._guessed_powers.values(), held))
