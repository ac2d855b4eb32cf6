"""A chart typed as text: which lines are its header, which are labels and which are bars."""

import re
from collections.abc import Callable, Mapping
from typing import TypeVar

from sideman.errors import InputError
from sideman.files.charts.directions import SIDES, names_section, read_directions
from sideman.files.charts.solo_remarks import read_remark
from sideman.files.charts.typed_bars import BARLINE, BarReader, is_chords
from sideman.files.charts.typed_header import HEADER, HEADERS, Header
from sideman.files.charts.typed_sections import SECTION, TIMES, read_form, split_label
from sideman.files.charts.unroll import unroll
from sideman.files.charts.written import COMMON_TIME, JUMP, one_line, parse_meter, parse_tempo
from sideman.music.chart import Chart
from sideman.music.harmony.key_names import parse_key

# After a chord, a # that is followed by a degree or by more bars is a sharp.
COMMENT = re.compile(r"^(#|//(?![ /|])|// \w|;).*|(?<=[|:\]]) #( .*|$)| #(?! (?:5|9|11|13)\b)( [^|]{0,500}$|$)")
RULE = re.compile(r"(?=.{0,20}(---|===|___|\*\*\*))[-=_*~+|: ]+|\|(?::?-:?\|)+|`{3}\w*")
SIGN = re.compile(rf"\(?({JUMP.pattern}|fine|to coda|segno|[$𝄋𝄌⊕]|{TIMES}|[0-9]+/[0-9]+)\)?", re.IGNORECASE)
LABELLED = re.compile(rf"(?:#+ )?[*_(]*(?P<label>{SECTION.pattern})[*_)]*(?P<gap>[-–: ]*)(?P<rest>.*)", re.IGNORECASE)
BAR_NUMBER = re.compile(
    r"^(?P<label>\[[^\]0-9][^\]]*\] ?)?[(\[]?(?:(?:bars?|mm?|measures?)\.? ?)?(?P<number>[0-9]{1,4})"
    r"(?: ?[-–] ?[0-9]{1,4})?(?:[.)\]]|:(?! ?\|+$))? ?(?=[|‖{\[]|(?<= )[A-GN])",
    re.IGNORECASE,
)
ABOUT_SECTION = re.compile(r"(?i)(?<=.) \((?:[0-9]{1,3} (?:bar|measure)s|open|same as (?:above|before))\)")
LAST_NUMBER = re.compile(r"(?<=\|) \(?[0-9]{1,4}\)?$")
LOOKALIKES = {0x200B: None, 0xFEFF: None, 0x2502: "|", 0xFF5C: "|", 0xA6: "|", 0x2019: "'", 0x2026: "..."}
HIGHEST_ENDING = 4
LONGEST_LINE = 100_000
MOST_LINES = 20_000
Parsed = TypeVar("Parsed")


def read_typed(text: str, title: str, given: Mapping[str, str] | None = None) -> Chart:
    """`title` stands in if the text has none. `given` holds header values that a tune file has set."""
    header, music = _sort_lines(_lines(text))
    if not music:
        raise InputError('bar 1: there are no bars. Type chords between bar lines, as in "| F7 | Bb7 |".')
    header.finish()
    values = {name.removeprefix("style's "): value for name, value in header.values.items() if "'" in name}
    values |= header.values
    if re.search(r"(?i)waltz|valse", " ".join(values[name][1] for name in ("style", "feel") if name in values)):
        values.setdefault("meter", ("", "3/4"))
    values |= {name: ("", value) for name, value in (given or {}).items()}

    def parsed(name: str, parse: Callable[[str], Parsed], default: Parsed) -> Parsed:
        place, value = values.get(name, ("", ""))
        try:
            return parse(value) if value else default
        except InputError as error:
            raise InputError(f"{place or name}: {error}") from error

    meter, form = parsed("meter", parse_meter, COMMON_TIME), parsed("form", read_form, list[str]())
    tempo_bpm, key = parsed("tempo", lambda value: parse_tempo(value, meter), 0.0), parsed("key", parse_key, None)
    words = {name: one_line(value) for name, (_, value) in values.items()}
    reader = BarReader(meter)
    for line in _mark_labels(_drop_bar_numbers(music)):
        reader.read_line(line)
    style, feel, composer = (words.get(name, "") for name in ("style", "feel", "composer"))
    remarks = [remark for _, remark in header.remarks]
    bars = reader.finish()
    chart = unroll(bars, words.get("title") or title, style, tempo_bpm, key, composer, remarks, form, feel)
    _check_followed(header, chart, [bar.section for bar in bars])
    return chart


def _check_followed(header: Header, chart: Chart, labels: list[str]) -> None:
    labels += [bar.section for bar in chart.bars]
    for place, remark in header.remarks:
        named = [one.place for one in read_directions(remark) if one.place not in ("", *SIDES)]
        lacking = any(not any(names_section(name, label) for label in labels) for name in named)
        if lacking or any(words in remark for words in chart.unfollowed):
            raise InputError(f'{place}: "{one_line(remark)[:40]}" names bars that the chart lacks. Label them, as [A].')
    place, length = header.values.get("bars", ("", ""))
    if length and len(chart.bars) % max(int(length), 1):
        raise InputError(f"{place}: the chart says {length} bars, and its chorus has {len(chart.bars)}.")


def _lines(text: str) -> list[tuple[str, str]]:
    """The place and the words of each line that is not a remark or a rule."""
    lines: list[tuple[str, str]] = []
    for number, raw in enumerate(text.split("\n"), 1):
        place = f"line {number}"
        if number > MOST_LINES:
            raise InputError(f"{place}: the chart is longer than the limit of {MOST_LINES:,} lines.")
        if len(raw) > LONGEST_LINE:
            raise InputError(f"{place}: longer than the limit of {LONGEST_LINE:,} characters.")
        line = " ".join(raw.translate(LOOKALIKES).split())
        line = re.sub(r"(?:^[-*] )?\*\*(\w[^*]{0,200})\*\*", r"\1", line)  # Markdown's bold.
        if line.startswith("##") and SECTION.fullmatch(label := line.strip("#[]: ")):
            line = f"[{label}]"
        elif not re.match(r"(?i)(title|name|song|tune) ?[:=]", line):
            line = COMMENT.sub("", line)
        if not RULE.fullmatch(line):
            lines += [(place, line)] if line else []
        elif "|" in line and lines and re.fullmatch(r"(?i)\|(?:[ 0-9|]|bars?|measures?|section)*", lines[-1][1]):
            lines.pop()  # The heading of a Markdown table.
    return lines


def _sort_lines(lines: list[tuple[str, str]]) -> tuple[Header, list[str]]:
    header = Header()
    music: list[str] = []
    for index, (place, line) in enumerate(lines):
        named = HEADER.fullmatch(line)
        name = HEADERS.get(named[1].lower().replace("_", " "), "") if named else ""
        following = lines[index + 1][1] if index + 1 < len(lines) else ""
        if named and music and name == "meter":
            music.append(named[2])
        elif named and music and name in ("style", "feel") and following and read_directions(named[2]):
            music.append(f"({named[2]})")
        elif header.read_named(line, place):
            continue
        elif BARLINE.search(line):
            if music or is_chords(line) or not header.read_facts(line, place):
                music.append(line)
        elif SIGN.fullmatch(line):
            music.append(line)
        elif label := _as_label(line, bool(music), following):
            music.append(label)
        elif music and (directions := read_directions(line)) and not any(one.place for one in directions):
            music.append(f"({line.strip('()')})")
        elif header.read_facts(line, place):
            continue
        elif read_directions(line) and (header.prose or header.values or line[0] == "("):
            music.append(f"({line.strip('()')})")
        elif music or (is_chords(line) and re.match(r"[A-G]", line)):
            raise InputError(
                f'{place}: "{one_line(line)[:40]}" has no bar lines. Put | between bars, or # before a remark.'
            )
        else:
            header.read_prose(line, place)
    return header, music


def _as_label(line: str, begun: bool, following: str) -> str | None:
    """A line such as "Bridge (swing)" or "A x2", with its label in square brackets."""
    line = ABOUT_SECTION.sub("", line)
    line = line[7:] if begun and line.lower().startswith("repeat ") and SECTION.match(line[7:]) else line
    if re.match(r"\[[^\]]+\]", line):
        return line
    if SECTION.fullmatch(label := line.strip("()*_: ")) or ((named := HEADER.fullmatch(line)) and not named[2]):
        return f"[{label}]"
    found = LABELLED.fullmatch(line)
    if not found or not (found["gap"] or found["rest"][:1] == "(") or read_remark(line):
        return None
    _, times, words = split_label(f"A {found['rest']}", whole=True)
    opens = begun or (re.match(r"(?i)a\b|intro|head|verse", found["label"]) and (found["gap"] != " " or "(" in line))
    heads_bars = "|" in following and not following.startswith("[")
    return f"[{found['label']}] {found['rest']}" if times or (words and opens and heads_bars) else None


def _drop_bar_numbers(lines: list[str]) -> list[str]:
    """A number in the margin counts bars or lines, unless it is an ending: a low one, on some lines only."""
    barred = [line for line in lines if "|" in line]
    endings = any(":|" in line for line in barred) and not BAR_NUMBER.match(barred[0])

    def drop(found: re.Match[str]) -> str:
        return found[0] if endings and int(found["number"]) <= HIGHEST_ENDING else found["label"] or ""

    return [LAST_NUMBER.sub("", BAR_NUMBER.sub(drop, line)) if "|" in line else line for line in lines]


def _mark_labels(lines: list[str]) -> list[str]:
    """In "A | C | F |", A is a label if other lines start with a bar line, and a chord if none does."""
    margins = [line.partition("|")[0].strip() for line in lines if "|" in line]
    letters = [margin for margin in margins if re.fullmatch(r"[A-H][1-4']?", margin)]
    if letters == margins and {"A", "B"} == {letter[0] for letter in letters} - {"C"} and letters[0][0] == "A":
        raise InputError("bar 1: A and B may be labels or chords. Write labels as [A], or start each line with |.")
    labelled = bool(letters) and letters[0][0] == "A" and "" in margins
    return [re.sub(r"^([A-H][1-4']?) ?(?=\|)" if labelled else r"^(A) ?(?=\|+:)", r"[\1] ", line) for line in lines]
