"""Real playing with its true beats, for fitting and measuring the follower."""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from zlib import crc32

import numpy as np

from fitting.corpus import corpus_folder, solos, table
from sideman.files.midi import read_midi
from sideman.music.midi_bytes import is_note_on

FITTED_TRIOS = ("barronk", "flanagant", "jamala", "mancej", "tynerm")
HELD_OUT_DRUMMERS = ("drummer3", "drummer4", "drummer7", "drummer10")
SHORTEST_GROOVE_S, MOST_BEATS = 40, 384
UNMARKED_VELOCITY, UNMARKED_PITCH = 80, 60
UNEVEN_BEAT = 0.35


@dataclass(frozen=True)
class BeatTake:
    kind: str  # "drums", "bass" or "piano" of a trio; a "solo" line; a "kit" played to a click.
    fitted: bool  # Or its player is held out of every fit and every choice of constants.
    beats_s: np.ndarray
    strokes: list  # (seconds, velocity, pitch)


def is_fitted(solo):
    return crc32(solo.about["performer"].encode()) % 3 > 0


def trios():
    for path in sorted((corpus_folder() / "trios").glob("*.csv")):
        rows = table(f"trios/{path.name}")
        beats_s = np.array([float(row["onset"]) for row in rows if row["part"] == "beat"])
        for part in ("drums", "bass", "piano"):
            strokes = [(float(row["onset"]), UNMARKED_VELOCITY, UNMARKED_PITCH) for row in rows if row["part"] == part]
            yield BeatTake(part, path.name.startswith(FITTED_TRIOS), beats_s, strokes)


def solo_beats():
    """Each solo's rows of beats, by its id."""
    return {solo: list(rows) for solo, rows in groupby(table("wjazzd/beats.csv"), itemgetter("solo_id"))}


def solo_lines():
    """The solos that are in time."""
    beats = solo_beats()
    for solo in solos():
        beats_s = np.array([float(row["onset"]) for row in beats[solo.about["solo_id"]]])
        if np.abs(np.log(np.diff(beats_s) / np.median(np.diff(beats_s)))).max() < UNEVEN_BEAT:
            strokes = [(note.onset_s, UNMARKED_VELOCITY, note.pitch) for note in solo.notes]
            yield BeatTake("solo", is_fitted(solo), beats_s, strokes)


def kits(folder="drums"):
    for row in table(f"{folder}/index.csv"):
        if float(row["seconds"]) >= SHORTEST_GROOVE_S:
            messages = read_midi(corpus_folder() / folder / row["file"]).messages
            strokes = [(at_s, data[2], data[1]) for at_s, data in messages if is_note_on(data)]
            beats_s = np.arange(0, strokes[-1][0], 60 / float(row["bpm"]))[:MOST_BEATS]
            yield BeatTake("kit", row["drummer"] not in HELD_OUT_DRUMMERS, beats_s, strokes)
