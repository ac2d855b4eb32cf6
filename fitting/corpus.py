"""Real music for tests and benchmarks, found through SIDEMAN_CORPUS."""

import csv
import os
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from sideman.music.notes import Note


def corpus_folder():
    folder = os.environ.get("SIDEMAN_CORPUS")
    return Path(folder) if folder else None


def table(name):
    with (corpus_folder() / name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@dataclass(frozen=True)
class Solo:
    """One solo of the Weimar Jazz Database: its row of the index, and its rows of notes."""

    about: dict
    rows: list

    @property
    def notes(self):
        return [_note(row) for row in self.rows]

    @property
    def phrases(self):
        return [[_note(row) for row in rows] for _, rows in groupby(self.rows, itemgetter("phrase"))]


def _note(row):
    return Note(float(row["onset"]), max(float(row["duration"]), 0.01), int(float(row["pitch"])))


@cache
def solos():
    rows = {solo: list(rows) for solo, rows in groupby(table("wjazzd/notes.csv"), itemgetter("solo_id"))}
    return [Solo(about, rows[about["solo_id"]]) for about in table("wjazzd/index.csv")]
