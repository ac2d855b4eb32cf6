import re
from pathlib import Path

import numpy as np
import pytest

from sideman import InputError, Phrase, Population, distances, evolve_answer, load_phrases
from tests.players.haile.likeness import is_near_copy, nearer_own_call

STARTER = load_phrases(None)
POOL = Population(STARTER)
CALL = Phrase.from_notes([67, 69, 71, 74, 73, 69, 66, 64], [0.2] * 7 + [0.6], [40, 50, 60, 70, 80, 90, 100, 110])


def test_a_seed_gives_one_answer_and_leaves_the_pool_alone():
    first = evolve_answer(CALL, POOL, seed=1)
    assert evolve_answer(CALL, POOL, seed=2) != first
    assert evolve_answer(CALL, POOL, seed=1) == first == evolve_answer(CALL, Population(STARTER), seed=1)


def test_the_end_of_a_long_phrase_in_the_pool_breeds_too():
    low, high = (Phrase.from_notes([pitch, pitch + 2] * 15, [0.2] * 30) for pitch in (40, 80))
    assert evolve_answer(high, [low + high], generations=0, seed=1, likeness=1).pitches == high.pitches


def test_the_least_fit_half_is_replaced_in_each_generation():
    seen = []
    evolve_answer(CALL, POOL, 5, 1, on_generation=seen.append)
    assert [generation.number for generation in seen] == [1, 2, 3, 4, 5]
    for before, after in zip([distances(CALL, POOL)] + [g.distances for g in seen], seen, strict=False):
        kept = before < np.sort(before)[len(POOL) // 2 - 1]
        assert after.distances[kept] == pytest.approx(before[kept])
        assert len(POOL) // 4 < (~np.isclose(after.distances, before)).sum() <= len(POOL) // 2
    assert distances(CALL, Population([seen[-1].best]))[0] == pytest.approx(seen[-1].distances.min(), rel=1e-3)


def test_parents_are_chosen_in_proportion_to_fitness():
    call = Phrase.from_notes([60], [1])
    pool = Population([Phrase.from_notes([pitch], [1]) for pitch in [61, 65] * 1000])
    parents = []

    def noted(phrase, rng):
        parents.append(phrase.pitches[0])
        return phrase

    evolve_answer(call, pool, 1, 1, weights=(1, 0, 0, 0), crossovers=[], mutations=[noted], mutation_share=1)
    assert parents.count(61) / len(parents) == pytest.approx((1 / 2) / (1 / 2 + 1 / 6), abs=0.04)


@pytest.mark.parametrize("options", [{"generations": 0}, {"mutations": [], "crossovers": []}, {"mating_share": 0}])
def test_without_evolution_the_answer_is_the_nearest_phrase(options):
    assert evolve_answer(CALL, POOL, **options).pitches == STARTER[distances(CALL, POOL).argmin()].pitches


def test_only_the_chosen_operators_are_used():
    answer = evolve_answer(CALL, POOL, seed=1, mutations=["Transposition"], crossovers=[])
    assert tuple(np.diff(answer.pitches)) in {tuple(np.diff(phrase.pitches)) for phrase in STARTER}


def test_answers_resemble_their_calls_without_copying_them():
    calls, pool = STARTER[:20], Population(STARTER[20:])
    answers = [evolve_answer(call, pool, seed=1) for call in calls]
    assert nearer_own_call(answers, calls) > 0.9
    assert not any(map(is_near_copy, answers, calls))


def test_a_call_that_is_in_the_pool_is_echoed_only_on_request():
    call = STARTER[30]
    assert not is_near_copy(evolve_answer(call, POOL, seed=1), call)
    assert evolve_answer(call, POOL, seed=1, likeness=1).pitches == call.pitches


def test_a_long_call_is_answered_as_a_whole():
    call = Phrase.from_notes([48, 50, 52] * 15 + [84, 86, 88] * 15, [0.15] * 90)
    answer = evolve_answer(call, POOL, seed=1)
    assert 45 <= len(answer) <= 90
    assert np.mean(answer.pitches[:10]) < 60 < 76 < np.mean(answer.pitches[-10:])


@pytest.mark.parametrize(("call_notes", "pool_notes"), [(1, 30), (30, 1), (4, 200)])
def test_a_pool_of_the_wrong_length_still_gives_a_fitting_answer(call_notes, pool_notes):
    call, only = (Phrase.from_notes([60 + i % 5 for i in range(n)], [0.2] * n) for n in (call_notes, pool_notes))
    assert call_notes / 2 <= len(evolve_answer(call, Population([only]), seed=1)) <= 2 * call_notes


def test_the_answer_swells_as_the_call_did():
    velocities = evolve_answer(CALL, POOL, seed=1).velocities
    assert list(velocities) == sorted(velocities)
    assert velocities[0] == 40 < 90 <= velocities[-1]


def test_a_users_own_crossover_gets_both_parents():
    def both(one, other, rng):
        assert one.pitches in (known := {phrase.pitches for phrase in STARTER})
        assert other.pitches in known
        return Phrase.from_notes([pitch - 12 for pitch in CALL.pitches], CALL.durations_s)

    assert evolve_answer(CALL, POOL, 1, 1, crossovers=[both], mutations=[], likeness=1).pitches[0] == 55


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mutations": ["invertion"]}, 'Did you mean "inversion"'),
        ({"mutations": [lambda phrase, rng: None]}, "must return a Phrase"),
        ({"mating_share": 2}, "from 0 to 1"),
        ({"generations": -1}, "from 0 to"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        evolve_answer(CALL, POOL, **options)


def test_the_examples_in_the_manual_run():
    page, names = (Path(__file__).parents[3] / "docs" / "python.md").read_text(encoding="utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert len(names["history"]) == 20
    assert names["stuttered"] != names["answer"]
    assert len(names["stutter"](names["call"], np.random.default_rng(0))) == 5
