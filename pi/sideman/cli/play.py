"""`sideman play`."""

from collections.abc import Sequence
from typing import Any

import click

from sideman.cli.performing import options, perform, session_options, wiring_from, xylophone_option
from sideman.cli.tune_options import TUNE_KEYS, asked_tune, band_options, chorus_options, with_band_options
from sideman.perform.messages import Command
from sideman.perform.performer.performer import Performer
from sideman.perform.programme.casting import cast_tune

tune_options = options(chorus_options, xylophone_option, band_options, session_options)


def play_tune(
    name: str,
    soloist: str | None,
    asked: dict[str, Any],
    script: Sequence[Command] = (),
    keys: dict[str, tuple[str, str]] = TUNE_KEYS,
) -> Performer:
    tune = asked_tune(name, asked)
    wiring = wiring_from(asked)
    programme = cast_tune(tune, wiring.rig, soloist, asked["seed"], asked["xylophone"])
    return perform(with_band_options(programme, tune, asked), wiring, asked, script, keys)


@click.command("play")
@click.argument("tune")
@click.option("--soloist", metavar="NAME", help="By default, the one that the tune names.")
@tune_options
def command(tune: str, soloist: str | None, **asked: Any) -> None:
    """Play TUNE, a chart file or a title in the library, with the band and a soloist.

    \b
    Example:
      sideman play blues --choruses head,solo,fours,fours,head --tempo 150
    """
    play_tune(tune, soloist, asked)
