"""`sideman restore`."""

from pathlib import Path

import click

from sideman.files.storage import store
from sideman.files.storage.restore import restore


@click.command("restore")
@click.argument("path", metavar="FILE", type=Path)
def command(path: Path) -> None:
    """Bring back all that a backup holds. Nothing is lost: a file that it replaces is kept in before-restore.

    \b
    Example:
      sideman restore /media/usb/sideman-2027-01-02-183000.zip
    """
    done = restore(path)
    click.echo(f"Restored {done.files:,} file{'s' * (done.files != 1)} to {store.home()}")
    if done.replaced:
        click.echo(f"What was here and differed ({done.replaced:,} of them) is kept in {done.earlier}")
    if done.step:
        click.echo(done.step.way_back)
