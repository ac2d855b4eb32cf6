"""From written notes to played ones: swing, a laid-back beat, accents, ghosted notes and articulation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import floor
from random import Random

from sideman.music.feel import swung
from sideman.music.notes import BeatNote
from sideman.players.genjam.pace import on_eighths
from sideman.players.genjam.sketch import TINY_BEATS

LAY_BACK_S = 0.028  # At slow and medium tempi. It shrinks to nothing at NO_LAY_BACK_BPM.
FULL_LAY_BACK_BPM, NO_LAY_BACK_BPM = 120, 340
MOST_LAY_BACK_BEATS = 0.08
PEAK_ACCENT, OFFBEAT_ACCENT, PUSH_ACCENT, GHOST = 10, 4, 9, -26  # In MIDI velocity.
GHOST_DIP = 3  # Semitones below both neighbours.
DETACHED = 0.7  # The share of its time that a quarter note, a ghost or a repeated note sounds for.
CLASSIC_VELOCITY = 90


def plainly(notes: Sequence[BeatNote], offbeat_at: Callable[[float], float]) -> list[BeatNote]:
    """The paper's way: swung, level, and each note on until the next event turns it off."""
    spans = [(swung(n.beat, offbeat_at(n.beat)), swung(n.end_beat, offbeat_at(n.end_beat))) for n in notes]
    return [BeatNote(on, off - on, n.pitch, CLASSIC_VELOCITY) for n, (on, off) in zip(notes, spans, strict=True)]


def lay_back_beats(tempo_bpm: float, leaning: float) -> float:
    share = min(max((NO_LAY_BACK_BPM - tempo_bpm) / (NO_LAY_BACK_BPM - FULL_LAY_BACK_BPM), 0.0), 1.0)
    return min(leaning * share * LAY_BACK_S * tempo_bpm / 60, MOST_LAY_BACK_BEATS)


@dataclass(frozen=True, slots=True)
class Touch:
    """How one stretch of a line is played."""

    offbeat_at: Callable[[float], float]
    level_at: Callable[[float], float]  # Velocity before accents.
    lay_back_beats: float
    legato: float
    entrance_beat: float | None = None  # A note here is dead on time.

    def play(self, notes: Sequence[BeatNote], rng: Random) -> list[BeatNote]:
        """Downbeats come late and swung offbeats stay with the cymbal. Triplets and sixteenths are even."""
        even_beats = {floor(note.beat) for note in notes if not on_eighths(note.beat)}

        def sounded(beat: float) -> float:
            return beat if floor(beat) in even_beats else swung(beat, self.offbeat_at(beat))

        played = []
        for before, note, after in zip([None, *notes], notes, [*notes[1:], None], strict=False):
            onset, end = sounded(note.beat), sounded(note.end_beat)
            if onset == note.beat != self.entrance_beat:
                onset += self.lay_back_beats
            slurred = after is not None and after.beat - note.end_beat < TINY_BEATS
            accent = _accent(before, note, after if slurred else None)
            clipped = slurred and after and (accent == GHOST or after.pitch == note.pitch or note.length_beats == 1)
            share = min(self.legato, DETACHED + 3 * max(self.legato - 0.92, 0)) if clipped else self.legato
            length = end - onset - (1 - share) * min(end - onset, 1.0)
            velocity = round(self.level_at(note.beat) + accent + rng.uniform(-3, 3))
            played.append(BeatNote(onset, length, note.pitch, min(max(velocity, 20), 127)))
        return played


def _accent(before: BeatNote | None, note: BeatNote, slurred_to: BeatNote | None) -> int:
    """Lean on the tops of a line and on notes that push the beat; swallow its dips."""
    off_the_beat = note.beat % 1 == 0.5
    if off_the_beat and (slurred_to is None or note.length_beats > 0.5):
        return PUSH_ACCENT
    if before and slurred_to and note.beat - before.end_beat < TINY_BEATS:
        if note.pitch > max(before.pitch, slurred_to.pitch):
            return PEAK_ACCENT
        dip = sorted((before.pitch - note.pitch, slurred_to.pitch - note.pitch))
        if note.length_beats <= 0.5 and dip[0] > 1 and dip[1] >= GHOST_DIP:
            return GHOST
    return OFFBEAT_ACCENT * off_the_beat
