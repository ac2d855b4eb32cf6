"""`sideman jam --mode repeat` on whole solos, counted from what the virtual mallets hit."""

import tempfile
from bisect import bisect_left
from pathlib import Path

from fitting.corpus import solos
from tests.benchmarks.bench_performing import as_playing, offline
from tests.benchmarks.figure import Figure
from tests.takes import events, tracks, write_playing


def run():
    chosen = solos()
    playing = as_playing(solo.notes for solo in chosen)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        offline(folder, "jam", "--mode", "repeat", "--input", write_playing(folder / "human.mid", playing))
        hits, drops = tracks(folder)["xylophone"], events(folder, "drop")
    onsets_s = {name: [at_s for at_s, _, pitch in playing if pitch % 12 == name] for name in range(12)}
    # Each hit answers the last note of its name that is far enough back for an arm to have played it.
    late_s = [at_s - onsets_s[pitch % 12][bisect_left(onsets_s[pitch % 12], at_s - 0.2) - 1] for at_s, pitch in hits]
    lost = 1 - len(hits) / len(playing)
    what = f"Notes lost of {len(playing):,} in {len(chosen)} solos"
    yield Figure(what, f"{lost:.1%}", f"{len(drops):,} of {len(playing) - len(hits):,} as drops", "10%", lost <= 0.1)
    yield Figure("The latest repeat", f"{max(late_s) * 1000:.0f} ms", "", "250 ms", max(late_s) <= 0.25)
