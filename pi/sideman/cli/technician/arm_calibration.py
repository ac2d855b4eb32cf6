"""Calibrates the arms: the bars' places, then pitches and delays by ear, then a check."""

from pathlib import Path

import click

from sideman.cli.technician.asking import ENTER, ask
from sideman.cli.technician.flashing import store_firmware
from sideman.cli.technician.hookup import Hookup
from sideman.cli.technician.jogging import jog
from sideman.files.library.rigs import current_rig_path, save_rig
from sideman.music.notes import pitch_name
from sideman.robot.arm import Arm
from sideman.robot.bench_ear import BenchEar, BenchMicrophone
from sideman.robot.calibration import Calibration, with_arm, with_delays
from sideman.robot.stored_rig import stored_rig
from sideman.robot.workbench import Workbench

ON_TIME_S = 0.003
IN_TUNE_CENTS = 25


class ArmCalibration:
    def __init__(self, hookup: Hookup, arms: list[int], path: Path, keys: int | None) -> None:
        """With no `keys`, nothing is asked."""
        self.rig = hookup.rig
        self.problems: list[str] = []
        self._hookup, self._arms, self._path, self._keys = hookup, arms, path, keys
        self._has_homed = False

    def positions(self) -> None:
        if not any(self.rig.arms[index].slide for index in self._arms):
            return
        if (keys := self._keys) is None:
            click.echo("The bars' positions stay as they are: jogging takes a terminal's keys.")
            return
        with self._hookup.bench() as bench:
            self._home(bench)
            try:
                for index in self._arms:
                    self.rig = with_arm(self.rig, index, jog(bench, keys, index, self.rig.arms[index]))
            finally:
                self._save()

    def delays(self, microphone: BenchMicrophone) -> None:
        click.echo("Listening to each arm. Keep the room quiet, and the microphone within 30 cm of the bars.")
        measured: dict[int, int] = {}
        with self._hookup.bench() as bench:
            self._home(bench)
            ear = BenchEar(microphone, bench.clock, bench.wait)
            for index in self._arms:
                arm = self.rig.arms[index]
                calibration = Calibration(bench, ear, index, arm)
                if sounding := [bar for bar in arm.bars if self._sounds(calibration, arm, bar)]:
                    bar = sounding[len(sounding) // 2]
                    if timed := self._timed(arm, calibration.curve(bar)):
                        self.rig, measured[index] = with_arm(self.rig, index, timed), bar
        self._save()
        if measured:
            self._check(microphone, measured)

    def _home(self, bench: Workbench) -> None:
        """Between steps the arms stand still, and hands go in to move a bar or the microphone."""
        if any(arm.slide for arm in self.rig.arms):
            if self._keys is not None and (self._has_homed or not self._hookup.virtual):
                ask(bench, self._keys, "Hands clear: the slides will move. Enter: go on, q: quit.", ENTER)
            click.echo("Homing.")
        bench.home()
        self._has_homed = True

    def _sounds(self, calibration: Calibration, arm: Arm, bar: int) -> bool:
        pitch, name = calibration.pitch_of(bar), pitch_name(bar)
        if pitch is None:
            click.echo(f"  {name:<4} was not heard")
            self.problems.append(f'{name} was not heard. Check the microphone, and that arm "{arm.name}" reaches it.')
            return False
        heard, cents = pitch_name(round(pitch)), round((pitch - round(pitch)) * 100)
        tuning = f", {abs(cents)} cents {'sharp' if cents > 0 else 'flat'}" * (abs(cents) > IN_TUNE_CENTS)
        click.echo(f"  {name:<4} sounds {'right' if heard == name else f'as {heard}'}{tuning}")
        if heard != name:
            where = "its position" if arm.slide else "its pin"
            self.problems.append(f'{name} sounds as {heard}. Check the bar, {where}, and the bars of arm "{arm.name}".')
        return True

    def _timed(self, arm: Arm, curve: dict[int, float]) -> Arm | None:
        timed = with_delays(arm, curve)
        if not timed:
            self.problems.append(
                f'Arm "{arm.name}" gave no steady delay, and keeps its old ones. Quieten the room, '
                "and check that the mallet does not touch the bar at rest."
            )
            return None
        table = ", ".join(f"{delay_ms:g} ms at {velocity}" for velocity, delay_ms in timed.striker.delays_ms)
        click.echo(f'Arm "{arm.name}": {table}.')
        if min(curve) > 1:
            self.problems.append(
                f'Arm "{arm.name}" was not heard below velocity {min(curve)}, so those delays are estimates. '
                "Raise its soft_ms or bring the microphone nearer, and calibrate again."
            )
        return timed

    def _save(self) -> None:
        """A sliding arm's delays are on the board too, which would not arm again without them."""
        hookup = self._hookup
        if self.rig == hookup.rig:
            return
        save_rig(self.rig, self._path)
        click.echo(f"Saved as {self._path}.")
        if hookup.virtual:
            click.echo("These figures are simulated, so the rig in use is untouched.")
        elif self._path != current_rig_path():
            click.echo(f"To play with it: sideman rig use {self._path}")
        if stored_rig(self.rig) != stored_rig(hookup.rig):
            if hookup.virtual:
                hookup.virtual.flash(self.rig, hookup.clock.now_s)
            else:
                store_firmware(self.rig, hookup.named)
        hookup.rig = self.rig

    def _check(self, microphone: BenchMicrophone, measured: dict[int, int]) -> None:
        click.echo("Checking at other forces.")
        with self._hookup.bench() as bench:
            self._home(bench)
            ear = BenchEar(microphone, bench.clock, bench.wait)
            for index, bar in measured.items():
                arm = self.rig.arms[index]
                error_s = Calibration(bench, ear, index, arm).error_s(bar)
                result = "was not heard" if error_s is None else f"lands within {error_s * 1000:.1f} ms"
                click.echo(f'  Arm "{arm.name}" {result}.')
                if error_s is None or error_s > ON_TIME_S:
                    self.problems.append(f'Arm "{arm.name}" is not steady. Look for a loose or sticking mallet.')
