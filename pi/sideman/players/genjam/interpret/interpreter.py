"""Plays sketches one after another as a single line: draws the rhythm, then searches for the pitches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from sideman.music.feel import offbeat_in
from sideman.music.harmony.meaning import NO_MEANING, Meaning
from sideman.music.notes import BeatNote
from sideman.music.slot import Slot
from sideman.players.genjam.interpret import habits, pitch_inputs, rhythm_inputs
from sideman.players.genjam.interpret.cells import SILENT
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.manner import Liking, Manner
from sideman.players.genjam.interpret.pitch_search import Judge, PitchSearch
from sideman.players.genjam.interpret.rhythm_search import rhythms
from sideman.players.genjam.interpret.sketch import FIXED, Cue, Sketch
from sideman.players.genjam.interpret.wishes import wishes_of

PARTICLES = 16


@dataclass(frozen=True, slots=True)
class Line:
    """A stretch of a line as written, with what the next stretch needs to know of it."""

    notes: tuple[BeatNote, ...] = ()  # In the performance's beats.
    cells: tuple[int, ...] = ()
    end_beat: float = -1.0
    promised: int | None = None  # The cell that it expects next.
    meaning: Meaning = NO_MEANING  # Its last chord.

    def after(self, past: "Line") -> "Line":
        """With as much of what came before it as the model remembers."""
        goes_on = past.end_beat == self.end_beat - len(self.cells)
        cells = (past.cells * goes_on + self.cells)[-rhythm_inputs.REMEMBERED :]
        return replace(self, notes=(past.notes + self.notes)[-pitch_inputs.REMEMBERED :], cells=cells)


class Interpreter:
    def __init__(self, compass: Compass, feel: str, liking: Liking | None = None) -> None:
        self.compass, self._feel, self._liking = compass, feel, liking

    def changes(self, slots: Sequence[Slot], past: Line) -> Changes:
        goes_on = past.end_beat == slots[0].start_beat or slots[0].meanings[0].chord.root is None
        return Changes(slots, past.meaning if goes_on else NO_MEANING)

    def lines(
        self,
        sketches: Sequence[Sketch],
        changes: Changes,
        past: Line,
        manner: Manner,
        rng: Random,
        particles: int = PARTICLES,
        judge: Judge | None = None,
    ) -> list[Line]:
        """A line for each sketch. One cue more than the changes have beats says how it will go on."""
        start, beats, slots = changes.start_beat, changes.beats, changes.slots
        generator = np.random.default_rng(rng.getrandbits(64))
        goes_on = past.end_beat == start
        will_go_on = len(sketches[0]) > beats
        sketches = [[*sketch, Cue(SILENT, firmness=FIXED)][: beats + 1] for sketch in sketches]
        told = habits.told(np.broadcast_to(manner.leanings, (len(sketches), len(habits.HABITS))), manner.tempo_bpm)
        even = offbeat_in(slots[0].bar.meter, slots[0].feel or self._feel, manner.tempo_bpm) == 0.5
        promised = past.promised if goes_on else None
        manner = replace(manner, finest=self._finest(slots, manner))
        rows = rhythms(sketches, changes, past.cells * goes_on, promised, told, even, manner, generator)
        before = [BeatNote(note.beat - start, note.length_beats, note.pitch) for note in past.notes]
        cells = rows.tolist()
        wishes = [wishes_of(sketch, row, before) for sketch, row in zip(sketches, cells, strict=True)]
        search = PitchSearch(wishes, changes, before, told, self.compass, manner, self._liking)
        meaning, room = changes.meaning_at(beats - 0.5), beats + will_go_on
        lines = []
        for row, wished, pitches in zip(cells, wishes, search.run(particles, generator, judge).tolist(), strict=True):
            own = ((wish, pitch) for wish, pitch in zip(wished, pitches, strict=False) if wish.beat < beats)
            notes = tuple(BeatNote(start + w.beat, min(w.length_beats, room - w.beat), pitch) for w, pitch in own)
            lines.append(Line(notes, tuple(row[:-1]), start + beats, row[-1] if will_go_on else None, meaning))
        return lines

    def _finest(self, slots: Sequence[Slot], manner: Manner) -> float:
        """A beat that is written in three has no sixteenths."""
        in_three = any(slot.bar.meter.compound for slot in slots)
        return min(self.compass.notes_per_s * 60 / manner.tempo_bpm, manner.finest, 3 if in_three else 6)
