"""The page of an iReal Pro song: rows of cells, with bar lines and signs between them."""

import re

from sideman.errors import InputError
from sideman.files.charts.ireal_cells import BOX, Cells, read_cells
from sideman.files.charts.solo_remarks import read_remark
from sideman.files.charts.written import MOST_BARS, WrittenBar, check_length, jump_in, part_named
from sideman.music.harmony.chord import Chord

TIMES = re.compile(r"(?:repeat |play )?\(?(?:([0-9]{1,3}) ?x|x ?([0-9]{1,3}))\)?", re.IGNORECASE)
WIDEST_EMPTY_BAR = 4  # In cells. A wider gap is padding.
TEXT_REACH = 3  # A direction may start this many bars before the double bar that it means.
BLUES_BARS = 12
SHORTEST_HEAD = 8


def read_bars(music: str) -> list[WrittenBar]:
    boxes: list[tuple[Cells, str]] = []
    sounding: Chord | None = None
    page = _Page(chordless=False)
    try:
        for text, right in BOX.findall(music):
            cells = read_cells(text, sounding if "W" in text else None)
            sounding = cells.sounding or sounding
            boxes.append((cells, right))
            if not right:
                break
    except InputError as error:
        page.read(boxes)
        raise InputError(f"bar {len(page.bars) + 1}: {error}") from error
    page.chordless = sounding is None
    page.read(boxes)
    return page.finish()


class _Page:
    def __init__(self, chordless: bool) -> None:
        self.chordless = chordless  # A drummer's chart: every box is a bar of no chord.
        self.bars: list[WrittenBar] = []
        self.bar, self.left = WrittenBar(), ""
        self.words: list[tuple[int, bool, str]] = []  # The bar, whether they stand after it, and the words.
        self.codas: list[int] = []
        self.written_until = 0  # Empty bars after this many are only the rest of the page.
        self.second_half_due = False

    def read(self, boxes: list[tuple[Cells, str]]) -> None:
        for cells, right in boxes:
            bar = self.bar
            bar.section, bar.meter = bar.section or cells.section, cells.meter or bar.meter
            if cells.endings:
                bar.endings |= cells.endings
            if not right and not (cells.chords or (self.chordless and not self.bars)):
                self.left = ""
            self._box(cells, right or "Z")
            if len(self.bars) > MOST_BARS:
                check_length(len(self.bars))

    def _box(self, cells: Cells, right: str) -> None:
        bar, marks, left = self.bar, cells.marks, self.left
        boxed = left in ("|", "[", "{") and cells.count > 0
        written = bool(cells.chords) or "x" in marks or "r" in marks or "p" in marks
        second_half = False
        if self.second_half_due:
            second_half = boxed and not written
            if not second_half:
                self._add(WrittenBar(meter=self.bars[-1].meter, copies=2))
        elif self.chordless and boxed:
            written = True
        self.second_half_due = "r" in marks and not cells.chords
        is_bar = written or second_half or (boxed and self._holds_chord(cells, right))
        if "S" in marks:
            bar.segno = True
        if "Q" in marks:
            self.codas.append(len(self.bars) - (not is_bar and left not in "[{]}Z"))
        if is_bar:
            bar.changes = cells.changes(bar.meter)
            if cells.alternates:
                bar.alternates = cells.alternate_changes(bar.meter)
            if not cells.chords:
                bar.copies = 2 if second_half or "r" in marks else int("x" in marks)
            self._add(bar)
            self.bar = WrittenBar("", bar.meter)
        if cells.words:
            self.words += [(len(self.bars) - 1, not is_bar, words) for words in cells.words if words]
        if self.second_half_due and right != "|":
            self.second_half_due = False
            self._add(WrittenBar(meter=bar.meter, copies=2))
        if self.bars and (is_bar or not self.bar.opens):
            if right != "|" or (left == "|" and not cells.count):
                self.bars[-1].double_bar = True
                self.bars[-1].closes |= right == "}" and (is_bar or left == "|" or not cells.count)
        elif right in "}]Z":  # A box with no chords in it only names a section for the player.
            self.bar = WrittenBar(meter=bar.meter, segno=bar.segno)
        if written or second_half or (is_bar and right in "}]Z"):
            self.written_until = len(self.bars)
        if right == "{":
            self.bar.opens = True
        self.left = right

    def _holds_chord(self, cells: Cells, right: str) -> bool:
        """Whether an empty box is a bar in which the chord goes on, and not padding or a section with no chords."""
        follows_chords = bool(self.bars) and self.left == "|" and not self.bars[-1].double_bar
        starts_section = bool(self.bar.section) or self.bar.opens
        return follows_chords and not starts_section and right in "|]}Z" and cells.count <= WIDEST_EMPTY_BAR

    def _add(self, bar: WrittenBar) -> None:
        if bar.copies > len(self.bars):
            bar.copies = 0
        self.bars.append(bar)
        bar.number = str(len(self.bars))

    def finish(self) -> list[WrittenBar]:
        bars = self.bars[: self.written_until]
        for index, after, words in self.words if bars else ():
            if (index < 0 or not _follow(words, bars[min(index, len(bars) - 1) :])) and not self.chordless:
                _keep(words, bars, min(index + after, len(bars) - 1), past_end=index + after >= len(bars))
        if self.words:
            _find_head(bars)
        codas = sorted({index for index in self.codas if 0 <= index < len(bars)})
        if codas and (len(codas) > 1 or bars[codas[0] - 1].double_bar):
            bars[codas.pop()].coda = True
            for index in codas:
                bars[index].to_coda = True
        if self.words and not any(bar.segno for bar in bars):
            for bar in bars:
                bar.jump = None if bar.jump and bar.jump.to_segno else bar.jump
        return bars


def _follow(words: str, onward: list[WrittenBar]) -> bool:
    """Obey a comment that is part of the road map. Returns whether it is."""
    end = next((bar for bar in onward[: TEXT_REACH + 1] if bar.double_bar), onward[0])
    if times := TIMES.fullmatch(words):
        close = next((bar for bar in onward if bar.closes or (bar.opens and bar is not onward[0])), None)
        if close and close.closes and (close is onward[0] or not close.opens):
            close.times = max(int(times[1] or times[2]), 1)
    elif words.lower().rstrip(".") == "fine":
        end.fine = True
    elif re.match(r"(?i)(x[0-9]+ )?d\.? ?[cs]\b(?!:)", words) and (jump := jump_in(words)):
        end.jump = jump
    else:
        return False
    return True


def _keep(words: str, bars: list[WrittenBar], index: int, past_end: bool) -> None:
    """Leave other words on their bar. Some start a part, unless they are about one player's solo in a song."""
    bar, part = bars[index], part_named(words)
    starts_run = not index or bars[index - 1].double_bar or bar.opens or bool(bar.section)
    written_out = len(bars) - index == BLUES_BARS and index > 0 and any(one["stock"] for one in read_remark(words))
    if starts_run and not past_end and (written_out or (part and not re.search(r"(?i)solo\b|break", words))):
        bar.part = part or "solos"
    bar.words += (words,)


def _find_head(bars: list[WrittenBar]) -> None:
    """So that the app plays it once, a head with its own solo changes is marked as an intro."""
    solos_at = next((index for index, bar in enumerate(bars) if bar.part == "solos"), 0)
    before = bars[:solos_at]
    heads = [bar for bar in before if bar.part == "head"]
    if before and all(bar.section in ("", "Intro") for bar in before) and len(before) >= SHORTEST_HEAD:
        heads = heads or before[:1]
    for bar in heads:
        bar.section = "Head" if bar.section in ("", "Intro") else bar.section
    for bar in bars if not before else ():
        bar.part = "" if bar.part == "head" else bar.part
