"""The page of an iReal Pro song: rows of cells, with bar lines and signs between them."""

import re
from dataclasses import dataclass, field
from math import ceil

from sideman.errors import InputError
from sideman.files.charts.written import MOST_SLOTS, WrittenBar, check_length, jump_in, parse_meter
from sideman.music.chart import Change
from sideman.music.harmony.chord import NO_CHORD, Chord
from sideman.music.harmony.chord_symbols import SYMBOL, parse_chord
from sideman.music.meter import Meter

QUALITY = r"(?:sus|alt|add|maj|min|dim|aug|[-+^0-9hob#mMø])*"
SIGNS = {
    "cells": r" +",
    "barline": r"[|\[\]{}Z]",
    "chord": rf"(?P<root>[A-GW][b#]?)(?P<quality>{QUALITY})(?:\*(?P<free>[^*|<]{{0,30}})\*)?(?P<bass>/[A-G][b#]?)?",
    "comment": r"<(?:\*[0-9]{2})?(?P<words>[^>]*)>",
    "alternate": r"\((?:\*[^*|]{0,30}\*|[^()|*])*\)",
    "section": r"\*[A-Za-z]",
    "meter": r"T[0-9]{2}",
    "bracket": r"N[0-9]",
    "mark": r"[SQxrnp]",
    "layout": r"[,slYUf*\t]",
    "unknown": r"(?s:.)",
}
SIGN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in SIGNS.items()))
TIMES = re.compile(r"(?:repeat |play )?\(?(?:([0-9]{1,3}) ?x|x ?([0-9]{1,3}))\)?", re.IGNORECASE)
SECTIONS = {"i": "Intro", "v": "Verse", "V": "Verse"}
WIDEST_EMPTY_BAR = 4  # In cells. A wider gap is padding.
TEXT_REACH = 3  # A direction may start this many bars before the double bar that it means.


@dataclass(slots=True)
class _Cells:
    """What lies between two bar lines."""

    count: int = 0
    chords: list[tuple[int, Chord]] = field(default_factory=list)
    marks: str = ""
    words: list[str] = field(default_factory=list)


def read_bars(music: str) -> list[WrittenBar]:
    page = _Page(all(sign.lastgroup != "chord" for sign in SIGN.finditer(music)))
    for sign in SIGN.finditer(music):
        try:
            page.read(sign)
        except InputError as error:
            raise InputError(f"bar {len(page.bars) + 1}: {error}") from error
        check_length(len(page.bars))
    return page.finish()


class _Page:
    def __init__(self, chordless: bool) -> None:
        self.chordless = chordless  # A drummer's chart: every box is a bar of no chord.
        self.bars: list[WrittenBar] = []
        self.bar, self.cells, self.left = WrittenBar(), _Cells(), ""
        self.sounding = NO_CHORD
        self.words: list[tuple[int, str]] = []
        self.codas: list[int] = []
        self.written_until = 0  # Empty bars after this many are only the rest of the page.
        self.second_half_due = False

    def read(self, sign: re.Match[str]) -> None:
        bar, cells, text = self.bar, self.cells, sign[0]
        match sign.lastgroup:
            case "cells":
                cells.count += len(text)
            case "barline":
                self._barline(text)
            case "chord":
                self.sounding = self._chord(sign)
                cells.chords.append((cells.count, self.sounding))
                cells.count += 1
                if len(cells.chords) > MOST_SLOTS:
                    raise InputError(f"more than the limit of {MOST_SLOTS} chords in a bar.")
            case "mark":
                cells.marks += text
                cells.chords += [(cells.count, NO_CHORD)] * (text == "n")
                cells.count += text in "xrnp"
            case "comment":
                cells.words.append(sign["words"].strip())
            case "section":
                bar.section = bar.section or SECTIONS.get(text[1], text[1].upper())
            case "meter":
                bar.meter = parse_meter("12/8" if text == "T12" else f"{text[1]}/{text[2]}")
            case "bracket" if text != "N0":
                bar.endings |= {int(text[1])}
            case "unknown":
                raise InputError(f"{text!r} is not a chord or a sign of iReal Pro.")

    def _chord(self, sign: re.Match[str]) -> Chord:
        name, bass = sign["root"] + sign["quality"], sign["bass"] or ""
        if name[0] == "W":  # An invisible root: the chord goes on, over a new bass.
            parts = SYMBOL.fullmatch(self.sounding.symbol)
            return parse_chord(parts[1] + parts[2] + bass) if parts else parse_chord(bass[1:] or NO_CHORD.symbol)
        if free := "".join((sign["free"] or "").split()):
            try:
                return parse_chord(name + (f"({free})" if free[0] in "b#" else free) + bass)
            except InputError:
                pass  # Players also keep remarks between the stars.
        return parse_chord(name + bass)

    def _barline(self, right: str) -> None:
        bar, cells = self.bar, self.cells
        written = bool(cells.chords) or any(mark in cells.marks for mark in "xrp")
        boxed = self.left in ("|", "[", "{") and cells.count > 0
        written |= self.chordless and boxed and not self.second_half_due
        second_half = self.second_half_due and boxed and not written
        if self.second_half_due and not second_half:
            self._add(WrittenBar(meter=self.bars[-1].meter, copies=2))
        self.second_half_due = "r" in cells.marks and not cells.chords
        bar.segno |= "S" in cells.marks
        is_bar = written or second_half or (boxed and self._holds_chord(right))
        self.codas += [len(self.bars) - (not is_bar and self.left not in "[{]}Z")] * ("Q" in cells.marks)
        if is_bar:
            bar.changes = _place(cells, bar.meter)
            if not cells.chords:
                bar.copies = 2 if second_half or "r" in cells.marks else int("x" in cells.marks)
            self._add(bar)
            self.bar = WrittenBar(meter=bar.meter)
            if self.second_half_due and right != "|":
                self.second_half_due = False
                self._add(WrittenBar(meter=bar.meter, copies=2))
        self.words += [(len(self.bars) - 1, words) for words in cells.words if self.bars]
        if self.bars and (is_bar or not self.bar.opens):
            last = self.bars[-1]
            last.closes |= right == "}" and (is_bar or self.left == "|" or not cells.count)
            last.double_bar |= right != "|" or (self.left == "|" and not cells.count)
        elif right in "}]Z":  # A box with no chords in it only names a section for the player.
            self.bar = WrittenBar(meter=bar.meter, segno=bar.segno)
        if written or second_half or (is_bar and right in "}]Z"):
            self.written_until = len(self.bars)
        self.bar.opens |= right == "{"
        self.cells, self.left = _Cells(), right

    def _holds_chord(self, right: str) -> bool:
        """Whether an empty box is a bar in which the chord goes on, and not padding or a section with no chords."""
        follows_chords = bool(self.bars) and self.left == "|" and not self.bars[-1].double_bar
        starts_section = bool(self.bar.section) or self.bar.opens
        return follows_chords and not starts_section and right in "|]}Z" and self.cells.count <= WIDEST_EMPTY_BAR

    def _add(self, bar: WrittenBar) -> None:
        bar.copies = bar.copies if bar.copies <= len(self.bars) else 0
        self.bars.append(bar)
        bar.number = str(len(self.bars))

    def finish(self) -> list[WrittenBar]:
        self.left = self.left if self.cells.chords or (self.chordless and not self.bars) else ""
        self._barline("Z")
        bars = self.bars[: self.written_until]
        for index, words in self.words if bars else ():
            _follow(words, bars[min(index, len(bars) - 1) :])
        codas = sorted({index for index in self.codas if 0 <= index < len(bars)})
        if codas and (len(codas) > 1 or bars[codas[0] - 1].double_bar):
            bars[codas.pop()].coda = True
            for index in codas:
                bars[index].to_coda = True
        if not any(bar.segno for bar in bars):
            for bar in bars:
                bar.jump = None if bar.jump and bar.jump.to_segno else bar.jump
        return bars


def _follow(words: str, onward: list[WrittenBar]) -> None:
    """Obey a comment that is a direction."""
    end = next((bar for bar in onward[: TEXT_REACH + 1] if bar.double_bar), onward[0])
    if times := TIMES.fullmatch(words):
        close = next((bar for bar in onward if bar.closes or (bar.opens and bar is not onward[0])), None)
        if close and close.closes and (close is onward[0] or not close.opens):
            close.times = max(int(times[1] or times[2]), 1)
    elif words.lower().rstrip(".") == "fine":
        end.fine = True
    elif re.match(r"(?i)(x[0-9]+ )?d\.? ?[cs]\b(?!:)", words):
        end.jump = jump_in(words) or end.jump


def _place(cells: _Cells, meter: Meter) -> list[Change]:
    """A cell is not a beat: each chord starts on the beat at or after its share of the bar."""
    count = len(cells.chords)
    grids = (meter.beats, meter.beats * (3 if meter.compound else 2), count)
    grid = next(grid for grid in grids if grid >= count)
    changes, earliest = [], 0
    for number, (cell, chord) in enumerate(cells.chords):
        # Leading spaces only nudge a chord across the page, unless a slash says that the last one goes on.
        nudged = number == 0 and not any(mark in cells.marks for mark in "px") and cell * 2 < cells.count
        place = 0 if nudged else min(max(ceil(cell * grid / cells.count), earliest), grid - count + number)
        changes.append(Change(place * meter.beats / grid, chord))
        earliest = place + 1
    return changes
