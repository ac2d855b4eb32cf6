"""`sideman compose`: Little Ludwig."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from sideman.cli.performing import output_options, play_piece
from sideman.errors import InputError
from sideman.files.export import composition
from sideman.files.library import phrase_sets
from sideman.files.sources.inspiration import read_inspiration
from sideman.files.storage import history
from sideman.files.suffixes import PLOT_ENDINGS
from sideman.music.jfugue import backwards
from sideman.music.tempo import FASTEST_BPM, SLOWEST_BPM
from sideman.players.ludwig.composer import Generation, compose
from sideman.players.ludwig.playing import as_phrases

FILE = click.Path(path_type=Path)


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
@click.option("--length", type=int, metavar="N", help="How many symbols. By default, as many as the inspiration has.")
@click.option("--generations", type=int, metavar="N", help="By default 99, or 40 for a long piece.")
@click.option("--population", type=int, metavar="N", help="By default 100, or 30 for a long piece.")
@click.option("--fitness", default="cosine", metavar="cosine|paper", help="`paper` tends to one repeated note.")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same piece.")
@click.option("--track", metavar="NAME", help="The MIDI track, recorded part or JFugue voice that has the melody.")
@click.option("--words", is_flag=True, help="Take text as words, even if it looks like notes.")
@click.option("--out", type=FILE, metavar="FILE", help="Save the piece as .mid, .jfugue or .txt.")
@click.option("--plot", type=FILE, metavar="FILE", help="Draw each generation's fitness as .png, .svg or .pdf.")
@click.option("--tempo", type=float, metavar="BPM", help="By default the inspiration's, or 120.")
@click.option("--crab", is_flag=True, help="Add the piece backwards as a second voice.")
@click.option("--save-phrases", metavar="SET", help="Add the piece to this set of the robot's phrases.")
@click.option("--quiet", is_flag=True, help="Print only the piece.")
@click.option("--json", "as_json", is_flag=True, help="Print the piece and the fitnesses as JSON.")
@click.option("--play", is_flag=True, help="Perform the piece on the synth or, with --xylophone, on the robot.")
@output_options
def command(
    files: tuple[Path, ...],
    length: int | None,
    generations: int | None,
    population: int | None,
    fitness: str,
    seed: int | None,
    track: str | None,
    words: bool,
    out: Path | None,
    plot: Path | None,
    tempo: float | None,
    crab: bool,
    save_phrases: str | None,
    quiet: bool,
    as_json: bool,
    play: bool,
    **outputs: Any,
) -> None:
    """Compose a piece that resembles others: JFugue, MIDI, MusicXML, a recording's folder, or any text.

    \b
    Examples:
      sideman compose canon.txt --out new.mid
      sideman compose take-1 head.musicxml --length 64 --crab --play
      sideman compose poem.txt --fitness paper --plot fitness.png
    """
    _check_target("--out", out, composition.ENDINGS, files)
    _check_target("--plot", plot, PLOT_ENDINGS, files)
    if tempo is not None and not SLOWEST_BPM <= tempo <= FASTEST_BPM:
        raise InputError(f"--tempo must be from {SLOWEST_BPM:g} to {FASTEST_BPM:g}, not {tempo:g}.")
    if save_phrases:
        phrase_sets.own_path(save_phrases)
    play = play or outputs["xylophone"]
    music = any((play, crab, save_phrases, out and out.suffix.lower() in composition.MUSIC_ENDINGS))
    if music and words:
        raise InputError("Words cannot be played or saved as music. Leave out --words.")

    inspirations = [read_inspiration(path, track, False if words else music or None) for path in files]
    for path, inspiration in zip(files, inspirations, strict=True):
        if inspiration.remark:
            click.echo(f"{path}: {inspiration.remark}", err=True)
    table = not (quiet or as_json)

    def report(number: int, total: int, generation: Generation) -> None:
        if table:
            _print_row(number, total, generation)
        if sys.stderr.isatty() and not (table and sys.stdout.isatty()):
            _show_progress(number, total, generation)

    pieces = (inspiration.symbols for inspiration in inspirations)
    made = compose(
        *pieces,
        length=length,
        generations=generations,
        population=population,
        fitness=fitness,
        seed=seed,
        report=report,
    )
    if as_json:
        click.echo(json.dumps(asdict(made) | ({"crab": backwards(made.piece)} if crab else {})))
    else:
        click.echo("\n" * table + composition.as_text(made.piece, crab))

    tempo_bpm, title = tempo or inspirations[0].tempo_bpm, f"After {files[0].resolve().stem}"
    if out:
        with history.replacing(out, partial(click.echo, err=True)):
            composition.write_piece(out, made.piece, tempo_bpm, crab)
    if plot:
        with history.replacing(plot, partial(click.echo, err=True)):
            composition.plot_fitness(plot, made.generations)
    if save_phrases:
        phrases = as_phrases(composition.voices(made.piece, tempo_bpm)[0], title)
        phrase_sets.add_phrases(save_phrases, phrases)
        click.echo(f'Phrases added to "{save_phrases}": {len(phrases)}.', err=True)
    if play:
        with redirect_stdout(sys.stdout if table else sys.stderr):
            play_piece(title, composition.voices(made.piece, tempo_bpm, crab), **outputs)


def _check_target(option: str, path: Path | None, endings: tuple[str, ...], inspirations: tuple[Path, ...]) -> None:
    """Before composing, so that no piece is made and then lost."""
    if path and (path.is_dir() or path.suffix.lower() not in endings):
        raise InputError(f"{option} {path}: give a file whose name ends in one of {', '.join(endings)}.")
    if path and path.exists() and any(each.exists() and path.samefile(each) for each in inspirations):
        raise InputError(f"{option} {path} would overwrite the inspiration. Choose another name.")


def _print_row(number: int, total: int, generation: Generation) -> None:
    if number == 1:
        click.echo(f"{'Generation':>15}  {'least':>8}  {'mean':>8}  {'best':>8}")
    click.echo(f"{f'{number} of {total}':>15}  {generation.min:8.6f}  {generation.mean:8.6f}  {generation.max:8.6f}")


def _show_progress(number: int, total: int, generation: Generation) -> None:
    line = f"Generation {number} of {total}, best {generation.max:.3f}" if number < total else ""
    click.echo(f"\r{line:40}\r", nl=False, err=True)
