"""The stable: named soloists, the user's own before the shipped ones, and the states that `undo` goes back to."""

import random
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sideman.errors import InputError, did_you_mean
from sideman.files.storage.store import STARTER, home, load, locked, make_folder, move, save, slug
from sideman.players.genjam.soloist import Soloist
from sideman.players.genjam.training.critic import is_sound

if TYPE_CHECKING:
    from sideman.players.genjam.training.credit import Lesson

VERSION = 1
DEFAULT = "default"
SHIPPED = STARTER / "soloists"
UNDO_STEPS = 100
LONGEST_NAME = 60


def load_soloist(name: str | None) -> Soloist:
    name = DEFAULT if name is None else name
    if path := _find(name):
        return _read(path)
    names = soloist_names()
    way_out = "Bring it back with `sideman soloist undo`" if _history(name) else "Make one with `sideman soloist new`"
    raise InputError(
        f'No soloist is called "{name}".{did_you_mean(name, names)} {way_out}, or choose from: {", ".join(names)}.'
    )


def soloist_names() -> list[str]:
    """As they are filed. Any of them can be given to `load_soloist`."""
    return sorted({slug(path.stem) for folder in (_folder(), SHIPPED) for path in folder.glob("[!.]*.json")})


def list_soloists() -> list[Soloist]:
    """Those that can be read. One damaged file must not keep the others off the stand."""
    soloists = []
    for name in soloist_names():
        with suppress(InputError):
            soloists.append(load_soloist(name))
    return soloists


def is_own(name: str) -> bool:
    return _own(name).exists()


def create_soloist(soloist: Soloist) -> None:
    name = soloist.name
    if not any(map(str.isalnum, name)) or not name.isprintable() or len(name) > LONGEST_NAME:
        raise InputError(
            f"{name[:80]!r} cannot be a name. Use up to {LONGEST_NAME} characters, with a letter or digit."
        )
    with _locked(name):
        if is_own(name):
            raise InputError(f'There is a soloist called "{name}" already. Choose another name, or remove it first.')
        # A shipped soloist of this name is only hidden, and comes back when this one is removed.
        save(_own(name), soloist, VERSION)


def train(heard: Soloist, lesson: "Lesson", seed: int, breed: bool = True) -> Soloist:
    """Add a lesson that was given to `heard` to that soloist as it is now, and breed a generation."""
    from sideman.players.genjam.training.breeding import next_generation
    from sideman.players.genjam.training.learning import learn

    def change(now: Soloist) -> Soloist:
        taught = learn(now, heard, lesson)
        # The generation is in the seed, or training again with one seed would hold the same tournaments.
        rng = random.Random(f"{seed} {now.generation}")
        return next_generation(taught, rng, [bar.slot for bar in lesson.bars]) if breed else taught

    return update(heard, change)


def update(known: Soloist, change: Callable[[Soloist], Soloist]) -> Soloist:
    """Change the soloist as it is on disk, as one step that can be undone. `known` stands in if it has gone."""
    with _locked(known.name):
        now = load_soloist(known.name) if _find(known.name) else known
        changed = change(now)
        if changed != now:
            save(_next_step(known.name), now, VERSION)
            save(_own(known.name), changed, VERSION)
    return changed


def remove_soloist(name: str) -> None:
    with _locked(name):
        if not is_own(name):
            raise InputError(f'"{load_soloist(name).name}" comes with Sideman and cannot be removed.')
        move(_own(name), _next_step(name))


def undo(name: str) -> Soloist:
    """Go back to before the last training, teaching or removal."""
    with _locked(name):
        steps = _history(name)
        # A training that was cut short kept the state that it never left.
        while steps and is_own(name) and steps[-1].read_bytes() == _own(name).read_bytes():
            steps.pop().unlink()
        if not steps:
            raise InputError(f'"{load_soloist(name).name}" has no training or removal to undo.')
        move(steps[-1], _own(name))
        return load_soloist(name)


def _read(path: Path) -> Soloist:
    soloist = load(path, Soloist, VERSION)
    if not is_sound(soloist.taste):
        raise InputError(f"{path}: what the critic has learnt is damaged. Go back with `sideman soloist undo`.")
    # A file that was copied by hand is a soloist of its own. Training it must not overwrite the original.
    return soloist if slug(soloist.name) == slug(path.stem) else replace(soloist, name=path.stem)


def _folder() -> Path:
    return home() / "soloists"


def _locked(name: str) -> AbstractContextManager[None]:
    return locked(_folder() / slug(name))


def _own(name: str) -> Path:
    filed = (path for path in sorted(_folder().glob("[!.]*.json")) if slug(path.stem) == slug(name))
    plain = _folder() / f"{slug(name)}.json"
    return plain if plain.exists() else next(filed, plain)


def _find(name: str) -> Path | None:
    return next((path for path in (_own(name), SHIPPED / f"{slug(name)}.json") if path.exists()), None)


def _history(name: str) -> list[Path]:
    return sorted((_folder() / "earlier" / slug(name)).glob("[0-9]" * 6 + ".json"))


def _next_step(name: str) -> Path:
    """Where to keep the state that is about to be left."""
    steps = _history(name)
    for forgotten in steps[: 1 - UNDO_STEPS]:
        forgotten.unlink()
    path = _folder() / "earlier" / slug(name) / f"{int(steps[-1].stem) + 1 if steps else 1:06}.json"
    make_folder(path.parent)
    return path
