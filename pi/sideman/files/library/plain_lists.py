"""A set list that is only titles, a line each, as typed on a phone or saved from a spreadsheet."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from sideman.errors import InputError, choose
from sideman.files.library.catalogue import Catalogue, catalogue
from sideman.files.library.set_list_text import (
    MOST_NUMBERS,
    UNTITLED,
    NumberText,
    SetListText,
    lasting_ids,
    number_text,
)
from sideman.files.library.titles import title_key
from sideman.music.harmony.key_names import parse_key
from sideman.requests.number import KINDS, SETTINGS, Number, typed_number

OTHER_TEXT = re.compile(r"^\s*(?:\[\[|<|[\w-]+\s*=\s*[\"'\[\d])|\|.*\||://", re.MULTILINE)
BULLET = re.compile(r"^(?:[-*•–◦☐✓]|\[[ x]\]|\d{1,4}[.):]?(?: [-–])?(?=\s)|\d{1,4}[.):,;])\s*")
REMARK = re.compile(r"#.*|sep=.?|//.*|[\W_]*|.*:|\W*(?:set \w+|\w+ set|break|interval|encores?)\W*", re.IGNORECASE)
BETWEEN = re.compile(r"\s*[\t;,(]\s*|\s+(?:[-–—#@]|in)\s+|\s{2,}")
COLUMNS = {"title": "tune", "song": "tune", "name": "tune", "bpm": "tempo"}
LONGEST_LINE, HEADING_WITHIN = 300, 8


def read_plain_list(text: str, name: str) -> tuple[SetListText, float]:
    """With the share of its numbers that are in the library, which says whether it is a list at all."""
    lines = [" ".join(re.split(r"[^\S\t]", line)).strip() for line in text.split("\n")]
    if OTHER_TEXT.search(text) or len(lines) > 5 * MOST_NUMBERS or max(map(len, lines)) > LONGEST_LINE:
        return SetListText(), 0
    tunes, title, above, troubles = catalogue(), UNTITLED, "\n", []
    numbers: list[NumberText] = []
    for place, (typed, remark) in enumerate(_rows(lines, tunes), 1):
        remark = "".join(filter(str.isprintable, remark)).lstrip("# ")
        above += f"# {remark}\n" if remark else ""
        apart = not any(map(str.isalnum, "".join(lines[place : place + 1]))) or BULLET.match(lines[place])
        if typed and not numbers and title == UNTITLED and apart and not BULLET.match(lines[place - 1]):
            is_number = _whole_title(typed, tunes) if _has_a_body(lines[place:]) else _known(typed, tunes)
            title, typed = (title, typed) if is_number else (lines[place - 1].strip(',;"\t'), {})
        if typed:
            try:
                number = typed_number(typed)
            except InputError as error:
                troubles.append(f"{name}, line {place}: {error}")
                number = Number(tune=typed.get("tune", ""))
            numbers.append(replace(number_text("", number), above=above))
            above = "\n"
    ids = lasting_ids(each.number for each in numbers)
    known = sum(each.number.kind != "tune" or bool(tunes.get(each.number.tune)) for each in numbers)
    named = tuple(replace(each, id=its) for each, its in zip(numbers, ids, strict=True))
    return SetListText(title, named, foot=above[1:], troubles=troubles), known / max(len(numbers), 1)


def _rows(lines: list[str], tunes: Catalogue) -> Iterator[tuple[dict[str, str], str]]:
    """For each line, a number's settings if it is one, and what is left over as a remark."""
    columns: list[str] = []
    headings = (n for n, line in enumerate(lines[:HEADING_WITHIN]) if "tune" in _heading(line) and not tunes.get(line))
    heading = next(headings, -1)
    for number, line in enumerate(lines):
        bare = line.strip(',;"\t ')
        if number == heading:
            columns, delimiter = _heading(line), next((sign for sign in "\t;" if sign in line), ",")
            yield {}, ""
        elif REMARK.fullmatch(bare) or (number < heading and not tunes.get(bare)):
            yield {}, bare
        elif len(columns) > 1:
            cells = [*zip([*columns, *[""] * len(line)], map(str.strip, _cells(line, delimiter)), strict=False)]
            typed = {column: cell for column, cell in cells if column and cell}
            remark = ", ".join(cell for column, cell in cells if not column and cell and not cell.isdigit())
            yield typed | (_title(typed.pop("tune"), tunes) if "tune" in typed else {}), remark
        else:
            yield _line(bare.replace('"', "") if line.startswith('"') or '",' in line else line.strip(",;\t "), tunes)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _heading(line: str) -> list[str]:
    """The setting that each column holds, or nothing for one that holds none."""
    columns = []
    for cell in re.split("[\t;,]", line):
        columns.append(COLUMNS.get(cell.strip('" ').casefold(), ""))
        with suppress(InputError):
            columns[-1] = columns[-1] or choose(cell, SETTINGS, "")
    return columns


def _line(line: str, tunes: Catalogue) -> tuple[dict[str, str], str]:
    """The longest start of the line that is a title, and then any key and tempo."""
    bare = BULLET.sub("", line).strip() or line
    for text in (line, bare) if line[0].isdigit() and line[1:2] not in ".)" else (bare,):
        for end in (len(text), *reversed([cut.start() for cut in BETWEEN.finditer(text)])):
            if _known(typed := _title(text[:end], tunes), tunes):
                return _with_details(typed, [part.strip(") ") for part in BETWEEN.split(text[end:])])
    return {"tune": bare}, ""


def _with_details(typed: dict[str, str], details: list[str]) -> tuple[dict[str, str], str]:
    remarks = []
    for detail in filter(None, details):
        if "tune" in typed and (tempo := re.fullmatch(r"(?i)(?:♩ ?= ?)?(\d{2,3})(?: ?bpm)?", detail)):
            typed["tempo"] = tempo[1]
            continue
        try:
            parse_key(detail if "tune" in typed else "")
            typed["key"] = detail
        except InputError:
            remarks.append(detail)
    return typed, ", ".join(remarks)


def _title(text: str, tunes: Catalogue) -> dict[str, str]:
    kind = next((kind for kind in ("jam", "ludwig") if text.casefold() in (kind, KINDS[kind].casefold())), "")
    return {"kind": kind} if kind and not ((tune := tunes.get(text)) and tune.title == text) else {"tune": text}


def _has_a_body(lines: list[str]) -> bool:
    """Whether these are bulleted or close together, so that a line set off above them looks like their heading."""
    return any(BULLET.match(line) or (line and after) for line, after in pairwise([*lines, ""]))


def _whole_title(typed: dict[str, str], tunes: Catalogue) -> bool:
    """A list called "Friday" does not open with "Friday The 13th"."""
    if "tune" not in typed:
        return True
    tune = tunes.get(typed["tune"])
    return tune is not None and title_key(typed["tune"]) in map(
        title_key, (tune.title, tune.path.stem, tunes.label(tune))
    )


def _known(typed: dict[str, str], tunes: Catalogue) -> bool:
    return "tune" not in typed or bool(tunes.get(typed["tune"]))
