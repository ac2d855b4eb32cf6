"""Reads what the instrument needs to start. Whatever is damaged is set aside, and it starts all the same."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from sideman.errors import InputError
from sideman.files import recording
from sideman.files.library.rigs import current_rig_path, load_rig
from sideman.files.library.set_lists import SetList, current_set_list_file, load_set_list
from sideman.files.library.settings import load_settings, settings_file
from sideman.files.storage import store
from sideman.perform.programme.wiring import Wiring
from sideman.stage import numbers
from sideman.stage.secret import secret_file, stage_secret

CHECKING_S = 4.0  # Numbers that are not reached by then are checked when they are started.


def set_aside_damaged() -> list[str]:
    """Afterwards the settings, the rig, the set list and the secret can all be loaded. Returns what was wrong."""
    troubles = []
    loaders: dict[Path, Callable[[], object]] = {
        settings_file(): load_settings,
        current_rig_path(): load_rig,
        current_set_list_file(): load_set_list,
        secret_file(): stage_secret,
    }
    for path, load in loaders.items():
        try:
            if path.exists():
                load()
        except InputError as error:
            troubles.append(f"{error} It is set aside as {store.set_aside(path).name}.")
    return troubles


def check(set_list: SetList, wiring: Wiring) -> list[str]:
    """What would go wrong in the set list, found before the first tune."""
    troubles: list[str] = []
    until_s = time.monotonic() + CHECKING_S
    for number in takewhile(lambda _: time.monotonic() < until_s, set_list.number):
        try:
            if number.kind == "audience" or number.soloist.casefold() == numbers.AUDIENCE:
                numbers.tune_of(number)  # Its soloist is yet to be made.
            else:
                numbers.cast(number, wiring, troubles.append)
        except InputError as error:
            troubles.append(f"{numbers.title_of(number)} is set aside. {error}")
    return troubles


def finish_recordings() -> None:
    """Derive the MIDI file of each recording that ended with the plug being pulled."""
    for events in recording.recordings_folder().glob(f"*/{recording.EVENTS}"):
        if not events.with_name(recording.MIDI).exists():
            with suppress(InputError, OSError):
                recording.finish_recording(events.parent)
