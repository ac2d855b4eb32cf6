from collections import Counter
from dataclasses import replace
from itertools import islice
from random import Random
from statistics import fmean

import pytest

from sideman.files.library.soloists import load_soloist
from sideman.players.genjam.birth import new_soloist
from sideman.players.genjam.genes import diversity
from sideman.players.genjam.genes.genome import MeasureIndividual, PhraseIndividual
from sideman.players.genjam.player import GenJam
from sideman.players.genjam.training.breeding import next_generation
from sideman.players.genjam.training.choice import PhraseChooser
from sideman.players.genjam.training.tournaments import inherited, tournaments
from tests import mentors
from tests.mentors import HELD_OUT_TUNE, Mentor, generations, perform, rise


def ranked(soloist):
    """Every individual has its index plus one as its fitness, and has been heard."""
    return replace(
        soloist,
        measures=tuple(MeasureIndividual(measure.genes, i + 1, 9) for i, measure in enumerate(soloist.measures)),
        phrases=tuple(PhraseIndividual(phrase.genes, i + 1, 9) for i, phrase in enumerate(soloist.phrases)),
    )


def test_everyone_is_in_one_tournament_of_four_fittest_first():
    groups = list(tournaments(range(64), Random(1)))
    assert sorted(index for group in groups for index in group) == list(range(64))
    assert all(len(group) == 4 and group == sorted(group, reverse=True) for group in groups)


@pytest.mark.parametrize("classic", [True, False])
def test_half_of_each_population_is_replaced_and_never_the_two_fittest(classic):
    parent = ranked(new_soloist("A", Random(1), classic))
    child = next_generation(parent, Random(2))
    kept = [old == new for old, new in zip(parent.measures, child.measures, strict=True)]
    assert (sum(kept), kept[:2], kept[-2:]) == (32, [False] * 2, [True] * 2)
    assert sum(old.genes == new.genes for old, new in zip(parent.phrases, child.phrases, strict=True)) == 24
    assert sum(measure.fitness == 0 for measure in child.measures) == 32
    assert child.generation == 1


def test_a_phrase_keeps_the_share_of_its_fitness_that_surviving_measures_earned():
    old = new_soloist("A", Random(1), classic=True).measures
    assert inherited(PhraseIndividual((0, 1, 2, 3), 8, 4), old, (old[9], *old[1:])) == PhraseIndividual(
        (0, 1, 2, 3), 6, 3
    )


def test_diversity_operators():
    census = diversity.Census(range(64), Counter(dict.fromkeys(range(4, 64), 3) | {20: 9}))
    rng = Random(1)
    assert diversity.repair((30, 5, 40, 50), census, rng)[::2] == (30, 40)
    assert sum(diversity.repair((30, 5, 40, 50), census, rng)[1] == 5 for _ in range(20)) < 2
    assert diversity.thin_lick((30, 20, 40, 50), census, rng) in {(30, rare, 40, 50) for rare in range(4)}
    assert sorted(diversity.orphan_phrase((30, 20, 40, 50), census, rng)) == [0, 1, 2, 3]
    winners = [index for _ in range(100) for index in diversity.super_phrase((0, 0, 0, 0), census, rng)]
    assert sum(winners) / len(winners) == pytest.approx(47.75, abs=2)  # The best of three out of 0 to 63.


def test_a_mentor_who_loves_one_lick_cannot_make_it_take_over():
    soloist, rng = new_soloist("A", Random(3), classic=True), Random(4)
    lick = soloist.measures[0].genes
    for _ in range(50):
        judged = [
            MeasureIndividual(m.genes, sum(a == b for a, b in zip(m.genes, lick, strict=True)))
            for m in soloist.measures
        ]
        phrases = [PhraseIndividual(phrase.genes, phrase.genes.count(0)) for phrase in soloist.phrases]
        soloist = next_generation(replace(soloist, measures=tuple(judged), phrases=tuple(phrases)), rng)
    assert len({measure.genes for measure in soloist.measures}) >= 48
    assert max(Counter(index for phrase in soloist.phrases for index in phrase.genes).values()) <= 19


@pytest.mark.parametrize(("classic", "tunes"), [(True, 10), (False, 2)])
@pytest.mark.parametrize("sign", [1, -1])
def test_presses_move_the_solos_their_way(classic, tunes, sign):
    rng = Random(5)
    pupil = new_soloist("A", rng, classic)
    *_, trained = islice(generations(pupil, Mentor(lambda bar: sign * mentors.busy(bar), rng), rng), tunes)
    before, after = (perform(soloist, HELD_OUT_TUNE, 1).values() for soloist in (pupil, trained))
    assert sign * rise(mentors.busy, before, after) > 0.7


def test_a_classic_soloist_picks_phrases_uniformly_whatever_their_fitness():
    player = GenJam(next_generation(ranked(new_soloist("A", Random(1), True)), Random(1)), Random(2), "swing")
    counts = Counter()
    for _ in range(4800):
        player.solo(HELD_OUT_TUNE[:1], 120)
        counts[player.played[0].phrase] += 1
    assert len(counts) == 48
    assert 65 < min(counts.values()) < max(counts.values()) < 135


def test_the_default_soloist_leans_to_what_was_liked_and_repeats_no_phrase_in_96_bars():
    pupil = new_soloist("A", Random(1))
    measures = tuple(
        MeasureIndividual(measure.genes, 1 if i % 4 == 0 else -1) for i, measure in enumerate(pupil.measures)
    )
    soloist = next_generation(replace(pupil, measures=measures), Random(2))
    fitness = [sum(soloist.measures[index].fitness for index in phrase.genes) for phrase in soloist.phrases]
    choosers = [PhraseChooser(soloist, Random(seed)) for seed in range(10)]
    solos = [{chooser.next() for _ in range(24)} for chooser in choosers]
    assert {len(solo) for solo in solos} == {24}
    played = [fitness[index] for solo in solos for index in solo]
    passed_over = [fitness[index] for solo in solos for index in range(48) if index not in solo]
    assert fmean(played) > fmean(passed_over) + 0.2


def test_breeding_with_no_presses_keeps_the_lines_smooth():
    def mean_interval(soloists):
        bars = [bar for soloist in soloists for bar in perform(soloist, HELD_OUT_TUNE, 1).values()]
        return fmean(abs(step) for bar in bars for step in mentors.steps(bar))

    rng = Random(1)
    bred = born = [new_soloist("A", rng, classic=True) for _ in range(4)]
    for _ in range(16):
        bred = [next_generation(soloist, rng) for soloist in bred]
    assert mean_interval(bred) < 1.2 * mean_interval(born)


def test_training_for_chord_tones_does_not_thin_a_bebop_player():
    rng, pupil = Random(2), load_soloist("bebop")
    *_, trained = islice(generations(pupil, Mentor(mentors.share_inside, rng), rng), 2)
    before, after = (
        [bar for seed in range(2) for bar in perform(s, HELD_OUT_TUNE, seed).values()] for s in (pupil, trained)
    )
    assert rise(mentors.share_inside, before, after) > 0.6
    assert fmean(map(mentors.busy, after)) == pytest.approx(fmean(map(mentors.busy, before)), rel=0.15)
