"""Follows the beat of a live drummer, bassist or pianist.

Every pair of a tempo and a place in the beat has a probability. Time turns and blurs them, and each stroke favours
those that put it where players put such a stroke.
"""

from cmath import polar
from collections import defaultdict
from math import inf, tau

import numpy as np
from numpy.typing import NDArray

from sideman.listen.beat_places import BeatPlaces, Rhythm
from sideman.music.tempo import TempoMap

WIDEST_TEMPO_RATIO = 1.25  # Against the tempo that was counted off, either way.
LARGEST_STEP = 0.04  # Of the tempo, from one beat to the next.
CATCH_UP = 0.8  # Of the distance to the human's beat, in one beat.
UNSURE, SURE = 0.5, 0.9  # Below the first certainty the band holds steady; above the second it follows fully.
CERTAINTY_WEIGHT = 0.15  # In a beat. Certainty falls at once, and has to be earned back.
STOPPED_BEATS = 6.0
RESTART_BEATS = 16.0

TEMPO_DRIFT = 0.0045  # In a beat, as a share of the tempo.
PLACE_DRIFT = 0.02  # In a beat. Players lean back and forth far more than they change tempo.
START_TEMPO_SPREAD = 0.023
START_PLACE_SPREAD = 0.11
STRAY_STROKES = 0.12
TOGETHER_S = 0.04
TRUST = 0.45  # Strokes err together, so each counts for less than a whole witness.
HABIT_WEIGHT, UNUSUAL = 0.02, 0.2  # The player's usual places are learnt as they play, and each drum's or key's.
HABIT_TRUST, KEY_TRUST = 0.17, 0.4
ACCENT, VELOCITY_WEIGHT = 1.5, 0.05  # A stroke counts by its velocity against the usual, up to this ratio.

PLACES = np.arange(32) / 32
LOG_RATIOS = np.linspace(-1, 1, 61) * np.log(WIDEST_TEMPO_RATIO)
WAVES = np.arange(len(PLACES) // 2 + 1)
SMEAR = np.sum([np.roll(np.eye(len(PLACES)), step, 0) for step in (-1, 0, 0, 1)], axis=0) * len(PLACES) / 4
AROUND = np.exp(1j * tau * PLACES)


class Follower:
    def __init__(self, tempo_bpm: float) -> None:
        self._sharpness = self._usual_sharpness = SURE
        self._beats_per_s = tempo_bpm / 60 * np.exp(LOG_RATIOS)
        self._rhythm, self._beat_places = Rhythm(), BeatPlaces(PLACES)
        self._chances = np.zeros((len(LOG_RATIOS), len(PLACES)))
        self._habits: dict[int | None, NDArray[np.float64]] = defaultdict(lambda: np.ones(len(PLACES)))
        self._heard_s, self._velocity = -inf, 0.0
        self._place, self._tempo_bpm, self._steady_bpm = 0.0, tempo_bpm, tempo_bpm

    def hear(self, onset_s: float, velocity: int, pitch: int, tempo: TempoMap, drum: bool = False) -> None:
        since_s = onset_s - self._heard_s
        if (beats := since_s * self._tempo_bpm / 60) > RESTART_BEATS:
            self._come_in(tempo, onset_s, velocity)
        elif since_s > TOGETHER_S:
            self._let_pass(since_s, beats)
        self._velocity += VELOCITY_WEIGHT * (velocity - self._velocity)
        accent, own, all_keys = min(velocity / self._velocity, ACCENT), self._habits[pitch], self._habits[None]
        likely = ((own + UNUSUAL) / (all_keys + UNUSUAL)) ** (KEY_TRUST * accent) * (all_keys + UNUSUAL) ** HABIT_TRUST
        if since_s > TOGETHER_S:
            self._heard_s, clues = onset_s, self._rhythm.clues(beats, self._tempo_bpm, drum)
            likely *= (STRAY_STROKES + self._beat_places.chances(clues)) ** (TRUST * accent)
        self._chances *= likely
        self._chances /= self._chances.sum()
        places = self._chances.sum(axis=0)
        for habit in (own, all_keys):
            habit += HABIT_WEIGHT * (places @ SMEAR - habit)
        self._sharpness, angle = polar(places @ AROUND)
        self._place, self._tempo_bpm = angle / tau, 60 * float(self._chances.sum(axis=1) @ self._beats_per_s)

    @property
    def certainty(self) -> float:
        """Of the place in the beat, from 0 to 1."""
        return min(self._sharpness, self._usual_sharpness)

    def silent_beats(self, at_s: float) -> float:
        return (at_s - self._heard_s) * self._tempo_bpm / 60

    def steer(self, tempo: TempoMap, beat: float) -> float | None:
        """The tempo to take from `beat` on, or None to keep it."""
        if (silent_beats := self.silent_beats(tempo.seconds_at(beat))) > RESTART_BEATS:
            return None
        lag_beats = 0.0 if silent_beats > STOPPED_BEATS else (self._place + silent_beats - beat + 0.5) % 1 - 0.5
        self._usual_sharpness += CERTAINTY_WEIGHT * (self._sharpness - self._usual_sharpness)
        boldness, now_bpm = min(max((self.certainty - UNSURE) / (SURE - UNSURE), 0), 1), tempo.bpm_at(beat)
        if silent_beats <= STOPPED_BEATS:
            self._steady_bpm += boldness * (self._tempo_bpm - self._steady_bpm)
        wanted_bpm = np.clip(self._steady_bpm * (1 + CATCH_UP * boldness * lag_beats), *60 * self._beats_per_s[[0, -1]])
        return float(np.clip(wanted_bpm, now_bpm * (1 - LARGEST_STEP), now_bpm * (1 + LARGEST_STEP)))

    def _come_in(self, tempo: TempoMap, at_s: float, velocity: int) -> None:
        """A player who comes in has been listening to the band."""
        beat, self._velocity = tempo.beat_at(at_s), velocity
        self._tempo_bpm = self._steady_bpm = tempo.bpm_at(beat)
        off_tempo = np.log(self._beats_per_s * 60 / self._tempo_bpm) / START_TEMPO_SPREAD
        off_place = ((PLACES - beat % 1 + 0.5) % 1 - 0.5) / START_PLACE_SPREAD
        self._chances = np.outer((1 + off_tempo**2 / 4) ** -2, np.exp(-(off_place**2) / 2))

    def _let_pass(self, passed_s: float, beats: float) -> None:
        """Turn each tempo's row by the beats that it would have counted, and blur both ways."""
        blur = np.exp(-beats * (tau * WAVES * PLACE_DRIFT) ** 2 / 2)
        turn = np.vander(np.exp(-1j * tau * passed_s * self._beats_per_s), len(WAVES), increasing=True) * blur
        chances = np.maximum(np.fft.irfft(np.fft.rfft(self._chances) * turn), 0)
        drift = beats * (TEMPO_DRIFT / (LOG_RATIOS[1] - LOG_RATIOS[0])) ** 2 / 2
        steps = int(3 * drift) + 1
        for _ in range(steps):
            flow = drift / steps * np.diff(chances, axis=0)
            chances[:-1] += flow
            chances[1:] -= flow
        self._chances = chances
