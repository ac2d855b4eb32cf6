"""The review on held-out real solos with a fault planted, through MIDI and through a microphone; and its speed."""

import json
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean

import soundfile
from click.testing import CliRunner

from fitting.planted import BARS, SKIPPED_BARS, passages
from fitting.transcriptions import transcriptions
from sideman.cli import main
from sideman.files.charts.layout import chart_text
from sideman.music.chart import Chart
from tests.benchmarks.figure import Figure
from tests.listening import RATE_HZ, synthesized
from tests.takes import write_playing

HORNS = (66, 65, 56)  # General MIDI, from 0: tenor and alto saxophones, and trumpet.
FAULTS = {
    "wrong-notes": ("Four bars a semitone off, named to the bar", "a_semitone_off"),
    "lost-form": ("Two bars skipped half way", "skipping"),
    "rushing": ("Drifting to 70 ms ahead", "drifting"),
}
NEAR_BARS = 4


def played(folder, bars, tempo_bpm, notes, horn=None):
    """The recording that `play --offline` makes of these notes, as MIDI or on that horn."""
    (folder / "tune.txt").write_text(f"tempo: {tempo_bpm}\n{chart_text(Chart('', bars))}")
    if horn is None:
        source = write_playing(folder / "solo.mid", [(note.onset_s, note.duration_s, note.pitch) for note in notes])
    else:
        soundfile.write(source := folder / "solo.wav", synthesized([(1, horn, notes)]), RATE_HZ)
    words = ["play", folder / "tune.txt", "--offline", "--choruses", "rest", "--input", source, "--seed", 1]
    done = CliRunner().invoke(main, [*map(str, words), "--out", str(folder / "take")])
    assert done.exit_code == 0, done.output
    return folder / "take"


def findings(passage, notes, horn):
    with tempfile.TemporaryDirectory() as folder:
        take = played(Path(folder), passage.bars, passage.tempo_bpm, notes, horn)
        done = CliRunner().invoke(main, ["review", str(take), "--json"], catch_exceptions=False)
        return json.loads(done.stdout)["findings"]


def is_found(kind, finding, passage):
    if finding["kind"] != kind:
        return False
    if kind == "wrong-notes":  # Half of the planted bars or more, and none further off than the next bar.
        planted, named = passage.off_bars()[0], [bar - 1 for bar in finding["bars"]]
        return 2 * sum(bar in planted for bar in named) >= len(planted) and all(
            planted[0] - 1 <= bar <= planted.stop for bar in named
        )
    return kind == "rushing" or "two bars ahead" in finding["text"]


def shares(chosen, by_microphone):
    """For each fault and passage: whether it was found where planted, and said where not; and how well it is placed."""
    found, said, placed = defaultdict(list), defaultdict(list), defaultdict(list)
    for number, passage in enumerate(chosen):
        horn = HORNS[number % len(HORNS)] if by_microphone else None
        clean = {finding["kind"] for finding in findings(passage, passage.as_played(), horn)}
        for kind, (_, plant) in FAULTS.items():
            hits = [f for f in findings(passage, getattr(passage, plant)(), horn) if is_found(kind, f, passage)]
            found[kind].append(bool(hits))
            said[kind].append(kind in clean)
            for bars in (hit["bars"] for hit in hits[:1]):
                exact = [bar - 1 for bar in bars] == list(passage.off_bars()[0])
                placed[kind].append(exact if kind == "wrong-notes" else abs(bars[0] - BARS // 2 - 1) <= NEAR_BARS)
    return found, said, placed


def planted_faults(held_out):
    chosen = [
        passage for passage in passages(held_out, 2) if passage.first + BARS + SKIPPED_BARS <= len(passage.solo.bars)
    ]
    found, said, placed = shares(chosen, False)
    for kind, (what, _) in FAULTS.items():
        ours, met = (
            f"{mean(found[kind]):.0%}; {mean(said[kind]):.0%}",
            mean(found[kind]) >= 0.8 and mean(said[kind]) <= 0.1,
        )
        yield Figure(f"{what}, in {len(chosen)} passages: found; said as played", ours, "", "80%; 10%", met)
    ours = f"{mean(placed['wrong-notes']):.0%}; {mean(placed['lost-form']):.0%}"
    yield Figure("Of those found: just the four bars are named; the skip is placed within four bars", ours)
    heard, misheard, _ = shares(chosen, True)
    for kind, (what, _) in FAULTS.items():
        ours, midi = (mean(heard[kind]), mean(misheard[kind])), (mean(found[kind]), mean(said[kind]))
        met = ours[0] >= midi[0] - 0.1 and ours[1] <= midi[1] + 0.1
        texts = ("{:.0%}; {:.0%}".format(*ours), "as MIDI: {:.0%}; {:.0%}".format(*midi))
        yield Figure(f"{what}, through a horn, in {len(heard[kind])}", *texts, "ten points worse at most", met)


def speed(held_out):
    """The long solo with most notes a second, gone round again if it is shorter than five minutes."""
    solo = max(
        (solo for solo in held_out if len(solo.bars) >= 96),
        key=lambda solo: solo.tempo_bpm * len(solo.notes) / len(solo.bars),
    )
    (passage, *_), count = passages([solo]), round(300 * solo.tempo_bpm / 240)
    length_s, notes = 240 * len(solo.bars) / passage.tempo_bpm, passage.whole_solo()
    notes = [replace(n, onset_s=n.onset_s + lap * length_s) for lap in range(4) for n in notes]
    notes = [note for note in notes if note.onset_s < 300]
    with tempfile.TemporaryDirectory() as folder:
        take = played(Path(folder), (solo.bars * 4)[:count], passage.tempo_bpm, notes)
        for what, options in (("--json", ["--json"]), ("with its page", [])):
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run([sys.executable, "-m", "sideman", "review", take, *options], check=True, capture_output=True)
            cpu_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            what = f"`sideman review` of five minutes ({count} bars, {len(notes)} notes), {what}: CPU"
            yield Figure(what, f"{cpu_s:.2f} s", "", "2 s", cpu_s < 2)


def run():
    held_out = [solo for solo in transcriptions() if solo.held_out]
    yield from speed(held_out)
    yield from planted_faults(held_out)
