"""The first 32 bars of real swing solos, the same bars played by a soloist, and histograms of both."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, pairwise
from operator import itemgetter
from random import Random
from zlib import crc32

import numpy as np

from fitting.corpus import solos, table
from sideman.music.chart import Bar, Change, Chart
from sideman.music.form import Chorus, lay_out
from sideman.music.harmony.chord_symbols import parse_chord
from sideman.music.notes import BeatNote
from sideman.players.genjam.player import GenJam

BARS = 32
PHRASE_SIZES = (4, 8, 16, 32)


@dataclass(frozen=True)
class Take:
    """A solo over some bars. `notes` are timed as they were played, in beats; `written` is where each belongs."""

    title: str
    tempo_bpm: float
    bars: tuple
    notes: tuple
    written: tuple

    @property
    def held_out(self):
        """Half of the tunes are never fitted to."""
        return crc32(self.title.encode()) % 2 == 1

    def chord_at(self, beat):
        return self.bars[min(max(int(beat // 4), 0), len(self.bars) - 1)].chord_at(beat % 4)

    def slots(self, kind="solo"):
        return lay_out([Chorus(kind, Chart(self.title, self.bars))], self.chord_at(0))[:-1]

    def phrases(self):
        """Runs of notes less than a beat of silence apart."""
        breaths = [i + 1 for i, (a, b) in enumerate(pairwise(self.notes)) if b.beat - a.end_beat >= 1]
        return [self.notes[start:end] for start, end in pairwise([0, *breaths, len(self.notes)]) if end > start]


@cache
def human_takes():
    beats = {solo: list(rows) for solo, rows in groupby(table("wjazzd/beats.csv"), itemgetter("solo_id"))}
    takes = []
    for solo in solos():
        rows = [row for row in beats[solo.about["solo_id"]] if 1 <= int(row["bar"]) <= BARS]
        counted = [int(row["beat"]) for row in rows] == [1, 2, 3, 4] * (len(rows) // 4)
        if (solo.about["feel"], solo.about["meter"]) == ("SWING", "4/4") and counted and len(rows) >= 4 * 8:
            takes.append(_take(solo, rows))
    return takes


def _take(solo, beat_rows):
    bars = tuple(_bar(beat_rows[start : start + 4]) for start in range(0, len(beat_rows), 4))
    times = [float(row["onset"]) for row in beat_rows]
    times = [2 * times[0] - times[1], *times, 3 * times[-1] - 2 * times[-2]]
    places = [-1, *range(len(beat_rows)), len(beat_rows) + 1]
    notes, written = [], []
    for row, note in zip(solo.rows, solo.notes, strict=True):
        if 1 <= int(row["bar"]) <= len(bars):
            onset, end = np.interp([note.onset_s, note.end_s], times, places).tolist()
            notes.append(BeatNote(onset, end - onset, note.pitch))
            written.append(4 * int(row["bar"]) + int(row["beat"]) - 5 + (int(row["tatum"]) - 1) / int(row["division"]))
    return Take(solo.about["title"], float(solo.about["tempo"]), bars, tuple(notes), tuple(written))


def _bar(rows):
    runs = [next(run) for _, run in groupby(rows, itemgetter("chord"))]
    return Bar(tuple(Change(int(row["beat"]) - 1, parse_chord(row["chord"])) for row in runs))


def played_by(soloist, takes, seed=0):
    """The same bars at the same tempi, with the soloist's notes."""
    ours = []
    for number, take in enumerate(takes):
        player, slots = GenJam(soloist, Random(1000 * seed + number), "swing"), take.slots()
        notes = [note for bar in range(0, len(slots), 4) for note in player.solo(slots[bar : bar + 4], take.tempo_bpm)]
        ours.append(replace(take, notes=tuple(notes), written=tuple(note.beat for note in notes)))
    return ours


def notated(take):
    """The notes on a plain grid, from how many each beat has and whether the first is late. Micro-timing is gone."""
    beats = []
    for beat, group in groupby(take.written, int):
        first, *others = group
        count, late = 1 + len(others), first - beat > (0.3 if others else 0.4)
        late &= count < 3
        division = max(count + late, 2)
        beats += [beat + (index + late) / division for index in range(count)]
    lengths = [min(n.length_beats, b - a) for n, (a, b) in zip(take.notes, pairwise([*beats, 999]), strict=False)]
    return [BeatNote(beat, length, note.pitch) for beat, length, note in zip(beats, lengths, take.notes, strict=True)]


def family(chord):
    if chord.root is None or 7 not in chord.tones:
        return None
    return "minor" if 3 in chord.tones and 4 not in chord.tones else "dominant" if 10 in chord.tones else "major"


def interval_class(semitones):
    """Repeat, step, third or leap, with its sign."""
    return int(np.sign(semitones)) * min((abs(semitones) + 1) // 2, 3)


def histograms(takes):
    counts = {name: Counter() for name in ("intervals", "pairs", "degrees", "beats", "phrases")}
    for take in takes:
        for phrase in take.phrases():
            intervals = [b.pitch - a.pitch for a, b in pairwise(phrase)]
            counts["intervals"].update(min(max(interval, -12), 12) for interval in intervals)
            counts["pairs"].update(pairwise(map(interval_class, intervals)))
            counts["phrases"][sum(len(phrase) >= size for size in PHRASE_SIZES)] += 1
        for note, beat in zip(take.notes, take.written, strict=True):
            if kind := family(chord := take.chord_at(beat)):
                counts["degrees"][kind, (note.pitch - chord.root) % 12] += 1
        in_beat = Counter(map(int, take.written))
        counts["beats"].update(min(in_beat[beat], 4) for beat in range(4 * len(take.bars)))
    return counts


def total_variation(ours, theirs):
    return sum(abs(ours[key] / ours.total() - theirs[key] / theirs.total()) for key in ours | theirs) / 2
