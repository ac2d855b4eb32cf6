from random import Random

import numpy as np
import pytest

from sideman.music.controls import PITCH_BEND
from sideman.music.notes import Note
from sideman.music.tune import Part
from sideman.players.note_shapes import NoteShaper

TENOR, FLUTE = Part(1, 66), Part(1, 73)


def shaped(notes, part=TENOR):
    shaper = NoteShaper(Random(1))
    return [shaper.shape(part, note, after) for note, after in zip(notes, [*notes[1:], None], strict=True)]


def cents(one):
    return [(change.value - 8192) / 40.96 for change in one.shape if change.controller == PITCH_BEND]


def breath(one):
    return [change.value for change in one.shape if change.controller == 11]


def test_a_long_note_swells_and_tapers_with_a_vibrato_of_about_five_a_second():
    (long,) = shaped([Note(0, 3, 62)], FLUTE)
    *levels, rest = breath(long)
    assert levels[-1] < 0.75 * max(levels) and levels[0] < max(levels) and rest == 127
    assert 8 < max(cents(long)) < 25 and cents(long)[0] == cents(long)[-1] == 0
    assert np.count_nonzero(np.diff(np.sign([c for c in cents(long) if c]))) / 2 / 2.8 == pytest.approx(5.2, abs=0.6)


def test_steps_are_slurred_but_accents_repeats_and_leaps_are_tongued():
    line = [Note(i * 0.2, 0.17, *key) for i, key in enumerate([(60, 80), (62, 78), (64, 90), (64, 80), (76, 80)])]
    assert [(one.slurred, round(one.note.duration_s, 6)) for one in shaped(line)] == [(True, 0.2)] + [(False, 0.17)] * 4


@pytest.mark.parametrize(("part", "fewest", "most"), [(TENOR, 20, 70), (FLUTE, 0, 0)])
def test_some_notes_scoop_or_fall_on_instruments_that_can(part, fewest, most):
    bends = [cents(one) for one in shaped([Note(i * 3, 0.5, 60) for i in range(200)], part)]
    assert fewest <= sum(bend[0] < -50 for bend in bends) <= most
    assert fewest <= sum(bend[-2] < -120 for bend in bends) <= most


@pytest.mark.parametrize("program", [0, 11, 13, 26, 32])
def test_struck_and_plucked_notes_are_left_alone(program):
    line = [Note(0, 0.98, 60), Note(1, 3, 62)]
    assert shaped(line, Part(1, program)) == [(note, (), False) for note in line]


def test_a_chord_is_not_bent_and_a_tune_s_own_expression_is_the_ceiling():
    assert {c for one in shaped([Note(0, 2, 60), Note(0, 2, 64)]) for c in cents(one)} == {0}
    assert max(breath(shaped([Note(0, 2, 60)], Part(1, 66, controllers={11: 70}))[0])) == 70
