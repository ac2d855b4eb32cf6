"""Every command that can run without a person, and the Python API, on an input and on one ten times its size."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random
from urllib.parse import quote

import soundfile

from fitting.corpus import corpus_folder, solos
from sideman import cli
from sideman.files.library.phrase_sets import add_phrases
from sideman.music.phrase import Phrase
from tests.benchmarks.bench_performing import as_playing
from tests.benchmarks.figure import Figure
from tests.takes import write_playing

SIDEMAN = str(Path(sys.executable).with_name("sideman"))
ALLOWED_GROWTH = 12  # Ten times, and some for noise.
# Measures from a small process, since a child's peak memory starts at its parent's.
METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""
API = """
import sys
from sideman import Population, distances, evolve_answer
from sideman.files.library.phrase_sets import load_phrases
pool = Population(phrases := load_phrases(sys.argv[1]))
for call in phrases[:10]:
    distances(call, pool), evolve_answer(call, pool, generations=20, seed=1)
"""
OFFLINE = "--offline --seed 1"
# In order: later ones use what earlier ones leave.
COMMANDS = [
    ("1,000 bars", "chart tune.txt"),
    ("1,000 bars", f"play tune.txt --choruses solo --out tune {OFFLINE}"),
    ("1,000 bars", f"train default tune.txt --choruses solo --feedback presses.txt {OFFLINE}"),
    ("1,000 bars", "render tune --score --no-sound"),
    ("1,000 bars", f"play tune.txt --choruses rest --input playing.mid --out lesson {OFFLINE}"),
    ("1,000 bars", "review lesson"),
    ("15,000 songs", "tune import songs.txt"),
    ("15,000 songs", "tune list"),
    ("15,000 songs", f"play song-77 {OFFLINE}"),
    ("500 lead sheets", "tune import sheets"),
    ("3 hours", f"jam --input playing.mid --out night {OFFLINE}"),
    ("3 hours", "replay night"),
    ("3 hours", "render night --no-sound"),
    ("3 hours", "listen playing.mid --json"),
    ("3 hours", "phrases import heard night"),
    ("3 hours", "soloist teach default playing.mid"),
    ("3 hours", "compose playing.mid --length 93 --quiet"),
    ("100 solos", "compose solos/* --length 93 --quiet"),
    ("100 solos", "soloist teach default solos/*"),
    ("3 hours", "board play playing.mid --board virtual --offline"),
    ("10,000 phrases", "phrases list many"),
    ("10,000 phrases", f"jam --phrases many --input solo.mid {OFFLINE}"),
    ("1 hour of audio", "listen horn.flac --json"),
    ("1 hour of audio", f"jam --input horn.flac {OFFLINE}"),
    ("all of the above", "doctor"),
    ("all of the above", "backup all.zip"),
    ("all of the above", "restore all.zip"),
]
FIXED = [
    "compose solos/0.mid --over rhythm --quiet",
    "compose solos/0.mid solos/1.mid solos/2.mid solos/3.mid --over tune.txt --quiet",
    "soloist new bird",
    "soloist list",
    "soloist show bird",
    "soloist copy bird diz",
    "soloist remove diz",
    "soloist undo diz",
    "rig new --bars C5-C6 --white toy.toml",
    "board status --board virtual",
    "card",
    "demo --offline",
]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost(command, folder):
    env = os.environ | {"SIDEMAN_HOME": str(folder / "home")}
    command = [each for word in command for each in (sorted(folder.glob(word)) if word.endswith("/*") else [word])]
    done = subprocess.run([sys.executable, "-c", METER, *command], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Cost(*map(float, done.stdout.split()))


def make_inputs(folder, tenths):
    rng, chords = Random(1), ["Dm7", "G7", "Cmaj7", "A7b9", "Fm7 Bb7", "Ebmaj7"]
    folder.mkdir()
    (folder / "tune.txt").write_text(
        "tempo: 180\n" + "".join(f"| {rng.choice(chords)} |\n" for _ in range(100 * tenths))
    )
    (folder / "presses.txt").write_text("".join(f"{2 * i} {rng.choice('gb')}\n" for i in range(60 * tenths)))
    bars = "[T44" + "|".join(["D-7   ", "G7   ", "C^7   ", "A7   "] * 8) + "Z"
    songs = "=".join(f"Song {i}=Nobody=Medium Swing=C=n={bars}" for i in range(1500 * tenths))
    (folder / "songs.txt").write_text("irealbook://" + quote(songs))
    tenth = [note for note in as_playing(solo.notes for solo in solos()[::20]) if note[0] < 1078]
    write_playing(folder / "playing.mid", [(t + 1080 * i, *rest) for i in range(tenths) for t, *rest in tenth])
    write_playing(folder / "solo.mid", as_playing([solos()[200].notes]))
    for name in ("sheets", "solos"):
        (folder / name).mkdir()
    for sheet in sorted((corpus_folder() / "charts/musicxml/openewld").glob("*.mxl"))[: 50 * tenths]:
        shutil.copy(sheet, folder / "sheets")
    for number, solo in enumerate(solos()[:: 30 // tenths][: 10 * tenths]):
        write_playing(folder / f"solos/{number}.mid", as_playing([solo.notes]))
    phrases = [Phrase.from_played(notes) for solo in solos() for notes in solo.phrases if 3 < len(notes) <= 30]
    os.environ["SIDEMAN_HOME"] = str(folder / "home")
    add_phrases("many", islice(cycle(phrases), 1000 * tenths))
    write_horn(folder / "horn.flac", 360 * tenths)


def write_horn(flac, seconds):
    with soundfile.SoundFile(flac, "w", 44_100, 1) as sound:
        for path in cycle(sorted((corpus_folder() / "audio/phrases").glob("*.flac"))):
            if sound.frames >= seconds * 44_100:
                break
            sound.write(soundfile.read(path)[0])


def start_up(folder):
    commands = {
        "numpy": [sys.executable, "-c", "import numpy"],
        "--help": [SIDEMAN, "--help"],
        "chart blues": [SIDEMAN, "chart", "blues"],
    }
    best = dict.fromkeys(commands, 9.0)
    for _ in range(9):
        for name, command in commands.items():
            began = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True, cwd=folder)
            best[name] = min(best[name], time.perf_counter() - began)
    for name, allowed in (("--help", 2), ("chart blues", 3)):
        ratio = best[name] / best["numpy"]
        ours, numpy = f"{1000 * best[name]:.0f} ms ({ratio:.1f}×)", f"`import numpy`: {1000 * best['numpy']:.0f} ms"
        yield Figure(f"`sideman {name}`", ours, numpy, f"within {allowed}×", ratio <= allowed)
    for name in cli.COMMANDS:
        least_s = min(cost([SIDEMAN, name, "--help"], Path(folder)).seconds for _ in range(3))
        yield Figure(f"Loading `{name}`", f"{1000 * least_s:.0f} ms ({least_s / best['numpy']:.1f}×)")


def growth(what, size, command, small, large):
    less, more = cost(command, small), cost(command, large)
    linear = max(more.seconds / less.seconds, more.megabytes / less.megabytes) <= ALLOWED_GROWTH
    return Figure(f"{what}, {size}", str(more), f"a tenth: {less}", "linear", linear)


def run():
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small"), Path(folder, "large")
        yield from start_up(folder)
        make_inputs(small, 1)
        make_inputs(large, 10)
        for size, words in COMMANDS:
            yield growth(f"`{words.removesuffix(OFFLINE).strip()}`", size, [SIDEMAN, *words.split()], small, large)
        yield growth(
            "Ten `distances` and `evolve_answer`", "10,000 phrases", [sys.executable, "-c", API, "many"], small, large
        )
        for words in FIXED:
            yield Figure(f"`{words}`", str(cost([SIDEMAN, *words.split()], small)))
