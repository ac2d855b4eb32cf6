"""`sideman train`."""

from pathlib import Path
from typing import Any

import click

from sideman.cli.number_options import TUNE_KEYS, keys_for, number_options, play_number
from sideman.cli.signals import stop_signals
from sideman.files.sources.feedback import read_feedback
from sideman.perform.lessons import recover_lessons, save_lesson
from sideman.perform.messages import Command
from sideman.requests.commands import Verb

MENTOR_KEYS = keys_for(Verb.GOOD, Verb.BAD) | TUNE_KEYS


@click.command("train")
@click.argument("name")
@click.argument("tune")
@click.option(
    "--feedback", type=Path, metavar="FILE", help='Take the presses from lines of "SECONDS g" or "SECONDS b".'
)
@number_options("tune", "tune", "soloist")
def command(name: str, feedback: Path | None, **asked: Any) -> None:
    """Soloist NAME plays TUNE while you press good or bad (pedals, or the g and b keys). Then a generation is bred.

    \b
    Example:
      sideman train bird blues --choruses solo,solo,solo
    """
    script = [
        Command(at_s, Verb.GOOD if value > 0 else Verb.BAD)
        for at_s, value in (read_feedback(feedback) if feedback else ())
    ]
    for told in recover_lessons():
        click.echo(told)
    with stop_signals():  # A second Ctrl-C must not lose the presses.
        performer = play_number("tune", asked | {"soloist": name, "mentored": True}, MENTOR_KEYS, script)
        stand, heard, whole = performer.stand, performer.programme.soloist, performer.stopped_s is None
        assert stand and heard
        lesson = stand.lesson(performer.now_s)
        trained = save_lesson(performer.recorder.folder, heard, lesson, performer.programme.seed, breed=whole)
    presses = f"{len(stand.presses)} press{'es' * (len(stand.presses) != 1)}"
    if not lesson.credits:
        click.echo(f"{presses}{', none during a solo' * bool(stand.presses)}. {trained.name} stays as it was.")
    elif whole:
        click.echo(f"{presses}. {trained.name} is now at generation {trained.generation}.")
    else:
        click.echo(f"Stopped early. {trained.name} keeps the {presses} for the next breeding.")
