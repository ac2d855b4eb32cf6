"""Sharp or flat: how a note is spelt over a chord. A spelling is a place on the line of fifths, with C at 0."""

import re
from functools import lru_cache

from sideman.music.harmony.chord import Chord
from sideman.music.harmony.chord_symbols import GLYPHS, SYMBOL, WORD
from sideman.music.harmony.key import Key
from sideman.music.harmony.meaning import Meaning

FIFTHS = "FCGDAEB"
FLATTEST, SHARPEST = -6, 10  # Gb and A#: nobody wants to read Fb or E#, unless the key signature has them.
ACCIDENTALS = str.maketrans("b#", "♭♯")
SIGNS = {"half": "ø", "dim": "°", "triangle": "Δ"}  # For the words of one letter.
DEGREE_PLACES = (0, -5, 2, -3, 4, -1, 6, 1, -4, 3, -2, 5)  # From a chord's root, by semitones.


def place_of(name: str) -> int:
    signs = name[1:].translate(GLYPHS)
    return FIFTHS.index(name[0].upper()) - 1 + 7 * (signs.count("#") - signs.count("b"))


def letter(place: int) -> tuple[str, int]:
    """The letter, and its sharps: negative for flats."""
    sharps, index = divmod(place + 1, 7)
    return FIFTHS[index], sharps


def name_of(place: int) -> str:
    name, sharps = letter(place)
    return name + "#" * sharps + "b" * -sharps


def readable(place: int, fifths: int = 0) -> int:
    """The same pitch with no double sharp or flat, nor a white one that this key signature lacks."""
    while not min(FLATTEST, fifths - 1) <= place <= max(SHARPEST, fifths + 5):
        place += 12 if place < 0 else -12
    return place


def symbol_parts(chord: Chord) -> tuple[int, str, int | None]:
    """The root's place, the text after it, and the bass note's place."""
    parts = SYMBOL.fullmatch(chord.symbol)
    if not parts:
        return ((chord.root or 0) * 7 + 5) % 12 - 5, "", None
    return place_of(parts[1]), parts[2], place_of(parts[3]) if parts[3] else None


def signed(quality: str, accidentals: dict[int, int] | None = None) -> str:
    """What follows a symbol's root, with Δ, ø and ° for the letters that stand for them."""

    def sign(word: re.Match[str]) -> str:
        if word.lastgroup in ("degree", "add"):
            return word[0].translate(accidentals or {})
        return SIGNS.get(word.lastgroup or "", word[0]) if len(word[0]) == 1 else word[0]

    return WORD.sub(sign, quality)


@lru_cache(maxsize=4096)
def engraved(symbol: str) -> tuple[str, str]:
    """The root, and the rest, in the signs of a printed chart."""
    if not (parts := SYMBOL.fullmatch(symbol)):
        return symbol, ""

    def note(name: str) -> str:
        return name[0].upper() + name[1:].translate(ACCIDENTALS)

    return note(parts[1]), signed(parts[2].translate(GLYPHS), ACCIDENTALS) + (f"/{note(parts[3])}" if parts[3] else "")


def spell(pitch: int, meaning: Meaning, signature: Key, next_pitch: int | None = None) -> int:
    """A note of the chord or the local key by its degree, one of the signature as that has it, any other by its way."""
    chord, pitch_class = meaning.chord, pitch % 12
    in_key = (pitch * 7 - signature.fifths + 1) % 12 + signature.fifths - 1
    belongs = pitch_class in meaning.scale and chord.root is not None
    if pitch_class in meaning.chord_tones or (belongs and pitch_class in meaning.key.scale):
        place = _by_degree(pitch_class, meaning)
    elif pitch_class in signature.scale:
        place = in_key
    elif next_pitch is not None and abs(next_pitch - pitch) == 1 and not belongs:
        place = in_key if next_pitch > pitch or in_key <= 5 else in_key - 12
    else:
        place = in_key if chord.root is None else _by_degree(pitch_class, meaning)
    return readable(place, signature.fifths)


def _by_degree(pitch_class: int, meaning: Meaning) -> int:
    chord = meaning.chord
    step = (pitch_class - (chord.root or 0)) % 12
    flat_five = step == 6 and 4 not in chord.tones
    sharp_five = step == 8 and meaning.scale_name in ("whole tone", "lydian augmented") and "13" not in chord.symbol
    return symbol_parts(chord)[0] + DEGREE_PLACES[step] - 12 * flat_five + 12 * sharp_five
