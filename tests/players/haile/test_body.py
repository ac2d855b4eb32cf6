from itertools import pairwise

import numpy as np
import pytest

from sideman import Phrase, Population, evolve_answer, load_phrases
from sideman.files.library.rigs import load_rig
from sideman.players.haile.genes import Genes
from sideman.players.haile.placing import NotePlacer
from sideman.players.haile.reach import FLIP_COST, REPEAT_COST, TOO_FAST_COST, Reach, repeat_penalty
from sideman.robot.builds import solenoid_rig, two_arm_rig
from tests.players.haile.jamming import Vamp, drops

RIGS = {
    "paper": load_rig,
    "wide": lambda: two_arm_rig(range(60, 85), "wide"),
    "white notes": lambda: solenoid_rig([72, 74, 76, 77, 79, 81, 83, 84], "toy"),
}


def even(pitches, seconds=0.3):
    return Phrase.from_notes(pitches, [seconds] * len(pitches))


def played(rig, phrase):
    return NotePlacer(rig.body(), None).play(phrase, 1.0, 0.0).notes


@pytest.mark.parametrize("groove", [None, Vamp(0.25)])
@pytest.mark.parametrize("name", RIGS)
def test_the_planner_loses_no_note_of_a_wild_phrase(name, groove):
    rig, rng = RIGS[name](), np.random.default_rng(1)
    voice = NotePlacer(rig.body(), groove)
    phrases = [Phrase.from_notes(rng.integers(30, 100, 30), rng.uniform(0.02, 0.2, 30), rng.integers(1, 128, 30))] * 2
    notes = [note for phrase in phrases for note in voice.play(phrase, 0.0, 0.0).notes]
    assert len(notes) == 60
    assert drops(rig, notes, 0.0) == []


def test_a_playable_phrase_keeps_its_rhythm_and_pitch_classes():
    notes = played(load_rig(), even([48, 52, 55, 59]))
    assert [note.pitch for note in notes] == [72, 76, 67, 71]
    assert [note.onset_s for note in notes] == pytest.approx([1.0, 1.3, 1.6, 1.9])


def test_folding_keeps_the_contour_where_there_are_octaves_to_choose_from():
    assert [note.pitch for note in played(RIGS["wide"](), even([38, 45, 52, 57, 41]))] == [62, 69, 76, 81, 65]


def test_the_penalty_counts_turned_steps_and_hurried_ones():
    phrases = [even([67, 69, 71]), even([76, 78, 79]), even([72, 78], 0.05), even([71, 72], 0.05)]
    assert Reach(load_rig().body()).penalty(Genes.of(phrases)).tolist() == [0, FLIP_COST, TOO_FAST_COST, 0]


def test_a_repeated_note_costs_the_same_with_a_body_and_without():
    genes = Genes.of([even([72, 72, 74]), even([72, 74])])
    assert Reach(load_rig().body()).penalty(genes).tolist() == repeat_penalty(genes).tolist() == [REPEAT_COST, 0]


def test_the_ga_prefers_what_the_body_can_play():
    phrases, reach = load_phrases(None), Reach(load_rig().body())
    pool = Population(phrases[:30])

    def turned_steps(penalty):
        answers = [evolve_answer(call, pool, seed=1, penalty=penalty).pitches for call in phrases[30:]]
        fold = reach.body.fold
        return sum((b - a) * (fold(b) - fold(a)) < 0 for answer in answers for a, b in pairwise(answer))

    assert turned_steps(reach.penalty) < 0.8 * turned_steps(None)
