"""A tune's head and changes as a MusicXML lead sheet."""

from dataclasses import replace
from pathlib import Path

from sideman.files.export.score.rhythm import Beats, in_ticks
from sideman.files.export.score.sheet import write_sheet
from sideman.files.recording import RecordedBar, Recording
from sideman.music.chart import Bar, Change
from sideman.music.feel import offbeat_in
from sideman.music.harmony.chord import NO_CHORD
from sideman.music.harmony.home_key import key_of
from sideman.music.quantise import COMPOUND_GRIDS, BeatGrids, quantise
from sideman.music.tune import Tune


def write_lead_sheet(path: Path, tune: Tune, horn: str = "C") -> None:
    """One chorus, after a bar for its pickup if it has one."""
    chart, meter = tune.chart, tune.chart.bars[0].meter
    pickup = [Bar((Change(0, NO_CHORD),), meter)] * any(note.beat < 0 for note in chart.melody)
    offbeat = offbeat_in(meter, tune.feel, chart.tempo_bpm)
    bars = [
        RecordedBar(0.0, 60 * bar.meter.beats / chart.tempo_bpm, bar, number, 0, "head", offbeat)
        for number, bar in enumerate((*pickup, *chart.bars), -len(pickup))
    ]
    beats = Beats(bars)
    line = [replace(note, beat=note.beat + beats.starts[len(pickup)]) for note in chart.melody]
    written = quantise(
        line, lambda beat: BeatGrids(grids=COMPOUND_GRIDS) if beats.bar_of(beat).bar.meter.compound else BeatGrids()
    )
    recording = Recording(chart.title, {}, {"head": tune.part("head")}, bars, [], key_of(chart))
    write_sheet(path, recording, "head", in_ticks(written, beats), horn)
