"""A new head on a tune's changes, which resembles the inspirations."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from math import ceil

import numpy as np

from sideman.arguments import instance
from sideman.errors import InputError
from sideman.music.chart import Bar, Chart
from sideman.music.harmony.analysis import analyse_chart, meaning_over
from sideman.music.harmony.cadence import final_chord
from sideman.music.jfugue import spell
from sideman.music.notes import BeatNote
from sideman.players.ludwig.composer import USUAL_EFFORT, Composition, checked_effort, symbols_of
from sideman.players.ludwig.evolution import evolve
from sideman.players.ludwig.heads.melody_rules import MelodyRules
from sideman.players.ludwig.heads.phrase_plan import plan_phrases, same_chords
from sideman.players.ludwig.heads.promise import Promise
from sideman.players.ludwig.heads.rhythm import Form, Placed, choose_rhythm
from sideman.players.ludwig.heads.source import BEAT, REST, Source, line_of, semitones_to_fit, source_of
from sideman.players.ludwig.likeness import Likeness
from sideman.players.ludwig.relations import Relations, echoes, squared_norm
from sideman.players.ludwig.runs import Report, run_together
from sideman.players.ludwig.sections import LONGEST_WHOLE
from sideman.players.seeds import generator_from

MOST_HEAD_BARS, MOST_HEAD_INSPIRATIONS = 256, 8
MOST_WORK, LEAST_POPULATION = 2_000_000, 10  # The usual population times the head's notes times the inspirations'.
COMMONEST_SHARE = 0.2  # No pitch may be commoner than this, or than the inspirations' commonest.
COMPASS = 17  # Semitones: an octave and a fourth.


@dataclass(frozen=True, slots=True)
class ComposedHead:
    chart: Chart  # One chorus of the tune's changes, with the new melody.
    composition: Composition  # The melody as symbols, and how it evolved.
    semitones: list[int]  # How far each inspiration was transposed.
    cosine: float  # Of its pitches with theirs, so transposed: the mean.


def compose_head(
    chart: Chart,
    *inspirations: Sequence[str],
    generations: int | None = None,
    population: int | None = None,
    seed: int | None = None,
    report: Report | None = None,
) -> ComposedHead:
    """The inspirations are lists of JFugue tokens. The rest is as for `compose`."""
    chart = _changes_only(instance(chart, "chart", Chart, "a Chart"))
    if len(chart.bars) > MOST_HEAD_BARS or not 1 <= len(inspirations) <= MOST_HEAD_INSPIRATIONS:
        raise InputError(f"A head has at most {MOST_HEAD_BARS} bars, and 1 to {MOST_HEAD_INSPIRATIONS} inspirations.")
    generations, largest = checked_effort(generations, population, report, USUAL_EFFORT, 16 * len(chart.bars))
    random = generator_from(seed)
    meter, beats = chart.bars[0].meter, sum(bar.meter.beats for bar in chart.bars)
    meaning_at = cache(meaning_over(chart.bars, analyse_chart(chart).bars))
    pieces = [symbols_of(each, "An inspiration") for each in inspirations]
    lines = [line_of(list(map(str, tokens[:LONGEST_WHOLE])), meter) for tokens in pieces]
    semitones = [semitones_to_fit(line, [meaning_at(beat) for beat in range(beats)]) for line in lines]
    sources = [source_of(line, up, meter) for line, up in zip(lines, semitones, strict=True)]
    compass, home = _compass(sources), final_chord(chart).root
    form = Form(chart.bars, plan_phrases(chart.bars), _landing_bar(chart.bars, home))
    promises = [Promise(source, compass, meaning_at) for source in sources]
    rhythm = choose_rhythm(form, sources, lambda laid: sum(each(laid) ** 0.5 for each in promises), random)

    notes = [placed for placed in rhythm if placed.pitch != REST]
    sung = [[pitch for pitch, _ in source.symbols if pitch != REST] for source in sources]
    pitches = sorted(set(compass).union(*sung))
    relations = Relations([np.searchsorted(pitches, line).astype(np.int32) for line in sung], len(notes))
    shared = np.mean([promise.gains(rhythm, pitches) for promise in promises], axis=0)
    rules = MelodyRules(notes, pitches, compass, shared, _leaders(form, notes), meaning_at, home)
    commonest = max(max(Counter(line).values()) / len(line) for line in sung)
    most_uses = np.full((len(pitches), 1), ceil(max(commonest, COMMONEST_SHARE) * len(notes)) + 1)
    affordable = max(MOST_WORK // (len(notes) * sum(map(len, sung))), LEAST_POPULATION)
    population = population or min(largest, affordable)
    first = rules.any_pieces(population, random)
    run = evolve(first, Likeness(relations, most_uses, rules), population, generations, random)
    best, history = run_together([run], population, generations, report)

    chosen = {note: pitches[number] for note, number in zip(notes, best, strict=True)}
    melody = tuple(BeatNote(note.onset / BEAT, note.length / BEAT, pitch) for note, pitch in chosen.items())
    piece = [spell(chosen.get(each), each.length / BEAT * meter.quarters_per_beat) for each in rhythm]
    made = Composition(piece, history[-1].max, history)
    return ComposedHead(replace(chart, melody=melody), made, semitones, _cosine(relations, best))


def _cosine(relations: Relations, piece: list[int]) -> float:
    column = np.array(piece, np.int32)[:, None]
    own_norm = max(np.sqrt(squared_norm(echoes(column))).item(), 1.0)
    return float((relations.dots(relations.agreements(column)) / relations.norms).mean() / own_norm)


def _changes_only(chart: Chart) -> Chart:
    """Intro, interlude, coda and kicks belong to the old melody. So does a head with breaks, if solos have a form."""
    breaks = any(bar.kicks or change.chord.root is None for bar in chart.bars for change in bar.changes)
    bars, solo_bars = (chart.solo_bars, ()) if breaks and chart.solo_bars else (chart.bars, chart.solo_bars)
    plain = tuple(replace(bar, kicks=(), silent=False) for bar in bars)
    return Chart(chart.title, plain, chart.tempo_bpm, chart.key, chart.style, solo_bars=solo_bars)


def _compass(sources: Sequence[Source]) -> range:
    """The range that holds most of the inspirations' notes, and of those the most central."""
    pitches = np.array([pitch for source in sources for pitch, _ in source.symbols if pitch != REST])
    central = round(np.median(pitches)) - COMPASS // 2
    lowest = max(
        sorted(range(central - 4, central + 5), key=lambda low: abs(low - central)),
        key=lambda low: np.count_nonzero((low <= pitches) & (pitches <= low + COMPASS)),
    )
    return range(lowest, lowest + COMPASS + 1)


def _landing_bar(bars: Sequence[Bar], home: int | None) -> int:
    """The last bar but one, unless only the last is at home."""
    at_home = [bar.changes[0].chord.root == home for bar in bars[-2:]]
    return len(bars) - 1 if len(bars) < 4 or at_home == [False, True] else len(bars) - 2


def _leaders(form: Form, notes: Sequence[Placed]) -> list[int]:
    """In a repeated phrase, a note is the one that it was before wherever its chords are the same."""
    starts = [BEAT * beats for beats in accumulate((bar.meter.beats for bar in form.bars), initial=0)]
    places = {(each.onset, each.length): place for place, each in enumerate(notes)}
    leaders = []
    for place, each in enumerate(notes):
        phrase = form.plan[each.phrase]
        back = phrase.bars.start - form.plan[phrase.repeats].bars.start
        over = range(bisect_right(starts, each.onset) - 1, bisect_right(starts, each.onset + each.length - 1))
        same = each is not notes[-1] and all(same_chords(form.bars[bar], form.bars[bar - back]) for bar in over)
        onset = each.onset - starts[phrase.bars.start] + starts[phrase.bars.start - back]
        leaders.append(places.get((onset, each.length), place) if same else place)
    return leaders
