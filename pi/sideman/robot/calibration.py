"""Measures an arm by ear: which pitch each bar gives, and how long each force takes to sound."""

from collections.abc import Callable
from statistics import median

from msgspec.structs import replace

from sideman.listen.delay import agreed_delay_s
from sideman.robot.arm import Arm
from sideman.robot.bench_ear import LONGEST_FLIGHT_S, BenchEar, Tone
from sideman.robot.rig import Rig
from sideman.robot.workbench import Workbench
from sideman_shared.limits import LOUDEST

FIRM = 100
STROKES, MORE_STROKES = 3, 4
AGREE_S = 0.002
STRAIGHT_S = 0.0006  # A force that lies this near the line between its neighbours ends the halving.
WIDEST_SPAN, STEEPEST_S = 32, 0.005  # Bends that cancel could hide behind the middle of a wider or steeper span.
CHECK_FORCES = (12, 45, 110)  # None of them is among the first that are measured.


class Calibration:
    def __init__(self, bench: Workbench, ear: BenchEar, index: int, arm: Arm) -> None:
        """`arm` may have newer positions than the bench's rig."""
        self._bench, self._ear, self._index, self._arm = bench, ear, index, arm

    def pitch_of(self, bar: int) -> float | None:
        """What that bar sounds as. The first stroke settles it only if it is the expected pitch."""
        tones = [self._strike(bar, FIRM)]
        if not tones[0] or round(tones[0].pitch) != bar:
            tones += [self._strike(bar, LOUDEST) for _ in range(STROKES - 1)]
        pitches = [tone.pitch for tone in tones if tone]
        return median(pitches) if 2 * len(pitches) > len(tones) else None

    def delay_s(self, bar: int, velocity: int) -> float | None:
        tries: list[float | None] = []
        for strokes in (STROKES, MORE_STROKES):
            for _ in range(strokes):
                tone = self._strike(bar, velocity, repeat=bool(tries))
                tries.append(tone.delay_s if tone else None)
            if (delay_s := agreed_delay_s(tries, AGREE_S)) or not any(tries):
                break
        return delay_s

    def curve(self, bar: int) -> dict[int, float]:
        """Delays by velocity, for the forces that could be heard."""
        return sample_curve(lambda velocity: self.delay_s(bar, velocity))

    def error_s(self, bar: int) -> float | None:
        """How far from the arm's delays its strokes sound, at worst, at forces that were not used to make them."""
        heard = {velocity: self.delay_s(bar, velocity) for velocity in CHECK_FORCES}
        delay_at = self._arm.striker.delay_s
        return max((abs(delay_s - delay_at(force)) for force, delay_s in heard.items() if delay_s), default=None)

    def _strike(self, bar: int, velocity: int, repeat: bool = False) -> Tone | None:
        steps = self._arm.steps_to(bar)
        self._bench.slide(self._index, steps)
        self._ear.hush(repeat)
        return self._ear.tone(self._bench.strike(self._index, steps, velocity))


def sample_curve(measure: Callable[[int], float | None]) -> dict[int, float]:
    """Halve the range of forces wherever the curve bends, or passes from silence to sound."""
    found = {velocity: measure(velocity) for velocity in (1, LOUDEST)}
    spans = [(1, LOUDEST)]
    while spans:
        soft, loud = spans.pop()
        middle = (soft + loud) // 2
        if middle == soft:
            continue
        found[middle] = measure(middle)
        slow_s, here_s, fast_s = found[soft], found[middle], found[loud]
        if slow_s and here_s and fast_s:
            off_s = abs(slow_s + (fast_s - slow_s) * (middle - soft) / (loud - soft) - here_s)
            changes_s = max(slow_s, here_s, fast_s) - min(slow_s, here_s, fast_s)  # If little, a bend is only jitter.
            halve = loud - soft > WIDEST_SPAN or changes_s > STEEPEST_S or (off_s > STRAIGHT_S and changes_s > AGREE_S)
        else:
            halve = bool(slow_s or here_s or fast_s)
        if halve:
            spans += [(a, b) for a, b in ((soft, middle), (middle, loud)) if found[a] or found[b]]
    return {velocity: delay_s for velocity, delay_s in sorted(found.items()) if delay_s}


def with_delays(arm: Arm, curve: dict[int, float]) -> Arm | None:
    """None if they cannot be this arm's. Forces too soft to hear carry on the slope of those next to them."""
    if len(curve) < 2:
        return None
    softest = min(curve)
    if softest > 1:
        further = min(list(curve)[1:], key=lambda velocity: abs(velocity - 2 * softest))
        slope_s = max(0.0, curve[softest] - curve[further]) / (further - softest)
        curve = {1: min(curve[softest] + slope_s * (softest - 1), LONGEST_FLIGHT_S), **curve}
    delays_ms = tuple(
        (velocity, round(min(delay_s, LONGEST_FLIGHT_S) * 1000, 1)) for velocity, delay_s in curve.items()
    )
    if min(delay_ms for _, delay_ms in delays_ms) <= max(1.0, arm.striker.windup_ms):
        return None
    return replace(arm, striker=replace(arm.striker, delays_ms=delays_ms))


def with_arm(rig: Rig, index: int, arm: Arm) -> Rig:
    return replace(rig, arms=(*rig.arms[:index], arm, *rig.arms[index + 1 :]))
