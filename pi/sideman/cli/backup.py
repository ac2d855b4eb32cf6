"""`sideman backup`."""

from datetime import datetime
from pathlib import Path

import click

from sideman.files.storage import store
from sideman.files.storage.backup import back_up


@click.command("backup")
@click.argument("target", metavar="[FILE_OR_FOLDER]", default=".")
def command(target: str) -> None:
    """Pack your soloists, tunes, phrases, recordings and settings into one ZIP file.

    In a folder, by default this one, the file is named by the date. It holds the stage's secret, so keep it to
    yourself.

    \b
    Example:
      sideman backup /media/usb
    """
    # A name with no ending is a folder too: with the drive unplugged, /media/usb must not become a file on the card.
    if (path := Path(target)).is_dir() or target.endswith("/") or not (path.suffix or path.exists()):
        path /= f"sideman-{datetime.now():%Y-%m-%d-%H%M%S}.zip"
    packed, left_out = back_up(path, click.echo)
    for odd in left_out:
        click.echo(f"Left out, as it is a link or no ordinary file: {str(odd)!r}", err=True)
    size_mb = path.stat().st_size / store.MEGABYTE
    click.echo(f"Backed up {packed:,} file{'s' * (packed != 1)} ({size_mb:,.1f} MB) from {store.home()} to {path}")
