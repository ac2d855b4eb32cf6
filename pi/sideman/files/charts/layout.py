"""A chart laid out as text: for the terminal, and for a tune file, where it reads back the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from sideman.files.charts.directions import USUAL_FEEL
from sideman.files.charts.played import implied_kicks
from sideman.music.chart import BAR_FIELDS, Bar, Chart
from sideman.music.meter import Meter

BARS_PER_ROW = 4
WIDEST_COLUMN = 24
BEAT_DIVISIONS = (1, 2, 3, 4, 6, 12)


@dataclass(frozen=True, slots=True)
class ChartRow:
    first: int  # The index of its first bar.
    section: str
    cells: tuple[str, ...]  # A text for each bar.


def rows(bars: Sequence[Bar], per_row: int = BARS_PER_ROW) -> list[ChartRow]:
    """A section starts a new row. A bar shows its meter when that changes."""
    cells = _cells(bars, bars[0].meter) if bars else []
    return [ChartRow(first, bars[first].section, tuple(cells[first:end])) for first, end in _row_spans(bars, per_row)]


def bar_text(bar: Bar) -> str:
    """The bar's chords, with slashes for the beats unless they share it evenly."""
    if len(bar.changes) == 1:
        return bar.changes[0].chord.symbol
    beats = bar.meter.beats
    if len(bar.changes) == 2 and bar.changes[1].beat * 2 == beats:
        return f"{bar.changes[0].chord.symbol} {bar.changes[1].chord.symbol}"
    for count in (len(bar.changes), *(beats * division for division in BEAT_DIVISIONS)):
        places = [change.beat * count / beats for change in bar.changes]
        if all(abs(place - round(place)) < 1e-3 for place in places):
            break
    symbols = {min(round(at), count - 1): change.chord.symbol for at, change in zip(places, bar.changes, strict=True)}
    return " ".join(symbols.get(place, "/") for place in range(count))


def chart_text(chart: Chart) -> str:
    """Every run of bars as a typed chart without its header. The header's meter is the chorus's first."""
    bars = [bar for name in BAR_FIELDS for bar in getattr(chart, name)]
    cells = _cells(bars, chart.bars[0].meter)
    solos_at = len(bars) - len(chart.coda) - len(chart.solo_bars)
    if any(bar.feel or bar.double_time or bar.kicks or bar.silent for bar in bars):
        _add_directions(cells, bars, range(solos_at, len(bars) - len(chart.coda)))
    if chart.coda_from:
        cells[len(chart.intro) + chart.coda_from - 1] += " To Coda"
    spans = _row_spans(bars, BARS_PER_ROW)
    laid = [cells[first:end] for first, end in spans]
    widths = [min(max(map(len, column)), WIDEST_COLUMN) for column in zip_longest(*laid, fillvalue="")]
    lines = []
    for (first, _), row in zip(spans, laid, strict=True):
        section = bars[first].section
        if chart.solo_bars and first == solos_at and section != "Solos":
            lines.append("[Solos]")
        if section:
            lines.append(f"[{section}]")
        lines.append("| " + " | ".join(map(str.ljust, row, widths)) + " |")
    return "\n".join(lines)


def _cells(bars: Sequence[Bar], meter: Meter) -> list[str]:
    cells = []
    for bar in bars:
        same = bar.meter is meter or bar.meter == meter
        cells.append(bar_text(bar) if same else f"{bar.meter} {bar_text(bar)}")
        meter = bar.meter
    return cells


def _row_spans(bars: Sequence[Bar], per_row: int) -> list[tuple[int, int]]:
    sections = [index for index, bar in enumerate(bars) if bar.section or not index]
    ends = [*sections[1:], len(bars)]
    return [
        (first, min(first + per_row, end))
        for start, end in zip(sections, ends, strict=False)
        for first in range(start, end, per_row)
    ]


def _add_directions(cells: list[str], bars: Sequence[Bar], solos: range) -> None:
    """A chart with feels states one at every label, so that no section depends on another."""
    has_feels, before = any(bar.feel or bar.double_time for bar in bars), ("", False)
    for index, bar in enumerate(bars):
        if (bar.feel, bar.double_time) != before or (has_feels and bar.section):
            cells[index] = f"({bar.feel or USUAL_FEEL}{', double time' * bar.double_time}) {cells[index]}"
        before = bar.feel, bar.double_time
        if bar.silent:
            cells[index] += " (rest)"
        elif bar.kicks and (index in solos or bar.kicks != implied_kicks(bar.changes, bar.meter)):
            cells[index] += f" (hits {' '.join(map(_beat_name, bar.kicks))})"


def _beat_name(beat: float) -> str:
    return f"{int(beat) + 1}&" if beat % 1 == 0.5 else f"{round(beat + 1, 2):g}"
