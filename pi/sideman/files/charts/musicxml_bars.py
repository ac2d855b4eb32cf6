"""One part of a MusicXML score, measure by measure, at concert pitch."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise
from xml.etree.ElementTree import Element

from sideman.errors import InputError
from sideman.files.charts.musicxml_chords import number, read_harmony
from sideman.files.charts.unroll import SLACK
from sideman.files.charts.written import (
    CODA,
    INTRO,
    Jump,
    WrittenBar,
    WrittenNote,
    check_length,
    jump_in,
    one_line,
    parse_meter,
)
from sideman.music.chart import Change
from sideman.music.harmony.chord import Chord
from sideman.music.harmony.transpose import transpose_chord
from sideman.music.meter import Meter
from sideman.music.notes import LETTERS
from sideman.music.style import names_style

QUARTERS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
MOST_ELEMENTS = 2000
CHORD_GRID = 12  # Parts of a beat. An editor's offsets can be finer than anyone means.


@dataclass(slots=True)
class Part:
    bars: list[WrittenBar] = field(default_factory=list)
    tonic: int | None = None  # Of the major key with the first signature.
    minor: bool = False
    quarters_per_minute: float = 0.0
    style: str = ""


def read_part(measures: list[Element]) -> Part:
    check_length(len(measures))
    part = _read(measures, Meter())
    [(usual, _)] = Counter(bar.short_quarters for bar in part.bars).most_common(1)
    if usual and (2 * usual) % 1 == 0 and all(measure.find("attributes/time/beats") is None for measure in measures):
        # With no time signature, the bars' own length gives the meter.
        return _read(measures, Meter(int(usual), 4) if usual % 1 == 0 else Meter(int(2 * usual), 8))
    return part


def _read(measures: list[Element], meter: Meter) -> Part:
    reader = _Reader(meter)
    for count, measure in enumerate(measures, 1):
        name = one_line(measure.get("number", ""))[:10] or str(count)
        try:
            reader.read_measure(measure, name)
        except InputError as error:
            raise InputError(f"bar {name}: {error}") from error
    return reader.finish()


class _Reader:
    def __init__(self, meter: Meter) -> None:
        self.part, self.bar = Part(), WrittenBar(meter=meter)
        self.divisions, self.semitones = 1.0, 0
        self.voice: str | None = None  # The first to have a note carries the melody.
        self.at = self.last_onset = 0.0  # In quarters from the bar line.
        self.chords: list[tuple[float, Chord]] = []
        self.coda_signs: list[WrittenBar] = []

    def read_measure(self, measure: Element, name: str) -> None:
        bar = self.bar = WrittenBar(name, self.bar.meter)
        self.at = longest = 0.0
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
                case "attributes":
                    self._attributes(element)
                case "barline":
                    self._barline(element)
                case "direction" | "sound":
                    self._direction(element)
            longest = max(longest, self.at)
        full = bar.meter.beats * bar.meter.quarters_per_beat
        bar.short_quarters = longest if SLACK < longest < full - SLACK else None
        bar.notes = [note for note in bar.notes if note.quarter < full - SLACK]
        self._place_chords(bar.short_quarters or full)
        self.part.bars.append(bar)

    def _quarters(self, element: Element, child: str) -> float:
        return number(element.findtext(child)) / self.divisions

    def _note(self, note: Element) -> None:
        if note.find("grace") is not None:
            return
        length = max(self._quarters(note, "duration"), 0.0)
        stacked = note.find("chord") is not None
        if not stacked:
            self.last_onset, self.at = self.at, self.at + length
        pitch = note.find("pitch")
        if pitch is None or not length or note.find("cue") is not None or note.findtext("notehead") == "slash":
            return
        voice = note.findtext("voice") or (self.voice if stacked else None) or "1"
        self.voice = self.voice or voice
        step = pitch.findtext("step", "").strip().upper()
        if step not in LETTERS:
            raise InputError(f'"{step[:20]}" is not the name of a note.')
        octave, alter = number(pitch.findtext("octave"), 4), number(pitch.findtext("alter"))
        sounding = round(LETTERS[step] + alter + 12 * (octave + 1)) + self.semitones
        if not 0 <= sounding <= 127:
            raise InputError(f"{step}{octave:g} is out of any instrument's range.")
        if voice == self.voice:
            tied = any(tie.get("type") == "stop" for tie in (*note.findall("tie"), *note.iter("tied")))
            written, notes = WrittenNote(self.last_onset, length, sounding, tied), self.bar.notes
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
        if (fifths := attributes.findtext("key/fifths")) and self.part.tonic is None:
            self.part.tonic = (7 * round(number(fifths)) + self.semitones) % 12
            self.part.minor = attributes.findtext("key/mode") == "minor"

    def _barline(self, barline: Element) -> None:
        bar, left = self.bar, barline.get("location") == "left"
        before = self.part.bars[-1] if left and self.part.bars else bar
        for repeat in barline.findall("repeat"):
            if repeat.get("direction") == "forward":
                bar.opens = True
            else:
                before.closes = before.double_bar = True
                before.times = max(round(number(repeat.get("times"))), 0)
        for ending in barline.findall("ending[@type='start']"):
            bar.endings = frozenset(map(int, re.findall(r"[1-9][0-9]?", ending.get("number", "")[:100])))
        if not left and barline.findtext("bar-style") in ("light-light", "light-heavy"):
            bar.double_bar = True
        self._direction(barline)

    def _direction(self, direction: Element) -> None:
        bar, part = self.bar, self.part
        words = one_line(" ".join(text.text or "" for text in direction.iter("words")))
        sound = {name: value for element in direction.iter("sound") for name, value in element.attrib.items()}
        bar.segno |= "segno" in sound or (any(True for _ in direction.iter("segno")) and not jump_in(words))
        bar.fine |= "fine" in sound or words.lower().rstrip(".") == "fine"
        if "dacapo" in sound or "dalsegno" in sound or (re.match(r"(?i)d\.? ?[cs]\b|dal? ", words) and jump_in(words)):
            bar.jump = jump_in(words) or bar.jump or Jump("dalsegno" in sound)
        elif "tocoda" in sound or re.match(r"(?i)(to|al) coda", words):
            bar.to_coda = True
        elif "coda" in sound or words.lower() == "coda" or any(True for _ in direction.iter("coda")):
            self.coda_signs.append(bar)
        for rehearsal in direction.iter("rehearsal"):
            mark = re.sub(r"[^\w' -]", "", one_line(rehearsal.text or "")).strip()
            bar.section = f"Part {mark}" if mark[:1].isdigit() else mark  # In a typed chart, [1] is an ending.
        if INTRO.fullmatch(words):
            bar.section = "Intro"
        if not part.style and len(part.bars) < 2 and names_style(words):
            part.style = words
        part.quarters_per_minute = part.quarters_per_minute or number(sound.get("tempo")) or _metronome(direction)

    def finish(self) -> Part:
        bars = self.part.bars
        _renumber_endings(bars)
        signs = [bar for bar in self.coda_signs if not bar.to_coda]
        if signs and (signs[0] is not signs[-1] or any(bar.to_coda for bar in bars)):
            signs[-1].coda = True
            for bar in signs:
                bar.to_coda = not bar.coda
        else:
            for bar in bars[1:]:
                bar.coda = bool(CODA.fullmatch(bar.section)) and any(other.to_coda for other in bars)
        if not any(bar.segno for bar in bars):
            self.part.bars = [replace(bar, jump=None) if bar.jump and bar.jump.to_segno else bar for bar in bars]
        return self.part


def _renumber_endings(bars: list[WrittenBar]) -> None:
    """Some editors give both endings of a repeat the same number."""
    brackets = [index for index, bar in enumerate(bars) if bar.endings]
    for first, second in pairwise(brackets):
        if bars[first].endings == bars[second].endings and bars[second - 1].closes and not bars[second].opens:
            bars[first].endings, bars[second].endings = frozenset({1}), frozenset({2})


def _metronome(direction: Element) -> float:
    for mark in direction.iter("metronome"):
        if found := re.search(r"[0-9]{2,3}", mark.findtext("per-minute", "")):
            dotted = 1.5 if mark.find("beat-unit-dot") is not None else 1
            return int(found[0]) * QUARTERS.get(mark.findtext("beat-unit", ""), 1) * dotted
    return 0.0
