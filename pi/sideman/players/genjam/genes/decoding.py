"""Turns genes into notes, as in the paper: an event is an index into two octaves of the chord's scale."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from sideman.music.chart import Bar
from sideman.music.harmony.chord import Chord
from sideman.music.notes import BeatNote
from sideman.players.genjam.characters import CHARACTERS
from sideman.players.genjam.genes.genome import HOLD, STEPS, MeasureGenes, fitted, inflection, is_note, step_of

LOWEST, HIGHEST = CHARACTERS["default"].lowest, CHARACTERS["default"].highest
HOME_CHORD = Chord("C", 0, "maj7", (0, 4, 7))  # For "no chord" when no chord has come before it.


@dataclass(frozen=True, slots=True)
class WrittenEvent:
    """A note's written time and its event, before it has a pitch."""

    beat: float
    length_beats: float
    event: int


@lru_cache(maxsize=1024)
def ladder(chord: Chord, lowest: int, highest: int) -> tuple[int, ...]:
    """The pitches of steps 1 to 14, in the middle of the range. In a narrow range neighbouring steps share a pitch."""
    scale = chord.scale or HOME_CHORD.scale
    pitches = [pitch for pitch in range(lowest, highest + 1) if pitch % 12 in scale] or [lowest]
    spare = len(pitches) - len(STEPS)
    if spare >= 0:
        return tuple(pitches[spare // 2 :][: len(STEPS)])
    return tuple(pitches[rung * len(pitches) // len(STEPS)] for rung in range(len(STEPS)))


def written_events(beats: Iterable[tuple[int, ...]], start_beat: float = 0.0) -> list[WrittenEvent]:
    """The notes in a run of beats, each lasting through its holds. A hold after a rest is more rest."""
    sounds = []
    began, sounding, now = start_beat, None, start_beat
    for beat in beats:
        for index, event in enumerate(beat):
            if event != HOLD:
                at = now + index / len(beat)
                if sounding:
                    sounds.append(WrittenEvent(began, at - began, sounding))
                began, sounding = at, event if is_note(event) else None
        now += 1
    if sounding:
        sounds.append(WrittenEvent(began, now - began, sounding))
    return sounds


def pitch_of(event: int, chord: Chord, lowest: int, highest: int) -> int:
    return min(max(ladder(chord, lowest, highest)[step_of(event) - STEPS[0]] + inflection(event), lowest), highest)


def decode(
    genes: MeasureGenes, bar: Bar, start_beat: float = 0.0, lowest: int = LOWEST, highest: int = HIGHEST
) -> list[BeatNote]:
    """One measure over one bar, to the letter and unswung.

    That is what a classic soloist plays. A full one takes its rhythm, contour and register as the idea for a line.
    """
    return [
        BeatNote(start_beat + s.beat, s.length_beats, pitch_of(s.event, bar.chord_at(s.beat), lowest, highest))
        for s in written_events(fitted(genes, bar.meter.beats))
    ]
