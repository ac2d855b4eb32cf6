"""A chord's function and numeral, and the scales that suit it, from its key and its neighbours."""

from typing import NamedTuple

from sideman.music.harmony.key import Key
from sideman.music.harmony.meaning import Function
from sideman.music.harmony.quality import DOMINANTS, MINOR_THIRDS, MINORS, Quality
from sideman.music.harmony.spans import Span

NUMERALS = ("I", "bII", "II", "bIII", "III", "IV", "bV", "V", "bVI", "VI", "bVII", "VII")
RISING = {1: "#I", 3: "#II", 6: "#IV", 8: "#V", 10: "#VI"}  # A diminished chord is named for the way that it goes.
MARKS = {Quality.HALF_DIMINISHED: "ø", Quality.DIMINISHED: "°"}
TONIC, SUBDOMINANT, DOMINANT, BORROWED = Function.TONIC, Function.SUBDOMINANT, Function.DOMINANT, Function.BORROWED
# The chords of a major and then a minor key, by semitones above the tonic: (function, scale).
MAJOR_CHORDS = (
    {0: (TONIC, "major"), 5: (SUBDOMINANT, "lydian")},
    {0: (TONIC, "major"), 3: (TONIC, "major"), 8: (SUBDOMINANT, "lydian")},
)
MINOR_CHORDS = (
    {2: (SUBDOMINANT, "dorian"), 4: (TONIC, "phrygian"), 9: (TONIC, "aeolian")},
    {0: (TONIC, "dorian"), 2: (SUBDOMINANT, "dorian"), 5: (SUBDOMINANT, "dorian"), 7: (DOMINANT, "phrygian")},
)
TRIADS_THAT_LEAD = ((2, 4, 7, 9, 11), (2, 5, 7, 10))  # A plain triad on these is heard as a seventh chord.
# The dominants that promise a chord of the key, whether or not it comes, and whether that chord is minor.
PROMISES_MINOR = (
    {0: False, 2: False, 4: True, 7: False, 9: True, 11: True},
    {0: True, 2: True, 3: False, 7: True, 10: False},
)
LONG_DOMINANT_BARS = 2


class Reading(NamedTuple):
    function: Function
    numeral: str
    key: Key
    scale_name: str  # The first choice. The symbol or the melody may call for another.
    resolves: bool = False
    also: tuple[int, ...] = ()  # Semitones above the root that fit as well as the scale's own.


def read(before: Span, span: Span, after: Span, area: Key, blues: bool, later: Reading | None) -> Reading:
    """`later` is the reading of `after`, since a ii belongs to the key of its V."""
    degree = (span.root - area.tonic) % 12
    if span.quality == Quality.DIMINISHED:
        rises = span.falls_to(after) != 1 and degree in RISING
        numeral = RISING[degree].lower() + "°" if rises else _numeral(span, area)
        return Reading(Function.PASSING, numeral, area, "whole-half diminished", span.falls_to(after) in (0, 1, 11))
    if span.quality in MINOR_THIRDS:
        alone = _minor(span, area)
        return _two(span, after, area, alone, later) if later and after.quality in DOMINANTS else alone
    if span.quality in DOMINANTS or (span.quality == Quality.TRIAD and degree in TRIADS_THAT_LEAD[area.minor]):
        return _other_seventh(before, span, after, area, blues) or _five(before, span, after, area, later)
    function, scale = MAJOR_CHORDS[area.minor].get(degree, (BORROWED, "lydian"))
    return Reading(function, NUMERALS[degree], area, scale)


def _minor(span: Span, area: Key) -> Reading:
    degree, numeral = (span.root - area.tonic) % 12, _numeral(span, area)
    function, scale = MINOR_CHORDS[area.minor].get(degree, (BORROWED, "dorian"))
    if span.quality == Quality.HALF_DIMINISHED:
        function = {2: SUBDOMINANT, 6: SUBDOMINANT, 9: TONIC, 11: DOMINANT}.get(degree, BORROWED)
        return Reading(function, numeral, area, "locrian natural 9" if degree == 9 else "locrian")
    if span.quality == Quality.MINOR_SEVENTH and span.is_modal:
        return Reading(Function.MODAL, numeral, Key(span.root, True), "dorian")
    if span.quality == Quality.MINOR and (degree == 0 or function == BORROWED):
        melodic = 9 in span.chord.tones or (degree == 5 and not area.minor)
        return Reading(function, numeral, area, "melodic minor" if melodic else scale, also=(10, 11))
    return Reading(function, numeral, area, scale)


def _two(span: Span, after: Span, area: Key, alone: Reading, five: Reading) -> Reading:
    """A minor chord before a seventh chord: the ii of a ii-V, if that is a fifth below or stands in for one."""
    aims_at_the_same = five.key.tonic == (span.root - 2) % 12
    if not (span.falls_to(after) == 7 or aims_at_the_same) or (alone.function == TONIC and span.root == area.tonic):
        return alone
    two = alone._replace(function=Function.TWO, resolves=True)
    half = span.quality == Quality.HALF_DIMINISHED
    # The key's own iii and vi keep to it, unless the pair is a ii-V that stands by itself.
    if not aims_at_the_same or (alone.function == TONIC and not half and five.resolves):
        return two
    _, slash, target = five.numeral.partition("/")
    scale = "locrian" if half else "dorian"
    return two._replace(numeral="ii" + "ø" * half + slash + target, key=five.key, scale_name=scale)


def _other_seventh(before: Span, span: Span, after: Span, area: Key, blues: bool) -> Reading | None:
    """A seventh chord that is not the V of anything."""
    degree, fall = (span.root - area.tonic) % 12, span.falls_to(after)
    numeral, lands = NUMERALS[degree], fall == 7 and after.quality not in DOMINANTS
    follows_two = before.quality in MINOR_THIRDS and before.falls_to(span) == 7
    if blues and degree in (0, 5) and not (fall == 7 and (follows_two or after.quality in MINOR_THIRDS)):
        return Reading(Function.BLUES, numeral, area, "mixolydian", also=(3,) * (degree == 0 or 3 in span.chord.tones))
    if span.quality == Quality.SUSPENDED and span.is_modal and fall != 7:
        return Reading(Function.MODAL, numeral, Key(span.root), "mixolydian")
    if degree == 10 and (fall == 10 or (fall == 6 and after.quality in MINORS)):
        return Reading(Function.BACK_DOOR, numeral, area, "mixolydian" if area.minor else "lydian dominant", True)
    if fall == 10 and after.quality == Quality.MAJOR and degree not in PROMISES_MINOR[area.minor] and follows_two:
        return Reading(
            Function.BACK_DOOR, "bVII" + _of(Key(after.root), area), Key(after.root), "lydian dominant", True
        )
    if lands or (degree in PROMISES_MINOR[area.minor] and not (area.minor and fall == 1 and degree in (3, 10))):
        return None
    if fall == 1 or (degree in (1, 6, 8) and fall != 7 and not follows_two):
        key = Key((span.root - 1) % 12, after.quality in MINOR_THIRDS if fall == 1 else area.minor and degree != 8)
        return Reading(Function.TRITONE, "subV" + _of(key, area), key, "lydian dominant", fall == 1)
    if degree not in (5, 10) and (fall == 7 or follows_two):
        return None
    scale = "mixolydian" if area.minor else "lydian dominant"
    return Reading(SUBDOMINANT if degree == 5 else BORROWED, numeral, area, scale)


def _five(before: Span, span: Span, after: Span, area: Key, later: Reading | None) -> Reading:
    degree, resolves = (span.root - area.tonic) % 12, span.falls_to(after) == 7
    promised = PROMISES_MINOR[area.minor].get(degree, False)
    two = before.quality if before.falls_to(span) == 7 else None
    also: tuple[int, ...] = ()
    if resolves and after.quality in MINOR_THIRDS:
        # The ii of the next ii-V stands where a major chord was promised, and is heard as one until it comes.
        minor = promised or not (later and later.function == Function.TWO and after.quality in MINORS)
    elif area.minor:
        minor = promised
    elif resolves:
        minor = False
        also = (1, 8) if promised and after.quality in DOMINANTS and span.bars < LONG_DOMINANT_BARS else ()
    else:
        minor = promised and two != Quality.MINOR_SEVENTH
    dark = minor or two == Quality.HALF_DIMINISHED
    if dark and degree == 9 and not area.minor:
        also = (2,)  # On the way to ii, the plain ninth is the key's own note.
    key = Key((span.root + 5) % 12, minor and not (area.minor and degree == 2 and after.quality in DOMINANTS))
    scale = "phrygian dominant" if dark else "mixolydian"
    return Reading(DOMINANT if degree == 7 else Function.SECONDARY, "V" + _of(key, area), key, scale, resolves, also)


def _numeral(span: Span, area: Key) -> str:
    degree = (span.root - area.tonic) % 12
    numeral = "#IV" if degree == 6 and span.quality in MARKS else NUMERALS[degree]
    return (numeral.lower() if span.quality in MINOR_THIRDS else numeral) + MARKS.get(span.quality, "")


def _of(target: Key, area: Key) -> str:
    numeral = NUMERALS[(target.tonic - area.tonic) % 12]
    return "" if numeral == "I" else "/" + (numeral.lower() if target.minor else numeral)
