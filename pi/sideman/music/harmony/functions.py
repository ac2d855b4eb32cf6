"""A chord's function and numeral, and the scales that suit it, from its key and its neighbours."""

from typing import NamedTuple

from sideman.music.harmony.key import Key
from sideman.music.harmony.meaning import Function
from sideman.music.harmony.quality import DOMINANTS, MAJORS, MINOR_THIRDS, MINORS, Quality
from sideman.music.harmony.spans import Span

NUMERALS = ("I", "bII", "II", "bIII", "III", "IV", "#IV", "V", "bVI", "VI", "bVII", "VII")
RISING = {1: "#I", 3: "#II", 8: "#V", 10: "#VI"}  # A diminished chord is named for the way that it goes.
SIGNS = {Quality.HALF_DIMINISHED: "ø", Quality.DIMINISHED: "°"}
MODAL_BARS = 4
T, S = Function.TONIC, Function.SUBDOMINANT
# The chords of a major and of a minor key, by semitones above the tonic: (function, scale).
MAJOR_CHORDS = (
    {0: (T, "major"), 5: (S, "lydian"), 7: (Function.DOMINANT, "major")},
    {3: (T, "major"), 8: (S, "lydian")},
)
MINOR_CHORDS = (
    {2: (S, "dorian"), 4: (T, "phrygian"), 9: (T, "aeolian"), 11: (Function.BORROWED, "phrygian")},
    {0: (T, "dorian"), 2: (S, "dorian"), 5: (S, "dorian"), 7: (Function.DOMINANT, "phrygian")},
)
# Dominants that lead to a chord of the key, whether or not it comes: whether that chord is minor.
LEADS_TO_MINOR = (
    {0: False, 2: False, 4: True, 7: False, 9: True, 11: True},
    {0: True, 2: True, 3: False, 7: True, 10: False},
)


class Reading(NamedTuple):
    function: Function
    numeral: str
    key: Key
    scale_name: str  # The first choice. The symbol or the melody may call for another.
    resolves: bool = False


def read(before: Span, span: Span, after: Span, area: Key, blues: bool, later: Reading | None) -> Reading:
    """`later` is the reading of `after`, since a ii belongs to the key of its V."""
    degree = (span.root - area.tonic) % 12
    if span.quality == Quality.DIMINISHED:
        rises = span.falls_to(after) != 1 and degree in RISING
        numeral = RISING[degree].lower() + "°" if rises else _numeral(span, area)
        return Reading(Function.PASSING, numeral, area, "whole-half diminished", span.falls_to(after) in (0, 1, 11))
    if span.quality in MINOR_THIRDS:
        return _minor(span, after, area, later)
    if span.quality in DOMINANTS or (span.quality == Quality.TRIAD and _stands_for_dominant(degree, area)):
        return _dominant(before, span, after, area, blues)
    function, scale = MAJOR_CHORDS[area.minor].get(degree, (Function.BORROWED, "lydian" if degree else "major"))
    return Reading(function, NUMERALS[degree], area, scale)


def _stands_for_dominant(degree: int, area: Key) -> bool:
    return degree in ((2, 5, 7, 10) if area.minor else (2, 4, 7, 9, 11))


def _minor(span: Span, after: Span, area: Key, later: Reading | None) -> Reading:
    degree, numeral = (span.root - area.tonic) % 12, _numeral(span, area)
    function, scale = MINOR_CHORDS[area.minor].get(degree, (Function.BORROWED, "dorian"))
    half = span.quality == Quality.HALF_DIMINISHED
    if half:
        function, scale = (S, "locrian") if degree in (2, 6) else (Function.BORROWED, "locrian")
    elif span.bars >= MODAL_BARS and span.quality == Quality.MINOR_SEVENTH and degree != 2:
        return Reading(
            Function.MODAL if function == Function.BORROWED or degree == 0 else function, numeral, area, "dorian"
        )
    if later and after.quality in DOMINANTS and span.falls_to(after) in (1, 7) and not (degree == 0 and area.minor):
        aims_at = (span.root - 2) % 12
        if degree == 2:
            return Reading(Function.TWO, numeral, area, scale, True)
        if degree in (4, 9) and function == T and not area.minor:  # iii and vi keep to the key.
            return (
                Reading(Function.TWO, numeral, area, scale, True)
                if span.falls_to(after) == 7
                else Reading(T, numeral, area, scale)
            )
        if later.function == Function.BACK_DOOR:
            return Reading(Function.TWO, numeral, area, scale, True)
        if span.falls_to(after) == 7 or later.key.tonic == aims_at:
            _, slash, target = later.numeral.partition("/")
            two = ("subii" if later.key.tonic != aims_at else "ii") + "ø" * half
            return Reading(
                Function.TWO, two + slash + target, later.key, scale if degree == 11 or half else "dorian", True
            )
    return Reading(function, numeral, area, scale)


def _dominant(before: Span, span: Span, after: Span, area: Key, blues: bool) -> Reading:
    degree, fall = (span.root - area.tonic) % 12, span.falls_to(after)
    after_minor_two = before.quality == Quality.HALF_DIMINISHED and before.falls_to(span) == 7
    to_minor = fall == 7 and after.quality in MINOR_THIRDS
    if blues and degree in (0, 5) and not to_minor:
        return Reading(Function.BLUES, NUMERALS[degree], area, "mixolydian", degree == 0 and fall == 7)
    if span.bars >= MODAL_BARS and span.quality == Quality.SUSPENDED and fall != 7:
        return Reading(Function.MODAL, NUMERALS[degree], area, "mixolydian")
    if degree == 10 and fall == 10:
        return Reading(Function.BACK_DOOR, "bVII", area, "mixolydian" if area.minor else "lydian dominant", True)
    expected = LEADS_TO_MINOR[area.minor].get(degree)
    if expected is None and fall != 7:
        if fall == 1 or degree in (1, 6, 8):
            key = Key((span.root - 1) % 12, after.quality in MINORS if fall == 1 else area.minor and degree != 8)
            return Reading(Function.TRITONE, "subV" + _of(key, area), key, "lydian dominant", fall == 1)
        function = Function.SUBDOMINANT if degree == 5 else Function.BORROWED
        return Reading(function, NUMERALS[degree], area, "lydian dominant")
    minor = to_minor or (bool(expected) and not (fall == 7 and after.quality == Quality.MAJOR))
    key = Key((span.root + 5) % 12, minor and not (area.minor and degree == 2 and not to_minor))
    scale = "phrygian dominant" if minor or after_minor_two else "mixolydian"
    if expected is None and not minor and after.quality not in MAJORS:
        scale = "lydian dominant" if degree in (5, 10) else scale
    function = Function.DOMINANT if degree == 7 else Function.SECONDARY
    return Reading(function, "V" + _of(key, area), key, scale, fall == 7)


def _numeral(span: Span, area: Key) -> str:
    numeral = NUMERALS[(span.root - area.tonic) % 12]
    return (numeral.lower() if span.quality in MINOR_THIRDS else numeral) + SIGNS.get(span.quality, "")


def _of(target: Key, area: Key) -> str:
    numeral = NUMERALS[(target.tonic - area.tonic) % 12]
    return "" if numeral == "I" else "/" + (numeral.lower() if target.minor else numeral)
