"""Charts in other keys, spelt as a copyist would."""

from dataclasses import replace
from functools import cache
from typing import Any

from sideman.music.chart import BAR_FIELDS, MELODY_FIELDS, Bar, Change, Chart
from sideman.music.harmony.chord import Chord
from sideman.music.harmony.chord_symbols import SYMBOL, pitch_class
from sideman.music.harmony.home_key import key_of
from sideman.music.harmony.key import Key
from sideman.music.harmony.key_names import key_name
from sideman.music.harmony.spelling import name_of, place_of, readable

HORNS = {"C": 0, "Bb": 2, "Eb": 9, "F": 7, "G": 5, "A": 3}  # How far above concert pitch each reads.


def semitones_to(chart: Chart, key_text: str) -> int:
    """The nearest way to a key. A bare letter keeps the chart's mode; the other mode means the relative key."""
    name, old = key_name(key_text), key_of(chart)
    tonic = pitch_class(name[1])
    if name["major" if old.minor else "minor"]:
        tonic += -3 if old.minor else 3
    return (tonic - old.tonic + 5) % 12 - 5


def transpose_chord(chord: Chord, semitones: int, fifths: int | None = None) -> Chord:
    """`fifths` is how far the key signature moves. Without it, the root gets its commonest name."""
    parts = SYMBOL.fullmatch(chord.symbol)
    if chord.root is None or not parts or semitones % 12 == 0:
        return chord
    old = place_of(parts[1])
    new = (old + 7 * semitones + 5) % 12 - 5 if fifths is None else readable(old + fifths)
    if 4 in chord.tones and new > place_of("G#"):
        new -= 12
    elif 4 not in chord.tones and new == place_of("Gb"):
        new += 12
    symbol = name_of(new) + parts[2] + (f"/{name_of(readable(place_of(parts[3]) + new - old))}" if parts[3] else "")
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
