"""Names for notes and chords, as MusicXML wants them."""

from sideman.music.harmony.chord import Chord
from sideman.music.harmony.chord_symbols import SYMBOL
from sideman.music.harmony.key import Key
from sideman.music.harmony.transpose import FIFTHS, place_of

# A spelling is a place on the line of fifths, with C at 0. These are the places of a chord's degrees, from its root.
DEGREE_PLACES = {0: 0, 1: -5, 2: 2, 3: -3, 4: 4, 5: -1, 6: 6, 7: 1, 8: -4, 9: 3, 10: -2, 11: 5}
FLATTEST, SHARPEST = -6, 10  # Gb and A#. Others are written only where the key signature has them.
# MusicXML's kinds by their notes. The largest that a chord holds is its kind, and the other notes are added degrees.
KINDS = {
    "power": {0, 7},
    "major": {0, 4, 7},
    "minor": {0, 3, 7},
    "augmented": {0, 4, 8},
    "diminished": {0, 3, 6},
    "suspended-fourth": {0, 5, 7},
    "suspended-second": {0, 2, 7},
    "dominant": {0, 4, 7, 10},
    "major-seventh": {0, 4, 7, 11},
    "minor-seventh": {0, 3, 7, 10},
    "major-minor": {0, 3, 7, 11},
    "half-diminished": {0, 3, 6, 10},
    "diminished-seventh": {0, 3, 6, 9},
    "augmented-seventh": {0, 4, 8, 10},
    "major-sixth": {0, 4, 7, 9},
    "minor-sixth": {0, 3, 7, 9},
    "dominant-ninth": {0, 2, 4, 7, 10},
    "major-ninth": {0, 2, 4, 7, 11},
    "minor-ninth": {0, 2, 3, 7, 10},
}
# (degree, alteration) by semitones. An added degree is altered from a dominant chord's, so a plain 7 is flat.
DEGREES = ((1, 0), (9, -1), (9, 0), (9, 1), (3, 0), (11, 0), (11, 1), (5, 0), (13, -1), (13, 0), (7, 0), (7, 1))


def letter(place: int) -> tuple[str, int]:
    """The letter, and its sharps: negative for flats."""
    sharps, index = divmod(place + 1, 7)
    return FIFTHS[index], sharps


def spell(pitch: int, next_pitch: int | None, chord: Chord, key: Key) -> int:
    """A chord tone as the chord has it, a note of the key as the key has it, any other by where it is going."""
    in_key = (pitch * 7 - key.fifths + 1) % 12 + key.fifths - 1
    step = None if chord.root is None else (pitch - chord.root) % 12
    if step is not None and step in chord.tones:
        place = _degree_place(step, chord)
    elif in_key <= key.fifths + 5:
        place = in_key
    elif next_pitch is not None and abs(next_pitch - pitch) == 1 and pitch % 12 not in chord.scale:
        place = in_key if next_pitch > pitch or in_key <= 5 else in_key - 12
    else:
        place = in_key if step is None else _degree_place(step, chord)
    while not min(FLATTEST, key.fifths - 1) <= place <= max(SHARPEST, key.fifths + 5):
        place += 12 if place < 0 else -12
    return place


def _degree_place(step: int, chord: Chord) -> int:
    flat_five, sharp_five = step == 6 and 4 not in chord.tones, step == 8 and chord.kind in ("aug", "7#5")
    return symbol_parts(chord)[0] + DEGREE_PLACES[step] - 12 * flat_five + 12 * sharp_five


def symbol_parts(chord: Chord) -> tuple[int, str, int | None]:
    """The root's place, the text after it, and the bass note's place."""
    parts = SYMBOL.fullmatch(chord.symbol)
    if not parts:
        return ((chord.root or 0) * 7 + 5) % 12 - 5, "", None
    return place_of(parts[1]), parts[2], place_of(parts[3]) if parts[3] else None


def kind_and_degrees(chord: Chord) -> tuple[str, list[tuple[int, int, str]]]:
    """The nearest kind, and the (degree, alteration, what is done with it) that make it this chord."""
    tones = set(chord.tones)
    # Programs disagree on what an added seventh is, so the kind holds it wherever one can.
    kind = max(
        KINDS,
        key=lambda k: (bool(KINDS[k] & tones & {10, 11}), len(KINDS[k] & tones) - 2 * len(KINDS[k] - tones - {7})),
    )
    added, missing = tones - KINDS[kind], KINDS[kind] - tones
    degrees = []
    if 7 in missing and (fifth := min(added & {6, 8}, default=None)):
        degrees.append((5, fifth - 7, "alter"))
        added, missing = added - {fifth}, missing - {7}
    degrees += [(*DEGREES[step], "add") for step in sorted(added)]
    return kind, degrees + [(DEGREES[step][0], 0, "subtract") for step in sorted(missing)]
