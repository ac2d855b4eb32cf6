"""`sideman review`: what a teacher would say of the human's playing in a recording."""

import json
import shutil
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sideman.errors import choose

if TYPE_CHECKING:
    from sideman.review.teacher import Review

WIDEST = 100


@click.command()
@click.argument("folders", metavar="[EARLIER]... DIR", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--for", "horn", metavar="HORN", default="C", help="Name and write the notes for a Bb or Eb horn.")
@click.option("--json", "as_json", is_flag=True, help="For a program to read. No page is written.")
def command(folders: tuple[Path, ...], horn: str, as_json: bool) -> None:
    """Say what would help your playing in a recording most, with a practice for each thing.

    It writes review.html there, with your solo written out and marked. The take is compared with the EARLIER ones, or
    else with the last few of its tune beside it.

    \b
    Examples:
      sideman play blues --choruses rest*4 --input mic --out take
      sideman review take --for Bb
    """
    from sideman.music.harmony.transpose import HORNS
    from sideman.review.teacher import review_recording

    horn = choose(horn.replace("♭", "b"), HORNS, "a horn's key")
    *earlier, folder = (each.parent if each.is_file() else each for each in folders)
    review = review_recording(folder, horn, earlier)
    if as_json:
        click.echo(json.dumps(review.as_json(), indent=1))
        return
    click.echo(review_text(review))
    if review.take.notes:
        from sideman.review.page import write_page

        try:
            click.echo(f"\nYour solo, written out: {write_page(review, folder)}")
        except OSError as error:
            click.echo(f"Your solo could not be written out in {folder}: {error.strerror}.", err=True)


def review_text(review: "Review") -> str:
    from sideman.review.practices import command_of
    from sideman.review.remark import HEADINGS
    from sideman.review.teacher import NO_FAULT

    def wrapped(text: str, mark: str) -> str:
        width = min(shutil.get_terminal_size().columns, WIDEST)
        return textwrap.fill(text, width, initial_indent=f"{mark:<3}", subsequent_indent="   ")

    lines, heading = ["".join(filter(str.isprintable, review.heading))], ""
    lines += ["", NO_FAULT] * review.faultless
    for number, finding in enumerate(review.findings, 1):
        if heading != (heading := HEADINGS[finding.verdict]):
            lines += "", click.style(heading, bold=True)
        lines += wrapped(finding.text, f"{number}."), f"     {command_of(finding.practice)}"
    if review.habits:
        lines += "", click.style(f"{'Habits':<49}{'You':>5}   The great players", bold=True)
        lines += (f"   {habit.label:<46}{habit.yours:>5}   {habit.greats}" for habit in review.habits)
    if review.unsure:
        lines += "", click.style("Not sure", bold=True), *(wrapped(why, "") for why in review.unsure)
    return "\n".join(lines)
