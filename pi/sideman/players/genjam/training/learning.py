"""Gives a lesson's presses to the individuals that earned them, and to the critic."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import TypeVar

from sideman.music.meter import PHRASE_BARS
from sideman.players.genjam.critic.features import bar_features
from sideman.players.genjam.critic.taste import remember
from sideman.players.genjam.genes.genome import MeasureIndividual, PhraseIndividual
from sideman.players.genjam.played import PlayedBar
from sideman.players.genjam.soloist import Soloist
from sideman.players.genjam.training.credit import Lesson
from sideman.players.genjam.training.tournaments import inherited

Individual = TypeVar("Individual", MeasureIndividual, PhraseIndividual)
STRONGEST_VERDICT = 2.0  # Times this mentor's usual one.


def learn(now: Soloist, heard: Soloist, lesson: Lesson) -> Soloist:
    """`now` with the presses that `heard` was given. The two differ if another program has trained it meanwhile."""
    presses: tuple[Counter[int | None], Counter[int | None]] = Counter(), Counter()
    for credit, value in lesson.credits:
        presses[0][credit.measure] += value
        presses[1][credit.phrase] += value
    measure_hearings = Counter(bar.measure for bar in lesson.bars)
    phrase_bars = Counter(bar.phrase for bar in lesson.bars)
    earned = [MeasureIndividual(m.genes, presses[0][i], measure_hearings[i]) for i, m in enumerate(heard.measures)]
    measures = _credited(now.measures, earned, revive=now.classic == heard.classic)
    phrases = [
        PhraseIndividual(p.genes, presses[1][i], -(-phrase_bars[i] // PHRASE_BARS)) for i, p in enumerate(heard.phrases)
    ]
    return replace(
        now,
        measures=measures,
        phrases=_credited(
            [inherited(phrase, now.measures, measures) for phrase in now.phrases],
            [inherited(phrase, heard.measures, measures) for phrase in phrases],
            revive=True,
        ),
        taste=_taste_after(now, lesson),
    )


def _credited(living: Sequence[Individual], earned: Sequence[Individual], revive: bool) -> tuple[Individual, ...]:
    """Individuals are known by their genes. One that was liked, but has been bred out since, is brought back."""
    population: list[Individual] = list(living)
    lost = []
    for index, gain in enumerate(earned):
        places = (index, *range(len(population)))
        place = next((place for place in places if population[place].genes == gain.genes), None)
        if place is not None:
            old = population[place]
            population[place] = replace(old, fitness=old.fitness + gain.fitness, heard=old.heard + gain.heard)
        elif revive and gain.fitness > 0:
            lost.append((index, gain))
    for index, gain in lost:
        unjudged = [place for place, other in enumerate(population) if not other.fitness and not other.heard]
        if unjudged:
            population[index if index in unjudged else unjudged[-1]] = gain
    return tuple(population)


def _taste_after(soloist: Soloist, lesson: Lesson) -> dict[str, list[float]]:
    """Also keeps a tally of each tune's good presses, bad presses and bars, for `soloist show`."""
    taste = dict(soloist.taste)
    values = [value for _, value in lesson.credits]
    if lesson.bars:
        for key, count in (("good", values.count(1)), ("bad", values.count(-1)), ("bars", len(lesson.bars))):
            taste[key] = [*taste.get(key, []), float(count)]
    if any(lesson.verdicts) and not soloist.classic:
        usual = median(abs(verdict) for verdict in lesson.verdicts if verdict)
        verdicts = [min(max(verdict / usual, -STRONGEST_VERDICT), STRONGEST_VERDICT) for verdict in lesson.verdicts]
        taste["sums"] = remember(taste.get("sums", []), _features(lesson.bars), verdicts)
    return taste


def _features(bars: Sequence[PlayedBar]) -> list[list[float]]:
    notes = {bar.slot.number: bar.notes for bar in bars}
    return [bar_features(bar.notes, bar.slot, notes.get(bar.slot.number - 1, ())) for bar in bars]
