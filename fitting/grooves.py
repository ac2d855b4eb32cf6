"""Fits each feel's drums to real drummers, and writes the `[fitted]` tables at the end of its file.

    python -m fitting.grooves

The drummers are the Groove MIDI Dataset's (Gillick, Roberts, Engel, Eck and Bamman, Google Magenta; CC BY 4.0).
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import mido
import numpy as np

from fitting.corpus import corpus_folder, table
from sideman.music.feel import FOLDER

HELD_OUT = {"drummer4", "drummer5", "drummer7", "drummer8", "drummer10"}
# The drummers' names for each feel, the steps in one of our beats, and our beats in one of theirs.
STYLES = {
    "swing": (r"jazz(/(swing|mediumfast|fast))?$", 3, 1),
    "shuffle": (r"(blues|rock|neworleans)/shuffle", 3, 1),
    "funk": (r"funk(/(groove\d+|fast|rock))?$", 4, 1),
    "rock": (r"rock(/groove\d+)?$", 4, 1),
    "samba": (r"latin/(brazilian-)?samba$", 2, 2),
    "calypso": (r"afrocuban/calypso", 2, 2),
    "second-line": (r"neworleans/secondline", 2, 2),
}
# Roland's keys and General MIDI's.
KEYS = {
    "kick": (36,),
    "snare": (38, 39, 40),
    "rim": (37,),
    "hat": (22, 26, 42, 46),
    "foot": (44,),
    "ride": (51, 53, 59),
    "toms": (41, 43, 45, 47, 48, 50, 58),
    "crash": (49, 52, 55, 57),
}
DRUMS = {key: drum for drum, keys in KEYS.items() for key in keys}
FITTED_DRUMS = ("kick", "snare", "hat", "ride")
FEWEST_BARS, MOST_WEIGHT_BARS = 4, 32  # A long take counts for no more than a chorus.


@dataclass(frozen=True)
class DrumTake:
    drummer: str
    tempo_bpm: float
    strokes: tuple  # (beat, drum, velocity)

    @property
    def held_out(self):
        return self.drummer in HELD_OUT

    @property
    def bars(self):
        return round(self.strokes[-1][0] / 4)

    def of(self, drum):
        """Beats and velocities."""
        return (
            np.array([(beat, velocity) for beat, struck, velocity in self.strokes if struck == drum]).reshape(-1, 2).T
        )


@cache
def grooves(feel):
    """Every take in this feel. Jazz counts as swing only with a swung ride and no backbeat."""
    rows = [row for row in table("drums/index.csv") if (row["kind"], row["meter"]) == ("beat", "4-4")]
    takes = [_read(row) for row in rows if re.match(STYLES[feel][0], row["style"])]
    return [take for take in takes if take.bars >= FEWEST_BARS and (feel != "swing" or _swings(take))]


def _read(row):
    file, tick, strokes = mido.MidiFile(corpus_folder() / "drums" / row["file"]), 0, []
    for message in mido.merge_tracks(file.tracks, skip_checks=True):
        tick += message.time
        if message.type == "note_on" and message.velocity and message.note in DRUMS:
            strokes.append((tick / file.ticks_per_beat, DRUMS[message.note], message.velocity))
    return DrumTake(row["drummer"], float(row["bpm"]), tuple(strokes))


def _swings(take):
    ride, (snare, force) = take.of("ride")[0], take.of("snare")
    skips = ride[abs(ride % 1 - 0.6) < 0.2] % 1
    backbeats = np.sum((abs(snare % 2 - 1) < 0.1) & (force > 80))
    return len(ride) >= 3 * take.bars and len(skips) and np.median(skips) > 0.56 and backbeats < 0.7 * take.bars


def fit_drum(takes, drum, steps, rate):
    """For each step of their bar, how often it is struck and how hard; and how the strokes scatter."""
    places = 4 * steps * rate
    struck, force, bars = np.zeros(places), np.zeros(places), 0.0
    measured = defaultdict(list)
    for take in takes:
        beats, velocities = take.of(drum)
        if len(beats) < take.bars / 2:
            continue
        weight = min(MOST_WEIGHT_BARS / take.bars, 1.0)
        place = np.floor(beats * steps * rate + 0.5).astype(int) % places
        counts, sums = np.bincount(place, minlength=places), np.bincount(place, velocities, places)
        struck, force, bars = struck + weight * counts, force + weight * sums, bars + weight * take.bars
        measured["spread"].append(np.std(velocities - (sums / np.maximum(counts, 1))[place]))
        if len(late_ms := _late_ms(beats, take)) > 4:
            measured["late_ms"].append(
                np.median(late_ms) - np.median(_late_ms(np.array([s[0] for s in take.strokes]), take))
            )
            measured["spread_ms"].append(np.std(late_ms))
    if not bars:
        return {}
    return {
        "percent": np.minimum(100 * struck / bars, 100).round().astype(int).tolist(),
        "velocity": ((force + force.sum() / struck.sum()) / (struck + 1)).round().astype(int).tolist(),
    } | {name: round(float(np.median(values))) for name, values in measured.items()}


def _late_ms(beats, take):
    """Of the strokes that are on a beat, since the others' places depend on the swing."""
    off = beats - beats.round()
    return off[abs(off) < 0.12] * 60_000 / take.tempo_bpm


def main():
    for feel, (_, steps, rate) in STYLES.items():
        takes = [take for take in grooves(feel) if not take.held_out]
        path = FOLDER / f"{feel}.toml"
        lines = [
            path.read_text().partition("\n# Written by")[0].rstrip(),
            "\n# Written by `python -m fitting.grooves` from the Groove MIDI Dataset (Google Magenta; CC BY 4.0).",
        ]
        for drum in FITTED_DRUMS:
            if fit := fit_drum(takes, drum, steps, rate):
                lines += [f"[fitted.{drum}]", f"steps = {steps}", *(f"{name} = {value}" for name, value in fit.items())]
        path.write_text("\n".join(lines) + "\n")
        print(f"{feel}: {len(takes)} takes, {sum(take.bars for take in takes)} bars")


if __name__ == "__main__":
    main()
