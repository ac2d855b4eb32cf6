"""One part of a MusicXML score, measure by measure, at concert pitch."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from xml.etree.ElementTree import Element

from sideman.errors import InputError
from sideman.files.charts.musicxml_chords import BAR_REPEATS, number, read_harmony
from sideman.files.charts.musicxml_signs import SignReader
from sideman.files.charts.played import SLACK
from sideman.files.charts.written import (
    COMMON_TIME,
    WrittenBar,
    WrittenNote,
    check_length,
    one_line,
    parse_meter,
)
from sideman.music.chart import Change
from sideman.music.harmony.chord import Chord
from sideman.music.harmony.transpose import transpose_chord
from sideman.music.meter import Meter
from sideman.music.notes import LETTERS

MOST_ELEMENTS = 2000
CHORD_GRID = 12  # Parts of a beat. An editor's offsets can be finer than anyone means.


@dataclass(slots=True)
class ScorePart:
    bars: list[WrittenBar] = field(default_factory=list)
    tonic: int | None = None  # Of the major key with the first signature.
    minor: bool = False


def read_part(measures: list[Element]) -> ScorePart:
    check_length(len(measures))
    part = _read(measures, COMMON_TIME)
    [(usual, _)] = Counter(bar.short_quarters for bar in part.bars).most_common(1)
    if usual and (2 * usual) % 1 == 0 and all(measure.find("attributes/time/beats") is None for measure in measures):
        # With no time signature, the bars' own length gives the meter.
        part = _read(measures, Meter(int(usual), 4) if usual % 1 == 0 else Meter(int(2 * usual), 8))
    _fill_short_runs(part.bars)
    return part


def _read(measures: list[Element], meter: Meter) -> ScorePart:
    reader = _Reader(meter, _melody_voice(measures))
    for count, measure in enumerate(measures, 1):
        name = one_line(measure.get("number", ""))[:10] or str(count)
        try:
            reader.read_measure(measure, name)
        except InputError as error:
            raise InputError(f"bar {name}: {error}") from error
    reader.signs.finish()
    return reader.part


def _melody_voice(measures: list[Element]) -> tuple[str, str]:
    """The top staff that has notes, and its first voice that has a fair share of them."""
    notes = (note for measure in measures for note in measure.findall("note") if is_melodic(note))
    counts = Counter(_voice_of(note) for note in notes if note.find("chord") is None)
    voices = sorted(counts, key=lambda voice: [name.zfill(3) for name in voice])
    top = [voice for voice in voices if voice[0] == voices[0][0]]
    return next((voice for voice in top if 4 * counts[voice] >= max(map(counts.__getitem__, top))), ("1", "1"))


def is_melodic(note: Element) -> bool:
    return note.find("pitch") is not None and note.find("cue") is None and note.findtext("notehead") != "slash"


def _voice_of(note: Element) -> tuple[str, str]:
    return note.findtext("staff", "1").strip(), note.findtext("voice", "1").strip()


def _fill_short_runs(bars: list[WrittenBar]) -> None:
    """Two short bars may be the halves of one. Three alike in a row are whole bars that lack their rests."""
    for quarters, run in groupby(bars, lambda bar: bar.short_quarters):
        if quarters and len(alike := list(run)) > 2:
            for bar in alike:
                bar.short_quarters = None


class _Reader:
    def __init__(self, meter: Meter, voice: tuple[str, str]) -> None:
        self.part, self.bar = ScorePart(), WrittenBar(meter=meter)
        self.signs = SignReader(self.part.bars)
        self.divisions, self.semitones = 1.0, 0
        self.voice, self.in_voice = voice, False  # The melody's staff and voice, and whether the last note was in it.
        self.at = self.last_onset = 0.0  # In quarters from the bar line.
        self.chords: list[tuple[float, Chord]] = []
        self.notes: list[WrittenNote] = []
        self.slashes: list[tuple[float, bool]] = []  # Rhythm slashes: when, and whether tied to the one before.
        self.slash_style = ""  # "beats" or "rhythm", while every note is drawn as a slash.
        self.repeated_bars = 0  # How many bars the repeat signs stand for, while they last.

    def read_measure(self, measure: Element, name: str) -> None:
        bar = self.bar = WrittenBar(name, self.bar.meter, quarters_per_minute=self.bar.quarters_per_minute)
        self.at = longest = 0.0
        self.notes, self.slashes = [], []
        if len(measure) > MOST_ELEMENTS:
            raise InputError(f"more than the limit of {MOST_ELEMENTS:,} notes and marks in a bar.")
        for element in measure:
            match element.tag:
                case "note":
                    self._note(element)
                case "backup":
                    self.at = max(self.at - self._quarters(element, "duration"), 0.0)
                case "forward":
                    self.at += self._quarters(element, "duration")
                case "harmony" if element.get("type") != "alternate" and (chord := read_harmony(element)):
                    at = self.at + self._quarters(element, "offset")
                    self.chords.append((at, transpose_chord(chord, self.semitones)))
                case "harmony" if self.part.bars and any(kind.get("text") in BAR_REPEATS for kind in element):
                    bar.copies = 1
                case "attributes":
                    self._attributes(element)
                case "barline":
                    self.signs.read_barline(bar, element)
                case "direction" | "sound":
                    self.signs.read_direction(bar, element)
            longest = max(longest, self.at)
        full = bar.meter.beats * bar.meter.quarters_per_beat
        bar.short_quarters = longest if SLACK < longest < full - SLACK else None
        bar.notes = [note for note in self.notes if note.quarter < full - SLACK]
        self._place_chords(bar.short_quarters or full)
        self._place_kicks()
        if 0 < self.repeated_bars <= len(self.part.bars):
            source = self.part.bars[-self.repeated_bars]
            bar.notes, bar.copies = bar.notes or source.notes, self.repeated_bars
        bar.copies = 0 if bar.changes else bar.copies
        self.part.bars.append(bar)

    def _place_kicks(self) -> None:
        """Slashes with stems are hits, unless they only mark each beat."""
        bar, unit = self.bar, self.bar.meter.quarters_per_beat
        beats = sorted({round(at / unit * CHORD_GRID) / CHORD_GRID for at, tied in self.slashes if not tied})
        if self.slashes and beats != list(range(bar.meter.beats)):
            bar.kicks = tuple(beat for beat in beats if beat < bar.meter.beats)
            bar.silent = not bar.kicks
        elif not self.slashes and self.slash_style == "rhythm" and not self.repeated_bars:
            bar.silent = True

    def _quarters(self, element: Element, child: str) -> float:
        return number(element.findtext(child)) / self.divisions

    def _note(self, note: Element) -> None:
        if note.find("grace") is not None:
            return
        length = max(self._quarters(note, "duration"), 0.0)
        stacked = note.find("chord") is not None
        if not stacked:
            self.last_onset, self.at = self.at, self.at + length
        if not length or note.find("rest") is not None:
            return
        tied = any(tie.get("type") == "stop" for tie in (*note.findall("tie"), *note.iter("tied")))
        if not stacked or note.find("voice") is not None:
            self.in_voice = _voice_of(note) == self.voice
        drawn_as_slash = self.slash_style and (self.in_voice or not self.notes)
        if drawn_as_slash or note.findtext("notehead") == "slash":
            if self.slash_style != "beats" and note.findtext("stem") != "none":
                self.slashes.append((self.last_onset, tied))
            return
        if (pitch := note.find("pitch")) is None or note.find("cue") is not None:
            return
        step = pitch.findtext("step", "").strip().upper()
        if step not in LETTERS:
            raise InputError(f'"{step[:20]}" is not the name of a note.')
        octave, alter = number(pitch.findtext("octave"), 4), number(pitch.findtext("alter"))
        sounding = round(LETTERS[step] + alter + 12 * (octave + 1)) + self.semitones
        if not 0 <= sounding <= 127:
            raise InputError(f"{step}{octave:g} is out of any instrument's range.")
        if self.in_voice:
            written, notes = WrittenNote(self.last_onset, length, sounding, tied), self.notes
            if not notes or written.quarter > notes[-1].quarter + SLACK:
                notes.append(written)
            elif stacked and sounding > notes[-1].pitch:
                notes[-1] = written

    def _place_chords(self, length: float) -> None:
        """Chords written at one moment share the time until the next. One offset past the bar waits for the next."""
        unit = self.bar.meter.quarters_per_beat
        moments: dict[int, list[Chord]] = {}
        end, later = round(length / unit * CHORD_GRID), []
        for at, chord in self.chords:
            tick = max(round(at / unit * CHORD_GRID), 0)
            if tick >= end:
                later.append((min(at - length, length / 2), chord))
            elif chord not in moments.setdefault(tick, [])[-1:]:
                moments[tick].append(chord)
        ticks, placed = sorted(moments), {}
        for tick, following in zip(ticks, [*ticks[1:], end], strict=False):
            for place, chord in enumerate(moments[tick]):
                placed[tick + (following - tick) * place // len(moments[tick])] = chord
        self.bar.changes = [Change(tick / CHORD_GRID, chord) for tick, chord in placed.items()]
        self.chords = later[-CHORD_GRID:]

    def _attributes(self, attributes: Element) -> None:
        self.divisions = number(attributes.findtext("divisions"), self.divisions)
        if self.divisions < SLACK:
            raise InputError("a quarter note has no divisions. Export the score again.")
        if count := attributes.findtext("time/beats"):
            self.bar.meter = parse_meter(f"{count}/{attributes.findtext('time/beat-type')}")
        if (transpose := attributes.find("transpose")) is not None:
            octaves = number(transpose.findtext("octave-change"))
            self.semitones = round(number(transpose.findtext("chromatic")) + 12 * octaves)
        for slash in attributes.findall("measure-style/slash"):
            stems = "rhythm" if slash.get("use-stems") == "yes" else "beats"
            self.slash_style = stems if slash.get("type") == "start" else ""
        for repeat in attributes.findall("measure-style/measure-repeat"):
            self.repeated_bars = round(number(repeat.text, 1)) if repeat.get("type") == "start" else 0
        if (fifths := attributes.findtext("key/fifths")) and self.part.tonic is None:
            self.part.tonic = (7 * round(number(fifths)) + self.semitones) % 12
            self.part.minor = attributes.findtext("key/mode") == "minor"
