"""Refuses a rig that could not be built, or would not be safe."""

from collections.abc import Iterator
from itertools import pairwise

from sideman.errors import InputError
from sideman.music.notes import pitch_name
from sideman.robot.arm import Arm, Slide, Striker
from sideman.robot.rig import Rig
from sideman_shared.limits import MACHINES
from sideman_shared.protocol import MOST_STEPS

PINS = (*range(23), 26, 27, 28)  # Those on a Pico's edge.
MOST_ARMS = 23
MOST_SLIDES = 2
MOST_STEPS_PER_S = 100_000
LONGEST_CROSSING_S = 5.0


def check_rig(rig: Rig) -> Rig:
    if problem := next(_problems(rig), None):
        raise InputError(problem)
    return rig


def pin_uses(rig: Rig) -> Iterator[tuple[int, str]]:
    """Each pin that the rig uses, and what for."""
    for arm in rig.arms:
        roles = ("solenoid",) if arm.striker.kind == "solenoid" else ("motor, down", "motor, up")
        uses: list[tuple[int | None, str]] = list(zip(arm.striker.pins, roles, strict=True))
        if slide := arm.slide:
            uses += [(slide.step_pin, "step"), (slide.direction_pin, "direction")]
            uses += [(slide.enable_pin, "enable"), (slide.home_pin, "home switch")]
        yield from ((pin, f'the {role} of arm "{arm.name}"') for pin, role in uses if pin is not None)
    if rig.stop_pin is not None:
        yield rig.stop_pin, "the stop button"


def _problems(rig: Rig) -> Iterator[str]:
    if not 1 <= len(rig.arms) <= MOST_ARMS:
        yield f"a rig has 1 to {MOST_ARMS} arms, and this has {len(rig.arms)}."
    for arm in rig.arms:
        yield from (f'arm "{arm.name}": {problem}' for problem in _arm_problems(arm))
    for name, other in pairwise(sorted(arm.name for arm in rig.arms)):
        if name == other:
            yield f'two arms are called "{name}". Give each its own name.'
    for pitch, above in pairwise(rig.bars):
        if pitch == above:
            yield f"the bar {pitch_name(pitch)} is listed twice. Give each bar to one arm."
    used: dict[int, str] = {}
    for pin, use in pin_uses(rig):
        if pin not in PINS:
            yield f"{use} is on GP{pin}, which a Pico does not bring out. Use 0 to 22, 26, 27 or 28."
        if pin in used:
            yield f"GP{pin} is both {used[pin]} and {use}. Give each its own pin."
        used[pin] = use
    slides = sorted((arm.slide for arm in rig.arms if arm.slide), key=lambda slide: slide.home_mm)
    if len(slides) > MOST_SLIDES:
        yield f"at most {MOST_SLIDES} arms can slide, each homing to its own end of the rail."
    for low, high in pairwise(slides):
        if low.end_mm < low.home_mm or high.end_mm > high.home_mm:
            yield "a slide homes towards the other arm. Put the home switches at the outer ends of the rail."
        if high.end_mm - low.end_mm < rig.clearance_mm:
            yield (
                f"the arms could collide: their end_mm are {low.end_mm:g} and {high.end_mm:g}, "
                f"and clearance_mm is {rig.clearance_mm:g}. Shorten one arm's travel."
            )
    if rig.coils_together > MACHINES - len(slides):
        yield f"coils_together is {rig.coils_together}, but the board can time only {MACHINES - len(slides)} at once."


def _arm_problems(arm: Arm) -> Iterator[str]:
    yield from _striker_problems(arm.striker)
    if not arm.slide:
        if len(arm.bars) != 1:
            yield f"with no slide it plays exactly one bar, and {len(arm.bars)} are listed."
        return
    yield from _slide_problems(arm.slide)
    if not arm.bars or len(arm.bars) != len(arm.positions_mm):
        yield f"it has {len(arm.bars)} bars and {len(arm.positions_mm)} positions_mm. Give one position for each bar."
    for pitch in arm.bars:
        if not 0 <= arm.steps_to(pitch) <= arm.slide.steps_at(arm.slide.end_mm):
            yield f"{pitch_name(pitch)} is beyond its travel, {arm.slide.home_mm:g} to {arm.slide.end_mm:g} mm."
    if len({arm.steps_to(pitch) for pitch in arm.bars}) < len(arm.bars):
        yield "two bars are at the same place. Correct positions_mm."


def _striker_problems(striker: Striker) -> Iterator[str]:
    if striker.kind == "solenoid":
        if len(striker.pins) != 1:
            yield "a solenoid has one pin."
        if striker.windup_ms or striker.return_ms:
            yield "a solenoid only pushes. Leave out windup_ms and return_ms."
    else:
        if len(striker.pins) != 2 or abs(striker.pins[0] - striker.pins[1]) != 1:
            yield "a motor has two neighbouring pins, down then up, such as [2, 3]."
        if min(striker.windup_ms, striker.return_ms) < 1:
            yield "a motor needs a windup_ms and a return_ms of at least 1."
    if not 0.5 <= striker.soft_ms <= striker.loud_ms:
        yield f"soft_ms is {striker.soft_ms:g}. It must be from 0.5 up to loud_ms, which is {striker.loud_ms:g}."
    stroke_ms = striker.windup_ms + striker.loud_ms + striker.return_ms
    if stroke_ms * striker.strikes_per_s >= 1000:
        yield f"{striker.strikes_per_s:g} strokes of {stroke_ms:g} ms do not fit in a second. Lower strikes_per_s."
    if stroke_ms * 2 > striker.burst_s * 1000:
        yield f"burst_s must allow two strokes of {stroke_ms:g} ms."
    if not striker.delays_ms or any(soft >= loud for (soft, _), (loud, _) in pairwise(striker.delays_ms)):
        yield "delays_ms must list [velocity, milliseconds] pairs from soft to loud."
    if min(delay_ms for _, delay_ms in striker.delays_ms) <= striker.windup_ms:
        yield "delays_ms has the bar sounding before the wind-up is over. Delays count from the wind-up's start."


def _slide_problems(slide: Slide) -> Iterator[str]:
    length_mm = abs(slide.end_mm - slide.home_mm)
    if length_mm < 10 or slide.steps_at(slide.end_mm) >= MOST_STEPS:
        yield f"from home_mm to end_mm must be at least 10 mm and under {MOST_STEPS} steps."
    if slide.speed_mm_s * slide.steps_per_mm > MOST_STEPS_PER_S:
        yield f"it would need more than {MOST_STEPS_PER_S} steps a second. Lower speed_mm_s or steps_per_mm."
    if max(length_mm / slide.speed_mm_s, 2 * (length_mm / slide.acceleration_mm_s2) ** 0.5) > LONGEST_CROSSING_S:
        yield f"it would take over {LONGEST_CROSSING_S:g} s to cross. Raise speed_mm_s or acceleration_mm_s2."
