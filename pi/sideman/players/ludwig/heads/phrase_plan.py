"""A chorus cut into phrases, and which of them repeat earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from sideman.music.chart import Bar
from sideman.music.meter import PHRASE_BARS

SECTION_BARS = 8


@dataclass(frozen=True, slots=True)
class PlannedPhrase:
    bars: range
    repeats: int  # The number of the first phrase that has this one's tune, which may be its own.
    ends_section: bool


def plan_phrases(bars: Sequence[Bar]) -> list[PlannedPhrase]:
    """A section repeats an earlier one, phrase by phrase, for as long as their phrases open on the same chords."""
    plan: list[PlannedPhrase] = []
    earlier: list[range] = []  # Each section's numbers in the plan.
    for section in _sections(bars):
        starts = range(section.start, max(section.stop - 1, section.start + 1), PHRASE_BARS)
        phrases = [range(start, stop) for start, stop in pairwise([*starts, section.stop])]
        shared = max((_shared(bars, phrases, [plan[at] for at in each]) for each in earlier), key=len, default=[])
        earlier.append(range(len(plan), len(plan) + len(phrases)))
        numbers = [*shared, *earlier[-1][len(shared) :]]
        plan += [PlannedPhrase(each, at, each is phrases[-1]) for each, at in zip(phrases, numbers, strict=True)]
    return plan


def _sections(bars: Sequence[Bar]) -> list[range]:
    """As labelled, and then in eights. A blues is one section."""
    labelled = sorted({0, *(index for index, bar in enumerate(bars) if bar.section), len(bars)})
    starts = [
        start
        for first, stop in pairwise(labelled)
        for start in range(first, max(stop - SECTION_BARS + 1, first + 1), SECTION_BARS)
    ]
    return [range(start, stop) for start, stop in pairwise([*starts, len(bars)])]


def _shared(bars: Sequence[Bar], phrases: list[range], others: list[PlannedPhrase]) -> list[int]:
    shared = []
    for phrase, other in zip(phrases, others, strict=False):
        ours, theirs = (bars[each.start : each.stop] for each in (phrase, other.bars))
        same = [same_chords(*pair) for pair in zip(ours, theirs, strict=False)]
        if [bar.meter for bar in ours] != [bar.meter for bar in theirs] or not same[0] or 2 * sum(same) < len(same):
            break
        shared.append(other.repeats)
    return shared


def same_chords(bar: Bar, other: Bar) -> bool:
    """C6 is as good as Cmaj7."""
    ours, theirs = ([(c.beat, c.chord.root, c.chord.kind) for c in each.changes] for each in (bar, other))
    return ours == theirs
