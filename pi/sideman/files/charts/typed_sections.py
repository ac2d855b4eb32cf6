"""The labels of a typed chart: sections that are recalled, repeated, or put in order by a form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sideman.errors import InputError
from sideman.files.charts.directions import names_section, plain_label, read_directions
from sideman.files.charts.written import CODA, WrittenBar, check_length, one_line, part_named

SECTION_WORDS = (
    "intro(?:duction)?|verse|pre-?chorus|chorus|refrain|bridge|out head|head(?: out| in)?"
    "|solo (?:break|changes|form|section)|solos?|interlude|vamp|tag|coda|outro|ending"
)
SECTION = re.compile(
    rf"(?:(?:section|part) )?[A-H][1-4']?(?: section)?(?!\w)|(?:{SECTION_WORDS}|break(?=:?$))(?: ?[0-9](?! ?x))?(?!\w)",
    re.IGNORECASE,
)
TIMES = r"(?:(?:repeat|play) )?(?:[x×] ?[0-9]{1,9}|[0-9]{1,9} ?(?:[x×]|times)|twice)(?!\w)"
FORM_NAME = re.compile(
    rf"(?P<name>(?:{SECTION_WORDS}|break)\b(?: [0-9](?! ?x))?|(?-i:[A-H])[1-4']*)(?: ?\(?(?P<times>{TIMES})\)?)?",
    re.IGNORECASE,
)
FORM_LENGTH = re.compile(r"\(?\b[0-9]{1,3}[ -]?(?:bar|measure)s?\b\)?|\bform\b", re.IGNORECASE)
MOST_NAMES = 200


@dataclass(slots=True)
class SectionLabel:
    at: int  # How many bars are written before it.
    name: str
    times: int = 0
    words: tuple[str, ...] = ()


def times_in(words: str) -> int:
    return max(int(re.sub(r"[^0-9]", "", words) or 2), 1)


def split_label(text: str, whole: bool = False) -> tuple[str, int, str]:
    """The name, the count and the direction in "A x2 (Latin)". With `whole`, other words are no part of a name."""
    text = one_line(text)
    named = SECTION.match(text)
    rest = text[named.end() :] if named else ""
    count = re.search(rf"\(?{TIMES}\)?", rest, re.IGNORECASE)
    words = (rest.replace(count[0], "") if count else rest).strip(" -–:,()")
    if not named or (words and not read_directions(words)):
        return text, 0, text if not whole and read_directions(text) else ""
    return named[0], times_in(count[0]) if count else 0, words


def read_form(text: str) -> list[str]:
    """The sections' names in "AABA" or "Intro, A x2, B". A form such as "12-bar blues" only describes the chart."""
    rest = FORM_LENGTH.sub(" ", text).strip()
    rest = rest.upper() if re.fullmatch(r"[a-h' -]+", rest) else rest
    if re.fullmatch(r"(?i)(?:(?:minor|jazz|bird) )?blues|rhythm changes|through[- ]composed|", rest.strip(" ,()")):
        return []
    found = list(FORM_NAME.finditer(rest))
    counts = [times_in(one["times"]) if one["times"] else 1 for one in found]
    if FORM_NAME.sub("", rest).strip(" ,;-–/|>→()[].") or sum(counts) > MOST_NAMES:
        raise InputError(f'"{one_line(text)[:40]}" is not a form. Name its sections in order, as in AABA.')
    return [one["name"] for one, count in zip(found, counts, strict=True) for _ in range(count)]


def label_bars(bars: list[WrittenBar], labels: Sequence[SectionLabel]) -> list[WrittenBar]:
    """The bars with their labels on them. A label with no bars of its own recalls its section."""
    page = bars[: labels[0].at] if labels else bars
    known: dict[str, list[WrittenBar]] = {}
    waiting: list[SectionLabel] = []  # Labels over another, as [Solos] over [A].
    for label, after in zip(labels, [*labels[1:], None], strict=False):
        own, name = bars[label.at : after.at if after else None], plain_label(label.name)
        if own:
            known[name] = [replace(bar) for bar in own]
        elif not part_named(name) and (earlier := _earlier(name, known)):
            own = _recalled(earlier)
        elif part_named(name) in ("head", "solos") or (after and _groups(label.name, after.name)):
            waiting.append(label)
            continue
        else:
            raise InputError(f"bar {label.at + 1}: [{label.name}] has no bars, and no earlier section has that label.")
        for over in (*waiting[-1:], label):
            own[0].part = own[0].part or part_named(over.name)
            own[0].coda |= bool(CODA.fullmatch(over.name))
            own[0].words = (*own[0].words, *over.words, *["break"] * over.name.lower().endswith("break"))
        own[0].section, waiting = label.name, []
        page += _repeated(own, label.times, len(page))
    return page


def _earlier(name: str, known: dict[str, list[WrittenBar]]) -> list[WrittenBar] | None:
    """The section of that label or, for "Verse 2" or "Bridge", the last that is called "Verse 1" or "B"."""
    alike = (known[label] for label in reversed(known) if names_section(name.rstrip(" 1234"), label))
    return known.get(name) or next(alike, None)


def _recalled(section: list[WrittenBar]) -> list[WrittenBar]:
    """A section that repeats as a whole comes back once, with its last ending, as it does after a D.C."""
    bars = [replace(bar, segno=False, jump=None) for bar in section]
    endings = [index for index, bar in enumerate(bars) if bar.endings]
    inner = any(bar.opens for bar in bars[1:]) or (not endings and any(bar.closes for bar in bars[:-1]))
    if inner or len(endings) == 1:
        return bars
    once = [*bars[: endings[0]], *bars[endings[-1] :]] if endings else bars
    return [replace(bar, opens=False, closes=False, times=0, endings=frozenset()) for bar in once]


def _groups(name: str, next_name: str) -> bool:
    """Whether a label such as [Chorus] stands over lettered sections."""
    return bool(re.fullmatch(r"[A-H][1-4']?", next_name)) and not re.fullmatch(r"(?i)[A-H][1-4']?|intro\w*", name)


def _repeated(section: list[WrittenBar], times: int, before: int) -> list[WrittenBar]:
    closes = [bar for bar in section if bar.closes]
    if times and len(closes) == 1 and (closes[0] is section[-1] or any(bar.endings for bar in section)):
        closes[0].times, times = closes[0].times or times, 1  # The label only says what the repeat signs do.
    check_length(before + max(times, 1) * len(section))
    passes = [[replace(bar, jump=None, fine=False) for bar in section] for _ in range(times - 1)] + [section]
    for later in passes[1:]:
        later[0].coda = False
        for bar in later:
            bar.segno = False
    return [bar for bars in passes for bar in bars]
