"""`sideman rig`: describe a xylophone and its arms."""

import re
from pathlib import Path

import click
import msgspec

from sideman.errors import InputError
from sideman.files.library.rigs import current_rig_path, load_rig, save_rig
from sideman.music.notes import LETTERS, parse_pitch, pitch_name
from sideman.robot.builds import solenoid_rig, two_arm_rig
from sideman.robot.rig import Rig
from sideman.robot.rig_checks import pin_uses

RANGE = re.compile(r"(.*?[0-9])-(.+)")


@click.group("rig")
def command() -> None:
    """Describe a xylophone and its arms.

    \b
    Example:
      sideman rig new --bars C5-C6 --white
    """


@command.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--bars", required=True, help='From low to high: a range such as G4-G6, or names such as "C5 D5 E5 G5".')
@click.option("--white", is_flag=True, help="A range has only its white notes.")
@click.option(
    "--build",
    type=click.Choice(["solenoids", "arms"], case_sensitive=False),
    default="solenoids",
    help="A solenoid over each bar (the default), or the paper's two sliding arms.",
)
@click.option("--spacing", type=click.FloatRange(15, 200), default=40.0, help="For arms: millimetres from bar to bar.")
@click.option("--coils", type=click.IntRange(min=1), help="How many coils the supply can drive at once.")
@click.option("--active-low", is_flag=True, help="The strikers' drivers switch on when their input is low.")
@click.option("--name", default="Xylophone", help="What to call it.")
@click.option("--replace", is_flag=True, help="Write over a rig that is there. The old one is kept beside it.")
def new(
    file: Path | None,
    bars: str,
    white: bool,
    build: str,
    spacing: float,
    coils: int | None,
    active_low: bool,
    name: str,
    replace: bool,
) -> None:
    """Write a rig file for any bars. Without FILE it becomes the rig that Sideman uses.

    \b
    Examples:
      sideman rig new --bars C5-C6 --white
      sideman rig new marimba.toml --bars C4-B4 --build arms --spacing 55
    """
    pitches = _parse_bars(bars, white)
    rig = (
        solenoid_rig(pitches, name, active_low)
        if build == "solenoids"
        else two_arm_rig(pitches, name, active_low, spacing)
    )
    rig = msgspec.structs.replace(rig, coils_together=coils or rig.coils_together)
    path = file or current_rig_path()
    if path.exists() and not replace:
        raise InputError(f"{path} is there already, and may be calibrated. Name another file, or add --replace.")
    save_rig(rig, path, click.echo)
    _describe(rig)
    click.echo(f"\nSaved as {path}. Check its pins, polarities and limits against your parts.")
    click.echo(f"To use it: sideman rig use {path}" if file else "Then: sideman board flash")


@command.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
def show(file: Path | None) -> None:
    """Check a rig file, and show its bars and pins. Without FILE: the rig in use.

    \b
    Example:
      sideman rig show solenoids
    """
    _describe(load_rig(file))


@command.command()
@click.argument("file", type=click.Path(path_type=Path))
def use(file: Path) -> None:
    """Make a copy of FILE, or of the shipped `paper` or `solenoids`, the rig in use. The old one is kept beside it.

    \b
    Example:
      sideman rig use solenoids
    """
    rig = load_rig(file)
    click.echo(f"{rig.name} is in use, as {save_rig(rig, say=click.echo)}. A real board needs: sideman board flash")


def _parse_bars(text: str, white: bool) -> list[int]:
    pitches: set[int] = set()
    for word in re.findall(r"[^\s,;]+", re.sub(r"(?<=[0-9])\s*(-|–|\.\.|\bto\b)\s*", "-", text)):
        if ends := RANGE.fullmatch(word):
            low, high = sorted(map(parse_pitch, ends.groups()))
            pitches |= {pitch for pitch in range(low, high + 1) if not white or pitch % 12 in LETTERS.values()}
        else:
            pitches.add(parse_pitch(word))
    if not pitches:
        raise InputError('--bars names no bar. Give a range such as G4-G6, or names such as "C5 D5 E5 G5".')
    return sorted(pitches)


def _describe(rig: Rig) -> None:
    click.echo(f"{rig.name}: {' '.join(map(pitch_name, rig.bars))}")
    click.echo(f"Coils on at once: {rig.coils_together}. Notice for a note: up to {rig.body().lead_s * 1000:.0f} ms.\n")
    for pin, role in sorted(pin_uses(rig)):
        click.echo(f"GP{pin:<3} {role}")
