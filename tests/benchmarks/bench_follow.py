"""The band behind real drummers whose tempo is bent."""

from random import Random
from time import process_time

import numpy as np

from fitting.corpus import corpus_folder, table
from sideman.files.midi import read_midi
from sideman.listen.follow import Follower
from tests.benchmarks.bandstand import LEAD_IN_S, two_hands
from tests.benchmarks.figure import Figure
from tests.benchmarks.solo_lines import human_takes
from tests.listening import followed

BEND_BARS = 32
# The tempo against the click's, by how many times 32 bars have passed.
BENDS = {
    "steady": lambda done: 1 + 0 * done,
    "10% faster": lambda done: 1 + 0.1 * np.minimum(done, 1),
    "10% slower": lambda done: 1 - 0.1 * np.minimum(done, 1),
    "10% up and down": lambda done: 1 + 0.1 * np.sin(np.pi * done),
}


def drummers():
    for row in table("piano/groove-drums/index.csv"):
        midi = read_midi(corpus_folder() / "piano/groove-drums" / row["file"])
        strokes = sorted((note.onset_s, note.velocity, note.pitch) for track in midi.tracks for note in track.notes)
        yield float(row["bpm"]), int(row["meter"].split("/")[0]), strokes


def pianists():
    for number, take in enumerate(human_takes()[::10]):
        messages, _ = two_hands(take, Random(number))
        yield take.tempo_bpm, 4, [(max(at_s - LEAD_IN_S, 0), data[2], data[1]) for at_s, data in messages if data[2]]


def errors(click_bpm, beats_per_bar, strokes, bend, bars=None):
    """How far each of the band's beats is from the bent click's: in seconds, in beats, and for a band that is deaf."""
    beats = np.arange(min(int(strokes[-1][0] * click_bpm / 60), (bars or np.inf) * beats_per_bar))
    beat_s = 60 / click_bpm / bend(beats / beats_per_bar / BEND_BARS)
    true_s, click_s = np.cumsum(beat_s) - beat_s, beats * 60 / click_bpm
    bent = [(float(np.interp(at_s, click_s, true_s)), *key) for at_s, *key in strokes if at_s <= click_s[-1]]
    tempo = followed(Follower(click_bpm), bent, click_bpm, len(beats))
    off_s = np.abs([tempo.seconds_at(beat) for beat in beats] - true_s)
    return off_s, off_s / beat_s, np.abs(click_s - true_s)


def run():
    played, started_s, music_s = list(drummers()), process_time(), 0
    for name, bend in BENDS.items():
        off_s, off_beats, deaf_s = zip(*(errors(*one, bend) for one in played), strict=True)
        music_s += sum(strokes[-1][0] for *_, strokes in played)
        median_ms, lost = 1000 * np.median(np.concatenate(off_s)), sum(off.max() >= 0.5 for off in off_beats)
        yield Figure(
            f"Following drummers, {name}: median error; worst drummer's; performances with a beat lost",
            f"{median_ms:.0f} ms; {1000 * max(map(np.median, off_s)):.0f} ms; {lost} of {len(played)}",
            f"not following: {1000 * np.median(np.concatenate(deaf_s)):.0f} ms",
            "30 ms; none lost",
            bool(median_ms <= 30 and not lost),
        )
    yield Figure("Following: CPU for a second of music", f"{1000 * (process_time() - started_s) / music_s:.1f} ms")
    off_s, off_beats, _ = zip(*(errors(*one, BENDS["10% faster"]) for one in pianists()), strict=True)
    lost = sum(off.max() >= 0.5 for off in off_beats)
    yield Figure(
        "Following a simulated pianist, 10% faster: median error; performances with a beat lost",
        f"{1000 * np.median(np.concatenate(off_s)):.0f} ms; {lost} of {len(off_s)}",
    )
