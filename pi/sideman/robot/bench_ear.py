"""Keeps what a microphone hears, and finds the onset and pitch of a stroke in it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sideman.errors import InputError
from sideman.listen.delay import FAINTEST, LONGEST_S, click_delay_s
from sideman.listen.spectra import Floats
from sideman.listen.struck_bar import bar_delay_s, bar_pitch
from sideman.robot.workbench import BenchClock

BEFORE_S = 0.1
EARLY_S = 0.03  # A sound card that overstates its latency makes a quick synth seem to sound before it was asked.
TONE_S = 0.3
LONGEST_FLIGHT_S = 0.2
GLANCE_S = 0.1
KEPT_S = 2.0
DEAD_AFTER_S = 2.0
LONGEST_RING_S = 5.0
NEAR_ROOM = 1.5
RING_LEFT = 0.1  # Of the last stroke, when the next is a repeat of it.


class BenchMicrophone(Protocol):
    rate_hz: int

    def read(self) -> list[tuple[float, Floats]]: ...


@dataclass(frozen=True, slots=True)
class Tone:
    pitch: float
    delay_s: float


class BenchEar:
    def __init__(self, microphone: BenchMicrophone, clock: BenchClock, wait: Callable[[float], object]) -> None:
        """`wait` lets that many seconds pass. The room is learnt at once, so nothing should be ringing."""
        self._microphone, self._clock, self._wait = microphone, clock, wait
        self._blocks: deque[tuple[float, Floats]] = deque()
        self._room = self._clip(clock.now_s + GLANCE_S, TONE_S)[1]
        self._room_level = self._last_level = max(float(self._room.std()), FAINTEST)

    def hush(self, repeat: bool = False) -> None:
        """Wait for the last sound to die away."""
        quiet = max(NEAR_ROOM * self._room_level, RING_LEFT * self._last_level * repeat)
        give_up_s = self._clock.now_s + LONGEST_RING_S
        while self._clip(self._clock.now_s, GLANCE_S)[1].std() > quiet and self._clock.now_s < give_up_s:
            pass

    def tone(self, stroke_s: float) -> Tone | None:
        rate_hz = self._microphone.rate_hz
        start_s, samples = self._clip(stroke_s - BEFORE_S, BEFORE_S + TONE_S)
        ringing = samples[-len(self._room) :]
        self._last_level = float(ringing.std())
        pitch = bar_pitch(ringing, self._room, rate_hz)
        delay_s = pitch and bar_delay_s(samples, rate_hz, start_s, stroke_s, pitch, LONGEST_FLIGHT_S)
        return Tone(pitch, delay_s) if pitch and delay_s else None

    def click_delay_s(self, sent_s: float) -> float | None:
        start_s, samples = self._clip(sent_s - BEFORE_S, BEFORE_S + LONGEST_S)
        delay_s = click_delay_s(samples, self._microphone.rate_hz, start_s, sent_s - EARLY_S, LONGEST_S)
        return None if delay_s is None else max(0.0, delay_s - EARLY_S)

    def _clip(self, from_s: float, length_s: float) -> tuple[float, Floats]:
        """When its first sample was, and the samples, once they have all come."""
        rate_hz, blocks, end_s = self._microphone.rate_hz, self._blocks, from_s + length_s
        self._wait(end_s - self._clock.now_s)
        give_up_s = self._clock.now_s + DEAD_AFTER_S
        while True:
            blocks += self._microphone.read()
            if blocks and blocks[-1][0] + len(blocks[-1][1]) / rate_hz >= end_s:
                break
            if self._clock.now_s > give_up_s:
                raise InputError("The microphone has stopped. Plug it in again, and start again.")
            self._wait(GLANCE_S / 10)
        while blocks[0][0] + len(blocks[0][1]) / rate_hz < from_s - KEPT_S:
            blocks.popleft()
        wanted = [(at_s, block) for at_s, block in blocks if at_s + len(block) / rate_hz > from_s]
        skipped = max(0, round((from_s - wanted[0][0]) * rate_hz))
        samples = np.concatenate([block for _, block in wanted])[skipped : skipped + round(length_s * rate_hz)]
        return wanted[0][0] + skipped / rate_hz, samples
