"""A tune laid out bar by bar: intro, choruses, coda and the last chord."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from sideman.music.chart import Bar, Change, Chart
from sideman.music.harmony.analysis import Meanings, analyse_chart, last_meaning
from sideman.music.harmony.chord import Chord
from sideman.music.slot import Slot, Turn
from sideman.music.tune import TRADES

TURNS = {"head": Turn.HEAD, "solo": Turn.SOLO, "together": Turn.TOGETHER, "rest": Turn.REST}


@dataclass(frozen=True, slots=True)
class Chorus:
    kind: str
    chart: Chart  # In this chorus's key.
    semitones: int = 0


def lay_out(
    choruses: Sequence[Chorus], final_chord: Chord, first: str = "human", loop: range | None = None
) -> list[Slot]:
    """Every bar of a performance. With `loop`, a chorus is only those bars, and there is no intro or coda."""
    opening, closing = choruses[0].chart, choruses[-1].chart
    slots = [] if loop else _aside(opening.intro, analyse_chart(opening).intro, Turn.INTRO, 0)
    spans = [loop or range(len(chorus.chart.bars)) for chorus in choruses]
    if closing.coda and closing.coda_from and not loop:
        spans[-1] = range(closing.coda_from)
    turns = iter(_turns([(chorus.kind, len(span)) for chorus, span in zip(choruses, spans, strict=True)], first))
    for number, (chorus, played) in enumerate(zip(choruses, spans, strict=True)):
        bars, meanings = chorus.chart.bars, analyse_chart(chorus.chart).bars
        starts = [0, *accumulate(bar.meter.beats for bar in bars)]
        labelled = sum(bool(bar.section) for bar in bars) > 1
        for index in played:
            ends = index == played[-1] or (bool(bars[index + 1].section) if labelled else _even_end(index, len(bars)))
            turn, turn_bar, turn_bars = next(turns)
            place = (number, index, starts[index], chorus.semitones, ends, _energy(turn, turn_bar, turn_bars))
            slots.append(
                Slot(0, 0, bars[index], final_chord, turn, turn_bar, turn_bars, *place, meanings=meanings[index])
            )
    if not loop:
        slots += _aside(closing.coda, analyse_chart(closing).coda, Turn.CODA, len(choruses) - 1)
    last = last_meaning(final_chord, analyse_chart(closing).home)
    slots += _aside([Bar((Change(0, final_chord),), slots[-1].bar.meter)], ((last,),), Turn.FINAL, len(choruses) - 1)
    starts = [0, *accumulate(slot.bar.meter.beats for slot in slots)]
    return [
        replace(
            slot,
            number=number,
            start_beat=starts[number],
            next_chord=following.bar.changes[0].chord,
            next_meaning=following.meanings[0],
        )
        for number, (slot, following) in enumerate(zip(slots, [*slots[1:], slots[-1]], strict=True))
    ]


def _even_end(index: int, bars: int) -> bool:
    """Unlabelled forms fall into eights where they can, and a blues is one section."""
    return bars % 8 == 0 and index % 8 == 7


def _aside(bars: Sequence[Bar], meanings: Meanings, turn: Turn, chorus: int) -> list[Slot]:
    return [
        Slot(
            0,
            0,
            bar,
            bar.changes[0].chord,
            turn,
            i,
            len(bars),
            chorus,
            i,
            ends_section=i == len(bars) - 1,
            meanings=meanings[i],
        )
        for i, bar in enumerate(bars)
    ]


def _turns(lengths: list[tuple[str, int]], first: str) -> list[tuple[Turn, int, int]]:
    """(turn, bar of the turn, bars in the turn) for each bar. Trades run on across choruses."""
    turns: list[tuple[Turn, int, int]] = []
    opener = Turn.CALL if first == "human" else Turn.SOLO
    trading = False
    for kind, run in groupby(lengths, key=lambda length: length[0]):
        bars = sum(length for _, length in run)
        size = TRADES.get(kind, bars)
        for start in range(0, bars, size):
            if kind in TRADES and trading:
                turn = Turn.ANSWER if turns[-1][0] == Turn.CALL else Turn.CALL
            else:
                turn = TURNS.get(kind, opener)
            trading = kind in TRADES
            length = min(size, bars - start)
            turns += [(turn, bar, length) for bar in range(length)]
    return turns


def _energy(turn: Turn, turn_bar: int, turn_bars: int) -> float:
    """A solo starts low, peaks near its end, and eases off to hand over."""
    if turn not in (Turn.SOLO, Turn.REST) or turn_bars <= max(TRADES.values()):
        return 0.4 if turn == Turn.HEAD else 0.6
    progress = turn_bar / (turn_bars - 1)
    return 0.25 + 0.65 * progress / 0.85 if progress < 0.85 else 0.9 - 2 * (progress - 0.85)
