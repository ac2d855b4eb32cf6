"""Finds the SoundFont for the built-in synth and for rendering."""

import os
from pathlib import Path

from sideman.errors import InputError

FOLDER = Path("/usr/share/sounds")
SMALL_FONT = "sf2/TimGM6mb.sf2"
# Debian's. The three MuseScore fonts differ only in their strings and pads, and the first's fit in memory.
FONTS = (
    "sf3/MuseScore_General_Lite.sf3",
    "sf3/MuseScore_General_Full.sf3",
    "sf2/MuseScore_General_Full.sf2",
    "sf2/default-GM.sf2",
    "sf2/FluidR3_GM.sf2",
    SMALL_FONT,
    "sf3/default-GM.sf3",
)
SMALL_MEMORY_BYTES = 700_000_000  # A Pi Zero 2 W has 512 MB, and the next Pi up 1 GB.


def sound_font() -> Path:
    """The one that SIDEMAN_SOUNDFONT names, or else the best installed one that fits in this machine."""
    if chosen := os.environ.get("SIDEMAN_SOUNDFONT"):
        font = Path(chosen).expanduser()
        if not font.is_file():
            raise InputError(f"SIDEMAN_SOUNDFONT is {font}, which is not a file. Set it to a General MIDI .sf2 file.")
        with font.open("rb") as file:
            if file.read(12)[8:] != b"sfbk":
                raise InputError(f"SIDEMAN_SOUNDFONT is {font}, which is not a SoundFont. Set it to an .sf2 file.")
        return font
    small = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < SMALL_MEMORY_BYTES
    for name in (SMALL_FONT, *FONTS) if small else FONTS:
        if (FOLDER / name).is_file():
            return FOLDER / name
    package = "timgm6mb-soundfont" if small else "musescore-general-soundfont-small"
    raise InputError(
        f"No SoundFont is installed. Run `sudo apt install {package}`, "
        "or set SIDEMAN_SOUNDFONT to a General MIDI .sf2 file."
    )
