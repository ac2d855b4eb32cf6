"""Words that tell the band how to play: a feel, double time, hits, stop time and breaks."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sideman.files.charts.written import INTRO, WrittenBar
from sideman.music.style import PACES, STYLES, feel_for

SIDES = ("head", "solos")
USUAL_FEEL = "usual feel"
MOST_REMARKS = 50
LONGEST_BREAK = 2  # In bars, unless a label gives it a section of its own.
BEAT_PARTS = {"": 0.0, "e": 0.25, "&": 0.5, "+": 0.5, "a": 0.75}
BEAT = r"([1-9][0-9]?(?:\.[0-9]{1,6})?) ?([e&+a]?)"
HITS = re.compile(rf"(?:hit|kick)s?(?: on)?:? (?P<beats>{BEAT}(?:(?:, ?| and | ){BEAT})*)", re.IGNORECASE)
PLACE = re.compile(
    r"(?i:(?P<lead>\b(?:on|for|in|during) )?(?:the )?)\b(?:(?P<head>(?i:heads?|melody))|(?P<solos>(?i:solos?))"
    r"|(?P<word>(?i:bridge|intro|coda|verse|chorus|interlude))|(?P<letter>[A-H]))\b(?P<tail>'?s\b|(?i: sections?)|:)?"
)
PLAIN_WORDS = r"feel|groove|style|play|only|easy|light|hard|very|tempo|nova|cha|beat|(?:8|16|eigh|sixteen)ths?"
EXPRESSION = (
    r"medium|med|moderate(?:ly)?|slowly|brightly|lively|gently|softly|freely|with feeling|rubato|ad lib"
    r"|largo|lento|adagio|andante|moderato|allegr(?:ett)?o|vivace|presto"
)
MORE_STYLES = r"in (?:four|4)|(?:four|4)[- ]feel|walk(?:ing)?|bebop|dixieland|traditional|cuban|brazilian"
FEEL_WORDS = "|".join([MORE_STYLES, *(row[0] for row in STYLES)])
PACE_WORDS = "|".join(row[0] for row in PACES)


@dataclass(frozen=True, slots=True)
class Direction:
    kind: str  # A key of KINDS, "hits" or "feel".
    style: str = ""
    beats: tuple[float, ...] = ()
    place: str = ""  # One of SIDES or a section's label, if it holds only there.


KINDS = {
    "usual": r"(?:usual|original|main|normal|regular) (?:feel|groove|tempo)|a tempo",
    "time": r"(?:(?:regular|normal|single|play|end stop)[- ])?time",
    "double": r"(?:double|dbl\.?)[- ]?(?:time|x)(?: feel)?",
    "stop_time": r"stop[- ]?time(?: feel)?",
    "stop": r"stop|hits?|kicks?",
    "break": r"(?:solo )?break",
    "rest": r"rest|band (?:out|rests)",
}
RUNNING = ("feel", "usual", "time", "double", "stop_time")  # These hold beyond their own bar.


@lru_cache(maxsize=1024)
def read_directions(words: str) -> tuple[Direction, ...]:
    """What some words ask of the band. Empty unless all of them are understood."""
    text = words.strip(" ()[].!*")
    if len(text) > 200:
        return ()
    if hits := HITS.fullmatch(text):
        beats = (float(beat) - 1 + BEAT_PARTS[part] for beat, part in re.findall(BEAT, hits["beats"].lower()))
        return (Direction("hits", beats=tuple(sorted({round(beat * 12) / 12 for beat in beats}))),)
    clauses = re.split(r" ?[,;] ?(?:and )?| and | / ", text)
    found = [direction for clause in clauses if (direction := _clause(clause, len(clauses) > 1))]
    return tuple(found) if len(found) == len(clauses) else ()


def is_style(words: str) -> bool:
    """Whether some words name a style or pace, and say nothing else."""
    plain = unicodedata.normalize("NFKD", words.lower()).encode("ascii", "ignore").decode()
    rest, found = re.subn(rf"\b(?:{FEEL_WORDS}|{PACE_WORDS}|{EXPRESSION})\b", "", plain)
    return found > 0 and not re.sub(rf"\b(?:{PLAIN_WORDS})\b|[- /]", "", rest)


def _clause(text: str, listed: bool) -> Direction | None:
    place = ""
    if (kind := _kind(text)) is None and (named := PLACE.search(text)):
        if named["letter"] and not (listed or named["lead"] or named["tail"]):
            return None  # "A Ballad" is a title.
        place = next((side for side in SIDES if named[side]), named["word"] or named["letter"])
        text = f"{text[: named.start()]} {text[named.end() :]}".strip(" -:()").removesuffix(" only").strip()
        kind = _kind(text)
    return Direction(kind, text.lower(), place=place) if kind else None


def _kind(text: str) -> str | None:
    plain = text.lower()
    if kind := next((kind for kind, words in KINDS.items() if re.fullmatch(words, plain)), None):
        return kind
    return "feel" if is_style(plain) and "blues" not in plain and re.search(FEEL_WORDS, plain) else None


def plain_label(label: str) -> str:
    return re.sub(r"^(?:section|part) | section$", "", label.lower())


def names_section(name: str, label: str) -> bool:
    """Whether a remark's "A" or "bridge" means the section with this label."""
    name, label = name.lower(), plain_label(label)
    return name in (label, label.rstrip(" 1234'")) or {name, label.rstrip(" 1234'")} == {"b", "bridge"}


def mark_bars(bars: Sequence[WrittenBar], remarks: Sequence[str], side: str) -> None:
    """Set each bar's feel and kicks, as `side` plays it. `remarks` are about the whole chart."""
    running = _Running()
    began: dict[str, _Running] = {}  # A section that comes again is played as it was before.
    general = [direction for words in remarks for direction in read_directions(words)]
    general += [one for bar in bars for words in bar.words for one in read_directions(words) if _is_section(one)]
    general = list(dict.fromkeys(general))[:MOST_REMARKS]
    label, before_solos, in_solos = "", running, False
    for index, bar in enumerate(bars):
        if bar.part in ("solos", "interlude") or (bar.section and INTRO.fullmatch(label)):
            before_solos, running, began = before_solos if in_solos else running, _Running(), {}
        elif in_solos and (bar.coda or bar.part):
            running = before_solos
        in_solos = bar.part == "solos" or (in_solos and not bar.coda and not bar.part)
        if bar.section:
            label, running = bar.section, began.get(bar.section, replace(running, stop_time=False))
        here = [one for words in bar.words for one in read_directions(words) if one.place in ("", side)]
        if side == "solos" and not in_solos:
            bar.kicks, bar.silent = (), False
            here = [one for one in here if one.place or one.kind in ("feel", "usual", "time", "double")]
        for direction in here:
            running = running.after(direction)
            _kick(direction, bars, index)
        if bar.section:
            began[label] = running
        played = running
        for direction in general if running == _Running() else ():
            if direction.place in ("", side) or (_is_section(direction) and names_section(direction.place, label)):
                stays_out = direction.kind == "stop_time" and side == "solos" and direction.place != side
                played = played if stays_out else played.after(direction)
        bar.feel, bar.double_time = played.style and feel_for(played.style, bar.meter), played.double_time
        if played.stop_time and not bar.kicks and not bar.silent:
            _stop(bar)


def _is_section(direction: Direction) -> bool:
    return direction.place not in ("", *SIDES)


@dataclass(frozen=True, slots=True)
class _Running:
    style: str = ""
    double_time: bool = False
    stop_time: bool = False

    def after(self, direction: Direction) -> "_Running":
        return {
            "feel": _Running(direction.style),
            "usual": _Running(),
            "time": _Running(self.style),
            "double": _Running(self.style, double_time=True),
            "stop_time": replace(self, stop_time=True),
        }.get(direction.kind, self)


def _kick(direction: Direction, bars: Sequence[WrittenBar], index: int) -> None:
    bar = bars[index]
    match direction.kind:
        case "hits":
            bar.kicks = tuple(beat for beat in direction.beats if beat < bar.meter.beats)
        case "rest":
            bar.kicks, bar.silent = (), True
        case "stop":
            _stop(bar)
        case "break":
            _stop(bar)
            labelled, end = "break" in bar.section.lower(), index + 1
            last = len(bars) if labelled else min(index + LONGEST_BREAK + 1, len(bars))
            while end < last and not (bars[end - 1].double_bar or bars[end].section or bars[end].coda):
                end += 1
            for later in bars[index + 1 : end] if labelled or end - index <= LONGEST_BREAK else ():
                later.silent = not later.kicks
        case "time" | "feel" | "usual":
            bar.kicks = bar.kicks or ()


def _stop(bar: WrittenBar) -> None:
    """Hit each chord of the bar as it starts."""
    starts = tuple(change.beat for change in bar.changes if change.chord.root is not None)
    bar.kicks = bar.kicks or (starts if bar.changes else (0.0,))
    bar.silent = not bar.kicks
