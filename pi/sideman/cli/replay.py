"""`sideman replay`."""

from pathlib import Path

import click

from sideman.errors import InputError
from sideman.files.recording import read_recording
from sideman.perform.offline import replay
from sideman.perform.performer.recorder import new_folder


@click.command("replay")
@click.argument("folder", metavar="DIR", type=Path)
@click.option("--out", type=Path, metavar="DIR", help="Where the new recording goes.")
def command(folder: Path, out: Path | None) -> None:
    """Perform the recording in DIR again from its inputs, offline, and say whether every decision came out the same.

    \b
    Example:
      sideman replay take-1 --out again
    """
    original = read_recording(folder)
    recorder = replay(folder, out or new_folder(f"{original.title} replay")).recorder
    if recorder.fault:
        raise InputError(recorder.fault)
    again = read_recording(recorder.folder)
    click.echo(f"Recording: {recorder.folder}")
    # A recording that a power cut ended is shorter than its replay.
    differing = next(
        (old for old, new in zip(original.events, [*again.events, None], strict=False) if old != new), None
    )
    if differing:
        click.echo(f"The replay differs from {differing['t']:.2f} s on, at a {differing['kind']} event.")
    else:
        click.echo("Every decision is the same.")
