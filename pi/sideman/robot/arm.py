"""Describes one arm: its bars, its striker and slide, their pins and their limits."""

from itertools import pairwise
from typing import Annotated, Literal

from msgspec import Meta, Struct

from sideman_shared.limits import LONGEST_PULSE_US

Pitch = Annotated[int, Meta(ge=0, le=127)]
PulseMs = Annotated[float, Meta(ge=0, le=LONGEST_PULSE_US // 1000)]
Millimetres = Annotated[float, Meta(ge=-10_000, le=10_000)]
Delay = tuple[Annotated[int, Meta(ge=1, le=127)], Annotated[float, Meta(ge=1, le=200)]]


class RigTable(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of a rig file. A misspelt setting is refused: its default might be the wrong polarity."""


class Striker(RigTable, frozen=True):
    kind: Literal["solenoid", "motor"]
    pins: tuple[int, ...]  # A solenoid's gate, or an H-bridge's inputs for down and for up.
    active_low: bool  # It has no default, because the wrong one would hold the coil on.
    soft_ms: PulseMs = 5.0  # The pulse at velocity 1.
    loud_ms: PulseMs = 12.0
    windup_ms: PulseMs = 0.0
    return_ms: PulseMs = 0.0
    strikes_per_s: Annotated[float, Meta(ge=0.5, le=50)] = 15.0
    duty_percent: Annotated[int, Meta(ge=5, le=75)] = 25  # How much of the time the coil may be on, for ever.
    burst_s: Annotated[float, Meta(ge=0.1, le=10)] = 1.0  # How much longer than that, from cold.
    delays_ms: tuple[Delay, ...] = ((1, 25.0), (64, 18.0), (127, 15.0))  # Velocity, and first edge to sound.

    def delay_s(self, velocity: float) -> float:
        for (soft, slow_ms), (loud, fast_ms) in pairwise(self.delays_ms):
            if velocity <= loud:
                return (slow_ms + (fast_ms - slow_ms) * max(0, velocity - soft) / (loud - soft)) / 1000
        return self.delays_ms[-1][1] / 1000


class Slide(RigTable, frozen=True):
    step_pin: int
    direction_pin: int
    home_pin: int
    home_mm: Millimetres  # Where the switch opens, along the row of bars.
    end_mm: Millimetres  # The other end of the mallet's travel.
    enable_pin: int | None = None
    step_active_low: bool = False
    direction_active_low: bool = False  # Active is away from home.
    enable_active_low: bool = True
    steps_per_mm: Annotated[float, Meta(ge=1, le=1000)] = 20.0
    speed_mm_s: Annotated[float, Meta(ge=20, le=10_000)] = 2500.0
    acceleration_mm_s2: Annotated[float, Meta(ge=100, le=200_000)] = 30_000.0
    rest_ms: Annotated[float, Meta(ge=2, le=500)] = 20.0  # Standing still around each contact.

    def steps_at(self, position_mm: float) -> int:
        """Steps from home. Negative behind the switch."""
        away_mm = position_mm - self.home_mm if self.end_mm > self.home_mm else self.home_mm - position_mm
        return round(away_mm * self.steps_per_mm)

    def mm_at(self, steps: float) -> float:
        return self.home_mm + (steps if self.end_mm > self.home_mm else -steps) / self.steps_per_mm


class Arm(RigTable, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=40)]
    bars: tuple[Pitch, ...]
    striker: Striker
    slide: Slide | None = None
    positions_mm: tuple[Millimetres, ...] = ()  # Of each bar, if the arm slides.

    def steps_to(self, pitch: int) -> int:
        return self.slide.steps_at(self.positions_mm[self.bars.index(pitch)]) if self.slide else 0
