"""The bars of a typed chart: bar lines, signs, and chords with their beats."""

import re

from sideman.errors import InputError
from sideman.files.charts.written import (
    CODA,
    JUMP,
    MOST_SLOTS,
    WrittenBar,
    check_length,
    jump_in,
    one_line,
    parse_meter,
)
from sideman.music.chart import Change
from sideman.music.harmony.chord import Chord
from sideman.music.harmony.chord_symbols import parse_chord
from sideman.music.meter import Meter

BARLINE = re.compile(r"((?:: ?)?[|‖]+\]?(?: ?:)?|[{}𝄆𝄇])")
SECTION_WORDS = "intro(?:duction)?|verse|pre-?chorus|chorus|bridge|head|solos?|interlude|vamp|tag|coda|outro|ending"
SECTION = re.compile(rf"(?:(?:section|part) )?[A-H][1-4']?(?: section)?|(?:{SECTION_WORDS})(?: ?[0-9])?", re.IGNORECASE)
SIGNS = {
    "label": r"\[(?![0-9][-.,\] ])(?P<name>[^\]]{1,200})\]|\*[A-Z]\b|\w{1,12}'?:(?= |$)",
    "jump": rf"\(?{JUMP.pattern}\)?",
    "to_coda": r"\(?to (?:coda\b|[𝄌⊕])\)?",
    "coda_sign": r"[𝄌⊕]",
    "word": rf"\(?(?:{SECTION_WORDS})\b\)?",
    "fine": r"\(?fine\b\)?",
    "segno": r"\(?(?:segno\b|[$𝄋])\)?",
    "times": r"\(?(?:[x×] ?[0-9]{1,9}|[0-9]{1,9} ?(?:[x×]|times))(?!\w)\)?",
    "meter": r"[(\[]?(?!6/9)[0-9]{1,2}/[0-9]{1,2}[)\]]?",
    "bracket": r"[(\[]?[1-9](?:\.?[,-] ?[1-9]){0,8}(?:\.?[)\]]|\.|(?= ))",
    "two_bars": r"%%|𝄏",
    "one_bar": r"%|𝄎|\./\.|x(?= |$)",
    "silence": r"n\.? ?c\b\.?|no chord",
    "hold": r"[/.\\]|[-–—](?= |$)",
    "gap": r"[ ,;]+",
    "chord": r"(?:\([^()]{0,30}\)|/(?=[^ /])|[^ ,;/])+",
}
SIGN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in SIGNS.items()), re.IGNORECASE)
MUSIC = ("chord", "silence", "hold", "one_bar", "two_bars")


class BarReader:
    def __init__(self, meter: Meter) -> None:
        self.bars: list[WrittenBar] = []
        self.bar = WrittenBar(meter=meter)  # The next bar, gathering its signs.
        self.slots: list[str | None] = []  # Its chords, and None for each slash.
        self.coda_called = False  # Of two coda signs, the first leaves and the second arrives.

    def read_line(self, line: str) -> None:
        # "A: | C |" has a label where ":|" would close a repeat.
        pieces = BARLINE.split(re.sub(r"^([\w' ]{1,20}): ?(?=\|)(?!\|*$)", self._margin, line))
        for left, text, right in zip(["", *pieces[1::2]], pieces[::2], [*pieces[1::2], ""], strict=True):
            self.bar.opens |= left.endswith((":", "{", "𝄆"))
            try:
                self._read_signs(text.strip())
                after_two_bars = not self.slots and self.bars and self.bars[-1].copies == 2 and self.bar.copies == 0
                blank = left in ("|", "|:") and right in ("|", ":|") and not text.strip() and not after_two_bars
                if self.slots or self.bar.copies or blank:
                    self._end_bar()
            except InputError as error:
                raise InputError(f"bar {len(self.bars) + 1}: {error}") from error
            check_length(len(self.bars))
            if self.bars:
                self.bars[-1].closes |= right.startswith((":", "}", "𝄇"))
                self.bars[-1].double_bar |= self.bars[-1].closes or right.strip(": ") in ("||", "|]", "‖")

    def finish(self) -> list[WrittenBar]:
        last_close = max((index for index, bar in enumerate(self.bars) if bar.closes), default=-1)
        goals = {"": True, "fine": any(bar.fine for bar in self.bars)}
        goals["coda"] = any(bar.to_coda for bar in self.bars) and any(bar.coda for bar in self.bars)
        for index, bar in enumerate(self.bars):
            if bar.opens and index > last_close:
                raise InputError(f"bar {bar.number}: the repeat that opens here is never closed. End it with :|.")
            if bar.times and not bar.closes:
                raise InputError(f"bar {bar.number}: x{bar.times} has no repeat sign. Put the bars between |: and :|.")
            if bar.endings and last_close < 0:
                raise InputError(f"bar {bar.number}: an ending has no repeat sign. Close the first ending with :|.")
            if bar.jump and not goals[bar.jump.goal]:
                marks = '"Fine"' if bar.jump.goal == "fine" else '"To Coda" and [Coda]'
                raise InputError(f"bar {bar.number}: the jump has nowhere to go. Mark the chart with {marks}.")
        return self.bars

    def _margin(self, found: re.Match[str]) -> str:
        return f"[{found[1]}] " if SECTION.fullmatch(found[1]) else found[0]

    def _read_signs(self, text: str) -> None:
        bar, signs = self.bar, list(SIGN.finditer(text))
        # A sign that stands alone after a bar line belongs to the bar before.
        last = self.bars[-1] if self.bars and not any(sign.lastgroup in MUSIC for sign in signs) else bar
        for sign in signs:
            word = sign[0]
            match sign.lastgroup:
                case "label" | "word" if CODA.fullmatch(word.strip("[]():")) and self.slots:
                    bar.to_coda = self.coda_called = True
                case "label" | "word":
                    bar.section = one_line(sign["name"] or word.strip("*():"))
                    bar.coda = bool(CODA.fullmatch(bar.section))
                case "coda_sign" if self.coda_called:
                    bar.coda = True
                case "to_coda" | "coda_sign":
                    last.to_coda = self.coda_called = True
                case "jump":
                    last.jump = jump_in(word)
                case "fine":
                    last.fine = True
                case "times":
                    repeated = self.bars[-1] if self.bars and self.bars[-1].closes and sign is signs[0] else last
                    repeated.times = max(int(re.sub(r"[^0-9]", "", word)), 1)
                case "segno":
                    bar.segno = True
                case "meter":
                    bar.meter = parse_meter(word.strip("()[]"))
                case "bracket" if not self.slots:
                    numbers = [int(digit) for digit in re.findall(r"[1-9]", word)]
                    bar.endings = frozenset(range(numbers[0], numbers[-1] + 1) if "-" in word else numbers)
                case "one_bar" | "two_bars" if not self.slots:
                    bar.copies = 1 if sign.lastgroup == "one_bar" else 2
                case "hold" | "one_bar":
                    self.slots.append(None)
                case "chord" | "silence" | "bracket" | "two_bars":
                    self._add_chord(word)
            if len(self.slots) > MOST_SLOTS:
                raise InputError(f"more than the limit of {MOST_SLOTS} chords and slashes in a bar.")

    def _add_chord(self, word: str) -> None:
        """A word that cannot start a chord, as in "C7 (b9)" or "F maj7", finishes the one before."""
        before = self.slots[-1] if self.slots else None
        finishes = not re.match(r"\(?[A-G]", word) and (before or "a")[0].isupper()
        if before and (finishes or not re.match(r"\(?[A-Ga-gNn]", word)) and _is_chord(before + word):
            self.slots[-1] = before + word
        else:
            self.slots.append(word)

    def _end_bar(self) -> None:
        bar, slots = self.bar, self.slots
        played = [slot for slot in slots if not (slot and slot[0] == "(")]
        for aside in set(slots) - set(played):
            parse_chord((aside or "").strip("()"))
        if not played and not bar.copies:
            played = [slot and slot[1:].removesuffix(")") for slot in slots]
        if bar.copies and any(played):
            bar.copies, played = 0, [None, *played]
        bar.changes = _share([parse_chord(slot) if slot else None for slot in played], bar.meter)
        bar.number = str(len(self.bars) + 1)
        self.bars.append(bar)
        if bar.copies == 2:
            self.bars.append(WrittenBar(str(len(self.bars) + 1), bar.meter, copies=2))
        self.bar, self.slots = WrittenBar(meter=bar.meter), []


def _is_chord(text: str) -> bool:
    try:
        parse_chord(text)
    except InputError:
        return False
    return True


def _share(slots: list[Chord | None], meter: Meter) -> list[Change]:
    count = len(slots)
    if None in slots and any(slots[1:]) and count % meter.beats and meter.beats % count and meter.count % count:
        raise InputError(f"{count} chords and slashes do not fill a bar of {meter}. Write one for each beat.")
    return [Change(place * meter.beats / count, chord) for place, chord in enumerate(slots) if chord]
