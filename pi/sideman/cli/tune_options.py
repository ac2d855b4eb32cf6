"""The options that say how a tune is played tonight, which `play`, `train` and `jam --tune` share."""

import re
from typing import Any

import click
from msgspec.structs import replace

from sideman.cli.performing import options
from sideman.errors import InputError, choose
from sideman.files.library.tunes import find_tune
from sideman.music.feel import FEELS
from sideman.music.tune import CHORUSES, HEADS, SIDES, Tune
from sideman.perform.programme.casting import arranged, words
from sideman.perform.programme.programme import Practice, Programme

TUNE_KEYS = {"t": ("tap", ""), "m": ("more", ""), "o": ("out", "")}

band_options = options(
    click.option("--song", metavar="TITLE", help="Which song of a playlist."),
    click.option("--tempo", type=float, metavar="BPM", help="Beats a minute."),
    click.option("--key", metavar="KEY", help="Transpose to this key."),
    click.option("--feel", metavar="FEEL", help=f"{', '.join(FEELS)}. By default, from the chart's style."),
    click.option("--mute", multiple=True, metavar="PARTS", help="Leave out parts, such as bass,piano."),
    click.option("--loop", metavar="BARS", help="Play only these bars in each chorus, such as 5-8."),
    click.option(
        "--tempo-step",
        type=click.FloatRange(-100, 100),
        default=0,
        metavar="BPM",
        help="Speed up by this much each chorus.",
    ),
    click.option(
        "--key-step",
        type=click.IntRange(-11, 11),
        default=0,
        metavar="SEMITONES",
        help="Move the key by this much each chorus.",
    ),
    click.option("--follow", is_flag=True, help="The band goes with a live drummer or pianist."),
    click.option("--clock-in", metavar="PORT", help="Start, stop and keep time by this port's MIDI clock."),
    click.option("--clock-out", metavar="PORT", help="Send MIDI clock, start and stop to this port."),
)
chorus_options = options(
    click.option("--choruses", metavar="LIST", default="", help=f"In order, with commas: {', '.join(CHORUSES)}."),
    click.option("--head", metavar="WHAT", help=f"Sideman's part in a head: {', '.join(HEADS)} (none)."),
    click.option("--first", metavar="SIDE", help=f"Who starts a trade: {' or '.join(SIDES)}."),
)


def asked_tune(name: str, asked: dict[str, Any]) -> Tune:
    changes = {option: asked.get(option) for option in ("tempo", "key", "feel", "head", "first")}
    return arranged(find_tune(name, asked["song"]), choruses=words(asked.get("choruses", "")), **changes)


def with_band_options(programme: Programme, tune: Tune, asked: dict[str, Any]) -> Programme:
    muted = tuple(choose(part, programme.parts, "a part") for parts in asked["mute"] for part in words(parts))
    if asked["follow"] and asked["clock_in"]:
        raise InputError("The band can go with a player or with a clock, not both. Leave out --follow or --clock-in.")
    return replace(
        programme,
        practice=Practice(_loop(asked["loop"], tune), asked["tempo_step"], asked["key_step"], muted),
        follow=asked["follow"],
        clock_out=bool(asked["clock_out"]),
    )


def _loop(text: str | None, tune: Tune) -> tuple[int, int] | None:
    if text is None:
        return None
    bars, found = len(tune.chart.bars), re.fullmatch(r"\s*(\d{1,6})(?:\s*(?:[-–:,]|\.\.)\s*(\d{1,6}))?\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= bars:
        raise InputError(f'--loop "{text}" is not within {tune.chart.title}. Give a first and last bar from 1-{bars}.')
    return int(found[1]), int(found[2] or found[1])
