"""The hot path beside dtaidistance and DEAP, on real phrases, in CPU time, the two sides taking turns."""

import random
from itertools import cycle, islice
from time import process_time

from fitting.corpus import solos
from sideman import Phrase, Population, distances, evolve_answer, load_phrases
from sideman.files.library.phrase_sets import add_phrases
from tests.benchmarks.deap_answer import comparable, deap_answer, dtai_distances, melody_of, series, stabilities_in
from tests.benchmarks.figure import Figure


def side_by_side(ours, theirs, rounds):
    """The least time that each took."""
    times = [[], []]
    for _ in range(rounds):
        for work, taken in zip((ours, theirs), times, strict=True):
            start = process_time()
            work()
            taken.append(process_time() - start)
    return map(min, times)


def distance_figure(phrases, size, target, label):
    calls, pool = phrases[:200], Population(phrases[200 : 200 + size])
    arrays = {phrase: series(melody_of(phrase), stabilities_in(phrase.key)) for phrase in (*calls, *pool)}
    batches = [[arrays[call], *(arrays[one] for one in pool if comparable(one, call))] for call in calls]
    batches = [batch for batch in batches if len(batch) > 1]
    ours, theirs = side_by_side(
        lambda: [distances(call, pool) for call in calls], lambda: list(map(dtai_distances, batches)), 7
    )
    return Figure(
        f"distances(), {size:,} phrases {label}",
        f"{ours / len(calls) * 1e6:.1f} µs, {theirs / ours:.0f}×",
        f"dtaidistance {theirs / len(calls) * 1e6:.0f} µs",
        f"{target}×",
        theirs / ours >= target,
    )


def evolution_figure(phrases, size, target):
    calls, pool = phrases[:10], Population(phrases[200 : 200 + size])
    melodies = [melody_of(phrase) for phrase in pool]
    ours, theirs = side_by_side(
        lambda: [evolve_answer(call, pool, 20, seed=1) for call in calls],
        lambda: [deap_answer(call, melodies) for call in calls],
        3,
    )
    return Figure(
        f"evolve_answer(), 20 generations, {size:,} phrases",
        f"{ours / len(calls) * 1e3:.2f} ms, {theirs / ours:.1f}×",
        f"DEAP {theirs / len(calls) * 1e3:.1f} ms",
        f"{target}×",
        theirs / ours >= target,
    )


def growth_figure(phrases):
    def job(size):
        name = f"set of {size}"
        add_phrases(name, islice(cycle(phrases), size))
        return lambda: evolve_answer(phrases[0], Population(load_phrases(name)), seed=1)

    small, large = side_by_side(job(1000), job(10_000), 3)
    ours = f"{small * 1e3:.0f} ms, {large * 1e3:.0f} ms"
    return Figure("Load a set and evolve all of it: 1,000 and 10,000 phrases", ours, "", "linear", large < 13 * small)


def run():
    phrases = [notes for solo in solos() for notes in solo.phrases]
    phrases = [Phrase.from_played(notes) for notes in random.Random(1).sample(phrases, 2000)]
    short = [phrase for phrase in phrases if 2 <= len(phrase) <= 30]
    for size, target in (40, 20), (1024, 100):
        yield distance_figure(short, size, target, "of 2 to 30 notes")
        yield distance_figure(phrases, size, target, "of any length")
    for size, target in (40, 5), (1024, 35):
        yield evolution_figure(short, size, target)
    yield growth_figure(short)
