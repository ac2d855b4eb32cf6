"""Fits the weights of music/harmony/home_key.py to the keys of the Weimar Jazz Database's tunes and of OpenEWLD.

Run `python -m fitting.home_key` with SIDEMAN_CORPUS set, and copy what it prints.
"""

from contextlib import suppress
from itertools import groupby
from operator import itemgetter

import numpy as np

from fitting.corpus import corpus_folder, table
from sideman.errors import InputError
from sideman.files.charts.formats import open_book
from sideman.music.chart import Bar, Change, Chart
from sideman.music.harmony.chord_symbols import parse_chord, pitch_class
from sideman.music.harmony.home_key import WEIGHTS, signs
from sideman.music.harmony.key import KEYS, Key

STEPS, RATE, SHRINKAGE = 3000, 0.5, 0.002
JAZZ_WEIGHT = 8  # Jazz tunes are fewer than songs, and harder.


def lead_sheets():
    for path in sorted((corpus_folder() / "charts/musicxml/openewld").glob("*.mxl")):
        with suppress(InputError):
            yield from (chart for chart in open_book(path).read_all() if isinstance(chart, Chart))


def jazz_tunes():
    """One chorus of each tune, with every bar taken to have four beats."""
    beats = {solo: list(rows) for solo, rows in groupby(table("wjazzd/beats.csv"), itemgetter("solo_id"))}
    for about in {about["title"]: about for about in table("wjazzd/index.csv")}.values():
        tonic, _, mode = about["key"].partition("-")
        chorus = [row for row in beats[about["solo_id"]] if row["chorus"] == "1" and row["chord"]]
        if tonic and chorus:
            bars = tuple(_bar(list(rows)) for _, rows in groupby(chorus, itemgetter("bar")))
            yield Chart(about["title"], bars, key=Key(pitch_class(tonic), mode in ("min", "dor")))


def _bar(rows):
    runs = groupby(enumerate(rows), lambda pair: pair[1]["chord"])
    return Bar(tuple(Change(4 * next(run)[0] / len(rows), parse_chord(symbol)) for symbol, run in runs))


def fit():
    charts = [*(chart for chart in lead_sheets() if chart.key), *list(jazz_tunes()) * JAZZ_WEIGHT]
    seen = np.array([[list(each.values()) for each in signs(chart.bars).values()] for chart in charts], float)
    right = np.eye(len(KEYS))[[KEYS.index(chart.key) for chart in charts]]
    weights = np.zeros(len(WEIGHTS))
    for _ in range(STEPS):
        chances = np.exp(seen @ weights)
        errors = right - chances / chances.sum(axis=1, keepdims=True)
        weights += RATE * (np.tensordot(errors, seen) / len(charts) - SHRINKAGE * weights)
    return dict(zip(WEIGHTS, weights.round(1).tolist(), strict=True))


if __name__ == "__main__":
    print(fit())
