"""Runs `board calibrate`: opens the microphone, runs the chosen steps, and picks the file to save."""

import time
from collections.abc import Collection
from contextlib import ExitStack, closing
from pathlib import Path

from sideman.cli.performing import wiring_from
from sideman.cli.technician.arm_calibration import ArmCalibration
from sideman.cli.technician.hookup import Hookup, chosen_arms
from sideman.cli.technician.synth_timing import time_synth, time_virtual_synth
from sideman.devices.keys import keyboard
from sideman.devices.microphone import Microphone, is_microphone
from sideman.errors import InputError
from sideman.files.library.rigs import current_rig_path, load_rig
from sideman.files.library.settings import load_settings
from sideman.files.storage import store
from sideman.robot.rig import Rig
from sideman.robot.virtual_room import VirtualMicrophone, as_built

MICROPHONE_SETTLES_S = 4.0  # Its clock starts from one late callback, and takes this long to be pulled true.


def calibrate_rig(
    steps: Collection[str],
    arms: tuple[str, ...],
    source: str | None,
    synth: str | None,
    audio_out: str | None,
    out: Path | None,
    built: Path | None,
    seed: int,
    board: str | None,
    rig: Path | None,
    offline: bool,
) -> list[str]:
    """Returns what is left to mend."""
    devices_named = bool(source or synth or audio_out)
    if offline and devices_named:
        raise InputError("--offline touches no device. Leave out --input, --synth and --audio-out.")
    described = load_rig(rig)
    truth = _same_build(built, described) if built else as_built(described, seed)
    with ExitStack() as stack:
        keys = None if offline else stack.enter_context(keyboard())
        hookup = Hookup(described, board, offline, watched=keys is not None, truth=truth)
        if built and not hookup.virtual:
            raise InputError("--built is for the virtual rig. Add --board virtual.")
        work = ArmCalibration(hookup, chosen_arms(described, arms), _destination(bool(hookup.virtual), rig, out), keys)
        virtual_microphone = hookup.virtual and VirtualMicrophone(hookup.virtual, hookup.clock, seed)
        # Devices are opened first, so that a missing one is found before any work is done.
        microphone = wiring = None
        if ("synth" in steps and devices_named) or (not hookup.virtual and {"delays", "synth"} & {*steps}):
            remembered = next(filter(is_microphone, load_settings().inputs), "mic")
            microphone = stack.enter_context(closing(Microphone(source or remembered)))
            wiring = wiring_from({"synth": synth, "audio_out": audio_out, "rig": rig})
            time.sleep(MICROPHONE_SETTLES_S)

        if "positions" in steps:
            work.positions()
        if "delays" in steps and (listening := virtual_microphone or microphone):
            work.delays(listening)
        if "synth" in steps and wiring and microphone:
            work.problems += time_synth(wiring, microphone)
        elif "synth" in steps and virtual_microphone:
            time_virtual_synth(virtual_microphone, hookup.clock, seed)
    return work.problems


def _destination(virtual: bool, rig_file: Path | None, out: Path | None) -> Path:
    """Simulated delays never go where a real rig's are, or would be."""
    if out and out.suffix != ".toml":
        raise InputError(f"--out {out}: a rig file's name ends in .toml.")
    if not virtual:
        return out or (rig_file if rig_file and rig_file.exists() else current_rig_path())
    if out and (out.exists() or out.resolve() == current_rig_path().resolve()):
        raise InputError(f"--out {out} may be a real rig's file, and these delays are simulated. Name a new file.")
    return out or store.home() / "virtual-rig.toml"


def _same_build(path: Path, described: Rig) -> Rig:
    truth = load_rig(path)
    if [bool(arm.slide) for arm in truth.arms] != [bool(arm.slide) for arm in described.arms]:
        raise InputError(f"--built {path} has other arms than the rig. Only bars, positions and delays may differ.")
    return truth
