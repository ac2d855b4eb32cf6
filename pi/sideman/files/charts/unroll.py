"""Written bars made into a chart."""

from collections.abc import Sequence
from dataclasses import replace

from sideman.errors import InputError
from sideman.files.charts.repeats import route
from sideman.files.charts.written import CODA, INTRO, MOST_CHORDS, WrittenBar
from sideman.music.chart import Bar, Change, Chart
from sideman.music.harmony.chord import NO_CHORD
from sideman.music.notes import BeatNote
from sideman.music.style import tempo_for

MOST_NOTES = 100_000
SLACK = 1e-3


def unroll(written: Sequence[WrittenBar], title: str, style: str = "", tempo_bpm: float | None = None) -> Chart:
    if not written:
        raise InputError("bar 1: the chart is empty: it has no chords and no bars.")
    way = route(written)
    if sum(len(written[index].notes) for index in (*way.intro, *way.chorus, *way.coda)) > MOST_NOTES:
        raise InputError(f"bar {written[-1].number}: the melody is longer than the limit of {MOST_NOTES:,} notes.")
    page = _Page(written)
    page.play(way.intro)
    start, start_beat = len(page.bars), page.end_beat
    page.play(way.chorus[: way.coda_from])
    coda_from = way.coda_from and len(page.bars) - start
    page.play(way.chorus[way.coda_from :] if way.coda_from else [])
    end = len(page.bars)
    notes = [replace(note, beat=note.beat - start_beat) for note in page.notes] if start_beat else list(page.notes)
    page.play(way.coda)
    bars = [replace(bar, section="Tag") if CODA.fullmatch(bar.section) else bar for bar in page.bars[start:end]]
    if not bars:
        raise InputError(f"bar {written[0].number}: the repeats and jumps leave no bar to play.")
    if INTRO.fullmatch(bars[0].section) or (start and not bars[0].section):
        bars[0] = replace(bars[0], section="A")
    coda = page.bars[end:]
    return Chart(
        title,
        tuple(bars),
        tempo_bpm or tempo_for(style, bars[0].meter),
        style=style,
        intro=tuple(page.bars[:start]),
        coda=(replace(coda[0], section="Coda"), *coda[1:]) if coda else (),
        coda_from=coda_from,
        melody=tuple(note for note in notes if note.beat > -bars[0].meter.beats or not start),
    )


def add_note(line: list[BeatNote], note: BeatNote, tied: bool) -> None:
    if tied and line and line[-1].pitch == note.pitch and abs(line[-1].end_beat - note.beat) < SLACK:
        line[-1] = replace(line[-1], length_beats=note.end_beat - line[-1].beat)
    else:
        line.append(note)


class _Page:
    """The bars and notes so far, in the order of playing."""

    def __init__(self, written: Sequence[WrittenBar]) -> None:
        self.written = written
        self.bars: list[Bar] = []
        self.notes: list[BeatNote] = []
        self.end_beat = 0.0
        self.room_beats = 0.0  # What a short bar has left for the next to fill.
        self.sounding = NO_CHORD
        self.chords = 0
        self.copied: dict[int, Sequence[Change]] = {}

    def play(self, order: Sequence[int]) -> None:
        for index in order:
            bar = self.written[index]
            beats = bar.short_quarters / bar.meter.quarters_per_beat if bar.short_quarters else bar.meter.beats
            changes = self._copy(index) if bar.copies else bar.changes
            if bar.short_quarters and beats <= self.room_beats + SLACK:
                self._finish_last_bar(bar, beats)
            elif bar.short_quarters and index == 0 and len(self.written) > 1:
                if not self.bars:
                    self._add_notes(bar, -beats)
            else:
                opening = () if changes and changes[0].beat == 0 else (Change(0, self.sounding),)
                self.bars.append(Bar((*opening, *changes), bar.meter, bar.section))
                self._add_notes(bar, self.end_beat)
                self.end_beat += bar.meter.beats
                self.room_beats = bar.meter.beats - beats
            self.sounding = changes[-1].chord if changes else self.sounding
            self.chords += len(changes)
            if self.chords > MOST_CHORDS:
                raise InputError(f"bar {bar.number}: the chart has more than the limit of {MOST_CHORDS:,} chords.")

    def _finish_last_bar(self, bar: WrittenBar, beats: float) -> None:
        last = self.bars[-1]
        offset = last.meter.beats - self.room_beats
        later = (Change(offset + change.beat, change.chord) for change in bar.changes)
        self.bars[-1] = replace(last, changes=(*last.changes, *later))
        self._add_notes(bar, self.end_beat - self.room_beats)
        self.room_beats -= beats

    def _copy(self, index: int) -> Sequence[Change]:
        bar = self.written[index]
        if index not in self.copied:
            if len(self.bars) < bar.copies:
                raise InputError(f"bar {bar.number}: a bar repeat has nothing before it to repeat.")
            source = self.bars[-bar.copies].changes
            self.copied[index] = [change for change in source if change.beat < bar.meter.beats]
        return self.copied[index]

    def _add_notes(self, bar: WrittenBar, start_beat: float) -> None:
        unit = bar.meter.quarters_per_beat
        for note in bar.notes:
            played = BeatNote(start_beat + note.quarter / unit, note.length_quarters / unit, note.pitch)
            add_note(self.notes, played, note.tied)
