"""The [parts] of a tune file: how each player sounds on the synth."""

from dataclasses import replace
from typing import Annotated, Any

import msgspec

from sideman.errors import InputError, choose
from sideman.music.tune import DEFAULT_PARTS, Part

Level = Annotated[int, msgspec.Meta(ge=0, le=127)]
Controller = Annotated[int, msgspec.Meta(ge=0, le=119)]  # From 120 up they are commands, such as All Notes Off.
OTHER_NAMES = {"loudness": "volume", "cc": "controllers"}
# General MIDI, counted from 1 as a synth's manual does.
INSTRUMENTS = {
    "piano": 1,
    "electric piano": 5,
    "vibraphone": 12,
    "marimba": 13,
    "xylophone": 14,
    "organ": 17,
    "accordion": 22,
    "harmonica": 23,
    "nylon guitar": 25,
    "steel guitar": 26,
    "jazz guitar": 27,
    "acoustic bass": 33,
    "electric bass": 34,
    "fretless bass": 36,
    "violin": 41,
    "cello": 43,
    "strings": 49,
    "trumpet": 57,
    "trombone": 58,
    "tuba": 59,
    "muted trumpet": 60,
    "soprano sax": 65,
    "alto sax": 66,
    "tenor sax": 67,
    "baritone sax": 68,
    "clarinet": 72,
    "flute": 74,
    "jazz kit": 33,
    "brush kit": 41,
}


class PartFields(msgspec.Struct, omit_defaults=True):
    instrument: Annotated[int, msgspec.Meta(ge=1, le=128)] | None = None
    program: Level | None = None
    channel: Annotated[int, msgspec.Meta(ge=1, le=16)] | None = None
    volume: Level | None = None
    pan: Level | None = None
    bank: Annotated[int, msgspec.Meta(ge=0, le=16383)] | None = None
    controllers: dict[Controller, Level] = {}


def tidy_parts(parts: dict[str, Any]) -> dict[str, Any]:
    tidy = {}
    for typed, settings in parts.items():
        part = choose(typed, DEFAULT_PARTS, "a part")
        try:
            fields = dict(map(_tidy_setting, msgspec.convert(settings, dict[str, Any]).items()))
            msgspec.convert(fields, PartFields, strict=False, str_keys=True)  # Here the message can name the part.
        except (InputError, msgspec.ValidationError) as error:
            raise InputError(f"[parts.{part}]: {error}") from error
        tidy[part] = fields
    return tidy


def _tidy_setting(setting: tuple[str, Any]) -> tuple[str, Any]:
    typed, value = setting
    name = OTHER_NAMES.get(typed.lower()) or choose(typed, PartFields.__struct_fields__, "a part's setting")
    if name == "instrument" and isinstance(value, str) and not value.strip().isdigit():
        return name, INSTRUMENTS[choose(value, INSTRUMENTS, "an instrument")]
    return name, value


def settle_parts(chosen: dict[str, PartFields], programs: dict[str, int]) -> dict[str, Part]:
    """The parts that differ from the usual: by the rhythm sequence's programs, and over those by the tune's word."""
    parts = {name: replace(DEFAULT_PARTS[name], program=program) for name, program in programs.items()}
    for name, fields in chosen.items():
        settings = {key: value for key, value in msgspec.structs.asdict(fields).items() if value is not None}
        if "instrument" in settings and "program" in settings:
            raise InputError(f"[parts.{name}]: instrument and program say the same thing. Keep one of them.")
        if "instrument" in settings:
            settings["program"] = settings.pop("instrument") - 1
        parts[name] = replace(parts.get(name, DEFAULT_PARTS[name]), **settings)
    return _clear_channels(parts, [name for name, fields in chosen.items() if fields.channel])


def _clear_channels(parts: dict[str, Part], placed: list[str]) -> dict[str, Part]:
    """A part whose usual channel the tune gave to another moves to a free one, so that each keeps its instrument."""
    everyone = DEFAULT_PARTS | parts
    taken = {parts[name].channel for name in placed}
    free = sorted(set(range(1, 17)) - {part.channel for part in (*everyone.values(), DEFAULT_PARTS["drums"])})
    for name, part in everyone.items():
        if name not in placed and name != "drums" and part.channel in taken:
            parts[name] = replace(part, channel=free.pop())
    return parts
