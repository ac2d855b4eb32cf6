"""The harmonic analysis against real melodies and the keys of real charts, and its speed."""

from collections import Counter
from dataclasses import replace
from statistics import median
from time import process_time
from zlib import crc32

from fitting.corpus import corpus_folder
from fitting.home_key import lead_sheets
from sideman.files.charts.formats import open_book
from sideman.music.chart import Chart
from sideman.music.harmony.analysis import HELD_BEATS, analyse, meaning_over
from sideman.music.harmony.cadence import final_chord
from tests.benchmarks.figure import Figure

HALVES = {"the half that the rules were chosen on": (0,), "the other half": (1,), "all": (0, 1)}


def half(chart):
    return crc32(chart.title.encode()) % 2


def run():
    jazz = [c for c in open_book(corpus_folder() / "charts/ireal/jazz1460.txt").read_all() if isinstance(c, Chart)]
    times_ms = []
    for chart in (chart for chart in jazz if len(chart.bars) == 32):
        started_s = process_time()
        analyse(chart.bars)
        times_ms.append(1000 * (process_time() - started_s))
    took = f"median {median(times_ms):.1f} ms, the first {times_ms[0]:.1f} ms"
    yield Figure("Analysis of 32 bars, key hidden", took, "", "5 ms", median(times_ms) < 5)

    tally = Counter()
    for chart in lead_sheets():
        meaning_at = meaning_over(chart.bars, analyse(chart.bars, chart.key))
        for note in chart.melody:
            if note.length_beats >= HELD_BEATS and note.beat >= 0 and (meaning := meaning_at(note.beat + 0.5)).fits:
                tally["notes", half(chart)] += 1
                tally["fits", half(chart)] += note.pitch % 12 in meaning.fits
                tally["scale", half(chart)] += note.pitch % 12 in meaning.chord.scale
    for chart in jazz:
        tally["charts", half(chart)] += 1
        tally["hidden", half(chart)] += final_chord(replace(chart, key=None)).root == chart.key.tonic
        tally["known", half(chart)] += final_chord(chart).root == chart.key.tonic
    for name, halves in HALVES.items():
        fits, scale, notes, hidden, known, charts = (
            sum(tally[what, each] for each in halves)
            for what in ("fits", "scale", "notes", "hidden", "known", "charts")
        )
        beside = f"GenJam's scales {scale / notes:.1%}"
        yield Figure(f"Long melody notes that fit, {name}", f"{fits / notes:.1%}", beside, "98%", fits >= 0.98 * notes)
        at_home, beside = hidden / charts, f"key known {known / charts:.1%}"
        yield Figure(f"Final chords on the tonic, key hidden, {name}", f"{at_home:.1%}", beside, "92%", at_home >= 0.92)
