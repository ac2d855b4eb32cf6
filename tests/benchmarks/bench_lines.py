"""How like a jazz player the shipped default soloist is, how well it answers, and what that costs."""

import time
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np

from sideman.files.storage import store
from sideman.music.notes import BeatNote
from sideman.players.genjam.player import GenJam
from sideman.players.genjam.soloist import Soloist, new_soloist
from tests.benchmarks.figure import Figure
from tests.benchmarks.solo_lines import histograms, human_takes, played_by, total_variation
from tests.benchmarks.telling_apart import accuracies

HISTOGRAMS = {
    "intervals": ("Intervals within a phrase", 0.09),
    "pairs": ("Pairs of intervals", 0.13),
    "degrees": ("Pitch class above the root", 0.11),
    "beats": ("Notes in a beat", 0.14),
    "phrases": ("Notes in a phrase", 0.14),
}
TURN_BEATS = 16


def run():
    takes = human_takes()
    default = store.load(store.STARTER / "soloists" / "default.json", Soloist, 1)
    classic = new_soloist("classic", Random(1), classic=True)
    began = time.process_time()
    ours = played_by(default, takes)
    cost_ms = 1000 * (time.process_time() - began) / sum(len(take.bars) * 240 / take.tempo_bpm for take in takes)
    papers = played_by(classic, takes)
    for tunes, keep in (("all tunes", lambda _: True), ("held-out tunes", lambda take: take.held_out)):
        human, mine, paper = (histograms(list(filter(keep, side))) for side in (takes, ours, papers))
        for key, (what, target) in HISTOGRAMS.items():
            distance, beside = total_variation(mine[key], human[key]), total_variation(paper[key], human[key])
            yield Figure(
                f"{what}, {tunes}", f"{distance:.3f}", f"classic {beside:.3f}", str(target), distance <= target
            )
    beside = accuracies(papers, takes)
    runs = [accuracies(ours, takes), *(accuracies(played_by(default, takes, seed), takes) for seed in (1, 2))]
    for name in beside:
        right = np.mean([run[name] for run in runs])
        yield Figure(f"Told from a human by {name}", f"{right:.1%}", f"classic {beside[name]:.1%}", "70%", right <= 0.7)
    closer, copies, answer_ms = conversation(default, takes)
    beside = conversation(classic, takes)
    yield Figure("Answers closer to their own call", f"{closer:.1%}", f"classic {beside[0]:.1%}", "85%", closer >= 0.85)
    yield Figure("Answers that are plain copies", str(copies), f"classic {beside[1]}", "0", copies == 0)
    yield Figure("CPU for an answer, p99", f"{answer_ms:.1f} ms", f"classic {beside[2]:.1f} ms")
    yield Figure("CPU for a second of solo", f"{cost_ms:.2f} ms")
    short, long = (bar_cost_ms(default, takes[0], choruses) for choruses in (3, 32))
    yield Figure("CPU a bar, in a solo of 1,024 bars", f"{long:.2f} ms", f"96 bars: {short:.2f} ms")


def bar_cost_ms(soloist, take, choruses):
    began = time.process_time()
    played_by(soloist, [replace(take, bars=take.bars * choruses)])
    return 1000 * (time.process_time() - began) / (len(take.bars) * choruses)


def conversation(soloist, takes):
    """Each human's own fours, with their raw timing, are the calls. The other call is any of another tune's."""
    exchanges, costs_ms = [], []
    for number, take in enumerate(takes):
        player, slots = GenJam(soloist, Random(number), "swing"), take.slots("fours")
        for bar in range(0, len(slots) - 7, 8):
            start, turn = slots[bar].start_beat, slots[bar + 4].start_beat
            heard = [note for note in take.notes if start - 2 <= note.beat < turn - 0.125]
            if len(call := [note for note in heard if note.beat >= start - 0.125]) >= 4:
                began = time.process_time()
                answer = player.answer(heard, slots[bar : bar + 4], slots[bar + 4 : bar + 8], take.tempo_bpm, turn)
                costs_ms.append(1000 * (time.process_time() - began))
                exchanges.append((take.title, from_zero(call, start), from_zero(answer, turn)))
    rng = Random(0)
    others = [rng.choice([other for other in exchanges if other[0] != title])[1] for title, _, _ in exchanges]
    closer = [
        apart(answer, call) < apart(answer, other) for (_, call, answer), other in zip(exchanges, others, strict=True)
    ]
    copies = sum(is_copy(answer, call) for _, call, answer in exchanges)
    return np.mean(closer), copies, np.percentile(costs_ms, 99)


def from_zero(notes, beat):
    return [BeatNote(note.beat - beat, note.length_beats, note.pitch) for note in notes]


def apart(first, second):
    """Rhythm (onsets in each half beat) plus contour (pitch against time), each as one minus a correlation."""
    halves = np.arange(0, TURN_BEATS + 0.25, 0.5)

    def shapes(notes):
        beats, pitches = [note.beat for note in notes], [note.pitch for note in notes]
        curves = (np.histogram(beats, halves - 0.12)[0], np.interp(halves, beats, pitches))
        return [(curve - curve.mean()) / (curve.std() or 1) for curve in curves]

    return sum(1 - np.mean(a * b) for a, b in zip(shapes(first), shapes(second), strict=True))


def is_copy(answer, call):
    """The same intervals in the same rhythm, in any key."""
    moves = [[b.pitch - a.pitch for a, b in pairwise(notes)] for notes in (answer, call)]
    return moves[0] == moves[1] and all(abs(a.beat - b.beat) < 0.25 for a, b in zip(answer, call, strict=True))
