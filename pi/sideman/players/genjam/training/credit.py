"""Finds the individuals that a press is for. A mentor reacts late, so the windows are late too."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from sideman.music.slot import Slot
from sideman.players.genjam.played import PlayedBar

MEASURE_DELAY_BEATS = 2  # Mentors react in beats, not seconds: faster on faster tunes.
PHRASE_DELAY_BARS = 1


@dataclass(frozen=True, slots=True)
class Credit:
    """The individuals that one press is for. None is nobody."""

    measure: int | None
    phrase: int | None


@dataclass(frozen=True, slots=True)
class Lesson:
    """What a mentor made of one tune."""

    bars: tuple[PlayedBar, ...] = ()  # The solo bars that were heard, in order.
    verdicts: tuple[int, ...] = ()  # For each, good presses less bad ones.
    credits: tuple[tuple[Credit, int], ...] = ()  # Each press that counts for somebody, and its +1 or -1.


def credit(press_beat: float, slots: Sequence[Slot], played: Mapping[int, PlayedBar]) -> Credit:
    for_measure = played.get(_bar_at(press_beat - MEASURE_DELAY_BEATS, slots))
    for_phrase = played.get(_bar_at(press_beat, slots) - PHRASE_DELAY_BARS)
    return Credit(for_measure.measure if for_measure else None, for_phrase.phrase if for_phrase else None)


def lesson_from(
    presses: Sequence[tuple[float, int]], slots: Sequence[Slot], played: Mapping[int, PlayedBar], until_beat: float
) -> Lesson:
    """`presses` are (beat, +1 or -1). Bars that were planned but had not begun by `until_beat` are left out."""
    heard = {number: bar for number, bar in sorted(played.items()) if bar.slot.start_beat < until_beat}
    verdicts: Counter[int] = Counter()
    for beat, value in presses:
        verdicts[_bar_at(beat - MEASURE_DELAY_BEATS, slots)] += value
    credits = [(credit(beat, slots, heard), value) for beat, value in presses]
    return Lesson(
        tuple(heard.values()),
        tuple(verdicts[number] for number in heard),
        tuple(press for press in credits if press[0] != Credit(None, None)),
    )


def _bar_at(beat: float, slots: Sequence[Slot]) -> int:
    """The bar's number: -1 before the first, and counting on after the last."""
    last = slots[-1]
    if beat >= last.end_beat:
        return len(slots) + int((beat - last.end_beat) // last.bar.meter.beats)
    return bisect_right(slots, beat, key=attrgetter("start_beat")) - 1
