"""Whole commands beside Sideman 0.1, built from the git history. The two take turns, and the best run counts."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fitting.corpus import corpus_folder, solos
from tests.benchmarks.bench_commands import write_horn
from tests.benchmarks.bench_performing import as_playing
from tests.benchmarks.figure import Figure
from tests.takes import write_playing

RELEASE, ROOT, FOLDERS = "1bdabb6", Path(__file__).parents[2], ("pi", "shared", "mcu")
# In order: (what, the command, runs, the largest share of 0.1's time).
COMMANDS = (
    ("`--help`", "--help", 9, None),
    ("`chart blues`", "chart blues", 9, None),
    ("Importing 1,460 charts", "tune import jazz1460.txt", 5, 1 / 3),
    ("`doctor` with them", "doctor", 5, 1 / 5),
    ("`tune list` with them", "tune list", 5, None),
    ("An offline jam that hears ten minutes of sound", "jam --offline --seed 1 --input horn.flac", 3, 78 / 150),
    ("`compose` on two hours of MIDI", "compose playing.mid --seed 1 --quiet", 1, 1 / 4),
)


def build_release(folder):
    folder.mkdir()
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    subprocess.run([sys.executable, "cffi_build/build_dtw.py"], cwd=folder, capture_output=True, check=True)


def seconds(root, words, folder):
    home = folder / f"home of {root.name}"
    if "import" in words:
        shutil.rmtree(home, ignore_errors=True)
    env = os.environ | {"PYTHONPATH": os.pathsep.join(str(root / name) for name in FOLDERS), "SIDEMAN_HOME": str(home)}
    began = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "sideman", *words], cwd=folder, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - began


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build_release(release := folder / "release")
        for root in (ROOT, release):
            subprocess.run([sys.executable, "-m", "compileall", "-q", *FOLDERS], cwd=root, check=True)
        shutil.copy(corpus_folder() / "charts/ireal/jazz1460.txt", folder)
        write_horn(folder / "horn.flac", 600)
        write_playing(folder / "playing.mid", [n for n in as_playing(s.notes for s in solos()[::3]) if n[0] < 7200])
        for what, line, runs, most in COMMANDS:
            times = [[seconds(root, line.split(), folder) for root in (ROOT, release)] for _ in range(runs)]
            ours, theirs = map(min, zip(*times, strict=True))
            target, met = (f"{most:.2f}", ours <= most * theirs) if most else ("", None)
            yield Figure(what, f"{ours:.2f} s; {ours / theirs:.2f} of 0.1's", f"0.1: {theirs:.2f} s", target, met)
