"""How a recording is broken into the rows of its picture, whose size is bounded however long the night was."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import groupby
from math import ceil

from sideman.files.recording import RecordedBar, Recording

MOST_ROWS = 24
BARS_IN_A_ROW = ((8, 14), (16, MOST_ROWS))  # With the most rows for which each is used.
ROUND_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
SHORTEST_ROW_S = 30
MOST_TICKS = 15


@dataclass(frozen=True, slots=True)
class PictureRow:
    start_s: float
    end_s: float
    width_s: float  # What the full width of the picture stands for.
    first_bar: int
    bars: list[RecordedBar]

    @property
    def tick_s(self) -> int:
        return _round_up(self.width_s / MOST_TICKS)


def rows_of(recording: Recording, start_s: float, end_s: float) -> list[PictureRow]:
    """Rows of whole bars where their chords can be read, or else of round lengths of time."""
    ends_s = [max(note.end_s for note in notes) for notes in recording.tracks.values()]
    end_s = min(end_s, max([1.0, *ends_s, *(bar.start_s + bar.duration_s for bar in recording.bars[-1:])]))
    if start_s >= end_s:
        return []

    def bars_between(from_s: float, to_s: float) -> range:
        first = bisect_right(recording.bars, from_s, key=lambda bar: bar.start_s + bar.duration_s - 1e-3)
        return range(first, bisect_left(recording.bars, to_s, key=lambda bar: bar.start_s))

    shown = bars_between(start_s, end_s)
    for size, most in BARS_IN_A_ROW:
        if 0 < len(shown) <= size * most and len(rows := _rows_of_bars(recording.bars, shown, size)) <= most:
            return rows
    width_s = max(_round_up((end_s - start_s) / MOST_ROWS), min(SHORTEST_ROW_S, end_s - start_s))
    rows = []
    for number in range(ceil((end_s - start_s) / width_s)):
        from_s = start_s + number * width_s
        inside = bars_between(from_s, to_s := min(from_s + width_s, end_s))
        rows.append(PictureRow(from_s, to_s, width_s, inside.start, recording.bars[inside.start : inside.stop]))
    return rows


def _rows_of_bars(bars: list[RecordedBar], shown: range, size: int) -> list[PictureRow]:
    """A chorus starts a row, as on a chart, unless choruses are so short that two fit on one."""
    lines: list[list[int]] = []
    for _, run in groupby(shown, lambda i: (bars[i].chorus, bars[i].turn in ("intro", "final"))):
        chorus = list(run)
        across = 12 if len(chorus) in (12, 24) else size
        if lines and (len(lines[-1]) + len(chorus) <= size or len(chorus) == 1 == len(shown) - shown.index(chorus[0])):
            lines[-1] += chorus
        else:
            lines += [chorus[i : i + across] for i in range(0, len(chorus), across)]
    spans = [(bars[line[0]].start_s, bars[line[-1]].start_s + bars[line[-1]].duration_s) for line in lines]
    width_s = max(end_s - start_s for start_s, end_s in spans)
    return [
        PictureRow(*span, width_s, line[0], bars[line[0] : line[-1] + 1])
        for line, span in zip(lines, spans, strict=True)
    ]


def _round_up(seconds: float) -> int:
    return next((step for step in ROUND_SECONDS if step >= seconds), ceil(seconds / 3600) * 3600)


def clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes}:{second:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{second:02}"
