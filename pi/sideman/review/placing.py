"""Puts each recorded bar back in its chart, through loops, key steps and solo forms."""

from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import NamedTuple

from sideman.files.recording import RecordedBar
from sideman.music.chart import Bar, Change, Chart
from sideman.music.choruses import ChorusKind
from sideman.music.form import ASIDES, Chorus, Plan, Stretch, form_of, slots_in
from sideman.music.harmony.chord import NO_CHORD
from sideman.music.harmony.meaning import NO_MEANING
from sideman.music.harmony.transpose import transpose_chart
from sideman.music.loop import looped
from sideman.music.slot import Slot, Turn
from sideman.music.tune import Tune


class PlacedBar(NamedTuple):
    """A recorded bar. One that is not in the solo form, such as an intro's, has no chords and an empty `form`."""

    slot: Slot
    form: tuple[Slot, ...] = ()  # The bars that its chorus goes round, in its key.
    place: int = 0  # Among those.

    def moved(self, bars: int) -> Slot:
        """The bar with the chords of one that comes so much later in the form."""
        other = self.form[(self.place + bars) % len(self.form)] if self.form else self.slot
        fits = other.bar.meter == self.slot.bar.meter
        return replace(other, start_beat=self.slot.start_beat) if fits else self.slot


def placed_bars(bars: list[RecordedBar], tune: Tune, loop_text: str) -> list[PlacedBar]:
    chart, loop = looped(tune.chart, loop_text, tune.choruses) if loop_text else (tune.chart, None)
    field = form_of(chart, Turn.REST)

    @cache
    def form_in(semitones: int) -> tuple[Slot, ...]:
        plan = Plan([Chorus("rest", transpose_chart(chart, semitones))], NO_CHORD)
        played = loop or range(len(getattr(chart, field)))
        slots = list(slots_in(plan, Stretch(ChorusKind(Turn.REST), 0, field, played)))
        following = (slot.meanings[0] for slot in (*slots[1:], slots[0]))
        return tuple(replace(s, semitones=semitones, next_meaning=m) for s, m in zip(slots, following, strict=True))

    placed: list[PlacedBar] = []
    beat = 0
    for (_, in_form), grouped in groupby(bars, lambda bar: (bar.chorus, _in_form(bar, chart, field))):
        run = list(grouped)
        form = form_in(_semitones(run, form_in(0))) if in_form else ()
        place = -1
        for bar in run:
            # A tag goes back a few bars.
            near = ((place + 1 - back) % len(form) for back in range(len(form)))
            place = next((each for each in near if _roots(form[each].bar) == _roots(bar.bar)), -1)
            blank = Slot(0, 0, Bar((Change(0, NO_CHORD),), bar.bar.meter), NO_CHORD, Turn.REST, 0, 1)
            slot = form[place] if place >= 0 else replace(blank, meanings=(NO_MEANING,))
            slot = replace(slot, number=len(placed), start_beat=beat, turn=Turn(bar.turn), chorus=bar.chorus)
            placed.append(PlacedBar(slot, form, place) if place >= 0 else PlacedBar(slot))
            beat += bar.bar.meter.beats
    return placed


def _in_form(bar: RecordedBar, chart: Chart, field: str) -> bool:
    return bar.turn not in (*ASIDES, Turn.FINAL) and form_of(chart, Turn(bar.turn)) == field


def _roots(bar: Bar) -> list[int | None]:
    return [change.chord.root for change in bar.changes]


def _semitones(run: list[RecordedBar], form: tuple[Slot, ...]) -> int:
    """How far a chorus is from the chart's key, the nearest way."""
    for bar, slot in zip(run, form, strict=False):
        for played, written in zip(_roots(bar.bar), _roots(slot.bar), strict=False):
            if played is not None and written is not None:
                return (played - written + 6) % 12 - 6
    return 0
