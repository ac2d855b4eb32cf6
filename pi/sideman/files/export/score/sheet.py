"""One part of a recording as a MusicXML lead sheet."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from statistics import median
from xml.etree.ElementTree import Element, indent, tostring

from sideman.errors import InputError
from sideman.files.export.score.measure import DIVISIONS, add, direction, music, printable
from sideman.files.export.score.note_values import bar_values
from sideman.files.export.score.rhythm import TICKS, Beats, Transcription, transcribe
from sideman.files.recording import RecordedBar, Recording, read_recording
from sideman.files.storage import store
from sideman.music.chart import Bar, Change
from sideman.music.harmony.analysis import analyse
from sideman.music.harmony.chord import NO_CHORD
from sideman.music.harmony.home_key import estimate_key
from sideman.music.harmony.key import Key
from sideman.music.harmony.meaning import Meaning, meaning_in
from sideman.music.harmony.spelling import spell
from sideman.music.harmony.transpose import HORNS, transpose_chord
from sideman.music.notes import Note

SCORE = "performance.musicxml"
LINES = ("soloist", "xylophone", "human", "head", "bass")  # The first that played is written, unless one is asked for.
PROLOGUE = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 '
    'Partwise//EN" "http://www.musicxml.org/dtds/partwise.dtd">\n<score-partwise version="4.0">\n'
)
CLEFS = ((62, "G", 2, 0), (52, "G", 2, -1), (45, "F", 4, 0), (0, "F", 4, -1))  # By the line's middle pitch, from.
HORN_MIDDLE = 72  # A horn's part is put in the octave that brings it nearest to the middle of the treble staff.
LETTERS_UP = {0: 0, 2: 1, 3: 2, 5: 3, 7: 4, 9: 5}  # By a horn's semitones.
BARS_IN_A_SYSTEM = 4
EARLY_BEATS = 0.25  # A note that is no further ahead of the first bar is on its downbeat.
ASIDES = ("count-in", "intro", "interlude", "coda", "final")
TURN_WORDS = {"call": "Human", "answer": "Sideman", "solo": "Sideman", "rest": "Human", "final": "Last chord"}


def render_score(folder: Path, part: str | None = None, horn: str = "C") -> Path:
    recording = read_recording(folder)
    lines = [line for line in LINES if line in recording.tracks]
    if not recording.bars:
        raise InputError(f"{folder} is free playing, with no bars or chords to write. Use performance.mid instead.")
    if not lines or (part and part not in lines):
        others = f" Choose with --part from: {', '.join(lines)}." if lines else ""
        raise InputError(f"{folder}: there is no {part or 'melodic'} part in this recording.{others}")
    part = part or lines[0]
    recording = _with_count_in(recording, recording.tracks[part])
    write_sheet(folder / SCORE, recording, part, transcribe(recording.tracks[part], Beats(recording.bars)), horn)
    return folder / SCORE


def _with_count_in(recording: Recording, line: list[Note]) -> Recording:
    """With its last bar too, if a pickup was played in it."""
    first = recording.bars[0]
    start_s, early_s = first.start_s - first.duration_s, EARLY_BEATS * first.duration_s / first.bar.meter.beats
    if not any(start_s <= note.onset_s < first.start_s - early_s for note in line):
        return recording
    silent = Bar((Change(0, NO_CHORD),), first.bar.meter)
    count_in = replace(first, start_s=start_s, bar=silent, number=-1, turn="count-in")
    return replace(recording, bars=[count_in, *recording.bars])


def write_sheet(path: Path, recording: Recording, part: str, line: Transcription, horn: str = "C") -> None:
    store.write_bytes(path, sheet_text(recording, part, line, horn).encode())


def sheet_text(recording: Recording, part: str, line: Transcription, horn: str = "C") -> str:
    return "".join(_Sheet(recording, part, line, HORNS[horn]).text())


class _Sheet:
    def __init__(self, recording: Recording, part: str, heard: Transcription, semitones: int) -> None:
        self._recording, self._part = recording, part
        self._beats = Beats(recording.bars)
        middle = median([note.pitch for note in heard.notes] or [HORN_MIDDLE])
        self._up = semitones and semitones + 12 * min(max(round((HORN_MIDDLE - middle - semitones) / 12), -1), 1)
        self._clef = next(clef for lowest, *clef in CLEFS if middle + self._up >= lowest or self._up)
        self._line = Transcription([replace(note, pitch=note.pitch + self._up) for note in heard.notes], heard.grids)
        self._written: dict[int, Bar] = {}  # By bar.
        self._meanings: dict[int, tuple[Meaning, ...]] = {}

    def text(self) -> Iterator[str]:
        """A bar at a time, so that a long night is never one tree in memory."""
        yield PROLOGUE
        heading = Element("heading")
        add(add(heading, "work"), "work-title", printable(self._recording.title))
        add(add(add(heading, "identification"), "encoding"), "software", "Sideman")
        entry = add(add(heading, "part-list"), "score-part", id="P1")
        add(entry, "part-name", self._part.capitalize())
        add(add(entry, "score-instrument", id="I1"), "instrument-name", self._part.capitalize())
        add(add(entry, "midi-instrument", id="I1"), "midi-program", self._recording.parts[self._part].program + 1)
        yield from map(_text, heading)
        yield '<part id="P1">\n'
        yield from map(_text, self._measures())
        yield "</part>\n</score-partwise>\n"

    def _transposed(self, bar: Bar, key: Key) -> Bar:
        fifths = key.fifths - Key((key.tonic - self._up) % 12, key.minor).fifths
        return Bar(tuple(Change(c.beat, transpose_chord(c.chord, self._up, fifths)) for c in bar.changes), bar.meter)

    def _choruses(self) -> list[tuple[list[int], Key]]:
        """The bars and written key of each chorus, from the first in which the part plays to the last."""
        bars, starts = self._recording.bars, self._beats.starts
        runs = [list(run) for _, run in groupby(range(len(bars)), lambda i: (bars[i].chorus, bars[i].turn in ASIDES))]
        form = next((run for run in runs if bars[run[0]].turn not in ASIDES), runs[0])
        home = self._recording.key or estimate_key([bars[i].bar for i in form])
        keys = (Key((home.tonic + _moved(bars[form[0]], bars[run[0]]) + self._up) % 12, home.minor) for run in runs)
        choruses = zip(runs, keys, strict=True)
        notes = self._line.notes
        first, last = (notes[0].start / TICKS, notes[-1].end / TICKS) if notes else (0, starts[-1])
        return [(run, key) for run, key in choruses if starts[run[-1] + 1] > first and starts[run[0]] < last]

    def _measures(self) -> Iterator[Element]:
        before: RecordedBar | None = None
        signature, marked_bpm = None, 0.0
        choruses = self._choruses()
        top, notes = choruses[0][0], self._line.notes
        only_a_pickup = bool(notes) and len(choruses) > 1 and notes[0].start >= self._beats.starts[top[-1]] * TICKS
        for run, key in choruses:
            self._written |= {i: self._transposed(self._recording.bars[i].bar, key) for i in run}
            self._meanings |= zip(run, analyse([self._written[i] for i in run], key), strict=True)
            for place, i in enumerate(run):
                if only_a_pickup and i < top[-1]:
                    continue
                bar = self._recording.bars[i]
                measure = Element("measure", number=str(bar.number + 1))
                if before and place % BARS_IN_A_SYSTEM == 0 and bar.turn != "final":
                    add(measure, "print", new_system="yes")
                if signature != (signature := (key, bar.bar.meter)):
                    self._attributes(measure, key, bar, opening=before is None)
                if place == 0 and bar.turn not in ASIDES and self._recording.bars[-1].chorus:
                    direction(measure, "rehearsal", f"Ch. {bar.chorus + 1}")
                elif bar.bar.section:
                    direction(measure, "rehearsal", printable(bar.bar.section))
                tempo_bpm = 60 * bar.bar.meter.beats / bar.duration_s
                if not before or (place == 0 and bar.turn != "final" and abs(tempo_bpm - marked_bpm) > 2):
                    _tempo_mark(measure, bar, marked_bpm := tempo_bpm)
                if _swings(bar) != (before is not None and _swings(before)) and bar.turn != "final":
                    direction(measure, "words", "Swing" if _swings(bar) else "Straight")
                if self._recording.tracks and (not before or before.turn != bar.turn):
                    direction(measure, "words", printable(TURN_WORDS.get(bar.turn, bar.turn.capitalize())), "below")
                self._fill(measure, i, key)
                if i == run[-1]:
                    style = "light-heavy" if run is choruses[-1][0] else "light-light"
                    add(add(measure, "barline", location="right"), "bar-style", style)
                before = bar
                yield measure

    def _attributes(self, measure: Element, key: Key, bar: RecordedBar, opening: bool) -> None:
        attributes = add(measure, "attributes")
        add(attributes, "divisions", DIVISIONS)
        add(attributes, "key", children={"fifths": key.fifths, "mode": "minor" if key.minor else "major"})
        add(attributes, "time", children={"beats": bar.bar.meter.count, "beat-type": bar.bar.meter.unit})
        if opening:
            add(attributes, "clef", children=dict(zip(("sign", "line", "clef-octave-change"), self._clef, strict=True)))
        if opening and self._up:
            octaves, semitones = divmod(self._up, 12)
            down = {"diatonic": -LETTERS_UP[semitones], "chromatic": -semitones, "octave-change": -octaves}
            add(attributes, "transpose", children=down)

    def _fill(self, measure: Element, index: int, key: Key) -> None:
        bar = self._written[index]
        first, last = (beat * TICKS for beat in self._beats.starts[index : index + 2])
        notes = self._line.notes
        inside = range(bisect_right(notes, first, key=lambda n: n.end), bisect_left(notes, last, key=lambda n: n.start))
        names = {}
        for i in inside:
            # Spelt by the chord under its start, so that both ends of a tie agree.
            home = bisect_right(self._beats.starts, notes[i].start / TICKS) - 1
            beat = notes[i].start / TICKS - self._beats.starts[home]
            meaning = meaning_in(self._written[home], self._meanings[home], beat)
            names[notes[i]] = spell(notes[i].pitch, meaning, key, notes[i + 1].pitch if i + 1 < len(notes) else None)
        music(measure, bar, bar_values([notes[i] for i in inside], first, bar.meter, self._line.grids), names, key)


def _moved(top: RecordedBar, bar: RecordedBar) -> int:
    """Semitones from one chorus's key to another's. Version 1 did not say, but its choruses all began alike."""
    if top.semitones is not None and bar.semitones is not None:
        return bar.semitones - top.semitones
    old, new = top.bar.changes[0].chord.root, bar.bar.changes[0].chord.root
    return 0 if old is None or new is None or bar.turn in ASIDES else new - old


def _swings(bar: RecordedBar) -> bool:
    return bar.offbeat > 0.5 and not bar.bar.meter.compound


def _tempo_mark(measure: Element, bar: RecordedBar, tempo_bpm: float) -> None:
    meter = bar.bar.meter
    mark = direction(measure, "metronome")
    add(mark, "beat-unit", {4: "quarter", 8: "eighth"}.get(max(meter.unit // (1 + meter.compound), 4), "16th"))
    if meter.compound:
        add(mark, "beat-unit-dot")
    add(mark, "per-minute", round(tempo_bpm))
    add(measure[-1], "sound", tempo=f"{tempo_bpm * meter.quarters_per_beat:.1f}")


def _text(element: Element) -> str:
    indent(element, " ")
    return tostring(element, encoding="unicode") + "\n"
