"""Which devices a performance is to use."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from sideman.devices.microphone import is_microphone
from sideman.files.library.settings import Settings
from sideman.files.suffixes import MIDI_ENDINGS, SOUND_ENDINGS
from sideman.robot.rig import Rig

BUILT_IN, VIRTUAL = "built-in", "virtual"
SENDER_PRIORITY = 60  # Real-time, for the process that holds the devices.


class Wiring(Struct, frozen=True):
    settings: Settings
    rig: Rig
    board: str = (
        ""  # A serial port, or "virtual". With none, the one board that is plugged in, or else the virtual rig.
    )
    clock_in: str = ""
    clock_out: str = ""

    @property
    def files(self) -> list[Path]:
        return [Path(source) for source in self.settings.inputs if is_file(source)]

    @property
    def microphones(self) -> list[str]:
        return [source for source in self.settings.inputs if is_microphone(source)]

    @property
    def ports(self) -> list[str]:
        return [source for source in self.settings.inputs if not is_file(source) and not is_microphone(source)]

    @property
    def sources(self) -> list[str]:
        """The names under which the inputs are heard, in order."""
        named = dict(zip(self.files, file_names(self.files), strict=True))
        return [named[Path(source)] if is_file(source) else source for source in self.settings.inputs]


def file_names(files: Sequence[Path]) -> list[str]:
    namesakes = len({path.name for path in files}) < len(set(files))
    return [str(path) if namesakes else path.name for path in files]


def is_file(source: str) -> bool:
    return source.lower().endswith(MIDI_ENDINGS + SOUND_ENDINGS)
