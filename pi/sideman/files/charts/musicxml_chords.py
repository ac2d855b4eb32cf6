"""MusicXML's harmony element, as a chord."""

import re
from xml.etree.ElementTree import Element

from sideman.errors import InputError
from sideman.music.harmony.chord import NO_CHORD, Chord
from sideman.music.harmony.chord_symbols import is_chord, parse_chord

KINDS = {
    "major": "",
    "minor": "m",
    "augmented": "aug",
    "diminished": "dim",
    "power": "5",
    "pedal": "5",
    "dominant": "7",
    "major-seventh": "maj7",
    "minor-seventh": "m7",
    "diminished-seventh": "dim7",
    "augmented-seventh": "7#5",
    "half-diminished": "m7b5",
    "major-minor": "mMaj7",
    "major-sixth": "6",
    "minor-sixth": "m6",
    "suspended-second": "sus2",
    "suspended-fourth": "sus4",
    "dominant-ninth": "9",
    "major-ninth": "maj9",
    "minor-ninth": "m9",
    "dominant-11th": "11",
    "major-11th": "maj11",
    "minor-11th": "m11",
    "dominant-13th": "13",
    "major-13th": "maj13",
    "minor-13th": "m13",
    "Neapolitan": "",
    "Italian": "7(no5)",
    "French": "7b5",
    "German": "7",
    "Tristan": "m7b5",
    # Not in the standard, but written by well-known editors.
    "dominant-seventh": "7",
    "augmented-ninth": "9#5",
    "minor-major": "mMaj7",
    "half-diminished-seventh": "m7b5",
}
SIGNS = {-2: "bb", -1: "b", 0: "", 1: "#", 2: "##"}
BAR_REPEATS = ("%", "𝄎", "./.")
ODD_DEGREES = {8: 1, 10: 3, 12: 5}


def read_harmony(harmony: Element) -> Chord | None:
    """Read a chord. None for a repeat sign, a slash, or an analysis in numerals, which name no root."""
    kind = harmony.find("kind")
    name, shown = ("", "") if kind is None else ((kind.text or "").strip(), kind.get("text", ""))
    if name == "none" and is_chord(shown.strip()):  # Editors keep what they cannot parse as text.
        return parse_chord(shown)
    if name == "none" and shown.strip() in (*BAR_REPEATS, "/"):
        return None
    if name == "none" or re.fullmatch(r"(?i)n\.?c\.?", shown):
        return NO_CHORD
    if harmony.find("root") is None:
        return None
    if name in KINDS:
        quality = _with_degrees(KINDS[name], harmony.findall("degree"))
    else:
        quality = "".join((shown or ("" if name == "other" else name)).split()) or _with_degrees(
            "", harmony.findall("degree")
        )
    bass = f"/{_note(harmony, 'bass')}" if harmony.find("bass") is not None else ""
    return parse_chord(_note(harmony, "root") + (f"({quality})" if quality[:1] in ("b", "#") else quality) + bass)


def number(text: str | None, default: float = 0.0) -> float:
    if text is None or not text.strip():
        return default
    if not re.fullmatch(r"[-+]?(?=\.?[0-9])[0-9]{0,9}(\.[0-9]{0,20})?", text.strip()):
        raise InputError(f'"{text.strip()[:20]}" stands where a number should. Export the score again.')
    return float(text)


def _note(harmony: Element, part: str) -> str:
    step = (harmony.findtext(f"{part}/{part}-step") or "").strip().upper()
    alter = round(number(harmony.findtext(f"{part}/{part}-alter")))
    if not re.fullmatch(r"[A-G]", step) or alter not in SIGNS:
        raise InputError(f'a chord\'s {part} is "{step[:20]}" altered by {alter}, which is not a note.')
    return step + SIGNS[alter]


def _with_degrees(quality: str, degrees: list[Element]) -> str:
    extras = []
    for degree in degrees:
        value = round(number(degree.findtext("degree-value")))
        value, alter = ODD_DEGREES.get(value, value), round(number(degree.findtext("degree-alter")))
        sign, adds = "#" if alter > 0 else "b" if alter < 0 else "", degree.findtext("degree-type", "").strip()
        if adds == "subtract":
            extras += [f"no{value}"] if value in (3, 5) else []
        elif value == 7 and "sus" in quality:
            quality = ("maj7" if alter > 0 else "7") + quality
        elif value in (9, 13) and not sign and re.match(r"[79]sus", quality):
            quality = f"{value}{quality[1:]}"
        elif value == 9 and not sign and quality in ("6", "m6"):
            quality += "9"
        elif value == 7:
            extras.append("maj7" if alter > 0 else "b7")  # An added seventh is counted from a dominant chord's.
        elif value == 3 and alter < 0:
            extras.append("#9" if adds == "add" else "m")
        elif value != 1 and (sign or adds == "add"):
            extras.append(f"{sign or 'add'}{value}")
    if len(extras) == 1 and quality[-1:].isdigit() and extras[0][0] in "b#":
        return quality + extras[0]
    return f"{quality}({','.join(extras)})" if extras else quality
