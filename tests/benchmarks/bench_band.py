"""The band over real charts and lead sheets: what a bandleader would listen for, and the cost."""

from collections import Counter
from functools import cache
from itertools import groupby, pairwise
from time import process_time

from fitting.corpus import corpus_folder
from sideman.files.charts.formats import open_book
from sideman.music.chart import Chart
from sideman.music.style import plain_tune
from tests.bandstand import on_grid, perform, slots_of
from tests.benchmarks.figure import Figure

EVERY = 4
LONG_BEATS = 1.5


def read(path):
    return [chart for chart in open_book(path).read_all() if isinstance(chart, Chart)]


@cache
def charts():
    return read(corpus_folder() / "charts/ireal/jazz1460.txt")


def judge(slots, parts, tally):
    def count(what, good):
        tally[what] += bool(good)
        tally[what, "of"] += 1

    bass, piano = (on_grid(parts.get(part, [])) for part in ("bass", "piano"))
    changes = [(slot.start_beat + change.beat, change.chord) for slot in slots for change in slot.bar.changes]
    changes = [next(same) for _, same in groupby(changes, lambda change: change[1])]
    for (beat, chord), (end, _) in pairwise(changes[1:]):
        if chord.root is None:
            continue
        under = {note.pitch % 12 for note in bass if beat < note.end_beat and note.beat < end}
        count("root", (chord.root if chord.bass is None else chord.bass) in under)
        if heard := {note.pitch % 12 for note in piano if beat - 0.5 <= note.beat < end - 0.5}:
            count("guides", {(chord.root + tone) % 12 for tone in chord.tones if tone in (3, 4, 10, 11)} <= heard)
    struck = [[note.pitch for note in same] for _, same in groupby(piano, lambda note: note.beat)]
    for before, after in pairwise(chord for chord in struck if len(chord) > 3):
        count("smooth", abs(max(before) - max(after)) <= 4)
        count("hands", max(after) - min(after) > 12)


def rubs():
    """Of the long melody notes, those with a piano note a half step or a minor ninth away while they sound."""
    rubbed = []
    for seed, path in enumerate(sorted((corpus_folder() / "charts/musicxml/openewld").glob("*.mxl"))):
        for chart in read(path):
            parts = perform(plain_tune(chart), slots_of(chart, ["head"]), seed)
            for held in (note for note in parts.get("head", []) if note.length_beats >= LONG_BEATS - 0.25):
                under = (n for n in parts.get("piano", []) if n.beat < held.end_beat and held.beat < n.end_beat)
                rubbed.append(any(abs(note.pitch - held.pitch) % 12 == 1 for note in under))
    share = sum(rubbed) / len(rubbed)
    return Figure(
        f"Of {len(rubbed)} long melody notes, those that the piano rubs", f"{share:.2%}", "", "0.3%", share < 0.003
    )


def run():
    book = charts()
    tally, music_s, cpu_s = Counter(), 0.0, 0.0
    for seed, chart in enumerate(book[::EVERY]):
        slots = slots_of(chart)
        started = process_time()
        parts = perform(plain_tune(chart), slots, seed)
        cpu_s += process_time() - started
        music_s += slots[-1].end_beat * 60 / chart.tempo_bpm
        judge(slots, parts, tally)
    yield Figure("iReal charts played for a chorus", f"{len(book[::EVERY])}")
    for what, label in {
        "root": "Chords whose root or slash note the bass sounds",
        "guides": "Chords whose third and seventh the piano sounds, when it is playing",
        "smooth": "Piano chords whose top note moves a third or less",
        "hands": "Piano chords wider than an octave",
    }.items():
        yield Figure(label, f"{tally[what] / tally[what, 'of']:.1%}")
    cost_ms = 1000 * cpu_s / music_s
    yield Figure("CPU for a second of music", f"{cost_ms:.2f} ms", target="2 ms", met=cost_ms <= 2)
    yield rubs()
