"""`sideman render` on a tune and on three hours, and its scores of the solos in the Weimar Jazz Database."""

import subprocess
import sys
import tempfile
from collections import defaultdict
from fractions import Fraction
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

from fitting.corpus import solos, table
from sideman.files.export.score.rhythm import TICKS, Beats, transcribe
from sideman.files.library.tunes import find_tune
from sideman.files.recording import RecordedBar
from sideman.music.feel import FEELS
from tests.bandstand import bars_of, perform, record, slots_of
from tests.benchmarks.figure import Figure

CHORUS_S = 19.2  # The starter blues.


def night(folder, seconds):
    tune = find_tune("blues")
    slots = slots_of(tune.chart, ["head"] * round(seconds / CHORUS_S))
    return record(
        folder, slots, perform(tune, slots), tune.chart.tempo_bpm, FEELS[tune.feel].offbeat(tune.chart.tempo_bpm)
    )


def cost(*words):
    """CPU time, FluidSynth's included, and the peak memory of the largest process."""
    # A child starts with its parent's peak, so the command is run from a small go-between.
    report = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    report += (
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    command = [sys.executable, "-c", report, sys.executable, "-m", "sideman", "render", *map(str, words)]
    seconds, kilobytes = map(float, subprocess.check_output(command).split())
    return f"{seconds:.1f} s, {kilobytes / 1000:.0f} MB"


def agreement():
    """Of notes that the database puts on an eighth, triplet or sixteenth: the share that we put there too."""
    beats = {solo: list(rows) for solo, rows in groupby(table("wjazzd/beats.csv"), itemgetter("solo_id"))}
    one_beat = bars_of("C", (1, 4))[0]
    tally = defaultdict(int)
    for solo in [solo for solo in solos() if solo.about["feel"].lower() == "swing"][::4]:
        rows = beats[solo.about["solo_id"]]
        offbeat = FEELS["swing"].offbeat(float(solo.about["tempo"]))
        spans = pairwise(float(row["onset"]) for row in rows)
        bars = [RecordedBar(start, end - start, one_beat, 0, 0, "solo", offbeat) for start, end in spans]
        number = {(row["bar"], row["beat"]): i for i, row in enumerate(rows[:-1])}
        ours = {(note.start, note.pitch) for note in transcribe(solo.notes, Beats(bars)).notes}
        tally["written"] += len(ours)
        for row, note in zip(solo.rows, solo.notes, strict=True):
            if (beat := number.get((row["bar"], row["beat"]))) is not None:
                tally["played"] += 1
                part = Fraction(int(row["tatum"]) - 1, int(row["division"]))
                if part.denominator <= 4:
                    tally["plain"] += 1
                    # It has most swung eighths as the last of a triplet, where a lead sheet has a half.
                    places = {part, Fraction(1, 2)} if part == Fraction(2, 3) else {part}
                    tally["same"] += any(((beat + place) * TICKS, note.pitch) in ours for place in places)
    return tally["written"] / tally["played"], tally["same"] / tally["plain"]


def run():
    kept, same = agreement()
    yield Figure("Score of a human solo: notes written", f"{kept:.1%}")
    yield Figure("Score of a human solo: notes on the database's own subdivision", f"{same:.1%}")
    with tempfile.TemporaryDirectory() as folder:
        for name, seconds in (("3 minutes", 180), ("18 minutes", 1080), ("3 hours", 10_800)):
            take = night(Path(folder, name), seconds)
            yield Figure(f"{name}: picture", cost(take, "--no-sound"))
            yield Figure(f"{name}: picture and score", cost(take, "--no-sound", "--score"))
            if seconds < 3600:  # FluidSynth takes minutes over the longest.
                yield Figure(f"{name}: picture and sound", cost(take))
