"""A bar's notes and rests as values that show the beat: tied, dotted, grouped in triplets and beamed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from sideman.files.export.score.rhythm import TICKS, Written
from sideman.music.meter import Meter

NAMES = ("whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th")
# By length in quarter notes: the name, and the dots.
VALUES = {
    Fraction(4, 2**halvings) * (Fraction(3, 2) if dots else 1): (name, dots)
    for halvings, name in enumerate(NAMES)
    for dots in (0, 1)
}


@dataclass(frozen=True, slots=True)
class Value:
    start: int  # Ticks from the first bar.
    end: int
    name: str
    dots: int
    tuplet: int  # 3 or 6 to the beat, or 0.
    note: Written | None  # None is a rest.

    @property
    def flags(self) -> int:
        return max(NAMES.index(self.name) - NAMES.index("quarter"), 0) if self.note else 0


def bar_values(notes: list[Written], first: int, meter: Meter, grids: Mapping[int, int]) -> list[Value]:
    """The values that fill the bar which starts at tick `first`."""
    last, at = first + meter.beats * TICKS, first
    values: list[Value] = []
    for note in notes:
        start, end = max(note.start, first), min(note.end, last)
        values += _split(at, start, None, first, meter, grids)
        values += _split(start, end, note, first, meter, grids)
        at = end
    return [*values, *_split(at, last, None, first, meter, grids)]


def _split(
    start: int, end: int, note: Written | None, first: int, meter: Meter, grids: Mapping[int, int]
) -> Iterator[Value]:
    def in_triplets(tick: int) -> bool:
        return not meter.compound and grids.get(tick // TICKS, 2) % 3 == 0 and tick % TICKS > 0

    while start < end:
        beat_end = (start // TICKS + 1) * TICKS
        for stop in range(end, start, -1):
            triplet = in_triplets(start) or in_triplets(stop)
            quarters = Fraction(meter.quarters_per_beat) * (stop - start) / TICKS * (Fraction(3, 2) if triplet else 1)
            if quarters in VALUES and (
                stop <= beat_end or (not triplet and _may_span(start - first, stop - first, meter, note is None))
            ):
                yield Value(start, stop, *VALUES[quarters], grids[start // TICKS] if triplet else 0, note)
                start = stop
                break


def _may_span(start: int, end: int, meter: Meter, rest: bool) -> bool:
    """Whether one value may cross a beat. In four, only a value that starts on a beat may hide the third."""
    half = TICKS // 2
    if start % TICKS == 0 and end % TICKS == 0:
        return not rest or (start % (2 * TICKS) == 0 and end - start == 2 * TICKS and meter.beats % 2 == 0)
    hides_middle = meter.beats % 2 == 0 and start // (2 * TICKS) != (end - 1) // (2 * TICKS)
    return not (rest or meter.compound or hides_middle or start % half or end % half)


def beams(values: list[Value]) -> Iterator[list[str]]:
    """For each value, MusicXML's word for each of its beams. Notes are beamed by the beat."""

    def flags(i: int, beat: int) -> int:
        return values[i].flags if 0 <= i < len(values) and values[i].start // TICKS == beat else 0

    words = {(True, True): "continue", (True, False): "end", (False, True): "begin"}
    for i, value in enumerate(values):
        before, after = flags(i - 1, value.start // TICKS), flags(i + 1, value.start // TICKS)
        hook = "backward hook" if before else "forward hook"
        levels = range(1, value.flags + 1) if before or after else ()
        yield [words.get((before >= level, after >= level), hook) for level in levels]
