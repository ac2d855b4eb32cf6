"""`sideman tune`: the user's library."""

import json
import sys
from pathlib import Path

import click

from sideman.errors import InputError
from sideman.files.charts.formats import LINK
from sideman.files.library.tunes import CHART_ENDINGS, import_charts, library, list_tunes, title_key

NAMED_ONE_BY_ONE = 10
WIDEST_TITLE, WIDEST_COMPOSER = 44, 26


@click.group("tune")
def command() -> None:
    """Keep a library of tunes, which `sideman play` finds by title.

    \b
    Examples:
      sideman tune import jazz.html
      sideman tune list
    """


@command.command("import")
@click.argument("sources", metavar="FILE...", nargs=-1, required=True)
def import_tunes(sources: tuple[str, ...]) -> None:
    """Turn charts into tune files. A tune that you have edited is never overwritten.

    FILE is a typed chart, an iReal Pro link or export, a MusicXML file, or a folder of them.

    \b
    Example:
      sideman tune import jazz.html blue-room.txt
    """
    imported, kept, refused, failed = [], [], 0, 0
    for source in [chart for given in sources for chart in _charts_in(given)]:
        try:
            result = import_charts(source)
        except InputError as error:
            click.echo(error, err=True)
            failed += 1
            continue
        imported += result.imported
        kept += result.kept
        refused += len(result.refused)
        for refusal in result.refused:
            click.echo(refusal.error, err=True)
    for filed in imported if len(imported) <= NAMED_ONE_BY_ONE else ():
        click.echo(f'Imported "{filed.title}": {filed.path}')
    for filed in kept:
        click.echo(f'Kept your own "{filed.title}". To import it afresh, rename or delete {filed.path}')
    if len(imported) + len(kept) + refused + failed > 1:
        click.echo(
            f"{len(imported):,} imported, {len(kept):,} kept, {refused + failed:,} refused. Library: {library()}"
        )
    if failed or not (imported or kept):
        sys.exit(2)


def _charts_in(source: str) -> list[str]:
    if LINK.match(source) or not Path(source).is_dir():
        return [source]
    paths = (path for path in sorted(Path(source).rglob("[!.]*")) if path.suffix.lower() != ".toml")
    if charts := [str(path) for path in paths if path.suffix.lower() in CHART_ENDINGS]:
        return charts
    raise InputError(f"{source}: there are no charts in this folder.")


@command.command("list")
@click.argument("words", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="A line of JSON for each tune.")
def list_command(words: tuple[str, ...], as_json: bool) -> None:
    """List your tunes and the starter tunes, or those with WORDS in their title, composer or style.

    \b
    Example:
      sideman tune list bossa
    """
    entries = list_tunes()
    for word in title_key(" ".join(words)).split():
        entries = [entry for entry in entries if word in title_key(f"{entry.title} {entry.composer} {entry.style}")]
    title_width = min(max((len(entry.title) for entry in entries), default=0), WIDEST_TITLE)
    composer_width = min(max((len(entry.composer) for entry in entries), default=0), WIDEST_COMPOSER)
    for entry in entries:
        fields = {"title": entry.title, "composer": entry.composer, "style": entry.style}
        if as_json:
            click.echo(json.dumps(fields | {"file": str(entry.path), "starter": entry.starter}))
        else:
            row = f"{entry.title:{title_width}}  {entry.composer:{composer_width}}  {entry.style}"
            click.echo(f"{row} (starter)" if entry.starter else row.rstrip())
    if not as_json:
        click.echo(f"{len(entries):,} tune{'s' * (len(entries) != 1)}. Your own are in {library()}")
