"""Simulates a microphone over the virtual rig, and a build whose delays are not what its file says."""

from functools import lru_cache
from random import Random

import numpy as np
from msgspec.structs import replace

from sideman.listen.spectra import Floats, frequency_hz
from sideman.robot.arm import Arm
from sideman.robot.rig import Rig
from sideman.robot.virtual_rig import VirtualRig
from sideman.robot.workbench import BenchClock
from sideman_shared.limits import LOUDEST

RATE_HZ = 24_000
RING_S = 1.2
PARTIALS = ((1.0, 1.0, 0.16), (3.0, 0.7, 0.06), (6.2, 0.3, 0.02))  # Frequency, strength, and seconds to fall by e.
PATHS = ((0.0004, 1.0), (0.0053, 0.35), (0.0127, -0.25), (0.0241, 0.15))  # The air at 15 cm, then three walls.
SOFTEST, LOUDEST_LEVEL = 0.03, 0.3
CLACK_LEVEL, CLACK_S = 0.01, 0.002  # The striker itself, at its first edge.
NOISE, HUM, HUM_HZ = 0.002, 0.004, 50


class VirtualMicrophone:
    rate_hz = RATE_HZ

    def __init__(self, robot: VirtualRig, clock: BenchClock, seed: int, noise: float = NOISE) -> None:
        self._robot, self._clock, self._noise = robot, clock, noise
        self._random = np.random.default_rng(seed)
        self._start_s = clock.now_s
        self._coming: Floats = np.zeros(0, np.float32)
        robot.board.pulses = []

    def sound(self, at_s: float, pitch: int, velocity: int) -> None:
        self._add(at_s, (SOFTEST + (LOUDEST_LEVEL - SOFTEST) * (velocity / LOUDEST) ** 2) * _bar(pitch))

    def read(self) -> list[tuple[float, Floats]]:
        now_s, start_s, pulses = self._clock.now_s, self._start_s, self._robot.board.pulses
        for hit in self._robot.hits(now_s):
            self.sound(hit.onset_s, hit.pitch, hit.velocity)
        while pulses:
            fading = np.exp(-np.arange(0, 5 * CLACK_S, 1 / RATE_HZ) / CLACK_S)
            clack = CLACK_LEVEL * fading * self._random.standard_normal(len(fading))
            self._add(pulses.pop().start_s, clack.astype(np.float32))
        count = int((now_s - start_s) * RATE_HZ)
        block = self._noise * self._random.standard_normal(count, np.float32)
        block += HUM * np.sin(2 * np.pi * HUM_HZ * (start_s + np.arange(count) / RATE_HZ))
        block[: len(self._coming)] += self._coming[:count]
        self._start_s, self._coming = start_s + count / RATE_HZ, self._coming[count:]
        return [(start_s, block)] if count else []

    def _add(self, at_s: float, sound: Floats) -> None:
        if (first := round((at_s - self._start_s) * RATE_HZ)) >= 0:
            self._coming = np.pad(self._coming, (0, max(0, first + len(sound) - len(self._coming))))
            self._coming[first : first + len(sound)] += sound


@lru_cache(maxsize=32)
def _bar(pitch: int) -> Floats:
    sound = np.zeros(round(RING_S * RATE_HZ), np.float32)
    for path_s, share in PATHS:
        since_s = np.maximum(0, np.arange(len(sound)) / RATE_HZ - path_s)
        for ratio, strength, fall_s in PARTIALS:
            if (hertz := ratio * frequency_hz(pitch)) < RATE_HZ / 2:
                sound += share * strength * np.sin(2 * np.pi * hertz * since_s) * np.exp(-since_s / fall_s)
    return sound


def as_built(rig: Rig, seed: int) -> Rig:
    """The same rig with delays of its own, which curve upward for soft strokes as a real mallet's do."""
    random = Random(seed)

    def built(arm: Arm) -> Arm:
        loud_ms = min(arm.striker.windup_ms + arm.striker.loud_ms, 100) + random.uniform(2, 14)
        spread_ms, bend = random.uniform(8, 25), random.uniform(1.5, 4)
        delays = ((force, loud_ms + spread_ms * (1 - force / LOUDEST) ** bend) for force in range(1, LOUDEST + 1))
        return replace(arm, striker=replace(arm.striker, delays_ms=tuple(delays)))

    return replace(rig, arms=tuple(map(built, rig.arms)))
