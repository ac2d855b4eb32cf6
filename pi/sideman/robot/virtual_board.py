"""Simulates a Pico: the hardware that the firmware drives on the virtual rig, in whole pulses and moves."""

from dataclasses import dataclass

from sideman.music.notes import Note
from sideman.robot.board_time import ANSWER_US, BYTE_US, LAYING_OUT_US, LOADING_US
from sideman.robot.mechanics import SimulatedArm
from sideman.robot.rig import Rig
from sideman.robot.stored_arm import arm_limits
from sideman_shared.limits import DEAD_US
from sideman_shared.protocol import TICKS_MASK, ticks_between


@dataclass(slots=True)
class CoilPulse:
    """A coil's current, from a stroke's first edge to its last."""

    arm: int
    start_s: float
    end_s: float


class VirtualBoard:
    """Work takes it as long as it takes a Pico: each piece moves `now_s` on."""

    def __init__(self, rig: Rig, truth: Rig, start_s: float, drift_ppm: float, start_ticks: int) -> None:
        self.arms = [SimulatedArm(arm) for arm in truth.arms]
        self.now_s = start_s
        self.incoming = bytearray()
        self.outgoing = bytearray()
        self.powered = self.watchdog_running = self.button_down = False
        self._striking = False  # Whether any arm may have hits to collect.
        self.pulses: list[CoilPulse] | None = None  # Set it to a list to have them logged.
        self.tick_s = 1e-6 / (1 + drift_ppm / 1e6)
        self._zero_s = start_s - start_ticks * self.tick_s
        self._playing: dict[int, CoilPulse] = {}
        self.store(rig)

    def store(self, rig: Rig) -> None:
        self._ramps = [limits.ramp for limits in arm_limits(rig.arms)]

    def reset(self) -> None:
        self.power(False)
        self.watchdog_running = False
        self._zero_s = self.now_s
        self.incoming.clear()

    def ticks_us(self) -> int:
        return round((self.now_s - self._zero_s) / self.tick_s) & TICKS_MASK

    def read(self, into: bytearray) -> int:
        count = len(data := self.incoming[: len(into)])
        into[:count] = data
        del self.incoming[:count]
        self.now_s += count * BYTE_US / 1e6
        return count

    def write(self, data: bytearray, length: int) -> None:
        self.outgoing += data[:length]
        self.now_s += ANSWER_US / 1e6

    def power(self, on: bool) -> None:
        self.powered = on
        self.watchdog_running |= on
        if not on:
            self._coils_off()
            for arm in self.arms:
                arm.cut_slide(self.now_s)

    def brake(self) -> bool:
        self._coils_off()
        return max(arm.brake(self.now_s) for arm in self.arms) > self.now_s

    def stroke(self, voice: int, arm: int, start_ticks: int, lift_us: int, pulse_us: int, return_us: int) -> bool:
        self.now_s += LOADING_US / 1e6
        wait_us = ticks_between(self.ticks_us(), start_ticks)
        if wait_us <= 0:
            return False
        self.silence(voice, arm)  # As on a Pico, a voice drops whatever it was doing.
        start_s = self.now_s + wait_us * self.tick_s
        dead_us = DEAD_US if return_us else 0
        pushed_s = start_s + (lift_us + dead_us + pulse_us) * self.tick_s
        if pulse_us:
            self.arms[arm].push(start_s, pushed_s, pulse_us)
            self._striking = True
        self._playing[voice] = CoilPulse(arm, start_s, pushed_s + (dead_us + return_us) * self.tick_s)
        if self.pulses is not None:
            self.pulses.append(self._playing[voice])
        return True

    def silence(self, voice: int, arm: int) -> None:
        pulse = self._playing.pop(voice, None)
        if pulse and pulse.end_s > self.now_s:
            pulse.end_s = max(pulse.start_s, self.now_s)
            self.arms[pulse.arm].cut_striker(self.now_s)

    def move(self, arm: int, start_ticks: int, steps: int) -> int:
        self.now_s += LAYING_OUT_US / 1e6
        wait_us = ticks_between(self.ticks_us(), start_ticks)
        duration_s = (self._ramps[arm].duration_us(abs(steps)) - 1) * self.tick_s
        self.arms[arm].move(self.now_s, self.now_s + max(wait_us, 0) * self.tick_s, duration_s, steps)
        return max(-wait_us, 0)

    def hits(self, now_s: float) -> list[Note]:
        if not self._striking:
            return []
        notes = sorted([note for arm in self.arms for note in arm.hits(now_s)], key=lambda note: note.onset_s)
        self._striking = any(arm.in_stroke for arm in self.arms)
        return notes

    def at_home(self, arm: int) -> bool:
        return self.arms[arm].at_home(self.now_s)

    def stop_pressed(self) -> bool:
        return self.button_down

    def _coils_off(self) -> None:
        for voice in list(self._playing):
            self.silence(voice, self._playing[voice].arm)
