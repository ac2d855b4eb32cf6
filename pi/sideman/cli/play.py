"""`sideman play`."""

from typing import Any

import click

from sideman.cli.number_options import TUNE_KEYS, number_options, play_number


@click.command("play")
@click.argument("tune")
@number_options("tune", "tune")
def command(**asked: Any) -> None:
    """Play TUNE, a chart file or a title in the library, with the band and a soloist.

    \b
    Example:
      sideman play blues --choruses head,solo,fours,fours,head --tempo 150
    """
    play_number("tune", asked, TUNE_KEYS)
