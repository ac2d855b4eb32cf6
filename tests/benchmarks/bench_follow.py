"""The band behind real players who are held out of every fit: keeping their beat, and finding their bar."""

from collections import defaultdict
from itertools import cycle
from math import inf
from operator import itemgetter
from statistics import median
from time import process_time

import numpy as np

from fitting.bar_finder import LineOnChanges, lines
from fitting.beat_takes import kits, solo_lines, trios
from fitting.performing import human_takes
from sideman.listen.bar_finder import BarFinder
from sideman.listen.follow import Follower
from sideman.music.notes import Note
from tests.benchmarks.bandstand import LEAD_IN_S, band_and_solo
from tests.benchmarks.figure import Figure
from tests.listening import followed

BEATS, BEND_BEATS, COUNTED_BEATS = 96 * 4, 32 * 4, 8
MOST_LOST = {"drums": 0.05, "bass": 0.12, "piano": 0.4}
# The tempo against the true one, by how many times 32 bars have passed.
BENDS = {
    "steady": lambda done: 1 + 0 * done,
    "10% faster": lambda done: 1 + 0.1 * np.minimum(done, 1),
    "10% slower": lambda done: 1 - 0.1 * np.minimum(done, 1),
    "10% up and down": lambda done: 1 + 0.1 * np.sin(np.pi * done),
}


def errors(take, bend=BENDS["steady"]):
    """How far each of the band's beats is from the true one, in seconds; and whether ever by half a beat."""
    beats_s = take.beats_s[:BEATS]
    lengths_s = np.diff(beats_s) / bend(np.arange(len(beats_s) - 1) / BEND_BEATS)
    true_s, tempo_bpm = np.r_[0, np.cumsum(lengths_s)], 60 / lengths_s[:COUNTED_BEATS].mean()
    strokes = [stroke for stroke in take.strokes if beats_s[0] - 0.05 <= stroke[0] <= beats_s[-1]]
    bent = [(float(np.interp(at_s, beats_s, true_s)), *key) for at_s, *key in strokes]
    tempo = followed(Follower(tempo_bpm), bent, tempo_bpm, len(true_s), take.kind in ("drums", "kit"))
    off_s = np.abs([tempo.seconds_at(beat) for beat in range(len(true_s))] - true_s)
    return off_s, bool((off_s >= 0.5 * np.interp(true_s, true_s[1:], lengths_s)).any())


def summary(takes, bend=BENDS["steady"]):
    """The share that lost the beat, the median error in ms, and both in words."""
    off_s, lost = zip(*(errors(take, bend) for take in takes), strict=True)
    median_ms = 1000 * median(map(np.median, off_s))
    return sum(lost) / len(lost), median_ms, f"{sum(lost)} of {len(lost)}; {median_ms:.0f} ms"


def keeping_the_beat():
    takes = defaultdict(list)
    for take in (*trios(), *solo_lines(), *kits("piano/groove-drums")):
        takes[take.kind, take.fitted].append(take)
    for kind, most in MOST_LOST.items():
        share, _, words = summary(takes[kind, False])
        others = f"those fitted to: {summary(takes[kind, True])[2]}"
        yield Figure(f"Following a trio's {kind}: beat lost; median error", words, others, f"{most:.0%}", share <= most)
    yield Figure("Following a soloist alone", summary(takes["solo", False])[2])
    started_s = process_time()
    for name, bend in BENDS.items():
        share, median_ms, words = summary(takes["kit", False], bend)
        others, met = f"a drummer fitted to: {summary(takes['kit', True], bend)[2]}", median_ms <= 30 and not share
        yield Figure(f"Following drummers, {name}", words, others, "none; 30 ms", bool(met))
    music_s = len(BENDS) * sum(take.beats_s[:BEATS][-1] for take in takes["kit", False] + takes["kit", True])
    yield Figure("Following: CPU for a second of music", f"{1000 * (process_time() - started_s) / music_s:.1f} ms")


def found(line, ahead):
    """The first offset that is proved when the player is this many beats ahead, and after how many beats."""
    finder = BarFinder(line.meaning_at)
    notes = [(pitch, beat) for pitch, beat in line.notes if 8 < beat < BEATS]
    for pitch, beat in notes:
        if offset := finder.hear(Note(beat / 3, 0.2 * (line.kind == "piano"), pitch), beat - ahead):
            return offset, beat - notes[0][1]
    return 0, 0


def comping():
    """Sideman's own pianist, on the changes of real solos."""
    for take in human_takes()[::6]:
        slots, beats_per_s = take.slots, take.tempo_bpm / 60
        piano = band_and_solo(take, inf)[0].get("piano", ())
        if notes := sorted(((n.pitch, (n.onset_s - LEAD_IN_S) * beats_per_s) for n in piano), key=itemgetter(1)):
            yield LineOnChanges("piano", False, [slot.meaning_at(beat) for slot in slots for beat in range(4)], notes)


def finding_the_bar():
    unseen = [line for line in (*lines(), *comping()) if not line.fitted]
    for kind in ("bass", "solo", "piano"):
        own = [line for line in unseen if line.kind == kind]
        tries = [(ahead, *found(line, ahead)) for line, ahead in zip(own, cycle((1, -1, 2, -2, 4, -4)))]
        waits = [beats for ahead, offset, beats in tries if offset == ahead]
        wrong = sum(offset not in (0, ahead) for ahead, offset, _ in tries)
        moved = sum(found(line, 0)[0] != 0 for line in own)
        yield Figure(
            f"A {kind} part 1, 2 or 4 beats out: found, and after how many beats; misplaced; moved when in place",
            f"{len(waits)} of {len(own)}, {median(waits or [0]):.0f}; {wrong}; {moved}",
        )


def run():
    yield from keeping_the_beat()
    yield from finding_the_bar()
