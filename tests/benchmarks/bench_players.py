"""The band's drummer and bassist beside real ones who were held out of the fit."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from fitting.grooves import DRUMS, KEYS, DrumTake, grooves
from fitting.walking import arrival, moves, walks
from sideman.music.feel import FEELS
from sideman.music.style import plain_tune
from sideman.players.band.spelling import bass_class
from tests.bandstand import perform, slots_of
from tests.benchmarks.bench_band import charts
from tests.benchmarks.figure import Figure

TUNES = 40
NAMED = {"swing": 140, "samba": 100, "funk": 100, "shuffle": 116}  # The real sambas are counted in sixteenths.


def choruses(feel, tempo_bpm):
    """(slots, parts) of two choruses of each of some medium swing tunes."""
    medium = [c for c in charts() if c.style == "Medium Swing" and {bar.meter.beats for bar in c.bars} == {4}]
    for seed, chart in enumerate(medium[:: len(medium) // TUNES]):
        plain = tuple(replace(bar, feel="", double_time=False) for bar in chart.bars)
        chart = replace(chart, bars=plain, tempo_bpm=tempo_bpm, intro=(), coda=(), solo_bars=())
        slots = slots_of(chart, ["rest"] * 2)[:-1]
        yield slots, perform(replace(plain_tune(chart), feel=feel), slots, seed)


def ours(feel, tempo_bpm, rate=1):
    takes = (parts["drums"] for _, parts in choruses(feel, tempo_bpm))
    return [
        DrumTake("", 0, tuple((n.beat / rate, DRUMS[n.pitch], n.velocity) for n in notes if n.pitch in DRUMS))
        for notes in takes
    ]


def variety(take):
    """The share of different bars in each sixteen, by drum and place among the triplets."""
    bars = defaultdict(set)
    for beat, drum, _ in take.strokes:
        bars[round(3 * beat) // 12].add((round(3 * beat) % 12, drum))
    starts = range(0, take.bars - 15, 16)
    return np.mean([len({frozenset(bars[start + bar]) for bar in range(16)}) / 16 for start in starts])


def stretches(takes):
    """For each four bars, how often and how hard each drum is struck on each 24th of the bar."""
    rows = []
    for take in takes:
        grid = np.zeros((take.bars // 4 + 2, len(KEYS), 24, 2))
        for beat, drum, velocity in take.strokes:
            place = round(6 * beat)
            grid[place // 96, list(KEYS).index(drum), place % 24] += 0.25, velocity / 400
        rows += list(grid[: min(take.bars // 4, 24)].reshape(-1, grid[0].size))
    return rows


def drummer():
    mine, real = ours("swing", 140), [take for take in grooves("swing") if take.held_out and take.bars >= 16]
    for what, measure, shown, (low, high) in (
        ("Different drum bars in 16", variety, ".0%", (0.76, 1)),
        ("Snare strokes a bar", lambda take: len(take.of("snare")[0]) / take.bars, ".1f", (1.5, 4.1)),
        ("Spread of the ride's velocity", lambda take: take.of("ride")[1].std(), ".1f", (13, 27)),
    ):
        values, theirs = [measure(take) for take in mine], [measure(take) for take in real]
        told = f"{median(values):{shown}} ({min(values):{shown}} to {max(values):{shown}})"
        other = f"held out: {', '.join(f'{value:{shown}}' for value in theirs)}"
        yield Figure(what, told, other, f"{low:{shown}} to {high:{shown}}", low <= median(values) <= high)


def styles():
    mine = {feel: stretches(ours(feel, tempo_bpm)) for feel, tempo_bpm in NAMED.items()}
    fast_samba = stretches(ours("samba", FEELS["samba"].tempo_bpm, rate=2))
    for who, chosen in (("all the drummers", lambda take: True), ("the held-out drummers", lambda take: take.held_out)):
        real = [(row, feel) for feel in NAMED for row in stretches(filter(chosen, grooves(feel)))]
        judge = RandomForestClassifier(200, class_weight="balanced", random_state=0).fit(*zip(*real, strict=True))
        right = {feel: np.mean(judge.predict(rows) == feel) for feel, rows in mine.items()}
        each = ", ".join(f"{feel} {share:.0%}" for feel, share in right.items())
        each += f"; samba at its usual tempo, two bars to one {np.mean(judge.predict(fast_samba) == 'samba'):.0%}"
        overall = np.mean(list(right.values()))
        unseen = {feel: stretches(take for take in grooves(feel) if not chosen(take)) for feel in NAMED}
        theirs = [np.mean(judge.predict(rows) == feel) for feel, rows in unseen.items() if rows]
        other = f"the other real drummers: {np.mean(theirs):.0%}" if theirs else ""
        yield Figure(
            f"Four bars named rightly by a forest fitted to {who}",
            f"{overall:.0%} ({each})",
            other,
            "85%",
            overall >= 0.85,
        )


def bassist():
    roots, tops, steps = [], [], []
    for slots, parts in choruses("swing", 140):
        line = {round(note.beat): note.pitch for note in parts["bass"] if abs(note.beat - round(note.beat)) < 0.1}
        steps += [1 <= abs(line[beat + 1] - pitch) <= 2 for beat, pitch in line.items() if beat + 1 in line]
        changes = [(slot.start_beat + change.beat, change.chord) for slot in slots for change in slot.bar.changes]
        on_root = {beat: line[beat] % 12 == bass_class(chord) for beat, chord in changes if beat in line}
        roots += [on_root[beat] for (_, before), (beat, chord) in pairwise(changes) if chord != before and beat in line]
        tops += [
            on_root[after.start_beat]
            for slot, after in pairwise(slots)
            if slot.ends_section and after.start_beat in line
        ]
    real = walks(held_out=True)
    real_roots = np.mean([arrival(step) == "root" for line in real for step in line if step.changes])
    real_steps = np.mean([1 <= size <= 2 for size, _ in moves(real)])
    root, step = np.mean(roots), np.mean(steps)
    yield Figure(
        "Root on a change of chord", f"{root:.0%}", f"held out: {real_roots:.0%}", "70% to 90%", 0.7 <= root <= 0.9
    )
    yield Figure("Root at the top of a section", f"{np.mean(tops):.0%}", "", "100%", all(tops))
    yield Figure("Bass moves by step", f"{step:.0%}", f"held out: {real_steps:.0%}", "60% at most", step <= 0.6)


def run():
    yield from drummer()
    yield from bassist()
    yield from styles()
