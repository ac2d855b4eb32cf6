from itertools import pairwise
from random import Random

import pytest

from sideman.music.free_time import find_tempo, written_line
from sideman.music.notes import BeatNote, Note
from sideman.music.quantise import BeatGrids, quantise
from sideman.music.swing import swing_line


def line(*beats, length=0.2):
    return [BeatNote(beat, length, 60 + i) for i, beat in enumerate(beats)]


def starts(notes):
    return pytest.approx([note.beat for note in notes])


def test_swung_eighths_triplets_and_sixteenths_are_each_written_as_such():
    heard = quantise(line(0.02, 0.68, 0.97, 1.35, 1.66, 2.01, 2.26, 2.49, 2.76), BeatGrids(2 / 3))
    assert starts(heard.notes) == [0, 0.5, 1, 4 / 3, 5 / 3, 2, 2.25, 2.5, 2.75]
    assert heard.grids == {0: 2, 1: 3, 2: 4}


def test_run_too_quick_for_the_grid_loses_notes_and_keeps_its_place():
    heard = quantise(line(*(i / 4 for i in range(9))), BeatGrids(grids={2: 0.0}))
    assert [(note.beat, note.pitch) for note in heard.notes] == [(0, 60), (0.5, 62), (1, 64), (1.5, 66), (2, 68)]


def test_any_line_comes_out_in_order_with_no_overlap():
    random = Random(1)
    for _ in range(50):
        played = line(*sorted(random.uniform(-1, 4) for _ in range(20)), length=random.uniform(0, 2))
        notes = quantise(played, BeatGrids(0.6)).notes
        assert all(a.beat < a.end_beat <= b.beat + 1e-9 for a, b in pairwise(notes))


def test_only_beats_of_eighths_swing():
    assert starts(swing_line(line(0, 0.5, 1, 1.25, 1.5, 2.5), 0.6)) == [0, 0.6, 1, 1.25, 1.5, 2.6]


def test_free_playing_gets_the_beat_of_its_swung_pairs():
    notes = [Note(onset_s, 0.15, 60) for onset_s in (3, 3.33, 3.5, 3.83, 4, 4.33, 4.5, 5.5)]
    assert find_tempo([notes]) == 120
    assert starts(written_line(notes, 120)) == [0, 0.5, 1, 1.5, 2, 2.5, 3, 5]
