"""Finds the heads and interludes that iReal Pro charts mark as an intro or a coda."""

import re
from dataclasses import replace

from sideman.music.chart import Chart

SHORTEST_INTERLUDE = 6
SHORTEST_HEAD_AS_INTRO = 24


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


def intro_as_head(chart: Chart) -> Chart:
    """An intro that is as long as the chorus, and starts like it, is the head. The chorus is the solos' changes."""
    intro, bars = chart.intro, chart.bars
    if len(intro) < max(len(bars), SHORTEST_HEAD_AS_INTRO) or chart.solo_bars or chart.coda:
        return chart
    if intro[0].changes[0].chord.root != bars[0].changes[0].chord.root:
        return chart
    head = tuple(replace(bar, section="Head") if bar.section else bar for bar in intro)
    return replace(chart, intro=(), bars=head, solo_bars=tuple(replace(bar, kicks=()) for bar in bars))
