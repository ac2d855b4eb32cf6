"""`sideman render`: a recording as sound, a picture and a score."""

import re
from math import inf
from pathlib import Path

import click

from sideman.errors import InputError, choose


def _seconds(text: str, option: str) -> float:
    if not re.fullmatch(r"(\d{1,6}:){0,2}\d{1,6}(\.\d+)?", text.strip()):
        raise InputError(f'{option}: "{text}" is not a time. Write seconds, or a time such as 2:30 or 1:05:00.')
    return float(sum(float(field) * 60**place for place, field in enumerate(reversed(text.split(":")))))


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--score", is_flag=True, help="Also write the solo with its chords, as performance.musicxml.")
@click.option("--part", metavar="NAME", help="The score's part: soloist, xylophone, human, head or bass.")
@click.option("--for", "horn", metavar="HORN", help="Write the score for a Bb or Eb horn.")
@click.option("--from", "start", metavar="TIME", help="Draw only from this time on, as excerpt.png, with no sound.")
@click.option("--to", "end", metavar="TIME", help="Draw only up to this time.")
@click.option("--no-sound", is_flag=True, help="Skip performance.wav, which takes longest.")
def command(
    folder: Path, score: bool, part: str | None, horn: str | None, start: str | None, end: str | None, no_sound: bool
) -> None:
    """Turn a recording into performance.wav and performance.png, and on request a score.

    \b
    Examples:
      sideman render take-1
      sideman render take-1 --score --for Bb
      sideman render long-night --from 1:05:00 --to 1:08:00
    """
    from sideman.files.export.picture import render_picture
    from sideman.files.export.score.sheet import LINES, render_score
    from sideman.files.export.sound import render_sound
    from sideman.music.harmony.transpose import HORNS

    folder = folder.parent if folder.is_file() and folder.name.startswith(("performance.", "events.")) else folder
    start_s, end_s = _seconds(start, "--from") if start else 0.0, _seconds(end, "--to") if end else inf
    if start_s >= end_s:
        raise InputError(f"--to {end} is not after the start. Give a later time.")
    if score or part or horn:
        horn = choose((horn or "C").replace("♭", "b"), HORNS, "a horn's key")
        click.echo(render_score(folder, part and choose(part, LINES, "a part with a single line"), horn))
    click.echo(render_picture(folder, start_s, end_s))
    if not (no_sound or start or end):
        click.echo(render_sound(folder))
