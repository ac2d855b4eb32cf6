"""`python -m fitting.idiom` rewrites players/genjam/idiom.py from half of the corpus's swing tunes.

The two chains start as counted. They and the weights are then nudged, round by round, until new soloists use each kind
of rhythm, move and note as often as the humans do over the same chords.
"""

from collections import Counter
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np

from sideman.players.genjam import idiom, line
from sideman.players.genjam.habits import CELLS, MOVES
from sideman.players.genjam.harmony import Changes, Role, roles
from sideman.players.genjam.sketch import Stroke
from sideman.players.genjam.soloist import new_soloist
from tests.benchmarks.solo_lines import human_takes, notated, played_by

ROUNDS = 14
SOLOISTS = 30
MEDIUM_BPM = (120, 230)
CHAIN_LIMIT = 1.6  # Rare transitions are too noisy to be moved further from their counts.
WEIGHT_LIMIT = 2.0
RARE = 6  # Counts start at 5, so these never happen.
HEADER = '''"""How often jazz soloists do what: chances in a thousand, and weights that are natural logarithms.

Measured from the Weimar Jazz Database (Jazzomat Research Project, Hochschule für Musik Franz Liszt Weimar; ODbL 1.0).
Written by `python -m fitting.idiom`.
"""
'''
TABLES = {
    "RHYTHM": "From each of `habits.CELLS` to each.",
    "CONTOUR": "From each of `habits.MOVES` to each.",
    "DEGREES": "Semitones above the root.",
    "PLACES": "For each `line.Place`, each `harmony.Role`.",
    "INTERVALS": "From a fifth or more down to a fifth or more up.",
    "RESOLUTION": "Semitones by which a colour or an avoid note moves on: 0, 1, 2, more.",
}


def cells_of(take):
    notes, cells = notated(take), []
    # A note lasts to the next unless a breath comes between them, or a clear rest.
    ends = [
        b.beat if gap < 0.45 else min(round(2 * a.end_beat + 0.3) / 2, b.beat - 1) if gap >= 1 else b.beat - 0.5
        for (a, b), gap in zip(pairwise(notes), (b.beat - a.end_beat for a, b in pairwise(take.notes)), strict=True)
    ]
    for beat in range(int(notes[0].beat), int(notes[-1].beat)):
        onsets = [note.beat - beat for note in notes if int(note.beat) == beat]
        if len(onsets) > 2 or (len(onsets) == 2 and onsets[0]):
            cells.append({2: ".xx", 3: "xxx"}.get(len(onsets), "xxxx"))
            continue
        held = [any(n.beat < beat + half < end for n, end in zip(notes, ends, strict=False)) for half in (0, 0.5)]
        cells.append(
            "".join("x" if half in onsets else "-" if on else "." for half, on in zip((0, 0.5), held, strict=True))
        )
    return [list(CELLS).index(cell) for cell in cells]


def moves_of(phrase):
    intervals = (b.pitch - a.pitch for a, b in pairwise(phrase))
    return [MOVES.index(int(np.sign(size)) * min((abs(size) + 1) // 2, MOVES[-1])) for size in intervals]


def chain(sequences, states):
    counts = np.zeros((states, states))
    for sequence in sequences:
        for before, after in pairwise(sequence):
            counts[before, after] += 1
    return (counts + 0.3) / (counts + 0.3).sum(axis=1, keepdims=True)


def chains(takes):
    medium = [take for take in takes if MEDIUM_BPM[0] <= take.tempo_bpm < MEDIUM_BPM[1]]
    return {
        "RHYTHM": chain(map(cells_of, medium), len(CELLS)),
        "CONTOUR": chain((moves_of(phrase) for take in takes for phrase in take.phrases()), len(MOVES)),
    }


def per_mille(rows):
    return tuple(map(tuple, np.rint(1000 * rows / rows.sum(axis=1, keepdims=True)).astype(int).tolist()))


def usage(takes):
    """How often each weight applies, as a share of its row."""
    counts = Counter()
    for take in takes:
        notes, changes, slots = notated(take), Changes(), take.slots()
        for bar in range(0, len(slots), 4):
            changes.read(slots[bar : bar + 4])
            strokes = [Stroke(n.beat, n.length_beats, 0, 0, n.pitch) for n in notes if bar <= n.beat / 4 < bar + 4]
            for (stroke, following), (place, setting) in zip(
                pairwise(strokes), line.placed(strokes, changes), strict=False
            ):
                role, size = roles(setting)[stroke.pitch % 12], abs(following.pitch - stroke.pitch)
                if not (line.may_stand(role, place) and line.may_leave(role, size)):
                    continue  # Often part of a substitute chord that the lead sheet lacks. Ours would be plain wrong.
                counts["DEGREES", setting.chord.kind, setting.degree(stroke.pitch)] += 1
                counts["PLACES", place, role] += 1
                if place != line.Place.LANDING:
                    counts["INTERVALS", None, min(max(following.pitch - stroke.pitch, -7), 7) + 7] += 1
                    counts["RESOLUTION", None, min(size, 3)] += role in (Role.COLOUR, Role.AVOID)
    return counts


def nudged(name, row, weights, ours, theirs):
    mine, target = (np.array([counts[name, row, i] + 5.0 for i in range(len(weights))]) for counts in (ours, theirs))
    moved = np.array(weights) + 0.5 * np.clip(np.log(target / target.sum() / (mine / mine.sum())), -0.6, 0.6)
    moved[target < RARE] = 0.0
    moved -= np.average(moved, weights=target)
    return tuple(np.clip(moved, -WEIGHT_LIMIT, WEIGHT_LIMIT / 2).round(2).tolist())


def main():
    takes = [take for take in human_takes() if not take.held_out]
    human_chains = chains(takes)
    for name, rows in human_chains.items():
        setattr(idiom, name, per_mille(rows))
    idiom.DEGREES = dict.fromkeys(("maj7", "7", "m7"), (0.0,) * 12)
    idiom.PLACES = ((0.4, 0.0, -0.5, -0.5, -0.8),) * len(line.Place)
    idiom.INTERVALS, idiom.RESOLUTION = (0.0,) * 15, (0.0,) * 4
    theirs = usage(takes)
    for seed in range(ROUNDS):
        for cached in (line._liking, line._moves, line._resolutions):
            cached.cache_clear()
        soloists = [new_soloist("trial", Random(SOLOISTS * seed + number)) for number in range(SOLOISTS)]
        played = [
            take for n, soloist in enumerate(soloists) for take in played_by(soloist, takes[n::SOLOISTS], n + seed)
        ]
        for name, rows in chains(played).items():
            human = human_chains[name]
            moved = np.array(getattr(idiom, name)) / 1000 * np.clip(human / rows, 0.6, 1.6) ** 0.4
            setattr(idiom, name, per_mille(np.clip(moved, human / CHAIN_LIMIT, human * CHAIN_LIMIT)))
        ours = usage(played)
        idiom.DEGREES = {kind: nudged("DEGREES", kind, row, ours, theirs) for kind, row in idiom.DEGREES.items()}
        idiom.PLACES = tuple(nudged("PLACES", place, row, ours, theirs) for place, row in enumerate(idiom.PLACES))
        idiom.PLACES = (*idiom.PLACES[:2], idiom.PLACES[line.Place.BEAT], *idiom.PLACES[3:])
        for name in ("INTERVALS", "RESOLUTION"):
            setattr(idiom, name, nudged(name, None, getattr(idiom, name), ours, theirs))
    tables = "".join(f"\n# {about}\n{name} = {_written(getattr(idiom, name))}\n" for name, about in TABLES.items())
    Path(idiom.__file__).write_text(HEADER + tables, encoding="utf-8")


def _written(table):
    if isinstance(table, dict):
        return "{\n" + "".join(f'    "{kind}": {row},\n' for kind, row in table.items()) + "}"
    return "(\n" + "".join(f"    {row},\n" for row in table) + ")" if isinstance(table[0], tuple) else str(table)


if __name__ == "__main__":
    main()
