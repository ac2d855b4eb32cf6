"""The bars that a practice loop names."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sideman.errors import InputError
from sideman.music.chart import Bar, Chart
from sideman.music.choruses import kind_of

RANGE = re.compile(r"(\d{1,6})(?:\s*(?:[-–:,]|\.\.)\s*(\d{1,6}))?")


def looped(chart: Chart, text: str, choruses: Sequence[str]) -> tuple[Chart, list[int]]:
    """The chart with only its choruses, and the bars' places in it. A form for solos is looked in first."""
    chart = replace(chart, intro=(), interlude=(), coda=(), coda_from=None)
    if len(chart.solo_bars) in (0, len(chart.bars)):
        charts = [chart]
    else:
        head, solos = replace(chart, solo_bars=()), replace(chart, bars=chart.solo_bars, solo_bars=(), melody=())
        charts = [head] if set(map(kind_of, choruses)) == {"head"} else [solos, head]
    for each in charts:
        if places := _places(each.bars, text.strip()):
            return each, places
    labels = dict.fromkeys(bar.section for each in charts for bar in each.bars if bar.section)
    sections = f", or a section: {', '.join(labels)}" if labels else ""
    bars = max(len(each.bars) for each in charts)
    raise InputError(f'loop: "{text}" is not within {chart.title}. Give a first and last bar from 1-{bars}{sections}.')


def _places(bars: Sequence[Bar], text: str) -> list[int]:
    if found := RANGE.fullmatch(text):
        first, last = int(found[1]) - 1, int(found[2] or found[1]) - 1
        within = 0 <= first < len(bars) and 0 <= last < len(bars)
        return [(first + step) % len(bars) for step in range((last - first) % len(bars) + 1)] if within else []
    starts = [place for place, bar in enumerate(bars) if bar.section]
    for first, end in zip(starts, [*starts[1:], len(bars)], strict=False):
        if bars[first].section.casefold() == text.strip("[]").casefold():
            return list(range(first, end))
    return []
