"""A chart from a spreadsheet or in Markdown, as the lines of a typed chart."""

import csv
import re

from sideman.errors import InputError
from sideman.music.harmony.chord_symbols import is_chord

COLUMN_NAME = r"(?i)(?:bars?|measures?|section)? ?[0-9]*"
HEADER_CELL = r"(?i)(?:title|name|composer|style|feel|key|tempo|bpm|meter|time|form):?"


def as_typed(text: str, suffix: str) -> str:
    """In a spreadsheet with no bar lines, each cell is a bar."""
    if suffix in (".md", ".markdown") and not re.search(r"(?im)^\W*title\W* ?:", text):
        return re.sub(r"\A(\s*)# +(?=[^|\n]*$)", r"\1title: ", text, flags=re.MULTILINE)
    quoted = re.search(r'(?m)^".*\|.*"\t*$', text)
    if suffix not in (".csv", ".tsv") and not quoted and ("\t" not in text or re.search(r"[|‖│｜¦{𝄆]", text)):
        return text
    text = re.sub(r"\Asep=.", "", text)
    delimiter = max("\t;,", key=text.count) if suffix == ".csv" and "|" not in text else ",\t"[suffix != ".csv"]
    try:
        rows = list(csv.reader(text.split("\n"), delimiter=delimiter))
    except csv.Error as error:
        raise InputError(f"line 1: the table cannot be read ({error}).") from error
    return "\n".join(_line([cell.strip() for cell in row], "|" in text) for row in rows)


def _line(cells: list[str], has_bar_lines: bool) -> str:
    while cells and not cells[-1]:
        cells.pop()
    filled = [cell for cell in cells if cell]
    if len(filled) > 1 and all(re.fullmatch(COLUMN_NAME, cell) for cell in filled):
        return ""
    if has_bar_lines or not any(is_chord(cell.split()[0]) or cell == "%" for cell in filled):
        return _words(filled, ", " if not has_bar_lines or "|" not in "".join(cells) else " ")
    is_prose = len(cells) == 1 and not all(map(is_chord, cells[0].split()))
    if is_prose or re.fullmatch(HEADER_CELL, filled[0]):
        return _words(filled, ", ")
    return cells[0] if re.fullmatch(r"[A-H]", "".join(cells)) else " | ".join(cells).strip() + " |"


def _words(cells: list[str], gap: str) -> str:
    """A header may have its name in one cell and its value in the next."""
    parts = [f"{cell.rstrip(':')}:\0" if re.fullmatch(HEADER_CELL, cell) and cells[1:] else cell for cell in cells]
    return gap.join(parts).replace(f"\0{gap}", " ").replace("\0", "")
