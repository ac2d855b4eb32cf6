import numpy as np
import pytest

from sideman import Key, Phrase
from sideman.players.haile.controls import CROSSOVER_HELP, MUTATION_HELP
from sideman.players.haile.genes import Genes
from sideman.players.haile.operators import CROSSOVERS, MUTATIONS, CallContext

TUNE = Phrase.from_notes([60, 64, 67, 72], [0.2, 0.4, 0.6, 0.8])
CALL = Phrase.from_notes([65, 65, 65], [0.1, 0.1, 2.0], key=Key(0))


def bred(name, *parents):
    batches = [Genes.of([parent] * 40) for parent in parents]
    (CROSSOVERS | MUTATIONS)[name](*batches, CallContext.of(CALL, np.random.default_rng(0)))
    return [batches[0].phrase(row, Key(0)) for row in range(40)]


def pitches(phrases):
    return {phrase.pitches for phrase in phrases}


def test_single_point_joins_one_opening_to_the_other_ending():
    children = bred("single_point", TUNE, Phrase.from_notes([50, 51, 52], [1, 1, 1]))
    assert {(child.pitches, child.durations_s) for child in children} == {
        ((50, 64, 67, 72), (1, 0.4, 0.6, 0.8)),
        ((50, 51, 67, 72), (1, 1, 0.6, 0.8)),
    }


def test_pitch_rhythm_interpolates_the_contour_over_the_rhythm():
    rhythm = Phrase.from_notes([40] * 5, [0.1, 0.2, 0.3, 0.4, 0.5])
    child = bred("pitch_rhythm", rhythm, Phrase.from_notes([60, 64, 74], [1, 1, 1]))[7]
    assert (child.pitches, child.durations_s) == ((60, 62, 64, 69, 74), rhythm.durations_s)


def test_inversion_and_retrograde():
    assert pitches(bred("inversion", TUNE)) == {(60, 56, 53, 48)}
    child = bred("retrograde", TUNE)[3]
    assert (child.pitches, child.durations_s) == ((72, 67, 64, 60), (0.8, 0.6, 0.4, 0.2))


def test_transposition_keeps_the_intervals_and_meets_the_call():
    assert pitches(bred("transposition", TUNE)) == {tuple(p + 65 - met for p in TUNE.pitches) for met in TUNE.pitches}


def test_density_changes_the_notes_but_not_the_length_in_time():
    more, fewer = bred("density_up", TUNE), bred("density_down", TUNE)
    assert pitches(more) == {(60, 62, 64, 67, 72), (60, 64, 65, 67, 72), (60, 64, 67, 69, 72)}
    assert pitches(fewer) == {(60, 67, 72), (60, 64, 72), (60, 64, 67)}
    assert [child.length_s for child in more + fewer] == pytest.approx([2.0] * 80, abs=1e-4)


def test_a_note_added_between_steps_is_a_neighbour_and_no_repeat():
    assert pitches(bred("density_up", Phrase.from_notes([60, 62], [1, 1]))) == {(60, 64, 62)}


def test_random_pitch_moves_some_notes_a_little():
    children = bred("random_pitch", TUNE)
    steps = np.array([child.pitches for child in children]) - TUNE.pitches
    assert 0.05 < (steps != 0).mean() < 0.4
    assert abs(steps).max() <= 5
    assert {child.durations_s for child in children} == {TUNE.durations_s}


def test_random_duration_varies_the_rhythm_at_the_pace_of_the_call():
    children = bred("random_duration", TUNE)
    assert pitches(children) == {TUNE.pitches}
    assert len({child.durations_s for child in children}) > 10
    assert [np.prod(child.durations_s[:3]) for child in children] == pytest.approx([0.1**3] * 40, rel=1e-3)


@pytest.mark.parametrize("length", [1, 2, 29, 30])
@pytest.mark.parametrize("name", CROSSOVERS | MUTATIONS)
def test_extreme_phrases_stay_phrases(name, length):
    parent = Phrase.from_notes(([0, 127] * 15)[:length], [0.001] * length)
    children = bred(name, *[parent] * (2 if name in CROSSOVERS else 1))
    assert all(max(length - 1, 1) <= len(child) <= min(length + 1, 30) for child in children)


def test_every_operator_has_a_switch():
    assert [name.replace("-", "_") for name in CROSSOVER_HELP | MUTATION_HELP] == list(CROSSOVERS | MUTATIONS)
