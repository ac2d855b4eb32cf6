"""`sideman redo`."""

import click

from sideman.errors import InputError
from sideman.files.storage import history


@click.command("redo")
def command() -> None:
    """Do again what `sideman undo` took back.

    \b
    Example:
      sideman redo
    """
    if not (undo := history.to_redo()) or not (done := history.take_back(undo.id)):
        raise InputError("There is nothing to redo. Earlier steps are in: sideman history")
    click.echo(done.said)
