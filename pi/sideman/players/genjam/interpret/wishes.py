"""Lays a sketch's contour over the rhythm that was drawn for it, giving what is wished of each note."""

from collections.abc import Sequence
from typing import NamedTuple

from sideman.music.notes import BeatNote
from sideman.players.genjam.interpret.cells import ONSETS, spans_of
from sideman.players.genjam.interpret.sketch import FREE, Sketch

WIDEST_MOVE = 14
ANY, UP, DOWN = range(WIDEST_MOVE + 1, WIDEST_MOVE + 4)  # Moves of no set size.
NO_PITCH = -99


class NoteWish(NamedTuple):
    beat: float  # From the sketch's start.
    length_beats: float
    height: float = 0.0
    move: int = ANY  # About how many semitones from the note before.
    firmness: int = FREE
    pitch: int = NO_PITCH
    echo_notes: int = 0  # If not 0, it is like the note so many before.


def wishes_of(sketch: Sketch, cells: Sequence[int], past: Sequence[BeatNote]) -> list[NoteWish]:
    """Where the rhythm has other notes than the cue, they go the way that the cue's do. `past` has negative beats."""
    spans = iter(spans_of(cells))
    numbers = {round(note.beat, 2): index - len(past) for index, note in enumerate(past)}
    wishes: list[NoteWish] = []
    heights = [height for cue in sketch for height in cue.heights]
    start, last, idea_from = 0, -2, 0  # Indexes into `heights`.
    for cue, cell in zip(sketch, cells, strict=True):
        count, cued = len(ONSETS[cell]), len(cue.heights)
        if cued and not cue.joined:
            idea_from = start
        for index in range(count):
            beat, length = next(spans)
            numbers[round(beat, 2)] = len(wishes)
            if cue.echo_beats:
                model = numbers.get(round(beat - cue.echo_beats, 2), len(wishes))
                height = wishes[model].height if 0 <= model < len(wishes) else 0.0
                wishes.append(NoteWish(beat, length, height, firmness=cue.firmness, echo_notes=len(wishes) - model))
                last = -2
            elif cued and cue.firmness != FREE:
                here = start + index * cued // count
                move = _move(heights, last, here, count != cued) if last >= idea_from else ANY
                pitch = heights[here] if cue.exact and here != last else NO_PITCH
                wishes.append(NoteWish(beat, length, 0.0 if cue.exact else heights[here], move, cue.firmness, pitch))
                last = here
            else:
                wishes.append(NoteWish(beat, length, wishes[-1].height if wishes else 0.0))
        start += cued
    return wishes


def _move(heights: Sequence[int], last: int, here: int, altered: bool) -> int:
    move = heights[here] - heights[last]
    if here == last:
        move = heights[min(here + 1, len(heights) - 1)] - heights[here]
    if here != last + 1 or altered:
        return UP if move > 0 else DOWN if move else ANY
    return min(max(move, -WIDEST_MOVE), WIDEST_MOVE)
