"""Simulates an arm. It knows only what its pins did, and a bar sounds only if the mallet stood over it."""

from collections import deque
from math import inf

from sideman.music.notes import Note
from sideman.robot.arm import Arm
from sideman_shared.limits import LOUDEST

HALF_BAR_MM = 12.0
RING_S = 0.3
RESTING_MM = 15.0  # From home, at power-up.
OVERTRAVEL_MM = 3.0  # Between the ends of the travel and the hard stops.


class SimulatedArm:
    def __init__(self, arm: Arm) -> None:
        """`arm` is the truth, which the rig file may have wrong."""
        self.arm = arm
        self.switch_stuck: bool | None = None  # Closed or open whatever the slide does.
        self.scrapes = 0  # Mallets that landed on the move.
        self.crashes = 0  # Moves into a hard stop.
        self.coasts = 0  # Times that a slide lost its power at speed.
        self._flying: deque[tuple[float, float, int]] = deque()  # End of the push, contact, velocity.
        self._sounded: list[Note] = []
        self._from = self._to = min(RESTING_MM, self._length_mm) * arm.slide.steps_per_mm if arm.slide else 0.0
        self._leaves_s = self._arrives_s = -inf

    def push(self, start_s: float, end_s: float, pulse_us: int) -> None:
        """A stroke began at `start_s`, and drives the mallet down for `pulse_us`, until `end_s`."""
        striker = self.arm.striker
        span_ms = striker.loud_ms - striker.soft_ms
        force = (pulse_us / 1000 - striker.soft_ms) / span_ms if span_ms else 1.0
        velocity = min(max(round(1 + force * (LOUDEST - 1)), 1), LOUDEST)
        self._flying.append((end_s, start_s + striker.delay_s(velocity), velocity))

    def cut_striker(self, now_s: float) -> None:
        while self._flying and self._flying[-1][0] > now_s:
            self._flying.pop()

    def move(self, now_s: float, start_s: float, duration_s: float, steps: int) -> None:
        assert self.arm.slide
        self._stand(now_s)
        per_mm = self.arm.slide.steps_per_mm
        self._to = min(max(self._from + steps, -OVERTRAVEL_MM * per_mm), (self._length_mm + OVERTRAVEL_MM) * per_mm)
        self.crashes += self._to != self._from + steps
        self._leaves_s, self._arrives_s = start_s, start_s + duration_s

    def brake(self, now_s: float) -> float:
        """Slow down as it sped up, and return when it will stand."""
        gone_s = now_s - self._leaves_s
        if gone_s <= 0:
            self._stand(now_s)
        elif now_s + gone_s < self._arrives_s:
            self._to = 2 * self._steps_at(now_s) - self._from
            self._arrives_s = now_s + gone_s
        return self._arrives_s

    def cut_slide(self, now_s: float) -> None:
        self.coasts += self._leaves_s < now_s < self._arrives_s
        self._stand(now_s)

    def _stand(self, now_s: float) -> None:
        self._land(now_s)
        self._from = self._to = self._steps_at(now_s)
        self._leaves_s = self._arrives_s = -inf

    def at_home(self, now_s: float) -> bool:
        return self._steps_at(now_s) < 0 if self.switch_stuck is None else self.switch_stuck

    def position_mm(self, now_s: float) -> float | None:
        return self.arm.slide.mm_at(self._steps_at(now_s)) if self.arm.slide else None

    @property
    def in_stroke(self) -> bool:
        return bool(self._flying)

    def hits(self, now_s: float) -> list[Note]:
        self._land(now_s)
        sounded, self._sounded = self._sounded, []
        return sounded

    @property
    def _length_mm(self) -> float:
        return abs(self.arm.slide.end_mm - self.arm.slide.home_mm) if self.arm.slide else 0.0

    def _steps_at(self, time_s: float) -> float:
        if time_s >= self._arrives_s:
            return self._to
        part = max(0.0, (time_s - self._leaves_s) / (self._arrives_s - self._leaves_s))
        covered = 2 * part**2 if part < 0.5 else 1 - 2 * (1 - part) ** 2
        return round(self._from + (self._to - self._from) * covered)

    def _land(self, now_s: float) -> None:
        while self._flying and self._flying[0][1] <= now_s:
            _, contact_s, velocity = self._flying.popleft()
            if self._leaves_s < contact_s < self._arrives_s:
                self.scrapes += 1
            elif (pitch := self._bar_under_mallet(contact_s)) is not None:
                self._sounded.append(Note(contact_s, RING_S, pitch, velocity))

    def _bar_under_mallet(self, time_s: float) -> int | None:
        mallet_mm = self.position_mm(time_s)
        if mallet_mm is None:
            return self.arm.bars[0]
        off_mm, pitch = min(zip((abs(mm - mallet_mm) for mm in self.arm.positions_mm), self.arm.bars, strict=True))
        return pitch if off_mm <= HALF_BAR_MM else None
