"""Makes a starting rig for any bars. Every figure is an assumption until the rig is calibrated."""

from collections.abc import Sequence

from msgspec.structs import replace

from sideman.errors import InputError
from sideman.music.notes import pitch_name
from sideman.robot.arm import Arm, Slide, Striker
from sideman.robot.rig import Rig
from sideman.robot.rig_checks import MOST_ARMS

STOP_PIN = 28
CHORD_COILS = 4
HOME_BEYOND_MM = 10.0
END_BEYOND = 0.1  # Of the bars' spacing.
LEFT_SHARE = 5 / 12  # The big arm is slower, so it gets fewer bars.
MOTOR = Striker(
    "motor",
    pins=(2, 3),
    active_low=False,
    soft_ms=8.0,
    loud_ms=18.0,
    windup_ms=20.0,
    return_ms=10.0,
    strikes_per_s=11.0,
    duty_percent=40,
    burst_s=3.0,
    delays_ms=((1, 55.0), (64, 45.0), (127, 40.0)),
)


def solenoid_rig(bars: Sequence[int], name: str, active_low: bool = False) -> Rig:
    """A solenoid over each bar, on pins from GP0 up."""
    if len(bars) > MOST_ARMS:
        raise InputError(f"A board has pins for {MOST_ARMS} solenoids, and these are {len(bars)} bars. Leave some out.")
    arms = (Arm(pitch_name(bar), (bar,), Striker("solenoid", (pin,), active_low)) for pin, bar in enumerate(bars))
    return Rig(tuple(arms), name, min(len(bars), CHORD_COILS), stop_pin=STOP_PIN)


def two_arm_rig(bars: Sequence[int], name: str, active_low: bool = False, spacing_mm: float = 40.0) -> Rig:
    """The paper's robot: a linear motor for the low bars and a solenoid for the high ones, each on a slide."""
    if len(bars) < 2:
        raise InputError("Two arms need at least two bars.")
    split = max(1, round(len(bars) * LEFT_SHARE))
    places = tuple(index * spacing_mm for index in range(len(bars)))
    beyond_mm = spacing_mm * END_BEYOND
    low = Slide(4, 5, 7, places[0] - HOME_BEYOND_MM, places[split - 1] + beyond_mm, enable_pin=6)
    high = Slide(11, 12, 14, places[-1] + HOME_BEYOND_MM, places[split] - beyond_mm, enable_pin=13)
    left = Arm("left", tuple(bars[:split]), replace(MOTOR, active_low=active_low), low, places[:split])
    right = Arm("right", tuple(bars[split:]), Striker("solenoid", (10,), active_low), high, places[split:])
    return Rig((left, right), name, coils_together=2, clearance_mm=spacing_mm * 0.75, stop_pin=STOP_PIN)
