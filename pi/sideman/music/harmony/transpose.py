"""Charts in other keys, spelt as a copyist would."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from sideman.errors import InputError
from sideman.music.chart import BAR_FIELDS, MELODY_FIELDS, Bar, Change, Chart
from sideman.music.harmony.chord import Chord
from sideman.music.harmony.chord_symbols import GLYPHS, SYMBOL, pitch_class
from sideman.music.harmony.key import Key

HORNS = {"C": 0, "Bb": 2, "Eb": 9, "F": 7, "G": 5, "A": 3}  # How far above concert pitch each reads.
FIFTHS = "FCGDAEB"  # A spelling is a place on the line of fifths, with C at 0.
FLATTEST, SHARPEST = -6, 10  # Gb and A#: nobody wants to read Fb or E#.
KEY_NAME = re.compile(r"([A-Ga-g][b#]?)\s*(?:(?P<minor>m|-|(?i:mi|min|minor))|(?P<major>M|(?i:ma|maj|major)))?")


def parse_key(text: str) -> Key:
    name = _key_name(text)
    return Key(pitch_class(name[1]), bool(name["minor"]))


def semitones_to(chart: Chart, key_text: str) -> int:
    """The nearest way to a key. A bare letter keeps the chart's mode; the other mode means the relative key."""
    name, old = _key_name(key_text), key_of(chart)
    tonic = pitch_class(name[1])
    if name["major" if old.minor else "minor"]:
        tonic += -3 if old.minor else 3
    return (tonic - old.tonic + 5) % 12 - 5


def key_of(chart: Chart) -> Key:
    return chart.key or estimate_key(chart.bars)


def estimate_key(bars: Sequence[Bar], among: Sequence[Key] = ()) -> Key:
    """The key whose scale holds most of the chords, and whose tonic chord is the one that the tune comes home to."""
    shares: dict[Chord, float] = defaultdict(float)
    homes: dict[Chord, float] = defaultdict(float)
    for number, bar in enumerate(bars):
        for change in bar.changes:
            shares[change.chord] += 1 / len(bar.changes) / len(bars)
        homes[bar.changes[0].chord] += {0: 0.15, len(bars) - 2: 0.25, len(bars) - 1: 0.1}.get(number, 0)

    def fit(key: Key) -> float:
        total, scale = 0.0, {*key.scale, (key.tonic + 11) % 12}
        for chord, share in shares.items():
            if chord.root is not None:
                total += share * sum((chord.root + tone) % 12 in scale for tone in chord.tones) / len(chord.tones)
                if chord.root == key.tonic and (3 in chord.tones and 4 not in chord.tones) == key.minor:
                    total += (0.6 * share + homes[chord]) * (0.6 if 10 in chord.tones else 1)
        return total

    return max(among or [Key(tonic, minor) for minor in (False, True) for tonic in range(12)], key=fit)


def transpose_chord(chord: Chord, semitones: int, fifths: int | None = None) -> Chord:
    """`fifths` is how far the key signature moves. Without it, the root gets its commonest name."""
    parts = SYMBOL.fullmatch(chord.symbol)
    if chord.root is None or not parts or semitones % 12 == 0:
        return chord
    old = place_of(parts[1])
    new = (old + 7 * semitones + 5) % 12 - 5 if fifths is None else _readable(old + fifths)
    if 4 in chord.tones and new > place_of("G#"):
        new -= 12
    elif 4 not in chord.tones and new == place_of("Gb"):
        new += 12
    symbol = _name(new) + parts[2] + (f"/{_name(_readable(place_of(parts[3]) + new - old))}" if parts[3] else "")
    bass = None if chord.bass is None else (chord.bass + semitones) % 12
    return replace(chord, symbol=symbol, root=(chord.root + semitones) % 12, bass=bass)


def transpose_chart(chart: Chart, semitones: int) -> Chart:
    if semitones == 0:
        return chart
    old = key_of(chart)
    new = Key((old.tonic + semitones) % 12, old.minor)
    fifths = new.fifths - _written_signature(chart, old)

    @cache
    def moved(bar: Bar) -> Bar:
        changes = (Change(change.beat, transpose_chord(change.chord, semitones, fifths)) for change in bar.changes)
        return replace(bar, changes=tuple(changes))

    runs: dict[str, Any] = {name: tuple(map(moved, getattr(chart, name))) for name in BAR_FIELDS}
    for name in MELODY_FIELDS.values():
        line = getattr(chart, name)
        runs[name] = tuple(replace(note, pitch=min(max(note.pitch + semitones, 0), 127)) for note in line)
    return replace(chart, key=chart.key and new, **runs)


def _written_signature(chart: Chart, key: Key) -> int:
    """F sharp and G flat are one `Key`, so the chords have to say which was written."""
    symbols = [SYMBOL.fullmatch(change.chord.symbol) for bar in chart.bars for change in bar.changes]
    places = [place_of(parts[1]) for parts in symbols if parts] or [key.fifths]
    return key.fifths + 12 * round((sum(places) / len(places) - 1 - key.fifths) / 12)


def _key_name(text: str) -> re.Match[str]:
    plain = re.sub(r"(?i)[ -]?flat", "b", re.sub(r"(?i)[ -]?sharp", "#", text.strip().translate(GLYPHS)))
    if name := KEY_NAME.fullmatch(re.sub(r"^([A-Ga-g])B", r"\1b", plain)):
        return name
    raise InputError(f'"{text}" is not a key. Write a key such as F, Bb or C#m.')


def place_of(name: str) -> int:
    signs = name[1:].translate(GLYPHS)
    return FIFTHS.index(name[0].upper()) - 1 + 7 * (signs.count("#") - signs.count("b"))


def _name(place: int) -> str:
    sharps, letter = divmod(place + 1, 7)
    return FIFTHS[letter] + "#" * sharps + "b" * -sharps


def _readable(place: int) -> int:
    while not FLATTEST <= place <= SHARPEST:
        place += 12 if place < FLATTEST else -12
    return place
