"""Turns an arm into the whole numbers that the board keeps, so that both ends reckon alike."""

from collections.abc import Iterable
from math import ceil, sqrt
from typing import Any

from sideman.robot.arm import Arm, Slide
from sideman_shared.limits import LOUDEST, ArmLimits
from sideman_shared.ramp import CYCLES_PER_US

STAIRS = 24
HOMING_HOP_MM = 2.0  # So a home switch needs this much travel to spare after it closes.


def arm_limits(arms: Iterable[Arm]) -> list[ArmLimits]:
    return [ArmLimits(stored_arm(arm)) for arm in arms]


def delays_us(arm: Arm) -> list[int]:
    return [round(arm.striker.delay_s(velocity) * 1e6) for velocity in range(LOUDEST + 1)]


def hop_steps(slide: Slide) -> int:
    return round(HOMING_HOP_MM * slide.steps_per_mm)


def stored_arm(arm: Arm) -> dict[str, Any]:
    striker = arm.striker
    return {
        "pins": list(striker.pins),
        "active_low": striker.active_low,
        "soft_us": round(striker.soft_ms * 1000),
        "loud_us": round(striker.loud_ms * 1000),
        "windup_us": round(striker.windup_ms * 1000),
        "return_us": round(striker.return_ms * 1000),
        "repeat_us": round(1e6 / striker.strikes_per_s),
        "duty_percent": striker.duty_percent,
        "burst_us": round(striker.burst_s * 1e6),
        "slide": {**_stored_slide(arm.slide), "contact_us": delays_us(arm)} if arm.slide else None,
    }


def _stored_slide(slide: Slide) -> dict[str, Any]:
    counts, periods = _staircase(slide)
    return {
        "step": [slide.step_pin, slide.step_active_low],
        "direction": [slide.direction_pin, slide.direction_active_low],
        "enable": None if slide.enable_pin is None else [slide.enable_pin, slide.enable_active_low],
        "home": slide.home_pin,
        "travel": slide.steps_at(slide.end_mm),
        "hop": hop_steps(slide),
        "rest_us": round(slide.rest_ms * 1000),
        "counts": counts,
        "periods": periods,
    }


def _staircase(slide: Slide) -> tuple[list[int], list[int]]:
    """Stairs of equal duration, each at the mean speed of steady acceleration over its steps."""
    acceleration = slide.acceleration_mm_s2 * slide.steps_per_mm
    speed = min(slide.speed_mm_s * slide.steps_per_mm, sqrt(acceleration * slide.steps_at(slide.end_mm)))
    cycles_per_s = CYCLES_PER_US * 1e6
    counts, periods, done = [], [], 0
    for stair in range(1, STAIRS + 1):
        reached = int(speed**2 / (2 * acceleration) * (stair / STAIRS) ** 2)
        if reached > done:
            lasts_s = sqrt(2 * reached / acceleration) - sqrt(2 * done / acceleration)
            counts.append(reached - done)
            periods.append(ceil(lasts_s * cycles_per_s / counts[-1]))
            done = reached
    return counts, [*periods, ceil(cycles_per_s / speed)]
