"""A bar as it stands on the page, with its signs. Every format is read into these."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

from sideman.errors import InputError
from sideman.music.chart import Change
from sideman.music.meter import Meter
from sideman.music.tempo import FASTEST_BPM, SLOWEST_BPM

MOST_BARS = 5000  # Written or unrolled.
MOST_BEATS = 32
MOST_SLOTS = 12 * MOST_BEATS  # Chords and slashes in a bar.
MOST_CHORDS = 50_000
JUMP = re.compile(
    r"\b(?:d(?:\. ?)?(?P<sign>[cs])(?:\b\.?|(?=al))(?:s\b\.?)?|da capo|dal (?P<dal>segno))"
    r"(?: *al\.? *(?:(?P<goal>coda|fine)|(?P<ending>[1-9])(?:st|nd|rd|th)?\.? *end(?:ing|\.)?))?",
    re.IGNORECASE,
)
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
INTRO = re.compile(r"intro(duction)?", re.IGNORECASE)
CODA = re.compile(r"coda|outro|ending", re.IGNORECASE)
PART = re.compile(
    r"(?P<head>(?:(?:out|in)[- ])?head(?: (?:in|out))?|melody|keep repeating for head)"
    r"|(?P<solos>(?:open (?:for )?)?(?:solos?|blowing)(?: (?:section|changes|form|chorus))?(?: ?x ?[0-9]+)?)"
    r"|(?P<interlude>interlude|(?:solo )?break)",
    re.IGNORECASE,
)
TEMPO = re.compile(
    r"(?:(?:tempo|bpm|m\.?m\.?|at|@|of|is|ca?\.?|about|note|quarter|[q♩?\U0001d15f\U0001d158\U0001d165]|(?P<dot>\.)"
    r"|(?P<half>half|[\U0001d15e\U0001d157])|(?P<eighth>eighth|♪))[ =:≈~-]*){0,6}"
    r"(?P<number>[0-9]{1,3}(?:[.,][0-9]+)?) ?(?:bpm)?"
)
COMMON_TIME = Meter()


@dataclass(frozen=True, slots=True)
class Jump:
    """D.C. or D.S."""

    to_segno: bool
    goal: str = ""  # "coda", "fine", or nothing.
    ending: int = 0  # As in "al 2nd ending".
    segno_name: str = ""  # Which segno, where a score has several.


@dataclass(frozen=True, slots=True)
class WrittenNote:
    quarter: float  # From the bar line.
    length_quarters: float
    pitch: int
    tied: bool = False  # To the note before.


@dataclass(slots=True)
class WrittenBar:
    number: str = ""  # As the reader of the page would count it.
    meter: Meter = COMMON_TIME
    changes: Sequence[Change] = ()  # The chord before holds until the first of these.
    copies: int = 0  # A bar repeat: how many bars back its chords are.
    notes: Sequence[WrittenNote] = ()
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
    segno_name: str = ""
    coda_name: str = ""  # Of the coda that starts here, or else of the one that this bar leaves for.
    repeats_after_jump: bool = False
    pickup: bool = False
    part: str = ""  # "head", "solos" or "interlude", where one starts.
    words: tuple[str, ...] = ()  # What is written over the bar.
    alternates: Sequence[Change] = ()  # The bar with its small chords in place of the large.
    feel: str = ""
    double_time: bool = False
    kicks: tuple[float, ...] | None = None  # With None, a bar repeat also repeats the kicks.
    silent: bool = False
    quarters_per_minute: float = 0.0

    def __copy__(self) -> "WrittenBar":
        """Ten times as quick as the general way."""
        return WrittenBar(*_bar_fields(self))


_bar_fields = attrgetter(*WrittenBar.__match_args__)


def part_named(words: str) -> str:
    """The part of an arrangement that a label or remark starts, if any."""
    found = PART.fullmatch(words.strip(" ():[]."))
    return (found and found.lastgroup) or ""


def jump_in(text: str) -> Jump | None:
    """The jump that some words ask for. One that waits until after the solos is no part of a chorus."""
    found = JUMP.search(text)
    if not found or re.search(r"after solo|on cue", text, re.IGNORECASE):
        return None
    to_segno = bool(found["dal"]) or found["sign"] in ("s", "S")
    return Jump(to_segno, (found["goal"] or "").lower(), int(found["ending"] or 0))


@lru_cache(maxsize=256)
def parse_meter(text: str) -> Meter:
    plain = "".join(text.lower().split())
    plain = {"c": "4/4", "common": "4/4", "commontime": "4/4", "cut": "2/2", "cuttime": "2/2"}.get(plain, plain)
    if found := re.fullmatch(r"([1-9][0-9]?(?:\+[1-9]){0,8})[/⁄](1|2|4|8|16)", plain):
        meter = Meter(sum(map(int, found[1].split("+"))), int(found[2]))
        if meter.beats <= MOST_BEATS:
            return COMMON_TIME if meter == COMMON_TIME else meter
    raise InputError(f'"{text[:40]}" is not a meter of up to {MOST_BEATS} beats. Write one such as 4/4, 3/4 or 6/8.')


def parse_tempo(text: str, meter: Meter = COMMON_TIME) -> float:
    """In the meter's beats. A quarter note, dotted or not, is taken to mean the beat."""
    found = TEMPO.fullmatch(" ".join(text.lower().split()))
    quarters = found and (2 if found["half"] else 0.5 if found["eighth"] else 0) * (1.5 if found["dot"] else 1)
    tempo_bpm = float(found["number"].replace(",", ".")) if found else 0
    tempo_bpm = round(tempo_bpm * quarters / meter.quarters_per_beat, 2) if quarters else tempo_bpm
    if SLOWEST_BPM <= tempo_bpm <= FASTEST_BPM:
        return tempo_bpm
    raise InputError(
        f'"{text[:40]}" is not a tempo. Write the beats a minute, from {SLOWEST_BPM:g} to {FASTEST_BPM:g}.'
    )


def one_line(text: str) -> str:
    """Shorten a title or label to one line, without control characters."""
    return " ".join(CONTROLS.sub(" ", text[:200]).split())


def check_length(bars: int) -> None:
    if bars > MOST_BARS:
        raise InputError(f"bar {bars}: the chart is longer than the limit of {MOST_BARS:,} bars.")
