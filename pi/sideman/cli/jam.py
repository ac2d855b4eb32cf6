"""`sideman jam`."""

from typing import Any

import click
from click.core import ParameterSource

from sideman.cli.performing import perform, session_options, wiring_from
from sideman.cli.tune_options import TUNE_KEYS, asked_tune, band_options, with_band_options
from sideman.errors import InputError
from sideman.perform.programme.casting import cast_jam
from sideman.players.haile.controls import AUTO, CONTROLS, CROSSOVER_HELP, MODES, MUTATION_HELP, PRESETS

SETTING_KEYS = {
    "w": "mode",
    "i": "input",
    "p": "preset",
    "n": "generations",
    **dict(zip("123456789", [*MUTATION_HELP, *CROSSOVER_HELP], strict=True)),
    **dict(zip("asdf", [name for name in CONTROLS if name.endswith("-weight")], strict=True)),
}
JAM_KEYS = {key: ("turn", f"{name}=next") for key, name in SETTING_KEYS.items()}
BAND_OPTIONS = (
    "song",
    "tempo",
    "key",
    "feel",
    "mute",
    "loop",
    "tempo_step",
    "key_step",
    "follow",
    "clock_in",
    "clock_out",
)


@click.command("jam")
@click.option("--mode", default=AUTO, metavar="MODE", help=f"{', '.join(MODES)}.")
@click.option("--preset", default=AUTO, metavar="NAME", help=f"From close to far: {', '.join(PRESETS)}.")
@click.option("--phrases", metavar="SET", help="The base population.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help=f"May be repeated: {', '.join(CONTROLS)}.")
@click.option("--no-xylophone", is_flag=True, help="The synth voices the answers, over their whole range.")
@click.option("--tune", metavar="TUNE", help="Play over the band, on this tune.")
@band_options
@session_options
def command(
    mode: str,
    preset: str,
    phrases: str | None,
    settings: tuple[str, ...],
    no_xylophone: bool,
    tune: str | None,
    **asked: Any,
) -> None:
    """The robot improvises with whoever plays.

    \b
    Example:
      sideman jam --mode answer --input "Digital Piano"
    """
    context = click.get_current_context()
    for option in () if tune else BAND_OPTIONS:
        if context.get_parameter_source(option) != ParameterSource.DEFAULT:
            raise InputError(f"--{option.replace('_', '-')} is for the band. Give a tune too, with --tune.")
    if asked["offline"] and not (asked["inputs"] or asked["seconds"]):
        raise InputError("An offline jam would never end. Give it a file to hear with --input, or --seconds.")
    band = asked_tune(tune, asked) if tune else None
    wiring = wiring_from(asked)
    chosen = {"mode": mode, "preset": preset} | dict(setting.partition("=")[::2] for setting in settings)
    programme = cast_jam(wiring.rig, band, phrases, chosen, wiring.sources, asked["seed"], not no_xylophone)
    if band:
        programme = with_band_options(programme, band, asked)
    perform(programme, wiring, asked, keys=JAM_KEYS | (TUNE_KEYS if band else {}))
