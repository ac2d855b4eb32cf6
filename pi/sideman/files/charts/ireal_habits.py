"""Finds what iReal Pro charts leave unsaid: heads and interludes marked as an intro or a coda, and swung bridges."""

import re
from dataclasses import replace
from itertools import accumulate

from sideman.music.chart import Chart

SHORTEST_INTERLUDE = 6
SHORTEST_HEAD_AS_INTRO = 24
SWUNG_BRIDGES = re.compile(r"tunisia|^caravan|nica.s dream|thousand eyes|tin tin deo", re.IGNORECASE)


def is_ireal_spelling(chords: str) -> bool:
    return bool(re.search(r"[A-G][b#]?[-^h]", chords)) and not re.search(r"[A-G][b#]?m", chords)


def coda_as_interlude(chart: Chart) -> Chart:
    """A long coda that follows the whole chorus, is no vamp and ends on the dominant leads into the solos."""
    coda = chart.coda
    if len(coda) < SHORTEST_INTERLUDE or chart.coda_from or chart.interlude or not chart.key:
        return chart
    last, half = coda[-1].changes[-1].chord, len(coda) // 2
    is_vamp = [bar.changes for bar in coda[:half]] == [bar.changes for bar in coda[half:]]
    if is_vamp or last.root != (chart.key.tonic + 7) % 12 or not {4, 10} <= set(last.tones):
        return chart
    interlude = (replace(bar, section="" if index else "Interlude") for index, bar in enumerate(coda))
    return replace(chart, coda=(), interlude=tuple(interlude))


def bridge_in_swing(chart: Chart) -> Chart:
    """Some standards that charts call only "Latin" always go into swing for their B section."""
    if chart.style != "Latin" or chart.groove or not SWUNG_BRIDGES.search(chart.title):
        return chart
    labels = [bar.section for bar in chart.bars]
    sections = [*accumulate(labels, lambda before, label: label or before, initial="")][1:]
    if "B" not in sections or any(bar.feel for bar in chart.bars):
        return chart
    bars = zip(chart.bars, sections, strict=True)
    return replace(chart, bars=tuple(replace(bar, feel="swing") if label == "B" else bar for bar, label in bars))


def intro_as_head(chart: Chart) -> Chart:
    """An intro that is as long as the chorus, and starts like it, is the head. The chorus is the solos' changes."""
    intro, bars = chart.intro, chart.bars
    if len(intro) < max(len(bars), SHORTEST_HEAD_AS_INTRO) or chart.solo_bars or chart.coda:
        return chart
    if intro[0].changes[0].chord.root != bars[0].changes[0].chord.root:
        return chart
    head = tuple(replace(bar, section="Head") if bar.section else bar for bar in intro)
    return replace(chart, intro=(), bars=head, solo_bars=tuple(replace(bar, kicks=()) for bar in bars))
