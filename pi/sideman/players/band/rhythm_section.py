"""Bass, piano and drums making their parts up: time, hits, solos, comments and the last chord."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from math import inf
from random import Random

from sideman.music.notes import BeatNote
from sideman.music.slot import Turn
from sideman.players.band.bass import Bassist
from sideman.players.band.cue import BarCue
from sideman.players.band.drum_solo import DrumSoloist
from sideman.players.band.drums import STROKES, Drummer
from sideman.players.band.piano import Pianist
from sideman.players.band.timing import placed
from sideman.players.band.unison import Parts, Unison, closing_hits, kicks

SOLOISTS = {Turn.BASS: "bass", Turn.PIANO: "piano"}
CLEAR_BEATS = 0.45  # An answer keeps this far from the pianist's other chords.
ANSWER_BEATS = 0.6
REMEMBERED_NOTES = 128


class RhythmSection:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._bassist, self.pianist, self.drummer = Bassist(rng), Pianist(rng), Drummer(rng)
        self._drum_soloist, self._unison = DrumSoloist(rng), Unison(self._bassist, self.pianist, self.drummer)
        self._bass_free_beat = 0.0
        self._planned = {part: deque[BeatNote](maxlen=REMEMBERED_NOTES) for part in ("piano", "drums")}

    def bar(self, cue: BarCue, solo: list[BeatNote]) -> Parts:
        """`solo` is the line of the bassist or pianist, if the turn is theirs."""
        turn = cue.slot.turn
        if turn == Turn.DRUMS:
            self.drummer.sets_up = True
            return self._placed(cue, {"drums": self.drummer.play(cue, self._drum_soloist.bar(cue))})
        if stops(cue):
            parts = self._unison.hits(cue, [] if cue.slot.bar.silent else kicks(cue) or closing_hits(cue))
        else:
            parts = {"piano": self.pianist.bar(cue), "drums": self.drummer.bar(cue)}
            parts["bass"] = [] if turn == Turn.BASS else self._bassist.bar(cue)
        parts = self._placed(cue, parts)
        if turn in SOLOISTS:  # The line has the keys that it needs.
            left_hand = [note for note in parts["piano"] if turn == Turn.PIANO and not _collides(note, solo)]
            parts[SOLOISTS[turn]] = left_hand + solo
        return parts | {"bass": self._one_at_a_time(parts["bass"])}

    def last_chord(self, cue: BarCue, cut: bool) -> Parts:
        return self._unison.last_chord(cue, cut)

    def can_answer(self, cue: BarCue, beat: float) -> bool:
        return not self.pianist.resting and all(abs(at - beat) >= CLEAR_BEATS for at in self._piano_beats(cue))

    def answer(self, cue: BarCue, beat: float) -> Parts:
        end = min([beat + ANSWER_BEATS, *(at for at in self._piano_beats(cue) if at > beat)])
        return self._fitted_in(cue, "piano", self.pianist.answer(cue, beat, end))

    def _piano_beats(self, cue: BarCue) -> list[float]:
        return [(note.beat - cue.slot.start_beat) * cue.rate for note in self._planned["piano"]]

    def mark(self, cue: BarCue, beat: float) -> Parts:
        strokes = {(beat, drum): float(STROKES["x"] + 10) for drum in ("snare", "kick")}
        return self._fitted_in(cue, "drums", self.drummer.play(cue, strokes))

    def _one_at_a_time(self, bass: list[BeatNote]) -> list[BeatNote]:
        """Each note ends at the next, and waits for one that is held over the bar line."""
        line = []
        for note, end in zip(bass, [*(note.beat for note in bass[1:]), inf], strict=False):
            start, end = max(note.beat, self._bass_free_beat), min(note.end_beat, end)
            if end - start > note.length_beats / 3:
                line.append(replace(note, beat=start, length_beats=end - start))
                self._bass_free_beat = end
        return line

    def _fitted_in(self, cue: BarCue, part: str, notes: list[BeatNote]) -> Parts:
        free = [note for note in placed(part, notes, cue, self._rng) if not _collides(note, self._planned[part])]
        self._planned[part] += free
        return {part: free} if free else {}

    def _placed(self, cue: BarCue, parts: Parts) -> Parts:
        parts = {part: placed(part, notes, cue, self._rng) for part, notes in parts.items()}
        for part, planned in self._planned.items():
            planned += parts.get(part, [])
        return parts


def stops(cue: BarCue) -> bool:
    """Whether the band leaves off keeping time in this bar."""
    bar = cue.slot.bar
    return bar.silent or bool(bar.kicks) or (cue.last and cue.slot.ending == "cut" and bool(closing_hits(cue)))


def _collides(note: BeatNote, others: Iterable[BeatNote]) -> bool:
    return any(o.pitch == note.pitch and o.beat < note.end_beat and note.beat < o.end_beat for o in others)
