"""Follows a live drummer or pianist.

Every pair of a tempo and a place in the beat has a probability. Time turns and blurs them, and each stroke favours
those that put it where players put strokes.
"""

from collections import defaultdict
from math import tau

import numpy as np
from numpy.typing import NDArray

from sideman.music.feel import FEELS
from sideman.music.tempo import TempoMap

Chances = NDArray[np.float64]

WIDEST_TEMPO_RATIO = 1.25  # Against the tempo that was counted off, either way.
LARGEST_STEP = 0.04  # Of the tempo, from one beat to the next.
CATCH_UP = 0.6  # Of the distance to the human's beat, in one beat.
STOPPED_BEATS = 6.0
RESTART_BEATS = 16.0

ANTICIPATION_S = 0.012  # Players sit ahead of the beat that they mean. A band that chased that would rush.
TEMPO_DRIFT = 0.008  # In a beat, as a share of the tempo.
PLACE_DRIFT_S = 0.002  # In a beat.
START_TEMPO_SPREAD = 0.03
START_PLACE_SPREAD = 0.1
STROKE_SPREAD_S = 0.02
STRAY_STROKES = 0.15
TOGETHER_S, TOGETHER_TRUST = 0.04, 0.5
USUAL_VELOCITY, LOUD = 80, 100
TRUST = 0.6  # Strokes err together, so each counts for less than a whole witness.
HABIT_WEIGHT = 0.02  # Each drum or key has its own usual places in the beat, learnt as it is played.
HABIT_SHARE = 0.7
SUBDIVISIONS = {0.0: 1.0, 1 / 4: 0.06, 1 / 3: 0.08, 1 / 2: 0.35, 2 / 3: 0.1, 3 / 4: 0.1}
SWUNG_OFFBEAT = 0.25

PLACES = np.arange(48) / 48
LOG_RATIOS = np.linspace(-1, 1, 61) * np.log(WIDEST_TEMPO_RATIO)
WAVES = np.arange(len(PLACES) // 2 + 1)
AROUND = np.exp(1j * tau * PLACES)


def _bump(place: float, spread: float) -> Chances:
    bump = np.exp(-0.5 * (((PLACES - place + 0.5) % 1 - 0.5) / spread) ** 2)
    return bump / float(bump.mean())


class Follower:
    def __init__(self, tempo_bpm: float) -> None:
        self._beats_per_s = tempo_bpm / 60 * np.exp(LOG_RATIOS)
        self._spread = max(STROKE_SPREAD_S * tempo_bpm / 60, 1.5 / len(PLACES))
        shares = [*SUBDIVISIONS.items(), (FEELS["swing"].offbeat(tempo_bpm), SWUNG_OFFBEAT)]
        usual = np.sum([share * _bump(place, self._spread) for place, share in shares], axis=0)
        self._usual: Chances = usual / usual.mean()
        self._habits: dict[int, Chances] = defaultdict(self._usual.copy)
        self._chances = np.zeros((len(LOG_RATIOS), len(PLACES)))
        self._heard_s = -np.inf
        self._place, self._tempo_bpm = 0.0, tempo_bpm

    def hear(self, onset_s: float, velocity: int, pitch: int, tempo: TempoMap) -> None:
        onset_s += ANTICIPATION_S
        since_s = max(onset_s - self._heard_s, 0)
        if since_s * self._tempo_bpm / 60 > RESTART_BEATS:
            self._come_in(tempo, onset_s)
        else:
            self._let_pass(since_s)
        self._heard_s = max(onset_s, self._heard_s)
        habit = self._habits[pitch]
        trust = TRUST * min(velocity, LOUD) / USUAL_VELOCITY * (1 if since_s > TOGETHER_S else TOGETHER_TRUST)
        self._chances *= (STRAY_STROKES + HABIT_SHARE * habit + (1 - HABIT_SHARE) * self._usual) ** trust
        self._chances /= self._chances.sum()
        self._place = float(np.angle(self._chances.sum(axis=0) @ AROUND)) / tau
        self._tempo_bpm = 60 * float(self._chances.sum(axis=1) @ self._beats_per_s)
        habit += HABIT_WEIGHT * (_bump(self._place, self._spread) - habit)

    def steer(self, tempo: TempoMap, beat: float) -> float | None:
        """The tempo to take from `beat` on, or None to keep it."""
        if self._heard_s == -np.inf:
            return None
        silent_beats = (tempo.seconds_at(beat) - self._heard_s) * self._tempo_bpm / 60
        if silent_beats > RESTART_BEATS:
            return None
        lag_beats = 0.0 if silent_beats > STOPPED_BEATS else (self._place + silent_beats - beat + 0.5) % 1 - 0.5
        now_bpm = tempo.bpm_at(beat)
        wanted_bpm = np.clip(self._tempo_bpm * (1 + CATCH_UP * lag_beats), *(60 * self._beats_per_s[[0, -1]]))
        return float(np.clip(wanted_bpm, now_bpm * (1 - LARGEST_STEP), now_bpm * (1 + LARGEST_STEP)))

    def _come_in(self, tempo: TempoMap, at_s: float) -> None:
        """A player who comes in has been listening to the band."""
        beat = tempo.beat_at(at_s)
        off = np.log(self._beats_per_s * 60 / tempo.bpm_at(beat)) / START_TEMPO_SPREAD
        self._chances = np.outer((1 + off**2 / 4) ** -2, _bump(beat, START_PLACE_SPREAD))

    def _let_pass(self, passed_s: float) -> None:
        """Turn each tempo's row by the beats that it would have counted, and blur both ways."""
        beats = passed_s * self._tempo_bpm / 60
        blur = np.exp(-beats * (tau * WAVES * PLACE_DRIFT_S * self._tempo_bpm / 60) ** 2 / 2)
        turn = np.vander(np.exp(-1j * tau * passed_s * self._beats_per_s), len(WAVES), increasing=True) * blur
        chances = np.maximum(np.fft.irfft(np.fft.rfft(self._chances) * turn), 0)
        drift = beats * (TEMPO_DRIFT / (LOG_RATIOS[1] - LOG_RATIOS[0])) ** 2 / 2
        steps = int(3 * drift) + 1
        for _ in range(steps):
            flow = drift / steps * np.diff(chances, axis=0)
            chances[:-1] += flow
            chances[1:] -= flow
        self._chances = chances
