"""Turns sound, in blocks of any length, into a spectrum every 10 ms."""

from math import inf

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

HOP_S = 0.01
WINDOW_S = 0.064  # The shortest that parts the harmonics of a double bass's low notes.
FALL_S = 0.016  # The window peaks this near its end, so that it tells of newer sound than an even one.
HIGHEST_HZ, THINNED_HZ = 5000.0, 11_000
FILTER_STEPS, AT_ONCE = 5, 10  # A product of matrices gives many thinned samples for the price of one.
WIDEST_BIN_HZ = 12.0
TINY = 1e-14  # Keeps digital silence out of divisions and logarithms.


def frequency_hz(pitch: float) -> float:
    return float(440 * 2 ** ((pitch - 69) / 12))


def _rows(sound: Floats, length: int, step: int) -> tuple[Floats, Floats]:
    """Every whole stretch of this length, a step apart, and the sound from where the next would begin."""
    count = max((len(sound) - length) // step + 1, 0)
    return np.ndarray((count, length), np.float32, sound, 0, (4 * step, 4)), sound[count * step :]


class Spectra:
    def __init__(self, rate_hz: int) -> None:
        # The sound is first thinned to about 11 kHz, so that its transforms are small.
        self._step = max(rate_hz // THINNED_HZ, 1)
        self._rate_hz = rate_hz / self._step
        taps = np.arange(-FILTER_STEPS * self._step, FILTER_STEPS * self._step + 1)
        low_pass = np.sinc(taps / self._step) * np.kaiser(len(taps), 5) / self._step
        shifted = [np.pad(low_pass, (n * self._step, (AT_ONCE - 1 - n) * self._step)) for n in range(AT_ONCE)]
        self._filter = np.stack(shifted, axis=1, dtype=np.float32)
        self._unfiltered = np.zeros(len(taps) - 1, np.float32)
        self._hop = round(HOP_S * self._rate_hz)
        self._size = 1 << int(np.ceil(np.log2(self._rate_hz / WIDEST_BIN_HZ)))
        length = round(WINDOW_S * self._rate_hz)
        window = np.sin(np.interp(np.linspace(-WINDOW_S, 0, length), (-WINDOW_S, -FALL_S, 0), (0, np.pi / 2, np.pi)))
        window **= np.where(np.arange(length) < window.argmax(), 2, 1)
        self._window = (window * 2 * self._size / window.sum()).astype(np.float32)  # A full-scale sine reads 1.
        self._middle = float(np.average(np.arange(length), weights=window))
        self.delay_s = (length - self._middle + FILTER_STEPS) / self._rate_hz  # From a spectrum's time to its end.
        self.bin_hz = self._rate_hz / self._size
        self.bins = int(min(HIGHEST_HZ, self._rate_hz / 2) / self.bin_hz)
        self._first_s = inf
        self._waiting = np.zeros(length - self._hop, np.float32)

    def take(self, samples: Floats, start_s: float) -> tuple[list[float], Floats]:
        """The middle of each window that these samples complete, and its magnitudes."""
        self._first_s = min(self._first_s, start_s)
        early = len(self._waiting) + len(self._unfiltered) / self._step - FILTER_STEPS
        first_s = start_s + (self._middle - early) / self._rate_hz
        sound = np.concatenate((self._unfiltered, samples), dtype=np.float32)
        stretches, self._unfiltered = _rows(sound, len(self._filter), AT_ONCE * self._step)
        sound = np.concatenate((self._waiting, stretches.copy().dot(self._filter).ravel()))
        frames, self._waiting = _rows(sound, len(self._window), self._hop)
        # Already padded, frames are transformed several at once; and with this scaling, in single precision.
        padded = np.zeros((len(frames), self._size), np.float32)
        np.multiply(frames, self._window, out=padded[:, : len(self._window)])
        spectra = np.fft.rfft(padded, norm="forward")[:, : self.bins]
        hop_s = self._hop / self._rate_hz
        return [max(first_s + i * hop_s, self._first_s) for i in range(len(frames))], np.abs(spectra)
