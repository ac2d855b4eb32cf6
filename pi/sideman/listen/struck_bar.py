"""Finds the pitch of one stroke on a bar, in a recording, and the moment at which it began."""

from math import log2
from statistics import NormalDist

import numpy as np

from sideman.listen.delay import SHARE_OF_RISE, click_delay_s
from sideman.listen.spectra import Floats, frequency_hz

LOWEST_HZ, HIGHEST_HZ = 100.0, 5000.0
FFT_S = 0.5
ABOVE_ROOM = 4.0
ROOM_BLUR_BINS = 5
OVERTONE_RATIO = 8.0  # A hard mallet can make an overtone this much stronger than the fundamental.
PEAK_WIDTH = 1.1
BLUR_S, BLUR_PERIODS = 0.001, 0.4


def bar_pitch(samples: Floats, room: Floats, rate_hz: int) -> float | None:
    """The lowest strong partial that the room alone lacks. A bar's overtones are no harmonics, so a comb misleads."""
    size = round(FFT_S * rate_hz)
    heard, usual = (np.abs(np.fft.rfft(sound * np.hanning(len(sound)), size)) for sound in (samples, room))
    usual = np.lib.stride_tricks.sliding_window_view(np.pad(usual, ROOM_BLUR_BINS), 2 * ROOM_BLUR_BINS + 1).max(axis=1)
    hertz = np.arange(len(heard)) / FFT_S
    new = heard * ((heard > ABOVE_ROOM * usual) & (hertz >= LOWEST_HZ) & (hertz <= HIGHEST_HZ))
    if not new.any():
        return None
    foot = int(np.argmax(new * OVERTONE_RATIO >= new.max()))
    peak = foot + int(np.argmax(new[foot : round(foot * PEAK_WIDTH)]))
    return 69 + 12 * log2(peak / FFT_S / frequency_hz(69))


def bar_delay_s(
    samples: Floats, rate_hz: int, start_s: float, stroke_s: float, pitch: float, longest_s: float
) -> float | None:
    """From the stroke's first edge to the bar's tone. The striker's own clack comes sooner, and is filtered out."""
    tone_hz = frequency_hz(pitch)
    blur_s = max(BLUR_S, BLUR_PERIODS / tone_hz)
    off_hz = np.fft.fftfreq(len(samples), 1 / rate_hz) - tone_hz
    envelope = np.abs(np.fft.ifft(np.fft.fft(samples) * np.exp(-2 * (np.pi * blur_s * off_hz) ** 2)))
    # Clicks are found by their slope, and the slope of this running sum is the envelope.
    delay_s = click_delay_s(np.cumsum(envelope), rate_hz, start_s, stroke_s, longest_s)
    return None if delay_s is None else delay_s - NormalDist(0, blur_s).inv_cdf(SHARE_OF_RISE)
