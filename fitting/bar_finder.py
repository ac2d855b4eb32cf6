"""`python -m fitting.bar_finder` prints the weights in `listen/bar_finder.py`."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from math import log
from operator import itemgetter

import numpy as np

from fitting.beat_takes import is_fitted, solo_beats
from fitting.corpus import solos, table
from sideman.listen.bar_finder import OFFSETS, WEIGHTS, clues
from sideman.music.chart import Bar, Change
from sideman.music.harmony.analysis import analyse
from sideman.music.harmony.chord_symbols import parse_chord


@dataclass(frozen=True)
class LineOnChanges:
    kind: str  # "solo" or "bass".
    fitted: bool
    meanings: list  # One for each beat.
    notes: list  # (pitch, beat)

    def meaning_at(self, beat):
        return self.meanings[min(int(beat), len(self.meanings) - 1)]


def _bar(rows):
    """With the number of its beats."""
    runs = [next(run) for _, run in groupby(enumerate(rows), lambda pair: pair[1]["chord"])]
    return Bar(tuple(Change(beat, parse_chord(row["chord"])) for beat, row in runs)), len(rows)


def lines():
    beats = solo_beats()
    basses = {solo: list(rows) for solo, rows in groupby(table("wjazzd/bass.csv"), itemgetter("solo_id"))}
    for solo in solos():
        rows = beats[solo.about["solo_id"]]
        bars = [_bar(list(own)) for _, own in groupby(rows, itemgetter("bar"))]
        meanings = [
            next(m for change, m in zip(bar.changes[::-1], found[::-1], strict=True) if change.beat <= beat)
            for (bar, count), found in zip(bars, analyse([bar for bar, _ in bars], then=()), strict=True)
            for beat in range(count)
        ]
        beats_s = [float(row["onset"]) for row in rows]
        for kind, notes in (("solo", solo.rows), ("bass", basses.get(solo.about["solo_id"]))):
            if notes:
                places = np.interp([float(note["onset"]) for note in notes], beats_s, range(len(rows))).tolist()
                pitches = [int(float(note["pitch"])) for note in notes]
                yield LineOnChanges(kind, is_fitted(solo), meanings, list(zip(pitches, places, strict=True)))


def fit(lines):
    true, anywhere = Counter(), Counter()
    for line in lines:
        for pitch, beat in line.notes:
            found = clues(pitch, beat, line.meaning_at)
            true[found[OFFSETS.index(0)]] += len(OFFSETS)
            anywhere.update(found)
    return {row: tuple(round(log(true[row, role] / anywhere[row, role]), 2) for role in range(4)) for row in WEIGHTS}


if __name__ == "__main__":
    print(fit([line for line in lines() if line.fitted]))
