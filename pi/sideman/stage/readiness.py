"""Says with no screen that the instrument is ready, or what is missing: by blinks, and by a short figure."""

from collections.abc import Sequence
from pathlib import Path

from sideman.music.notes import Note
from sideman.perform.messages import Device

ON_A_PI = Path("/etc/rpi-issue")
# The number of blinks, and of low notes.
NO_INPUT, NO_SYNTH, NO_BOARD, NO_PEDALS, DAMAGED_FILE = 1, 2, 3, 4, 5
READY_PITCHES, MISSING_PITCH = (67, 71, 74, 78), 67
READY_STEP_S, MISSING_STEP_S = 0.16, 0.5
PAIRING = tuple(Note(i * READY_STEP_S, READY_STEP_S, pitch, 80) for i, pitch in enumerate((74, 67, 74, 67)))


def missing(devices: Sequence[Device], damaged: bool, on_a_pi: bool) -> int:
    """The first thing that is wrong, or 0."""
    broken = {device.role for device in devices if not device.working}
    checks = {
        NO_SYNTH: "synth" in broken,
        NO_INPUT: "input" in broken or not any(device.role == "input" for device in devices),
        NO_BOARD: "board" in broken,
        NO_PEDALS: "pedals" in broken and on_a_pi,
        DAMAGED_FILE: damaged,
    }
    return next((code for code, wrong in checks.items() if wrong), 0)


def figure(code: int) -> tuple[Note, ...]:
    """A rising chord when ready. Otherwise one note, `code` times."""
    if not code:
        return tuple(Note(i * READY_STEP_S, READY_STEP_S, pitch, 80) for i, pitch in enumerate(READY_PITCHES))
    return tuple(Note(i * MISSING_STEP_S, MISSING_STEP_S / 2, MISSING_PITCH, 90) for i in range(code))
