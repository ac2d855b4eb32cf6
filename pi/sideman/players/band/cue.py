"""What the rhythm section knows of the bar that it is about to play."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from sideman.music.feel import offbeat_in, swung
from sideman.music.harmony.chord import Chord
from sideman.music.notes import BeatNote
from sideman.music.slot import Slot

BUSIEST_NOTES_PER_BEAT = 2
SOFTEST, LOUDEST = 0.82, 1.18  # The band's dynamics, at no energy and at full.


@dataclass(frozen=True, slots=True)
class Span:
    """One chord's stretch of the bar."""

    start: float
    end: float
    chord: Chord
    next_chord: Chord


@dataclass(frozen=True)
class Cue:
    """Beats count from the bar line, and the offbeat is written as a half however it is swung."""

    slot: Slot
    feel: str
    tempo_bpm: float
    lead: Sequence[BeatNote] = ()  # The front line's notes, from this bar line.
    last: bool = False  # The final chord comes next.

    @cached_property
    def beats(self) -> int:
        return self.slot.bar.meter.beats

    @property
    def energy(self) -> float:
        return self.slot.energy

    @cached_property
    def offbeat(self) -> float:
        return offbeat_in(self.slot.bar.meter, self.feel, self.tempo_bpm)

    @cached_property
    def cells(self) -> list[tuple[int, int]]:
        """The bar as (first beat, beats) of groups of at most four: five is 3 + 2, six 3 + 3, seven 4 + 3."""
        cells, start = [], 0
        while left := self.beats - start:
            size = 3 if left in (5, 6, 9) else min(left, 4)
            cells.append((start, size))
            start += size
        return cells

    @cached_property
    def spans(self) -> list[Span]:
        changes = [next(same) for _, same in groupby(self.slot.bar.changes, lambda change: change.chord)]
        ends = [*((change.beat, change.chord) for change in changes[1:]), (self.beats, self.slot.next_chord)]
        return [
            Span(change.beat, end, change.chord, following)
            for change, (end, following) in zip(changes, ends, strict=True)
            if change.beat < end
        ]

    @cached_property
    def busy(self) -> float:
        """How much of the room the front line takes, from 0 to 1."""
        return min(sum(note.beat >= 0 for note in self.lead) / (BUSIEST_NOTES_PER_BEAT * self.beats), 1.0)

    def is_gap(self, beat: float) -> bool:
        """Whether the front line is resting or holding a note here, so that a comment would be heard."""
        return not any(abs(note.beat - beat) < 0.7 for note in self.lead)

    def is_break(self, beat: float) -> bool:
        return self.slot.bar.chord_at(beat).root is None

    def note(self, beat: float, length: float, pitch: int, velocity: float) -> BeatNote:
        """A written note as it is played: swung, in the performance's beats, at the band's dynamic."""
        start = swung(beat, self.offbeat)
        return self.even_note(start, swung(beat + length, self.offbeat) - start, pitch, velocity)

    def even_note(self, beat: float, length: float, pitch: int, velocity: float) -> BeatNote:
        """The same without swing, for triplets and rolls."""
        dynamic = SOFTEST + (LOUDEST - SOFTEST) * self.energy
        return BeatNote(self.slot.start_beat + beat, length, pitch, min(max(round(velocity * dynamic), 1), 127))
