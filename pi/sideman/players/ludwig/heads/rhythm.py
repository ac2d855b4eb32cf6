"""A head's rhythm: each phrase takes a stretch of an inspiration's, and ends on a long note and a breath."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, cycle, islice
from typing import NamedTuple

import numpy as np

from sideman.music.chart import Bar
from sideman.players.ludwig.heads.phrase_plan import PlannedPhrase
from sideman.players.ludwig.heads.source import BEAT, REST, Source

SHORTEST_LAST_NOTE, LONGEST_NOTE, BREATH, LONGEST_REST = 3 * BEAT // 2, 6 * BEAT, BEAT, 3 * BEAT
MOST_STARTS, FEWEST_STARTS = 80, 4  # That are tried for one phrase.
MOST_WORK = 24_000_000  # Starts times different phrases times bars times the inspirations' symbols.
ROUNDS = 2


class Placed(NamedTuple):
    onset: int  # Ticks from the top of the chorus.
    length: int
    pitch: int  # The inspiration's, or REST.
    phrase: int
    closes: bool = False  # It is its phrase's last note.


@dataclass(frozen=True, slots=True)
class Form:
    bars: Sequence[Bar]
    plan: Sequence[PlannedPhrase]
    landing_bar: int  # On whose downbeat the tune's last note falls.


def choose_rhythm(
    form: Form, sources: Sequence[Source], promise: Callable[[list[Placed]], float], random: np.random.Generator
) -> list[Placed]:
    """Each phrase in turn takes the stretch with which the whole head shows most `promise`."""
    starts = [BEAT * beats for beats in accumulate((bar.meter.beats for bar in form.bars), initial=0)]
    entries = _entries(sources, starts[1])
    options: dict[int, list[dict[int, list[Placed]]]] = {}  # For each tune, ways to lay the phrases that share it.
    tunes = dict.fromkeys(phrase.repeats for phrase in form.plan)
    work = len(tunes) * len(form.bars) * sum(len(source.symbols) for source in sources)
    tries = min(max(MOST_WORK // work, FEWEST_STARTS), MOST_STARTS)
    for tune in tunes:
        numbers = [number for number, phrase in enumerate(form.plan) if phrase.repeats == tune]
        options[tune] = [
            {number: _laid(form, starts, number, *entries[entry]) for number in numbers}
            for entry in random.permutation(len(entries))[:tries]
        ]
    chosen = {number: laid for ways in options.values() for number, laid in ways[0].items()}

    def joined(phrases: dict[int, list[Placed]]) -> list[Placed]:
        whole: list[Placed] = []
        for placed in (placed for number in range(len(phrases)) for placed in phrases[number]):
            if whole and whole[-1].pitch == placed.pitch == REST:
                whole[-1] = whole[-1]._replace(length=whole[-1].length + placed.length)
            else:
                whole.append(placed)
        return whole

    for ways in [*options.values()] * ROUNDS:
        chosen |= max(ways, key=lambda way: promise(joined(chosen | way)))
    return joined(chosen)


def _entries(sources: Sequence[Source], bar: int) -> list[tuple[Source, int, int]]:
    """The notes on which a phrase could start, and how far into its bar. In four, either half of a bar is as good."""
    span = bar // 2 if bar == 4 * BEAT else bar
    notes = [(source, at) for source in sources for at, (pitch, _) in enumerate(source.symbols) if pitch != REST]
    entries = [(source, at, source.places[at] % span) for source, at in notes]
    return [entry for entry in entries if entry[2] in range(0, 2 * BEAT, BEAT // 2)] or [(*notes[0], 0)]


def _stream(source: Source, entry: int, onset: int, stop: int, number: int) -> Iterator[Placed]:
    """The source from this note on, going round if it must."""
    for pitch, length in islice(cycle(source.symbols), entry, None):
        if onset >= stop:
            return
        longest = LONGEST_REST if pitch == REST else LONGEST_NOTE
        length -= max(length - longest, 0) // BEAT * BEAT
        yield Placed(onset, length, pitch, number)
        onset += length


def _laid(form: Form, starts: list[int], number: int, source: Source, entry: int, place: int) -> list[Placed]:
    phrase = form.plan[number]
    start, last_bar, stop = starts[phrase.bars.start], starts[phrase.bars[-1]], starts[phrase.bars.stop]
    first = start + (place if len(phrase.bars) > 2 else 0)
    line = list(_stream(source, entry, first, stop, number))
    if number == len(form.plan) - 1:
        closing = _closing_at(line, max(starts[form.landing_bar], first))
    elif phrase.ends_section and len(phrase.bars) > 2:
        closing = _closing_at(line, starts[phrase.bars[-2]])
    else:
        closing = _natural_close(line, last_bar, stop)
    kept = [placed for placed in line if placed.onset < closing.onset]
    kept[-1:] = [before._replace(length=closing.onset - before.onset) for before in kept[-1:]]
    least = SHORTEST_LAST_NOTE * (2 if phrase.ends_section else 1)
    end = -(-(closing.onset + max(closing.length, least)) // BEAT) * BEAT
    end = min(
        max(end, stop - LONGEST_REST - BEAT * phrase.ends_section), max(stop - BREATH, closing.onset + BEAT), stop
    )
    laid = [
        Placed(start, first - start, REST, number),
        *kept,
        closing._replace(length=end - closing.onset, closes=True),
    ]
    return [placed for placed in (*laid, Placed(end, stop - end, REST, number)) if placed.length]


def _closing_at(line: list[Placed], downbeat: int) -> Placed:
    """A note on this downbeat, or one that anticipates it."""
    notes = [placed for placed in line if placed.pitch != REST and placed.onset <= downbeat]
    return notes[-1] if notes[-1].onset == downbeat - BEAT // 2 else notes[-1]._replace(onset=downbeat)


def _natural_close(line: list[Placed], last_bar: int, stop: int) -> Placed:
    """The note that is longest before another comes, around the start of the last bar."""
    notes = [placed for placed in line if placed.pitch != REST]
    gaps = [after - note.onset for note, after in zip(notes, [*(note.onset for note in notes[1:]), stop], strict=True)]
    latest = stop - SHORTEST_LAST_NOTE - BREATH
    near = [
        (min(gap, 2 * BEAT), -abs(note.onset - last_bar), note)
        for note, gap in zip(notes, gaps, strict=True)
        if last_bar - 4 * BEAT <= note.onset <= latest and note.onset % (BEAT // 2) == 0
    ]
    return max(near)[2] if near else _closing_at(line, max(last_bar, notes[0].onset))
