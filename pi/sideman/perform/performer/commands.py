"""What the leader can ask for while the music plays, whether by pedal, key, controller or phone."""

from collections.abc import Callable
from dataclasses import replace
from math import isfinite
from typing import TYPE_CHECKING

from sideman.errors import InputError, choose
from sideman.music.harmony.transpose import semitones_to
from sideman.music.tempo import FASTEST_BPM, SLOWEST_BPM
from sideman.perform.messages import Command, Mix
from sideman.perform.performer.tune.bandstand import Bandstand

if TYPE_CHECKING:
    from sideman.perform.performer.performer import Performer


def number(text: str, lowest: float, highest: float, what: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = float("nan")
    if not isfinite(value) or not lowest <= value <= highest:
        raise InputError(f'"{text}" is not {what}. Give a number from {lowest:g} to {highest:g}.')
    return value


def _take_out(stand: Bandstand, command: Command) -> None:
    stand.endless = False
    stand.arrangement.take_out()


IN_A_TUNE: dict[str, Callable[[Bandstand, Command], None]] = {
    "good": lambda stand, command: stand.press(command.at_s, +1),
    "bad": lambda stand, command: stand.press(command.at_s, -1),
    "tap": lambda stand, command: stand.time.tap(command.at_s),
    "tempo": lambda stand, command: stand.time.ask(number(command.value, SLOWEST_BPM, FASTEST_BPM, "a tempo")),
    "go": lambda stand, command: stand.arrangement.one_more(),
    "more": lambda stand, command: stand.arrangement.one_more(),
    "out": _take_out,
    "key": lambda stand, command: stand.arrangement.change_key(semitones_to(stand.tune.chart, command.value)),
}


def obey(performer: "Performer", command: Command, now_s: float) -> None:
    """Carry out a command. One that means nothing in this performance is passed over.

    Besides those of IN_A_TUNE: `stop`; `mix` with "PART=VOLUME"; `set` with "NAME=VALUE", and `turn` with
    "NAME=POSITION" (0 to 1, or "next"), for the robot's settings.
    """
    name, _, value = command.value.partition("=")
    if command.name == "stop":
        performer.stop(now_s)
    elif command.name == "mix":
        part = choose(name, performer.parts, "a part")
        performer.parts[part] = replace(performer.parts[part], volume=round(number(value, 0, 127, "a volume")))
        performer.outputs.orders.append(Mix({part: performer.parts[part]}))
    elif command.name == "set" and performer.robot:
        performer.robot.set(name, value, now_s)
    elif command.name == "turn" and performer.robot:
        performer.robot.turn(name, value, now_s)
    elif performer.stand and command.name in IN_A_TUNE:
        IN_A_TUNE[command.name](performer.stand, command)
    elif command.name == "out":
        performer.wind_down()
