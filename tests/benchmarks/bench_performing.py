"""Whole performances, through the command and on a simulated clock."""

import dataclasses
import gc
import subprocess
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from fitting.corpus import solos
from sideman.perform.performer.playback import Playback
from sideman.players.genjam.critic.qualities import FEATURES
from tests import takes
from tests.benchmarks.figure import Figure
from tests.jack import SIDEMAN
from tests.slow_machine import time_to_spare
from tests.takes import events, tracks, write_playing

SLOWDOWN = 8


def as_playing(chosen, gap_s=2.0):
    """Solos end to end, as (onset, duration, pitch)."""
    playing, start_s = [], 0.0
    for notes in chosen:
        playing += [(start_s + note.onset_s - notes[0].onset_s, note.duration_s, note.pitch) for note in notes]
        start_s = playing[-1][0] + playing[-1][1] + gap_s
    return playing


def offline(folder, *words):
    """Seconds of music, and seconds taken by the whole command."""
    began = time.perf_counter()
    subprocess.run(
        [*SIDEMAN, *map(str, words), "--offline", "--seed", "1", "--out", folder], check=True, capture_output=True
    )
    taken_s = time.perf_counter() - began
    return max(notes[-1][0] for notes in tracks(folder).values()), taken_s


def speeds(folder):
    human = write_playing(folder / "human.mid", as_playing(solo.notes for solo in solos()[100:103]))
    runs = {
        "`play blues`, trading with a real solo": ("play", "blues", "--input", human),
        "`play rhythm`": ("play", "rhythm", "--input", human),
        "`play blues --xylophone`": ("play", "blues", "--xylophone", "--input", human),
        "`jam`, three real solos": ("jam", "--input", human),
        "`jam --mode repeat`": ("jam", "--mode", "repeat", "--input", human),
        "`jam --tune blues`": ("jam", "--tune", "blues", "--input", human),
    }
    for what, words in runs.items():
        music_s, taken_s = min((offline(folder, *words) for _ in range(3)), key=lambda run: run[1])
        yield Figure(
            f"Offline {what}",
            f"{music_s / taken_s:.0f}× real time",
            f"{music_s:.0f} s of music",
            "100×",
            music_s / taken_s >= 100,
        )


def strikes(folder):
    human = write_playing(folder / "human.mid", as_playing(solo.notes for solo in solos()[::30]))
    offline(folder, "jam", "--input", human)
    gone = {(event["t"], event["pitch"]) for event in events(folder, "cancel")}
    planned = [(e["t"], e["pitch"]) for e in events(folder, "strike") if (e["t"], e["pitch"]) not in gone]
    hits = tracks(folder)["xylophone"]
    errors = [min(abs(t - at_s) for at_s, hit in hits if hit == pitch) for t, pitch in planned]
    right = sum(error <= 0.003 for error in errors)
    ours = f"{right} of {len(planned)}, and {len(hits) - right} others; worst {1000 * max(errors):.2f} ms"
    return Figure("Planned strikes on the right bar within 3 ms", ours, "", "all", right == len(planned) == len(hits))


def slow_fours(folder, xylophone, with_haile=False, tempo=300):
    """The performer's every moment of work moves a simulated clock on by eight times as much."""
    fast = [solo.notes for solo in solos() if float(solo.about["tempo"]) > 260][:4]
    playback = Playback([write_playing(folder / "fast.mid", as_playing(fast, 0.2))])
    programme = takes.programme("rhythm", choruses="head fours*8 solo*2 rest piano", tempo=tempo, xylophone=xylophone)
    trained = dataclasses.replace(programme.soloist, taste={"weights": [0.1] * len(FEATURES)})
    programme = replace(programme, soloist=trained)
    if with_haile:
        programme = replace(programme, jam=takes.programme(kind="jam").jam)
    gc.freeze()  # As a live performance does.
    spare = time_to_spare(programme, playback, folder, lambda: SLOWDOWN * time.thread_time())
    answers = sum(bar["turn"] == "answer" for bar in events(folder, "bar")) // 4
    late, notes = sum(s < 0 for part in spare.values() for s in part), sum(map(len, spare.values()))
    least_ms = 1000 * min(map(min, spare.values()))
    who = "with the robot jamming too" if with_haile else "on the xylophone" if xylophone else "on the synth"
    ours = f"{answers} answers; {late} of {notes} notes late; least margin {least_ms:.0f} ms"
    return Figure(
        f"Fours at {tempo}, eight times slower, {who}",
        ours,
        "",
        "never late",
        late == 0,
    )


def run():
    with tempfile.TemporaryDirectory() as folder:
        yield from speeds(Path(folder))
        yield strikes(Path(folder))
        for tempo in (300, 120, 60):  # A slow bar has more notes, and takes longer to make.
            yield slow_fours(Path(folder), xylophone=False, tempo=tempo)
            yield slow_fours(Path(folder), xylophone=True, tempo=tempo)
        yield slow_fours(Path(folder), xylophone=True, with_haile=True)
