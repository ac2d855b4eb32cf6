"""Feedback files: a mentor's presses written down, one `SECONDS g` or `SECONDS b` a line."""

import re
from pathlib import Path

from sideman.errors import InputError
from sideman.files.storage.store import read_typed_text

VERDICTS = {"g": 1, "good": 1, "+1": 1, "b": -1, "bad": -1, "-1": -1}
LONGEST_LINE = 200
# The time may be 12.5, 12,5 or 1:02.5, 1'02 or 0:01:02, with or without its unit. A spreadsheet may add empty cells.
MINUTES = r"(?:(?:(?P<hours>\d\d?):)?(?P<minutes>\d{1,4})(?::| ?m(?:in)? ?))?"
TIME = MINUTES + r"(?P<seconds>\d{1,6}(?:[.,]\d*)?(?:e[-+]?0?\d)?|\.\d+)(?: ?s(?:ecs?|econds?)?)?"
VERDICT = f"(?P<verdict>{'|'.join(map(re.escape, VERDICTS))})"
GAP = r"[\s,;|]*"
REMARK = rf"(?:\s*[,;\t][\s,;]*[^\W\d]{{3}}(?<!bad)(?<!goo).*|{GAP})"  # A column of notes.
PRESS = (re.compile(f"{GAP}{TIME}{GAP}{VERDICT}{REMARK}"), re.compile(f"{GAP}{VERDICT}{GAP}{TIME}{REMARK}"))
# A line that opens with a number or holds a verdict beside one is a press gone wrong, and no title.
ATTEMPT = re.compile(
    rf"^{GAP}[-+.]?\d|(?:[,;\t]|\d\S*\s)\s*[gb]{GAP}$|\d[gb]{GAP}$|^{GAP}(?:[gb]|(?:nan|inf)\b.*){GAP}$"
)
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A).*")  # Not a spreadsheet's #DIV/0!
ONE_TIME = 'Keep only the time and the verdict, with a point in the time, as in "12.5,g".'
EXAMPLE = 'Write the seconds, then g for good or b for bad, as in "12.5 g".'


def read_feedback(path: Path) -> list[tuple[float, int]]:
    """(seconds, +1 or -1) for each press, in time order. Titles and headings may stand above the first."""
    presses: list[tuple[float, int]] = []
    titles = []
    for number, written in enumerate(read_typed_text(path).split("\n"), start=1):
        cells = re.sub(r"(?<=\d)['’′] ?(?=\d)", ":", COMMENT.sub("", written)).casefold().replace("−", "-")
        line = re.sub("[\"'“”‘’″]", "", cells)
        if re.fullmatch(GAP, line):
            continue
        if len(line) > LONGEST_LINE:
            raise InputError(f"{path}, line {number}: longer than {LONGEST_LINE} characters. {EXAMPLE}")
        if press := PRESS[0].fullmatch(line) or PRESS[1].fullmatch(line):
            # In a row that commas part, only quotes tell a decimal comma from a second column.
            if "," in press["seconds"].rstrip(",") and line.count(",") > 1 and not re.search(r'"[\d:]+,\d+"', cells):
                raise InputError(f"{path}, line {number}: {written.strip()[:40]!r} has two numbers. {ONE_TIME}")
            minutes = 60 * int(press["hours"] or 0) + int(press["minutes"] or 0)
            seconds = 60 * minutes + float(press["seconds"].replace(",", "."))
            presses.append((seconds, VERDICTS[press["verdict"]]))
        elif presses or ATTEMPT.search(line):
            raise _not_a_press(path, number, written)
        else:
            titles.append((number, written))
    if titles and not presses:
        raise _not_a_press(path, *titles[-1])
    return sorted(presses, key=lambda press: press[0])


def _not_a_press(path: Path, number: int, written: str) -> InputError:
    return InputError(f"{path}, line {number}: {written.strip()[:40]!r} is not a press. {EXAMPLE}")
