"""Reads a key from its name, as people type it."""

import re

from sideman.arguments import instance
from sideman.errors import InputError
from sideman.music.harmony.chord_symbols import GLYPHS, pitch_class
from sideman.music.harmony.key import Key

KEY_NAME = re.compile(r"([A-Ga-g][b#]?)\s*(?:(?P<minor>m|-|(?i:mi|min|minor))|(?P<major>M|(?i:ma|maj|major)))?")


def parse_key(text: str) -> Key:
    name = key_name(text)
    return Key(pitch_class(name[1]), bool(name["minor"]))


def as_key(key: Key | str) -> Key:
    return key if isinstance(key, Key) else parse_key(instance(key, "key", str, 'a Key or a name such as "Bb"'))


def key_name(text: str) -> re.Match[str]:
    plain = re.sub(r"(?i)[ -]?flat", "b", re.sub(r"(?i)[ -]?sharp", "#", text.strip().translate(GLYPHS)))
    if name := KEY_NAME.fullmatch(re.sub(r"^([A-Ga-g])B", r"\1b", plain)):
        return name
    raise InputError(f'"{text}" is not a key. Write a key such as F, Bb or C#m.')
