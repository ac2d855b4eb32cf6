"""Fits the walking bass to real bassists, and writes `players/band/walking.json`.

    python -m fitting.walking

The lines are the Weimar Jazz Database's (Jazzomat Research Project, Hochschule für Musik Franz Liszt Weimar; ODbL).
"""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from operator import itemgetter
from zlib import crc32

import numpy as np

from fitting.corpus import table
from sideman.music.harmony.chord import Chord
from sideman.music.harmony.chord_symbols import parse_chord
from sideman.players.band.spelling import bass_class, fifth, third
from sideman.players.band.walking import WEIGHTS_FILE, WIDEST_MOVE


@dataclass(frozen=True)
class BassNote:
    """The note that a bassist played on one beat."""

    beat: int
    pitch: int
    chord: Chord
    changes: bool
    late_ms: float = 0.0


@cache
def walks(held_out):
    """The lines behind half of the leaders, or those behind the other half. The bassists are not named."""
    leaders = {row["solo_id"]: row["performer"] for row in table("wjazzd/index.csv")}
    beats = {solo: list(rows) for solo, rows in groupby(table("wjazzd/beats.csv"), itemgetter("solo_id"))}
    return [
        _walk(list(rows), beats[solo])
        for solo, rows in groupby(table("wjazzd/bass.csv"), itemgetter("solo_id"))
        if solo in beats and crc32(leaders[solo].encode()) % 2 == held_out
    ]


def _walk(rows, beats):
    times = np.array([float(row["onset"]) for row in beats])
    steps = {}
    for row in rows:
        onset_s = float(row["onset"])
        i = int(np.argmin(abs(times - onset_s)))
        if i and abs(onset_s - times[i]) < (times[i] - times[i - 1]) / 5 and beats[i]["chord"] not in ("", "NC"):
            chord, changes = parse_chord(beats[i]["chord"]), beats[i]["chord"] != beats[i - 1]["chord"]
            steps[i] = BassNote(i, int(float(row["pitch"])), chord, changes, 1000 * (onset_s - times[i]))
    return list(steps.values())


def moves(lines):
    """(semitones, the step that they lead to) for notes a beat apart."""
    return [(abs(b.pitch - a.pitch), b) for line in lines for a, b in pairwise(line) if b.beat == a.beat + 1]


def arrival(step):
    if step.pitch % 12 == bass_class(step.chord):
        return "root"
    return {third(step.chord): "third", fifth(step.chord): "fifth"}.get((step.pitch - step.chord.root) % 12, "other")


def _shares(values, kinds):
    counts = Counter(values)
    return [round((counts[kind] + 0.5) / counts.total(), 4) for kind in kinds]


def main():
    lines, sizes = walks(held_out=False), range(WIDEST_MOVE + 1)
    kinds = ("root", "third", "fifth")
    arrivals = _shares((arrival(step) for line in lines for step in line if step.changes), kinds)
    weights = {
        "source": "python -m fitting.walking, from the Weimar Jazz Database (Jazzomat Research Project; ODbL)",
        "within": _shares((size for size, step in moves(lines) if not step.changes), sizes),
        "arriving": _shares((size for size, step in moves(lines) if step.changes), sizes),
        **dict(zip(kinds, arrivals, strict=True)),
        "late_ms": round(float(np.median([np.median([step.late_ms for step in line]) for line in lines if line]))),
        "spread_ms": round(float(np.median([np.std([step.late_ms for step in line]) for line in lines if line]))),
    }
    WEIGHTS_FILE.write_text(json.dumps(weights) + "\n")
    print(f"{len(lines)} lines, {sum(map(len, lines))} notes: {weights}")


if __name__ == "__main__":
    main()
