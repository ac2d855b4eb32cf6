"""Turns heard notes into genes. Whatever was played, the result can be played."""

from collections.abc import Sequence
from itertools import accumulate
from statistics import median

from sideman.music.chart import Bar
from sideman.music.harmony.chord import Chord
from sideman.music.notes import BeatNote
from sideman.music.quantise import BeatGrids, Grids, quantise
from sideman.players.genjam.genes.decoding import HIGHEST, LOWEST, ladder
from sideman.players.genjam.genes.genome import ABOVE, BELOW, HOLD, REST, STEPS, MeasureGenes

CLASSIC_GRIDS: Grids = {2: 0.0}
FULL_GRIDS: Grids = {2: 0.0, 3: 0.14, 4: 0.18}  # Eighths unless the notes say otherwise.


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
    shift = 12 * round(((lowest + highest) / 2 - median(note.pitch for note in notes)) / 12) if notes else 0
    line = [BeatNote(n.beat - start_beat, n.length_beats, n.pitch + shift) for n in sorted(notes, key=lambda n: n.beat)]
    written = quantise(line, BeatGrids(offbeat, CLASSIC_GRIDS if classic else FULL_GRIDS))
    struck = {round(12 * note.beat): note for note in written.notes}
    beats = []
    sounding_until = 0.0
    places = [(bar, beat) for bar in bars for beat in range(bar.meter.beats)]
    for number, (bar, beat) in enumerate(places):
        events = []
        division = written.grids.get(number, 2)
        for part in (index / division for index in range(division)):
            if note := struck.get(round(12 * (number + part))):
                events.append(_event(note.pitch, bar.chord_at(beat + part), classic, lowest, highest))
                # A gap inside a triplet or sixteenths is articulation, not a rest.
                sounding_until = max(note.end_beat, number + (division > 2))
            else:
                events.append(HOLD if sounding_until > number + part + 0.01 else REST)
        beats.append(tuple(events))
    ends = accumulate(bar.meter.beats for bar in bars)
    return [tuple(beats[end - bar.meter.beats : end]) for bar, end in zip(bars, ends, strict=True)]


def _event(pitch: int, chord: Chord, classic: bool, lowest: int, highest: int) -> int:
    rungs = ladder(chord, lowest, highest)
    step, rung = min(zip(STEPS, rungs, strict=True), key=lambda pair: (abs(pair[1] - pitch), -pair[1]))
    return step if classic else step + {-1: BELOW, 1: ABOVE}.get(pitch - rung, 0)
