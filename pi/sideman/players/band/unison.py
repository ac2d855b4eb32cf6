"""What the rhythm section plays together: kicks, the figure before a cut, and the last chord."""

from collections.abc import Sequence
from dataclasses import replace

from sideman.music.notes import BeatNote
from sideman.players.band.bass import Bassist
from sideman.players.band.cue import BarCue, Cell
from sideman.players.band.drums import STROKES, Drummer, Strokes
from sideman.players.band.kit import MOST_STROKES_PER_S, STROKE_BEATS
from sideman.players.band.piano import Hit, Pianist
from sideman.players.band.voicing import Voicing, rubs

Parts = dict[str, list[BeatNote]]
VELOCITY = 86
KICK_BEATS, CUT_S = 0.6, 0.25
TREMOLOS_PER_S = 8
HIGHEST_ROLLED = 96


def closing_hits(cue: BarCue) -> list[tuple[float, float]]:
    """The feel's figure for the bar before a cut, if it has one for this meter."""
    hits = cue.groove.last_chord.hits
    steps = cue.steps(hits, Cell(0, 4, 0)) if hits and cue.beats == 4 else []
    return [(step.beat, step.end) for step in steps]


def kicks(cue: BarCue) -> list[tuple[float, float]]:
    beats = sorted({cue.played(beat) for beat in cue.slot.bar.kicks})
    return [(beat, min(beat + KICK_BEATS, end)) for beat, end in zip(beats, [*beats[1:], cue.beats], strict=False)]


class Unison:
    def __init__(self, bassist: Bassist, pianist: Pianist, drummer: Drummer) -> None:
        self._bassist, self._pianist, self._drummer = bassist, pianist, drummer

    def hits(self, cue: BarCue, hits: Sequence[tuple[float, float]]) -> Parts:
        """Everybody on these beats, from and to, and only the hi-hat between."""
        parts: Parts = {"bass": [], "piano": []}
        strokes: Strokes = {} if cue.last else {(beat, "foot"): STROKES["o"] for beat in range(1, cue.beats, 2)}
        for beat, end in hits:
            span = cue.span_at(beat)
            early = (
                beat % 1 > 0
                and span.start < beat
                and span.end - beat <= 0.5
                and not (cue.last and span.end == cue.beats)
            )
            meaning = span.next_meaning if early and span.next_chord.root is not None else span.meaning
            if meaning.chord.root is not None:
                end = end if early else min(end, span.end)
                parts["bass"] += self._bassist.hit(cue, beat, beat + 0.9 * (end - beat), meaning.chord, VELOCITY)
                parts["piano"] += self._pianist.strike(cue, Hit(beat, end, meaning), VELOCITY)
            cymbal = "crash" if end - beat > 1 else "snare"
            strokes |= {(beat, cymbal): VELOCITY, (beat, "kick"): VELOCITY}
        self._drummer.sets_up = False
        return parts | {"drums": self._drummer.play(cue, strokes)}

    def last_chord(self, cue: BarCue, cut: bool) -> Parts:
        """A short hit, or a chord that is held in the feel's way and cut off by the drummer."""
        meaning, way = cue.spans[0].meaning, cue.groove.last_chord
        end = last_beats(cue, cut)
        strokes: Strokes = {(0.0, "snare" if cut else "crash"): STROKES["X"], (0.0, "kick"): STROKES["X"]}
        if way.roll and not cut:
            stop = end - 2 * STROKE_BEATS
            count = max(round(stop * 60 / cue.tempo_bpm * MOST_STROKES_PER_S), 2)
            strokes |= {(stop * i / count, way.roll[i % len(way.roll)]): 30 + 40 * i / count for i in range(2, count)}
            strokes |= {(stop, "crash"): STROKES["X"], (stop, "kick"): STROKES["X"]}
        parts = {"drums": self._drummer.play(cue, strokes)}
        if meaning.chord.root is None:
            return parts
        chord = self._pianist.strike(cue, Hit(0, end, meaning), VELOCITY if cut else VELOCITY - 6)
        chord = [replace(note, length_beats=end) for note in chord]
        if chord and not cut and way.piano != "block":
            voicing = tuple(note.pitch for note in chord)
            chord = chord + _rolled(cue, voicing) if way.piano == "rolled" else _tremolo(cue, chord)
        return parts | {"bass": self._bassist.hit(cue, 0, end, meaning.chord, VELOCITY), "piano": chord}


def last_beats(cue: BarCue, cut: bool) -> float:
    """How long the last chord sounds."""
    return min(CUT_S * cue.tempo_bpm / 60, 1.0) if cut else cue.beats


def _rolled(cue: BarCue, low: Voicing) -> list[BeatNote]:
    """The chord again, upwards from above itself."""
    melody = [note.pitch for note in cue.lead]
    above = {pitch + octave for octave in (12, 24) for pitch in low}
    high = sorted(pitch for pitch in above if low[-1] < pitch <= HIGHEST_ROLLED and not rubs(pitch, melody))
    step = cue.beats / 2 / (len(high) + 2)
    return [cue.note(step * i, cue.beats - step * i, pitch, 62) for i, pitch in enumerate(high, start=3)]


def _tremolo(cue: BarCue, chord: list[BeatNote]) -> list[BeatNote]:
    """The chord, its halves in turn as they swell, and the chord again with the cut-off."""
    stop = cue.beats - 2 * STROKE_BEATS
    count = max(round(stop * 60 / cue.tempo_bpm * TREMOLOS_PER_S), 2)
    halves, step = (chord[: len(chord) // 2], chord[len(chord) // 2 :]), stop / count
    shaken = [
        cue.note(step * i, step * 0.9, n.pitch, 46 + 28 * i / count) for i in range(2, count) for n in halves[i % 2]
    ]
    ends = [cue.note(stop, 2 * STROKE_BEATS, note.pitch, VELOCITY) for note in chord]
    return [replace(note, length_beats=1.9 * step) for note in chord] + shaken + ends
