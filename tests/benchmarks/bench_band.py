"""The band over real charts: what a bandleader would listen for, the last chord, and the cost."""

from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise
from time import process_time

from fitting.corpus import corpus_folder
from sideman.files.charts.formats import open_book
from sideman.music.chart import Chart
from sideman.music.harmony.cadence import final_chord
from sideman.music.style import plain_tune
from tests.bandstand import perform, slots_of
from tests.benchmarks.figure import Figure


def charts():
    book = open_book(corpus_folder() / "charts/ireal/jazz1460.txt")
    return [chart for chart in book.read_all() if isinstance(chart, Chart)]


def judge(slots, parts, tally):
    def count(what, good):
        tally[what] += bool(good)
        tally[what, "of"] += 1

    bass = parts.get("bass", [])
    under = {round(note.beat, 3): (before, note) for before, note in pairwise(bass)}
    walked = sum(note.beat % 1 == 0 for note in bass) > 0.9 * slots[-1].start_beat
    changes = [(slot.start_beat + change.beat, change.chord) for slot in slots for change in slot.bar.changes]
    changes = [next(same) for _, same in groupby(changes, lambda change: change[1])]
    struck = {}
    for note in parts.get("piano", []):
        struck.setdefault(note.beat, []).append(note.pitch)
    for (beat, chord), (end, _) in pairwise(changes[1:]):
        if chord.root is None or beat % 1:
            continue
        before, note = under.get(beat, (None, None))
        count("root", note and note.pitch % 12 == (chord.root if chord.bass is None else chord.bass))
        if walked and note:
            count("approach", abs(note.pitch - before.pitch) in (1, 2, 5, 7))
        heard = {pitch % 12 for at, pitches in struck.items() if beat - 0.5 <= at < end for pitch in pitches}
        guides = {(chord.root + tone) % 12 for tone in chord.tones if tone in (3, 4, 10, 11)}
        count("guides", guides <= heard)
    for before, after in pairwise(struck[at] for at in struck if at < slots[-1].start_beat):
        count("smooth", abs(max(before) - max(after)) <= 4)


def run():
    book = charts()
    tally, music_s, cpu_s = Counter(), 0.0, 0.0
    for seed, chart in enumerate(book):
        slots = slots_of(chart)
        started = process_time()
        parts = perform(plain_tune(chart), slots, seed)
        cpu_s += process_time() - started
        music_s += slots[-1].end_beat * 60 / chart.tempo_bpm
        judge(slots, parts, tally)
    yield Figure("iReal charts played for a chorus", f"{len(book)}")
    for what, label in {
        "root": "New chords with the root or slash note in the bass, on the beat",
        "approach": "Walking: new chords reached by a step, a fourth or a fifth",
        "guides": "Chords whose third and seventh the piano sounds",
        "smooth": "Piano chords whose top note moves a third or less",
    }.items():
        yield Figure(label, f"{tally[what] / tally[what, 'of']:.1%}")
    cost_ms = 1000 * cpu_s / music_s
    yield Figure("CPU for a second of music", f"{cost_ms:.2f} ms", target="2 ms", met=cost_ms <= 2)
    keyed = [chart for chart in book if chart.key]
    at_home = sum(final_chord(replace(chart, key=None)).root == chart.key.tonic for chart in keyed)
    last = sum((chart.coda or chart.bars)[-1].changes[-1].chord.root == chart.key.tonic for chart in keyed)
    yield Figure(
        "Final chords on the tonic, with the chart's key hidden",
        f"{at_home / len(keyed):.1%}",
        f"the last chord written: {last / len(keyed):.1%}",
    )
