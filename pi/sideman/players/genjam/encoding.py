"""From heard notes to genes. Whatever was played, the result can be played."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from math import floor
from statistics import median

from sideman.music.chart import Bar
from sideman.music.harmony.chord import Chord
from sideman.music.notes import BeatNote
from sideman.players.genjam.decoding import HIGHEST, LOWEST, ladder
from sideman.players.genjam.genome import ABOVE, BELOW, HOLD, REST, STEPS, MeasureGenes

EARLY_BEATS = 0.14  # A note this little before a beat was meant for it.
FINER_GRID_COST = {2: 0.0, 3: 0.14, 4: 0.18}  # In beats of timing error: eighths unless the notes say otherwise.
LOST_NOTE_COST = 0.4
HELD_BEATS = 0.2  # How far into an event a note must last for that to be a hold.


def encode(
    notes: Sequence[BeatNote],
    bars: Sequence[Bar],
    start_beat: float = 0.0,
    classic: bool = False,
    offbeat: float = 0.5,
    lowest: int = LOWEST,
    highest: int = HIGHEST,
) -> list[MeasureGenes]:
    """A measure for each bar, with as many beats as the bar: `genome.fitted` makes it four for a population.

    The first bar starts at `start_beat`; notes outside the bars are left out. Timing may be raw, with the second
    eighth near `offbeat`. The line is moved as a whole, by octaves, to lie in the range.
    """
    places = [(bar, beat) for bar in bars for beat in range(bar.meter.beats)]
    by_beat = defaultdict(list)
    for note in sorted(notes, key=lambda note: note.beat):
        by_beat[floor(note.beat - start_beat + EARLY_BEATS)].append(note)
    shift = 12 * round(((lowest + highest) / 2 - median(note.pitch for note in notes)) / 12) if notes else 0
    beats = []
    sounding_until = start_beat
    for number, (bar, beat) in enumerate(places):
        now = start_beat + number
        events = []
        grid, placed = _quantised(by_beat[number], now, offbeat, classic)
        for index, position in enumerate(grid):
            if struck := placed.get(index):
                chord = bar.chord_at(beat + index / len(grid))
                events.append(_event(struck.pitch + shift, chord, classic, lowest, highest))
                sounding_until = struck.end_beat
            else:
                # A gap inside a triplet or sixteenths is articulation, not a rest.
                held = sounding_until > now + position + HELD_BEATS or (len(grid) > 2 and index > min(placed))
                events.append(HOLD if held else REST)
        beats.append(tuple(events))
    ends = accumulate(bar.meter.beats for bar in bars)
    return [tuple(beats[end - bar.meter.beats : end]) for bar, end in zip(bars, ends, strict=True)]


def _quantised(
    notes: list[BeatNote], beat: float, offbeat: float, classic: bool
) -> tuple[tuple[float, ...], dict[int, BeatNote]]:
    """The division that fits one beat's notes best, and the note on each of its points: the longest, if several."""
    eighths = (0.0, 0.5)
    grids = [eighths] if classic or not notes else [eighths, (0.0, 1 / 3, 2 / 3), (0.0, 0.25, 0.5, 0.75)]
    fits = []
    for grid in grids:
        cost = FINER_GRID_COST[len(grid)]
        placed: dict[int, BeatNote] = {}
        for note in notes:
            position = note.beat - beat
            if grid is eighths and position > 0.5:  # Anywhere from even to fully swung is the second eighth.
                position = max(0.5, position - 1.3 * (offbeat - 0.5))
            error, index = min((abs(position - point), index) for index, point in enumerate(grid))
            if index in placed and index + 1 < len(grid) and index + 1 not in placed:
                index += 1
                error = abs(position - grid[index])
            cost += error + LOST_NOTE_COST * (index in placed)
            placed[index] = max(placed.get(index, note), note, key=lambda note: note.length_beats)
        fits.append((cost, grid, placed))
    return min(fits, key=lambda fit: fit[0])[1:]


def _event(pitch: int, chord: Chord, classic: bool, lowest: int, highest: int) -> int:
    rungs = ladder(chord, lowest, highest)
    step, rung = min(zip(STEPS, rungs, strict=True), key=lambda pair: (abs(pair[1] - pitch), -pair[1]))
    return step if classic else step + {-1: BELOW, 1: ABOVE}.get(pitch - rung, 0)
