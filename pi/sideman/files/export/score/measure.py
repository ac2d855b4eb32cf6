"""The MusicXML for one bar's chords and notes."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement

from sideman.files.export.score.chord_kinds import kind_and_degrees
from sideman.files.export.score.note_values import Value, beams
from sideman.files.export.score.rhythm import TICKS, Written
from sideman.music.chart import Bar
from sideman.music.harmony.chord import Chord
from sideman.music.harmony.key import Key
from sideman.music.harmony.spelling import letter, signed, symbol_parts

DIVISIONS = 8 * TICKS  # To the quarter note: a tick is a whole number of them in every meter down to 3/32.
TUPLETS = {
    3: {"actual-notes": 3, "normal-notes": 2, "normal-type": "eighth"},
    6: {"actual-notes": 6, "normal-notes": 4, "normal-type": "16th"},
}
ACCIDENTALS = {-1: "flat", 0: "natural", 1: "sharp"}


def add(
    parent: Element, tag: str, content: object = None, children: Mapping[str, object] | None = None, **attributes: str
) -> Element:
    element = SubElement(parent, tag, {name.replace("_", "-"): value for name, value in attributes.items()})
    element.text = None if content is None else str(content)
    for name, value in (children or {}).items():
        add(element, name, value)
    return element


def printable(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(character if character.isprintable() else " " for character in text)


def direction(measure: Element, tag: str, text: str | None = None, placement: str = "above") -> Element:
    return add(add(add(measure, "direction", placement=placement), "direction-type"), tag, text)


def music(measure: Element, bar: Bar, values: list[Value], names: Mapping[Written, int], key: Key) -> None:
    """`names` has each note's place on the line of fifths."""
    per_tick = round(DIVISIONS * bar.meter.quarters_per_beat / TICKS)
    first = values[0].start
    changes = [(first + round(change.beat * TICKS), change.chord) for change in bar.changes]
    if not names:
        for tick, chord in changes:
            _harmony(measure, chord, (tick - first) * per_tick)
        rest = add(measure, "note")
        add(rest, "rest", measure="yes")
        add(rest, "duration", bar.meter.beats * TICKS * per_tick)
        return
    signature = dict(map(letter, range(key.fifths - 1, key.fifths + 6)))
    altered: dict[tuple[str, int], int] = {}  # Accidentals last to the bar line, each in its own octave.
    for value, beam_words in zip(values, beams(values), strict=True):
        for tick, chord in changes:
            if value.start <= tick < value.end:
                _harmony(measure, chord, (tick - value.start) * per_tick)
        note, accidental = add(measure, "note"), None
        if value.note:
            if value.note.colour:
                note.set("color", value.note.colour)
            step, alter = letter(names[value.note])
            octave = (value.note.pitch - alter) // 12 - 1
            add(note, "pitch", children={"step": step, "alter": alter, "octave": octave})
            if value.start == value.note.start:
                accidental = None if altered.get((step, octave), signature[step]) == alter else ACCIDENTALS[alter]
                altered[step, octave] = alter
        else:
            add(note, "rest")
        add(note, "duration", (value.end - value.start) * per_tick)
        _marks(note, value, accidental, beam_words)


def _marks(note: Element, value: Value, accidental: str | None, beam_words: list[str]) -> None:
    """Everything after a note's duration, in the order that the schema demands."""
    whole = value.note or value
    ties = ["stop"] * (whole.start < value.start) + ["start"] * (value.end < whole.end)
    for tie in ties:
        add(note, "tie", type=tie)
    add(note, "type", value.name)
    if value.dots:
        add(note, "dot")
    if accidental:
        add(note, "accidental", accidental)
    if value.tuplet:
        add(note, "time-modification", children=TUPLETS[value.tuplet])
    for number, word in enumerate(beam_words, start=1):
        add(note, "beam", word, number=str(number))
    brackets = [end for end, at in (("start", value.start), ("stop", value.end)) if value.tuplet and at % TICKS == 0]
    if ties or brackets:
        notations = add(note, "notations")
        for tag, kinds in (("tied", ties), ("tuplet", brackets)):
            for kind in kinds:
                add(notations, tag, type=kind)


def _harmony(measure: Element, chord: Chord, offset: int) -> None:
    harmony = add(measure, "harmony")
    if chord.root is None:
        add(harmony, "function", "")  # MuseScore 3 would print a root, even a hidden one.
        add(harmony, "kind", "none", text="N.C.")
    else:
        root, text, bass = symbol_parts(chord)
        kind, degrees = kind_and_degrees(chord)
        # Plain alterations, as in 7b9, are left to the engraver. Any other is shown whole.
        stem, *signs = re.split(r"\(?[b#♭♯]", text)
        plain = (
            kind != "other"
            and "sus" not in text
            and len(signs) == len(degrees)
            and all(alter for _, alter, _ in degrees)
        )
        _name(harmony, "root", root)
        add(harmony, "kind", kind, text=printable(signed(stem if plain else text)))
        if bass is not None:
            _name(harmony, "bass", bass)
        for degree in degrees:
            fields = dict(zip(("degree-value", "degree-alter", "degree-type"), degree, strict=True))
            add(harmony, "degree", children=fields, print_object="yes" if plain else "no")
    if offset:
        add(harmony, "offset", offset)


def _name(harmony: Element, tag: str, place: int) -> None:
    step, alter = letter(place)
    name = add(harmony, tag, children={f"{tag}-step": step})
    if alter:  # A zero is engraved as a natural sign.
        add(name, f"{tag}-alter", alter)
