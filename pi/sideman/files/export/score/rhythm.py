"""From a line as it was played to the rhythm that a transcriber would write."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, groupby
from math import floor

from sideman.files.recording import RecordedBar
from sideman.music.feel import swung
from sideman.music.notes import Note

TICKS = 24  # To the beat.
# The ways to divide a beat, each with how much better than a simpler one it must fit, in beats.
SIMPLE_GRIDS = {2: 0.0, 3: 0.07, 4: 0.08, 6: 0.2, 8: 0.3}
COMPOUND_GRIDS = {3: 0.0, 2: 0.07, 6: 0.12}
EARLY_BEATS = 0.1  # A note this close before a beat belongs to it.
LOST_NOTE = 1.0  # The cost of a note for which a grid has no place.
LAGS_S = tuple(ms / 1000 for ms in range(-20, 81, 10))
LAG_SAMPLE = 400
TOGETHER_S = 0.03
SHORTEST_REST = TICKS // 2  # A shorter gap is articulation.


@dataclass(frozen=True, slots=True)
class Written:
    start: int  # Ticks from the first bar.
    end: int
    pitch: int


@dataclass(frozen=True, slots=True)
class Transcription:
    notes: list[Written]
    grids: dict[int, int]  # The division of each beat in which a note starts.


class Beats:
    """The recording's bars as one count of beats."""

    def __init__(self, bars: list[RecordedBar]) -> None:
        self.bars = bars
        self.starts = [0, *accumulate(bar.bar.meter.beats for bar in bars)]

    def at(self, time_s: float) -> float:
        i = max(bisect_right(self.bars, time_s, key=lambda bar: bar.start_s) - 1, 0)
        bar = self.bars[i]
        return self.starts[i] + (time_s - bar.start_s) / bar.duration_s * bar.bar.meter.beats

    def bar_of(self, beat: int) -> RecordedBar:
        return self.bars[min(max(bisect_right(self.starts, beat) - 1, 0), len(self.bars) - 1)]


def transcribe(played: list[Note], beats: Beats) -> Transcription:
    """Swung eighths come out as plain ones, and a player who lays back is written on the beat."""
    line = _top_line(played)
    lag_s = min(
        LAGS_S, key=lambda lag_s: sum(cost for cost, *_ in _fitted(line[:LAG_SAMPLE], beats, lag_s)) + abs(lag_s)
    )
    grids: dict[int, int] = {}
    starts: dict[int, Note] = {}
    for _, beat, grid, placed in _fitted(line, beats, lag_s):
        grids[beat] = grid
        starts |= {beat * TICKS + step * TICKS // grid: note for step, note in placed}
    last = beats.starts[-1] * TICKS
    ticks = [tick for tick in starts if 0 <= tick < last]
    notes = []
    for start, following in zip(ticks, [*ticks[1:], last], strict=False):
        note = starts[start]
        end = _end(start, beats.at(note.end_s - lag_s), grids, beats)
        detached_quarter = start % TICKS == 0 and following - start == TICKS and end - start >= TICKS // 2
        joined = following - end < SHORTEST_REST or detached_quarter
        notes.append(Written(start, following if joined else end, note.pitch))
    return Transcription(notes, grids)


def _top_line(notes: list[Note]) -> list[Note]:
    line: list[Note] = []
    for note in notes:
        if line and note.onset_s - line[-1].onset_s < TOGETHER_S:
            line[-1] = replace(max(line[-1], note, key=lambda note: note.pitch), onset_s=line[-1].onset_s)
        else:
            line.append(note)
    return line


def _fitted(line: list[Note], beats: Beats, lag_s: float) -> Iterator[tuple[float, int, int, list[tuple[int, Note]]]]:
    """For each beat with notes: the cost of its best grid, the beat, the grid, and each note's step on it."""
    taken = None  # The beat whose downbeat went to a note that came early.
    timed = ((beats.at(note.onset_s - lag_s), note) for note in line)
    for beat, group in groupby(timed, lambda pair: floor(pair[0] + EARLY_BEATS)):
        places, notes = zip(*group, strict=True)
        bar, parts = beats.bar_of(beat), [place - beat for place in places]
        cost, grid, steps = min(
            (cost + penalty, grid, steps)
            for grid, penalty in _grids(bar).items()
            for offbeat in _offbeats(bar, grid)
            for cost, steps in [_fit(parts, _points(grid, offbeat), int(taken == beat))]
        )
        taken = beat + 1 if grid in steps else None
        yield cost, beat, grid, list(zip(steps, notes, strict=False))


def _grids(bar: RecordedBar) -> dict[int, float]:
    return COMPOUND_GRIDS if bar.bar.meter.compound else SIMPLE_GRIDS


def _offbeats(bar: RecordedBar, grid: int) -> set[float]:
    """Eighths may be played anywhere from even to fully swung. Sixteenths are even."""
    swings = grid == 2 and not bar.bar.meter.compound
    return {0.5, (0.5 + bar.offbeat) / 2, bar.offbeat} if swings else {0.5}


@cache
def _points(grid: int, offbeat: float) -> list[float]:
    return [swung(step / grid, offbeat) for step in range(grid + 1)]


def _fit(parts: list[float], points: list[float], first: int) -> tuple[float, list[int]]:
    """Each note on the nearest point that is after the note before, and leaves points for those to come."""
    cost = 0.0
    steps: list[int] = []
    for i, part in enumerate(parts):
        free = range(first, max(len(points) - (len(parts) - 1 - i), min(first + 1, len(points))))
        if not free:
            return cost + LOST_NOTE * (len(parts) - i), steps
        error, step = min((abs(points[step] - part), step) for step in free)
        cost, first = cost + error, step + 1
        steps.append(step)
    return cost, steps


def _end(start: int, end_beat: float, grids: dict[int, int], beats: Beats) -> int:
    """Players let go early, so an end is rounded up rather than down, to the grid of its beat."""
    beat = max(floor(end_beat), start // TICKS)
    bar = beats.bar_of(beat)
    grid = grids.get(beat, next(iter(_grids(bar))))
    points = _points(grid, max(_offbeats(bar, grid)))
    step = next((step for step, point in enumerate(points) if point >= end_beat - beat - 0.2 / grid), grid)
    return max(beat * TICKS + step * TICKS // grid, start + TICKS // grids.get(start // TICKS, 2))
