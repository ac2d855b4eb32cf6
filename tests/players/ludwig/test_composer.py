import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideman import InputError, compose
from sideman.players.ludwig.paper import PaperTaste
from sideman.players.ludwig.relations import Relations, echoes, squared_norm
from tests.relational_vectors import cosine, dot, most_copied, vector, within_limits

PIECES = st.lists(st.integers(0, 4), min_size=2, max_size=30)


def wander(length, seed, prefix="s", symbols=16):
    """A tune that moves by steps."""
    steps, at = random.Random(seed), symbols // 2
    return [f"{prefix}{(at := (at + steps.choice((-2, -1, 1, 1))) % symbols)}" for _ in range(length)]


def ludwig(corpus, name):
    return (corpus / "ludwig" / f"{name}.txt").read_text().split()


@given(PIECES, PIECES)
def test_agreements_by_shift_give_the_dot_product_of_the_counted_relations(piece, inspiration):
    relations, column = Relations([np.array(inspiration, np.int32)], len(piece)), np.array(piece, np.int32)[:, None]
    ours, theirs = vector(map(str, piece)), vector(map(str, inspiration))
    assert relations.dots(relations.agreements(column)).item() == dot(ours, theirs)
    assert squared_norm(echoes(column)).item() == dot(ours, ours)


@pytest.mark.parametrize(("figure", "score"), [("figure-1", 0.09118), ("figure-2", 0.55508)])
def test_paper_fitness_gives_the_papers_figures(corpus, figure, score):
    canon, piece = ([s.lower() for s in ludwig(corpus, name)] for name in ("crab-canon-as-in-the-paper", figure))
    numbers = np.unique(canon + piece, return_inverse=True)[1].astype(np.int32)
    taste = PaperTaste(Relations([numbers[: len(canon)]], len(piece)))
    assert taste.judge(numbers[len(canon) :, None]).item() == pytest.approx(score, abs=5e-6)


def test_paper_mode_passes_the_papers_best(corpus):
    assert compose(ludwig(corpus, "crab-canon-as-in-the-paper"), fitness="paper", seed=0).fitness >= 0.555


def test_default_resembles_the_crab_canon_without_copying_or_collapsing(corpus):
    canon = ludwig(corpus, "crab-canon")
    piece = compose(canon, seed=0).piece
    assert cosine(piece, canon) >= 0.55
    assert within_limits(piece, canon)


@pytest.mark.parametrize(("heard", "length"), [(4, 4), (7, 7), (40, 40), (60, 24), (30, 70), (300, 300)])
def test_default_fitness_is_the_cosine_of_a_piece_within_the_limits(heard, length):
    tune = wander(heard, heard)
    made = compose(tune, length=length, generations=30, population=20, seed=1)
    assert len(made.piece) == length
    assert within_limits(made.piece, tune)
    assert made.fitness == pytest.approx(cosine(made.piece, tune))


def test_paper_fitness_of_several_inspirations_uses_the_sum_of_their_vectors():
    tunes = [wander(20, 1), wander(31, 2)]
    made, both = compose(*tunes, fitness="paper", generations=5, seed=1), vector(tunes[0]) + vector(tunes[1])
    assert made.fitness == pytest.approx(dot(vector(made.piece), both) / dot(both, both))


def test_piece_draws_on_each_of_its_inspirations():
    short, long = wander(40, 1, "a"), wander(80, 2, "b")
    piece = compose(short, long, generations=40, population=30, seed=1).piece
    assert len(piece) == 60
    assert 15 <= sum(symbol[0] == "a" for symbol in piece) <= 45


def test_long_piece_follows_its_inspirations_form_within_the_limits():
    tune = wander(384, 1, "a") + wander(384, 2, "b")
    piece = compose(tune, generations=25, population=12, seed=1).piece
    assert [symbol[0] for symbol in piece] == [symbol[0] for symbol in tune]
    assert within_limits(piece, tune)


def test_longer_piece_does_not_quote_a_short_inspiration_whole():
    tune = wander(30, 5)
    assert most_copied(compose(tune, length=120, generations=30, population=20, seed=1).piece, tune) <= 10


@pytest.mark.parametrize("fitness", ["cosine", "paper"])
def test_each_generation_is_reported_and_the_best_is_never_lost(fitness):
    seen = []
    made = compose(wander(30, 3), fitness=fitness, generations=12, seed=2, report=lambda *told: seen.append(told))
    best = [generation.max for generation in made.generations]
    assert seen == [(number, 12, each) for number, each in enumerate(made.generations, 1)]
    assert len(seen) == 12
    assert best == sorted(best)
    assert best[0] < best[-1] == made.fitness
    assert all(each.min <= each.mean <= each.max for each in made.generations)


def test_seed_decides_the_piece():
    first, again, other = (compose(wander(30, 3), generations=5, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_case_is_ignored_and_the_first_spelling_is_kept():
    assert set(compose("(Bb5i BB5I c5q C5Q bb5i)", length=30, generations=2, seed=1).piece) == {"Bb5i", "c5q"}


@given(st.lists(PIECES.filter(lambda piece: len(set(piece)) > 1), min_size=1, max_size=3), st.integers(2, 40))
def test_any_small_pieces_give_a_piece_of_their_symbols(tunes, length):
    tunes = [list(map(str, tune)) for tune in tunes]
    made = compose(*tunes, length=length, generations=3, population=3, seed=0)
    assert len(made.piece) == length
    assert set(made.piece) <= set().union(*tunes)
    assert 0 <= made.fitness <= 1


@pytest.mark.parametrize(
    ("piece", "options", "message"),
    [
        ([], {}, "is empty"),
        ("C5q c5Q", {}, 'only one symbol, "C5q"'),
        ("a b", {"length": 1}, "length must be a whole number from 2"),
        ("a b", {"generations": 0}, "generations must be a whole number from 1"),
        ("a b", {"population": 10**9}, "population must be"),
        ("a b", {"fitness": "papr"}, 'Did you mean "paper"'),
        ("a b", {"seed": -1}, "seed must be"),
        (["a", "b"] * 50_001, {}, "100,000"),
    ],
)
def test_mistakes_are_named(piece, options, message):
    with pytest.raises(InputError, match=message):
        compose(piece, **options)


def test_a_smaller_population_serves_when_there_is_much_to_resemble():
    rng = random.Random(1)
    tunes = [rng.choices("abcdefghijkl", k=300) for _ in range(10)]
    for many, population in ((tunes[:2], 100), (tunes, 20)):
        options = {"length": 12, "generations": 3, "seed": 1}
        assert compose(*many, **options) == compose(*many, population=population, **options)
