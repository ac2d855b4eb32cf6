"""From a line of the set list to a programme."""

import re
from collections.abc import Callable
from random import Random

from msgspec.structs import replace

from sideman.errors import InputError, choose
from sideman.files.library import soloists
from sideman.files.library.set_lists import Number, filed_as
from sideman.files.library.tunes import find_tune
from sideman.music.notes import Note
from sideman.music.tune import Tune
from sideman.perform.programme.casting import any_seed, arranged, cast_jam, cast_tune
from sideman.perform.programme.programme import Practice, Programme
from sideman.perform.programme.wiring import Wiring
from sideman.players.genjam.soloist import new_soloist

AUDIENCE = "audience"  # As a number's soloist: the one that an audience trained last.
LEARNING = ("train", "audience")
TITLES = {"jam": "Jam", "ludwig": "Little Ludwig"}


def title_of(number: Number) -> str:
    return number.tune or TITLES[number.kind]


def tune_of(number: Number) -> Tune | None:
    """As this number arranges it."""
    if not number.tune or number.kind == "ludwig":
        return None
    changes = {name: getattr(number, name) for name in ("choruses", "tempo", "key", "feel", "head", "first")}
    tune = arranged(find_tune(str(filed_as(number.tune) or number.tune)), **changes)
    if number.kind == "audience" or (number.kind == "train" and not number.choruses):
        return arranged(tune, choruses=["solo"] * len(tune.choruses))
    return tune


def cast(number: Number, wiring: Wiring, report: Callable[[str], None]) -> Programme:
    """A soloist that cannot be read is reported, and another plays. Ludwig's voices are still to be composed."""
    on_robot = number.kind in TITLES if number.xylophone is None else number.xylophone
    if number.kind == "ludwig":
        return Programme(title_of(number), any_seed(None), wiring.rig, xylophone=on_robot)
    tune = tune_of(number)
    if number.kind == "jam" or tune is None:
        settings = {name: value for name in ("mode", "preset") if (value := getattr(number, name))}
        programme = cast_jam(wiring.rig, tune, number.phrases or None, settings, wiring.sources, xylophone=on_robot)
    else:
        name = AUDIENCE if number.kind == "audience" else number.soloist or tune.soloist
        try:
            programme = cast_tune(tune, wiring.rig, _soloist_name(name), xylophone=on_robot)
        except InputError as error:
            if number.kind in LEARNING:
                raise
            report(f"{error} Another soloist stands in.")
            programme = cast_tune(tune, wiring.rig, _stand_in(), xylophone=on_robot)
    muted = tuple(choose(part, programme.parts, "a part") for part in number.mute)
    return replace(programme, practice=Practice(muted=muted), follow=number.follow)


def compose(notes: list[Note], seed: int, crab: bool) -> tuple[tuple[Note, ...], ...]:
    """Ludwig's voices."""
    from sideman.players.ludwig.playing import compose_from, crab_voice

    if not (piece := compose_from(notes, seed)):
        raise InputError("Ludwig has heard too little to compose from. Play a few phrases, then start again.")
    return (tuple(piece), tuple(crab_voice(piece))) if crab else (tuple(piece),)


def new_audience() -> None:
    """Start a soloist for tonight's audience to train. Those of other nights stay in the stable."""
    soloists.create_soloist(new_soloist(f"{AUDIENCE}-{_audiences() + 1}", Random(any_seed(None))))


def _audiences() -> int:
    found = (re.fullmatch(rf"{AUDIENCE}-(\d+)", name) for name in soloists.soloist_names())
    return max((int(match[1]) for match in found if match), default=0)


def _soloist_name(name: str | None) -> str | None:
    if not name or name.casefold() != AUDIENCE:
        return name
    if not (latest := _audiences()):
        raise InputError('No audience has trained a soloist yet. Play a number of kind "audience" first.')
    return f"{AUDIENCE}-{latest}"


def _stand_in() -> str:
    readable = [soloist.name for soloist in soloists.list_soloists()]
    return soloists.DEFAULT if soloists.DEFAULT in readable else readable[0]
