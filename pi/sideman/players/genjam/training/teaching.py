"""Learning from solos, with no pedalling: their bars join the populations, and the critic learns their ways."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from math import floor
from random import Random

from sideman.music.chart import Bar, Change
from sideman.music.harmony.chord import Chord
from sideman.music.notes import BeatNote
from sideman.music.quantise import EARLY_BEATS
from sideman.players.genjam.characters import CHARACTERS
from sideman.players.genjam.critic.features import bar_features
from sideman.players.genjam.critic.taste import refitted, remember
from sideman.players.genjam.genes.decoding import decode
from sideman.players.genjam.genes.encoding import encode
from sideman.players.genjam.genes.genome import (
    MEASURE_BEATS,
    MEASURES,
    PHRASE_BARS,
    MeasureGenes,
    MeasureIndividual,
    PhraseIndividual,
    fitted,
    heights_of,
)
from sideman.players.genjam.practice_bars import TURNAROUND, practice_slots
from sideman.players.genjam.soloist import Soloist
from sideman.players.genjam.training.audition import Audition
from sideman.players.genjam.training.breeding import inherited, with_leanings

TAUGHT_FITNESS = 1  # As if the mentor had pressed "good" once.
TAUGHT_VERDICT = 0.5  # An example says less to the critic than a press does.
STUDIED_PASSAGES = 48
GUESSES = tuple(
    Bar((Change(0, Chord("", root, kind, tones)),))
    for kind, tones in (("7", (0, 4, 7, 10)), ("m7", (0, 3, 7, 10)), ("maj7", (0, 4, 7, 11)))
    for root in range(12)
)


@dataclass(frozen=True, slots=True)
class SoloPassage:
    """Up to four bars of a solo, from beat 0. Timing is as played."""

    notes: tuple[BeatNote, ...]
    bars: tuple[Bar, ...] = ()  # Empty when the chords are not known.
    offbeat: float = 0.5


def passages_of(notes: Sequence[BeatNote], offbeat: float = 0.5) -> Iterator[SoloPassage]:
    """A line with no chart, cut on every fourth bar line from wherever it comes in."""
    start, gathered = 0, list[BeatNote]()
    for note in notes:
        if gathered and note.beat + EARLY_BEATS >= start + PHRASE_BARS * MEASURE_BEATS:
            yield SoloPassage(tuple(gathered), offbeat=offbeat)
            gathered = []
        if not gathered:
            start = MEASURE_BEATS * floor((note.beat + EARLY_BEATS) / MEASURE_BEATS)
        gathered.append(replace(note, beat=note.beat - start))
    if gathered:
        yield SoloPassage(tuple(gathered), offbeat=offbeat)


def teach(soloist: Soloist, passages: Sequence[SoloPassage], rng: Random) -> Soloist:
    """The passages take the place of every measure that was never liked, or of the less fit half if that is more."""
    studied = rng.sample(passages, min(len(passages), STUDIED_PASSAGES))
    ideas = [idea for passage in studied if (idea := _measures(passage, soloist))]
    seeded = _seeded(soloist, ideas, rng)
    if soloist.classic or seeded == soloist:
        return seeded
    examples, own = [genes for idea in ideas for genes in idea], [measure.genes for measure in soloist.measures]
    features = [
        bar_features(decode(genes, slot.bar), slot)
        for genes, slot in zip(examples + own, cycle(practice_slots(TURNAROUND)))
    ]
    verdicts = [TAUGHT_VERDICT] * len(examples) + [-TAUGHT_VERDICT] * len(own)
    sums = remember(soloist.taste.get("sums", []), features, verdicts)
    shaped = refitted(replace(seeded, taste={**soloist.taste, "sums": sums}))
    return with_leanings(shaped, Audition(shaped, (), rng))


def _measures(passage: SoloPassage, soloist: Soloist) -> list[MeasureGenes]:
    """The passage's bars that have notes."""
    character = CHARACTERS[soloist.character]
    bars = passage.bars or [_guessed_bar(passage.notes, number) for number in range(PHRASE_BARS)]
    encoded = encode(passage.notes, bars, 0.0, soloist.classic, passage.offbeat, character.lowest, character.highest)
    return list(filter(heights_of, (fitted(genes, MEASURE_BEATS) for genes in encoded)))


def _guessed_bar(notes: Sequence[BeatNote], number: int) -> Bar:
    """Genes hold scale steps, so any chord whose scale has the notes keeps the line's shape."""
    classes = [note.pitch % 12 for note in notes if (note.beat + EARLY_BEATS) // MEASURE_BEATS == number]
    return max(GUESSES, key=lambda bar: sum(map(classes.count, bar.changes[0].chord.scale)))


def _seeded(soloist: Soloist, ideas: Sequence[Sequence[MeasureGenes]], rng: Random) -> Soloist:
    measures = list(soloist.measures)
    places = {measure.genes: index for index, measure in enumerate(measures)}
    wanted = {genes for idea in ideas for genes in idea}
    unliked = sum(measure.fitness <= 0 for measure in measures)
    room = _least_fit_first(measures, rng)[: max(unliked, MEASURES // 2)]
    room = [index for index in room if measures[index].genes not in wanted]
    taught = []
    for idea in ideas:
        if 0 < len(new := [genes for genes in dict.fromkeys(idea) if genes not in places]) <= len(room):
            for genes in new:
                places[genes] = room.pop(0)
                measures[places[genes]] = MeasureIndividual(genes, TAUGHT_FITNESS)
            taught.append(
                PhraseIndividual(tuple(islice(cycle(places[genes] for genes in idea), PHRASE_BARS)), TAUGHT_FITNESS)
            )
    phrases = [inherited(phrase, soloist.measures, measures) for phrase in soloist.phrases]
    for index, phrase in zip(_least_fit_first(phrases, rng), taught, strict=False):
        phrases[index] = phrase
    return replace(soloist, measures=tuple(measures), phrases=tuple(phrases))


def _least_fit_first(population: Sequence[MeasureIndividual | PhraseIndividual], rng: Random) -> list[int]:
    return sorted(range(len(population)), key=lambda index: population[index].fitness + rng.random())
