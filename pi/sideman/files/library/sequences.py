"""A tune's head and rhythm sequences: MIDI files that count quarter notes, played in the chart's beats."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from math import ceil
from pathlib import Path

from sideman.errors import InputError
from sideman.files.midi import MidiTrack, TempoMark, read_midi, write_midi
from sideman.music.chart import Chart
from sideman.music.midi_bytes import DRUM_CHANNEL
from sideman.music.notes import BeatNote, Note
from sideman.music.tune import DEFAULT_PARTS

RHYTHM_PARTS = ("piano", "guitar", "strings", "bass", "drums")
FAMILIES = {"bass": range(32, 40), "guitar": range(24, 32), "strings": range(40, 56)}  # General MIDI programs.


class _Ruler:
    """Between quarter notes and beats, across changes of meter. Both are 0 where the chorus starts."""

    def __init__(self, chart: Chart) -> None:
        self.units = [bar.meter.quarters_per_beat for bar in chart.bars]
        self.beats = [0.0, *accumulate(bar.meter.beats for bar in chart.bars)]
        self.quarters = [0.0, *accumulate(bar.meter.beats * bar.meter.quarters_per_beat for bar in chart.bars)]

    def beat_at(self, quarter: float) -> float:
        bar = bisect_right(self.quarters, quarter, 1, len(self.units)) - 1
        return self.beats[bar] + (quarter - self.quarters[bar]) / self.units[bar]

    def quarter_at(self, beat: float) -> float:
        bar = bisect_right(self.beats, beat, 1, len(self.units)) - 1
        return self.quarters[bar] + (beat - self.beats[bar]) * self.units[bar]

    def in_beats(self, notes: Sequence[BeatNote], lead_in_beats: float = 0) -> tuple[BeatNote, ...]:
        """The notes that start within one chorus."""
        start = self.quarter_at(-lead_in_beats)
        spans = ((self.beat_at(start + note.beat), self.beat_at(start + note.end_beat), note) for note in notes)
        return tuple(
            replace(note, beat=on, length_beats=off - on) for on, off, note in spans if on < self.beats[-1] - 1e-6
        )


def read_head(path: Path, chart: Chart, lead_in_beats: float) -> tuple[tuple[BeatNote, ...], tuple[BeatNote, ...]]:
    """The melody, and the harmony part if a second track holds one."""
    tracks = [track for track in read_midi(path).tracks if track.channel != DRUM_CHANNEL]
    if not tracks:
        raise InputError(f"{path}: there is no melody in it.")
    tracks.sort(key=lambda track: _head_rank(track.name.lower()))
    ruler = _Ruler(chart)
    melody, *others = (ruler.in_beats(track.beat_notes, lead_in_beats) for track in tracks[:2])
    # A second track may be the band's: it is a harmony part if it says so, or is the only other and names no part.
    second = tracks[1].name.lower() if others else ""
    written = "harmony" in second or (len(tracks) == 2 and not any(part in second for part in (*RHYTHM_PARTS, "chord")))
    return melody, others[0] if written else ()


def _head_rank(name: str) -> int:
    return 1 if "harmony" in name else 0 if any(word in name for word in ("melody", "head", "lead")) else 2


def write_head(path: Path, chart: Chart) -> int:
    """Returns the beats before the chorus: whole bars, so that the bar lines are right in an editor."""
    ruler, meter = _Ruler(chart), chart.bars[0].meter
    lead_in_beats = ceil(max(-chart.melody[0].beat, 0) / meter.beats) * meter.beats
    pace = chart.tempo_bpm * meter.quarters_per_beat

    def seconds(beat: float) -> float:
        return (ruler.quarter_at(beat) - ruler.quarter_at(-lead_in_beats)) * 60 / pace

    notes = [Note(seconds(n.beat), seconds(n.end_beat) - seconds(n.beat), n.pitch, n.velocity) for n in chart.melody]
    marks = [TempoMark(0, pace, meter)]
    for beat, before, bar in zip(ruler.beats[1:], chart.bars, chart.bars[1:], strict=False):
        marks += [TempoMark(seconds(beat), pace, bar.meter)] if bar.meter != before.meter else []
    write_midi(path, [MidiTrack("melody", 1, DEFAULT_PARTS["head"].program, notes)], marks)
    return lead_in_beats


def read_rhythm(path: Path, chart: Chart) -> tuple[dict[str, tuple[BeatNote, ...]], dict[str, int]]:
    """Each part's notes for one chorus, and its program. A shorter sequence goes round until the chorus is full."""
    tracks = _cast(path, read_midi(path).tracks)
    ruler = _Ruler(chart)
    notes = {name: ruler.in_beats(track.beat_notes) for name, track in tracks.items()}
    last = max((note.beat for part in notes.values() for note in part), default=None)
    if last is None:
        raise InputError(f"{path}: there are no notes within the {len(chart.bars)} bars of a chorus.")
    bars = bisect_right(ruler.beats, last)
    if len(chart.bars) % bars == 0 and len({bar.meter for bar in chart.bars}) == 1:
        notes = {
            name: tuple(replace(note, beat=start + note.beat) for start in ruler.beats[:-1:bars] for note in part)
            for name, part in notes.items()
        }
    return notes, {name: track.program for name, track in tracks.items()}


def _cast(path: Path, tracks: list[MidiTrack]) -> dict[str, MidiTrack]:
    """Which part each track is: by its channel, name or instrument, or else the first that is free."""
    cast: dict[str, MidiTrack] = {}
    spare = []
    for track in tracks:
        named = [name for name in RHYTHM_PARTS[::-1] if name.rstrip("s") in track.name.lower()]
        named = named if sum(other.name == track.name for other in tracks) == 1 else []
        family = [name for name, programs in FAMILIES.items() if track.program in programs]
        name = "drums" if track.channel == DRUM_CHANNEL else [*named, *family, "piano"][0]
        if name not in cast:
            cast[name] = track
        elif name == "drums" or cast[name].program == track.program:  # Two hands, or a kit split over tracks.
            both = sorted((*cast[name].beat_notes, *track.beat_notes), key=lambda note: note.beat)
            cast[name] = replace(cast[name], beat_notes=both)
        else:
            spare.append(track)
    free = [name for name in RHYTHM_PARTS[:-1] if name not in cast]
    if len(spare) > len(free):
        raise InputError(f"{path}: a rhythm sequence has drums and at most four other parts. Take the rest out.")
    return cast | dict(zip(free, spare, strict=False))
