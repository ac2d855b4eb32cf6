"""Plays the written lines, of the head and of any intro, interlude and coda, phrased as a horn player would."""

from collections.abc import Iterable
from itertools import accumulate
from math import inf

from sideman.music.chart import Chart
from sideman.music.notes import BeatNote
from sideman.music.slot import Slot, Turn
from sideman.music.swing import swing_line
from sideman.players.band.sequence import NoteSequence, moved
from sideman.players.band.spelling import frame

TONGUING_BEATS, BREATH_BEATS = 0.04, 0.2
OFFBEAT_ACCENT, PEAK_ACCENT, PRESENCE = 5, 6, 8


class Head:
    def __init__(self, chart: Chart, line: Iterable[BeatNote]) -> None:
        """`line` is for the head choruses. `offbeat` below is the tune's swing in the bar that is asked for."""
        written = {
            Turn.HEAD: (line, chart.bars),
            Turn.INTRO: (chart.intro_melody, chart.intro),
            Turn.INTERLUDE: (chart.interlude_melody, chart.interlude),
            Turn.CODA: (chart.coda_melody, chart.coda),
        }
        self._lines = {turn: NoteSequence(notes) for turn, (notes, _) in written.items()}
        self._bar_lines = {turn: [0, *accumulate(b.meter.beats for b in bars)] for turn, (_, bars) in written.items()}
        self._last_pitch: int | None = None

    def bar(self, slot: Slot, following: Slot | None, offbeat: float) -> list[BeatNote]:
        """The bar's notes, and the pickup to a line that comes next."""
        pickup = self.pickup(following, slot.bar.meter.beats, offbeat) if following else []
        until = pickup[0].beat - TONGUING_BEATS if pickup else inf
        if following and (following.turn != slot.turn or following.index != slot.index + 1):
            until = min(until, slot.end_beat)
        notes = self.written(slot, offbeat, until)
        playing = slot.turn in self._lines and (slot.turn == Turn.HEAD or self._lines[slot.turn].notes)
        self._last_pitch = notes[-1].pitch if notes else self._last_pitch if playing else None
        return notes + pickup

    def written(self, slot: Slot, offbeat: float, until: float = inf) -> list[BeatNote]:
        """The notes that begin in this bar."""
        bar_lines = self._bar_lines.get(slot.turn, [])
        if slot.index + 1 >= len(bar_lines):
            return []
        line, start, whole = self._lines[slot.turn], bar_lines[slot.index], bar_lines[-1]
        notes, pickup = line.between(start, start + slot.bar.meter.beats), line.between(-whole, 0)
        # Lead sheets write the pickup again in the last bar, for the repeat.
        if pickup and _shape(notes[-len(pickup) :], whole) == _shape(pickup, 0):
            notes = notes[: -len(pickup)]
        return moved(_phrased(notes, slot, offbeat), slot.start_beat - start, slot.semitones, until)

    def pickup(self, first: Slot, beats: int, offbeat: float) -> list[BeatNote]:
        """What leads into `first` from so many beats before it."""
        if first.turn not in self._lines or first.index != 0:
            return []
        notes = self._lines[first.turn].between(-beats, 0)
        return moved(_phrased(notes, first, offbeat), first.start_beat, first.semitones)

    def last_note(self, final: Slot, beats: float) -> list[BeatNote]:
        """After a head, the horn joins the final chord on the chord tone nearest to where it left off."""
        last, tones = self._last_pitch, frame(final.bar.changes[0].chord)
        if last is None or not tones:
            return []
        pitch = min((pitch for pitch in range(128) if pitch % 12 in tones), key=lambda pitch: abs(pitch - last))
        return [BeatNote(final.start_beat, beats, pitch, 80)]


def _shape(notes: list[BeatNote], from_beat: float) -> list[tuple[float, int]]:
    return [(round(note.beat - from_beat, 2), note.pitch) for note in notes]


def _phrased(written: list[BeatNote], slot: Slot, offbeat: float) -> list[BeatNote]:
    peak = max((note.pitch for note in written), default=0)
    notes = []
    for note, played in zip(written, swing_line(written, 0.5 if slot.bar.meter.compound else offbeat), strict=True):
        length = played.length_beats
        length -= min(BREATH_BEATS if length >= 2 else TONGUING_BEATS, length / 4)
        accent = OFFBEAT_ACCENT * (note.beat % 1 == 0.5) + PEAK_ACCENT * (note.pitch == peak)
        notes.append(BeatNote(played.beat, length, note.pitch, min(note.velocity + PRESENCE + accent, 127)))
    return notes
