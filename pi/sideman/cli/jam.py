"""`sideman jam`."""

from typing import Any

import click

from sideman.cli.number_options import TUNE_KEYS, keys_for, number_options, play_number
from sideman.errors import InputError
from sideman.players.haile.controls import CONTROLS, CROSSOVER_HELP, MUTATION_HELP
from sideman.requests.commands import Verb

SETTING_KEYS = {
    "w": "mode",
    "i": "input",
    "p": "preset",
    "n": "generations",
    **dict(zip("123456789", [*MUTATION_HELP, *CROSSOVER_HELP], strict=True)),
    **dict(zip("asdf", [name for name in CONTROLS if name.endswith("-weight")], strict=True)),
}
JAM_KEYS = {key: (Verb.TURN, f"{name}=next") for key, name in SETTING_KEYS.items()} | keys_for(Verb.OUT)


@click.command("jam")
@number_options("jam")
def command(**asked: Any) -> None:
    """The robot improvises with whoever plays.

    \b
    Example:
      sideman jam --mode answer --input "Digital Piano"
    """
    if asked["offline"] and not (asked["inputs"] or asked["seconds"]):
        raise InputError("An offline jam would never end. Give it a file to hear with --input, or --seconds.")
    play_number("jam", asked, JAM_KEYS | (TUNE_KEYS if asked["tune"] else {}))
