"""`sideman undo`."""

import click

from sideman.errors import InputError
from sideman.files.storage import history


@click.command("undo")
@click.argument("step", metavar="[STEP]", required=False)
def command(step: str | None) -> None:
    """Take back the last thing that replaced or removed something of yours, or a STEP of `sideman history`.

    Nothing is lost by it: `sideman redo` does it again.

    \b
    Example:
      sideman undo
    """
    if not step:
        if not (latest := history.to_undo()):
            raise InputError("There is nothing to undo. Earlier steps are in: sideman history")
        step = latest.id
    done = history.take_back(step)
    click.echo(f"{done.said} {done.way_back}" if done else "That has been taken back already.")
