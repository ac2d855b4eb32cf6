"""`sideman play`."""

from typing import Any

import click

from sideman.cli.number_options import TUNE_KEYS, number_options, play_number
from sideman.music.choruses import kind_of


@click.command("play")
@click.argument("tune")
@number_options("tune", "tune")
def command(**asked: Any) -> None:
    """Play TUNE, a chart file or a title in the library, with the band and a soloist.

    \b
    Example:
      sideman play blues --choruses head,solo,fours,fours,head --tempo 150
    """
    performer = play_number("tune", asked, TUNE_KEYS)
    tune, recorder = performer.programme.tune, performer.recorder
    if tune and "lick" in map(kind_of, tune.choruses) and not recorder.fault:
        from sideman.review.teacher import review_recording

        recorder.wait()
        for finding in review_recording(recorder.folder).findings:
            click.echo(finding.text)
