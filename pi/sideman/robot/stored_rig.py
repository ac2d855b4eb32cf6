"""Turns a rig into the file that the board keeps: pins, limits and a fingerprint."""

import json
from typing import Any
from zlib import crc32

from sideman.robot.rig import Rig
from sideman.robot.stored_arm import stored_arm
from sideman_shared.protocol import RIG_VERSION


def stored_rig(rig: Rig) -> dict[str, Any]:
    """Names and bars are left out, so changing them needs no new flash."""
    stored = {
        "version": RIG_VERSION,
        "voices": rig.coils_together,
        "stop": None if rig.stop_pin is None else [rig.stop_pin, rig.stop_normally_closed],
        "arms": [stored_arm(arm) for arm in rig.arms],
    }
    return {**stored, "fingerprint": crc32(json.dumps(stored).encode()) % 0xFFFFFF + 1}
