"""A bar as it stands on the page, with its signs. Every format is read into these."""

import re
from dataclasses import dataclass, field

from sideman.errors import InputError
from sideman.music.chart import Change
from sideman.music.meter import Meter
from sideman.music.tempo import FASTEST_BPM, SLOWEST_BPM

MOST_BARS = 5000  # Written or unrolled.
MOST_BEATS = 32
MOST_SLOTS = 12 * MOST_BEATS  # Chords and slashes in a bar.
MOST_CHORDS = 50_000
JUMP = re.compile(
    r"\b(?:d(?:\. ?)?(?P<sign>[cs])\b\.?|da capo|dal (?P<dal>segno))"
    r"(?: *al\.? *(?:(?P<goal>coda|fine)|(?P<ending>[1-9])(?:st|nd|rd|th)?\.? *end(?:ing|\.)?))?",
    re.IGNORECASE,
)
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
INTRO = re.compile(r"intro(duction)?", re.IGNORECASE)
CODA = re.compile(r"coda|outro|ending", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Jump:
    """D.C. or D.S."""

    to_segno: bool
    goal: str = ""  # "coda", "fine", or nothing.
    ending: int = 0  # As in "al 2nd ending".


@dataclass(frozen=True, slots=True)
class WrittenNote:
    quarter: float  # From the bar line.
    length_quarters: float
    pitch: int
    tied: bool = False  # To the note before.


@dataclass(slots=True)
class WrittenBar:
    number: str = ""  # As the reader of the page would count it.
    meter: Meter = field(default_factory=Meter)
    changes: list[Change] = field(default_factory=list)  # The chord before holds until the first of these.
    copies: int = 0  # A bar repeat: how many bars back its chords are.
    notes: list[WrittenNote] = field(default_factory=list)
    short_quarters: float | None = None  # The length of a pickup, or of part of a bar that a repeat sign divides.
    section: str = ""
    opens: bool = False
    closes: bool = False
    times: int = 0  # How often the repeat that closes here is played, if it says.
    endings: frozenset[int] = frozenset()  # On the first bar under a bracket.
    double_bar: bool = False
    segno: bool = False
    to_coda: bool = False
    coda: bool = False
    fine: bool = False
    jump: Jump | None = None


def jump_in(text: str) -> Jump | None:
    """The jump that some words ask for. One that waits until after the solos is no part of a chorus."""
    found = JUMP.search(text)
    if not found or re.search(r"after solo|on cue", text, re.IGNORECASE):
        return None
    to_segno = bool(found["dal"]) or found["sign"] in ("s", "S")
    return Jump(to_segno, (found["goal"] or "").lower(), int(found["ending"] or 0))


def parse_meter(text: str) -> Meter:
    plain = "".join(text.lower().split())
    plain = {"c": "4/4", "common": "4/4", "commontime": "4/4", "cut": "2/2", "cuttime": "2/2"}.get(plain, plain)
    if found := re.fullmatch(r"([1-9][0-9]?(?:\+[1-9]){0,8})[/⁄](1|2|4|8|16)", plain):
        meter = Meter(sum(map(int, found[1].split("+"))), int(found[2]))
        if meter.beats <= MOST_BEATS:
            return meter
    raise InputError(f'"{text[:40]}" is not a meter of up to {MOST_BEATS} beats. Write one such as 4/4, 3/4 or 6/8.')


def parse_tempo(text: str) -> float:
    found = re.fullmatch(r"(?:[♩q]\.? ?= ?)?([0-9]{1,3}(?:[.,][0-9]+)?) ?(?:bpm)?", " ".join(text.lower().split()))
    if found and SLOWEST_BPM <= (tempo_bpm := float(found[1].replace(",", "."))) <= FASTEST_BPM:
        return tempo_bpm
    raise InputError(f'"{text[:40]}" is not a tempo. Write the beats a minute, from {SLOWEST_BPM} to {FASTEST_BPM}.')


def one_line(text: str) -> str:
    """A title or label with nothing in it that a terminal would obey."""
    return " ".join(CONTROLS.sub(" ", text[:200]).split())


def check_length(bars: int) -> None:
    if bars > MOST_BARS:
        raise InputError(f"bar {bars}: the chart is longer than the limit of {MOST_BARS:,} bars.")
