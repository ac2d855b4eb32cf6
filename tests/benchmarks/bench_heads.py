"""Little Ludwig's heads on real changes, and the whole command on two hours of solos."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from time import process_time

from fitting.corpus import corpus_folder, solos
from sideman import compose
from sideman.files.charts.formats import open_book
from sideman.files.inspiration import read_inspiration
from sideman.files.midi import MidiTrack, TempoMark, write_midi
from sideman.music.harmony.analysis import HELD_BEATS, analyse, meaning_over
from sideman.music.jfugue import beat_notes, parse_token, spell
from sideman.players.ludwig.heads.composer import compose_head
from sideman.players.ludwig.transcription import from_played
from tests.benchmarks.bench_ludwig import MEASURED
from tests.benchmarks.figure import Figure
from tests.relational_vectors import cosine

PAIRS = 24


def run():
    book = open_book(corpus_folder() / "charts/ireal/jazz1460.txt")
    charts = [book.read(song) for song in book.songs[7::60]]
    songs = sorted((corpus_folder() / "charts/musicxml/openewld").glob("*.mxl"))[11::40][: PAIRS // 2]
    inspirations = [read_inspiration(path).symbols[:100] for path in songs]
    inspirations += [from_played(solo.notes[:93])[0] for solo in solos()[3::25][: PAIRS // 2]]
    fitting, moves, ratios, pitch_ratios, times_s = [], [], [], [], []
    for chart, inspiration in zip(charts, inspirations, strict=False):
        started_s = process_time()
        head = compose_head(chart, inspiration, seed=1)
        times_s.append(process_time() - started_s)
        melody, meaning_at = head.chart.melody, meaning_over(chart.bars, analyse(chart.bars, chart.key))
        held = [(note, meaning_at(note.beat + 0.5).fits) for note in melody if note.length_beats >= HELD_BEATS]
        fitting += [note.pitch % 12 in fits for note, fits in held if fits]
        moves += [abs(after.pitch - note.pitch) for note, after in pairwise(melody)]
        free = compose(inspiration, length=len(head.composition.piece), seed=1).piece
        back = [spell(*note) for note in untransposed(head)]
        ratios.append(cosine(back, inspiration) / cosine(free, inspiration))
        pitch_ratios.append(head.cosine / compose(pitches(inspiration), length=len(melody), seed=1).fitness)
    yield Figure("Long notes that fit their chord", f"{fmean(fitting):.1%}", "", "95%", fmean(fitting) >= 0.95)
    for what, each in (("pitches with lengths", ratios), ("pitches alone", pitch_ratios)):
        what = f"Cosine against a free piece's of the same length, {what}, median"
        yield Figure(what, f"{median(each):.2f}", f"mean {fmean(each):.2f}", "0.8", median(each) >= 0.8)
    yield Figure("Moves wider than a fifth", f"{fmean(move > 7 for move in moves):.1%}")
    yield Figure("Time for a head, median", f"{median(times_s):.1f} s")
    yield Figure("`sideman compose` on two hours of solos", f"{two_hours_s():.1f} s")


def pitches(piece):
    return [str(note.pitch) for note in beat_notes(piece)]


def untransposed(head):
    for (sound,) in map(parse_token, head.composition.piece):
        yield sound.pitches[0] - head.semitones[0] if sound.pitches else None, sound.length


def two_hours_s():
    notes = []
    for solo in solos():
        start_s = (notes[-1].end_s + 1 if notes else 0) - solo.notes[0].onset_s
        notes += [replace(note, onset_s=note.onset_s + start_s) for note in solo.notes]
        if notes[-1].end_s > 7200:
            break
    with tempfile.TemporaryDirectory() as folder:
        write_midi(path := Path(folder, "solos.mid"), [MidiTrack("melody", 1, 0, notes)], [TempoMark(0.0, 120)])
        command = [sys.executable, "-c", MEASURED, "compose", path, "--seed", "1", "--quiet"]
        return float(subprocess.check_output(command, text=True).split()[-2])
