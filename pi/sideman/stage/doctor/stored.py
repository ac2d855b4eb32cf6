"""Every stored file, read as the stage would read it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from sideman.errors import InputError
from sideman.files.library import phrase_sets, soloists
from sideman.files.library.catalogue import catalogue
from sideman.files.library.rigs import SHIPPED, current_rig_path, load_rig
from sideman.files.library.set_lists import current_set_list_file, load_set_list
from sideman.files.library.settings import Settings, load_settings, settings_file
from sideman.files.library.tunes import find_tune
from sideman.files.storage import store
from sideman.perform.programme.wiring import Wiring
from sideman.stage import boot
from sideman.stage.doctor.finding import Finding
from sideman.stage.secret import secret_file, stage_secret

EDIT = "Mend the file in a text editor"


def stored_wiring(board: str) -> Wiring:
    """With the defaults in place of what is damaged, so that the devices can still be checked."""
    settings, rig = Settings(), load_rig(SHIPPED / "paper.toml")
    with suppress(InputError, OSError):
        settings = load_settings()
    with suppress(InputError, OSError):
        rig = load_rig()
    return Wiring(settings, rig, board)


def check_stored(wiring: Wiring) -> Iterator[Finding]:
    def set_list() -> None:
        if troubles := boot.check(load_set_list(), wiring):
            raise InputError(" ".join(troubles))

    yield _one("settings", settings_file(), load_settings, f"{EDIT}, or delete it for the defaults.")
    yield _one("rig", current_rig_path(), load_rig, f"{EDIT}, or run: sideman rig new")
    yield _one("set list", current_set_list_file(), set_list, f"{EDIT}, or on the stage page.")
    if secret_file().exists():
        yield _one("secret", secret_file(), stage_secret, "Delete the file, and print a new card: sideman card")
    tunes = (str(entry.path) for entry in catalogue().entries)
    yield from _each("tunes", tunes, find_tune, f"{EDIT}, or delete it and import the chart again.")
    yield from _each("soloists", soloists.soloist_names(), soloists.load_soloist, "Run: sideman soloist undo {}")
    yield from _each("phrase sets", phrase_sets.set_names(), phrase_sets.load_phrases, "Run: sideman phrases remove {}")
    for path in sorted(store.home().glob("**/*.damaged-*")):
        mend = "Mend it and give it back its name, or delete it."
        yield Finding("set aside", "absent", f"{path} was damaged, and is not in use.", mend)


def _trouble(load: Callable[[], object]) -> str:
    try:
        load()
    except (InputError, OSError) as error:
        return str(error)
    return ""


def _one(check: str, path: Path, load: Callable[[], object], mend: str) -> Finding:
    if trouble := _trouble(load):
        return Finding(check, "fault", trouble, mend)
    return Finding(check, "ok", str(path) if path.exists() else "The default.")


def _each(check: str, names: Iterable[str], load: Callable[[str], object], mend: str) -> Iterator[Finding]:
    sound = 0
    for name in names:
        if trouble := _trouble(partial(load, name)):
            yield Finding(check, "fault", trouble, mend.format(name))
        else:
            sound += 1
    yield Finding(check, "ok", f"{sound:,} can be played.")
