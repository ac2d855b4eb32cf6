"""The kinds of chorus, and how a list of them is typed."""

import re
from typing import NamedTuple

from sideman.errors import InputError, choose
from sideman.music.feel import FEELS
from sideman.music.slot import Turn

MOST_CHORUSES = 200
DOUBLE = "double"
TYPED = re.compile(r"([^:*×]+?)((?::[^:*×]+?)*)\s*(?:[*×x]\s*(\d{1,9}))?", re.IGNORECASE)


class ChorusKind(NamedTuple):
    turn: Turn
    trade_bars: int = 0  # In a trade, `turn` is Sideman's reply to a call of this many bars.
    answered: bool = False  # Its bars are played twice: by Sideman, and then by the human.


CHORUSES = {
    "head": ChorusKind(Turn.HEAD),
    "solo": ChorusKind(Turn.SOLO),
    "twos": ChorusKind(Turn.ANSWER, 2),
    "fours": ChorusKind(Turn.ANSWER, 4),
    "eights": ChorusKind(Turn.ANSWER, 8),
    "together": ChorusKind(Turn.TOGETHER),
    "rest": ChorusKind(Turn.REST),
    "bass": ChorusKind(Turn.BASS),
    "piano": ChorusKind(Turn.PIANO),
    "drums": ChorusKind(Turn.DRUMS),
    "drum-fours": ChorusKind(Turn.DRUMS, 4),
    "guide": ChorusKind(Turn.GUIDE, answered=True),
    "line": ChorusKind(Turn.SOLO, answered=True),
    "lick": ChorusKind(Turn.LICK, answered=True),
}
LONGEST_TRADE_BARS = max(kind.trade_bars for kind in CHORUSES.values())


def chorus_names(typed: str) -> list[str]:
    """One name for each chorus in `rest*12` or `head:two-feel`: its kind, then any feel and `double`, with colons."""
    found = TYPED.fullmatch(typed)
    if not found or not 1 <= int(found[3] or 1) <= MOST_CHORUSES:
        raise InputError(f'"{typed}" is not a chorus. Write solo, head:two-feel, or rest*12 up to {MOST_CHORUSES}.')
    ways = [choose(way, (*FEELS, DOUBLE), "a feel") for way in found[2].split(":")[1:]]
    return [":".join([choose(found[1], CHORUSES, "a kind of chorus"), *ways])] * int(found[3] or 1)


def kind_of(name: str) -> str:
    return name.partition(":")[0]
