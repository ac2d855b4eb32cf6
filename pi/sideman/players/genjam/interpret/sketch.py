"""A sketch says, beat by beat, what a line should be like. Genes, licks and a human's figures all become one."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from sideman.music.notes import BeatNote
from sideman.players.genjam.genes.decoding import written_events
from sideman.players.genjam.genes.genome import HOLD, MIDDLE_HEIGHT, MeasureGenes, height
from sideman.players.genjam.interpret.cells import HELD, SILENT, cells_of

FREE, USUAL, CLOSE, FIRM, FIXED = range(5)  # How closely a cue is followed.


class Cue(NamedTuple):
    """What is asked of one beat."""

    cell: int = SILENT
    heights: tuple[int, ...] = ()  # For each onset, about how many semitones it lies above the middle of the range.
    firmness: int = FREE
    joined: bool = False  # Whether the move to its first note is part of the idea.
    exact: bool = False  # Whether the heights are the very pitches.
    echo_beats: int = 0  # If not 0, it says again what was played this long before.


Sketch = list[Cue]


@lru_cache(maxsize=2048)
def sketch_of_genes(genes: MeasureGenes, firmness: int = USUAL) -> tuple[Cue, ...]:
    notes = [BeatNote(e.beat, e.length_beats, height(e.event) - MIDDLE_HEIGHT) for e in written_events(genes)]
    held = len(list(takewhile(lambda beat: set(beat) == {HOLD}, genes)))
    return (*[Cue(HELD, (), firmness)] * held, *sketch_of_notes(notes, len(genes), firmness)[held:])


def sketch_of_notes(notes: Sequence[BeatNote], beats: int, firmness: int, exact: bool = False) -> Sketch:
    """The notes are written, from beat 0."""
    cells, heights = cells_of(notes, beats)
    return [Cue(cell, heights[beat], firmness, any(heights[:beat]), exact) for beat, cell in enumerate(cells)]


def overlaid(sketch: Sketch, cues: Sequence[Cue], beat: int) -> Sketch:
    """The sketch with other cues from that beat on, as far as it has room."""
    after = sketch[beat + len(cues) :]
    lead = next((index for index, cue in enumerate(after) if cue.heights), len(after))
    after = [cue._replace(joined=False) if index == lead else cue for index, cue in enumerate(after)]
    return [*sketch[:beat], *cues, *after][: len(sketch)]


def echoed(sketch: Sketch, beat: int, beats: int, ago: int) -> Sketch:
    """The sketch with so many beats saying again what was played `ago` beats before them."""
    return overlaid(sketch, [Cue(firmness=FIRM, joined=index > 0, echo_beats=ago) for index in range(beats)], beat)
