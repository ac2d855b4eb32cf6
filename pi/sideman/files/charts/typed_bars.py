"""The bars of a typed chart: bar lines, signs, and chords with their beats."""

import re

from sideman.errors import InputError
from sideman.files.charts.directions import RUNNING, read_directions
from sideman.files.charts.solo_remarks import read_remark
from sideman.files.charts.typed_chords import BarChords, check_capitals
from sideman.files.charts.typed_sections import (
    SECTION,
    SECTION_WORDS,
    TIMES,
    SectionLabel,
    label_bars,
    split_label,
    times_in,
)
from sideman.files.charts.written import CODA, JUMP, WrittenBar, check_length, jump_in, parse_meter, part_named
from sideman.music.harmony.chord_symbols import is_chord
from sideman.music.meter import Meter

BARLINE = re.compile(r"((?:: ?)?[|‖]+(?:\]|\.$)?(?::| :(?!\|))?|[{}𝄆𝄇])")
SIGNS = {
    "label": r"\[(?![0-9][-.,\] ])(?P<name>[^\]]{1,200})\]|\*[A-Z]\b|\w{1,12}'?:(?= |$)",
    "jump": rf"\(?{JUMP.pattern}\)?",
    "to_coda": r"\(?to (?:coda\b|[𝄌⊕])\)?",
    "coda_sign": r"[𝄌⊕]",
    "word": rf"\(?(?:{SECTION_WORDS})\b\)?",
    "fine": r"\(?fine\b\)?",
    "segno": r"\(?(?:segno\b|[$𝄋])\)?",
    "times": rf"\(?{TIMES}\)?",
    "meter": r"[(\[]?(?!6/9)[0-9]{1,2}/[0-9]{1,2}[)\]]?",
    "bracket": r"[(\[]?[1-9](?:\.?[,-] ?[1-9]){0,8}(?:\.?[)\]]|\.|(?= ))",
    "two_bars": r"%%|𝄏",
    "one_bar": r"%|𝄎|\./\.|x(?= |$)",
    "silence": r"n\.? ?c\b\.?|no chord",
    "hold": r"[/.\\]|[-–—](?= |$)",
    "hit": r"!",
    "gap": r"[ ,;]+",
    "chord": r"(?:\([^()]{0,30}\)|/(?=[^ /!])|[^ ,;/!])+",
}
SIGN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in SIGNS.items()), re.IGNORECASE)
MUSIC = ("chord", "silence", "hold", "hit", "one_bar", "two_bars")
ASIDE = re.compile(r"\(([^()]{4,100})\)|\b(?i:(stop[- ]time|stop|(?<!solo )break))\b(?![^\[]{0,200}\]|:)")
MARGIN = re.compile(rf"(?P<label>\[[^\]]+\]|(?i:{SECTION_WORDS})\b:?)? ?(?P<words>.*?)(?P<times> ?\(?(?i:{TIMES})\)?)?")


def is_chords(line: str) -> bool:
    """Whether a line holds nothing but bar lines and chords."""
    return all(is_chord(word) or word in "/%." for word in re.split(r"[ |,]+|(?<= )-(?= )", line[:200]))


class BarReader:
    def __init__(self, meter: Meter) -> None:
        self.bars: list[WrittenBar] = []
        self.labels: list[SectionLabel] = []
        self.bar = WrittenBar(meter=meter)  # The next bar, gathering its signs.
        self.chords = BarChords()
        self.symbols: list[tuple[str, str]] = []  # Every chord as it was typed, with its bar's number.
        self.coda_called = False  # Of two coda signs, the first leaves and the second arrives.

    def read_line(self, line: str) -> None:
        # "A: | C |" has a label where ":|" would close a repeat.
        pieces = BARLINE.split(re.sub(r"^([\w' ]{1,20}): ?(?=\|)(?!\|*$)", self._margin, line))
        first = len(self.bars)
        for left, text, right in zip(["", *pieces[1::2]], pieces[::2], [*pieces[1::2], ""], strict=True):
            self.bar.opens |= left.endswith((":", "{", "𝄆"))
            try:
                self._read_signs(self._take_directions(text.strip(), left, right, first), bool(left and right))
                after_two_bars = self.bars and self.bars[-1].copies == 2
                boxed = left in ("|", "|:") and right in ("|", ":|", "||", ":||", "|]", ":|]", ":|:", "|.")
                blank = boxed and not after_two_bars and (not text.strip() or self._only_hits(text))
                if self.chords.slots or self.bar.copies or blank:
                    self._end_bar()
            except InputError as error:
                raise InputError(f"bar {len(self.bars) + 1}: {error}") from error
            check_length(len(self.bars))
            if self.bars:
                self.bars[-1].closes |= right.startswith((":", "}", "𝄇"))
                self.bars[-1].double_bar |= self.bars[-1].closes or right.strip(": ") in ("||", "|]", "‖", "|.")

    def finish(self) -> list[WrittenBar]:
        check_capitals(self.symbols)
        if self.bar.words:
            raise InputError(f'bar {len(self.bars)}: "{self.bar.words[0]}" has no bars after it. Put it before them.')
        self.bars = label_bars(self.bars, self.labels)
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

    def _only_hits(self, text: str) -> bool:
        return bool(self.bar.words) and not ASIDE.sub("", text).strip()

    def _take_directions(self, text: str, left: str, right: str, line_start: int) -> str:
        """Keep the words that direct the band, and return the rest. Outside the bars they need no brackets."""
        margin = MARGIN.fullmatch(text) if len(text) > 3 and not (left and right) else None
        if margin and read_directions(words := margin["words"].strip(" -–:,")) and not re.search(r"\) ?\(", words):
            label = margin["label"] or ""
            if label:
                return f"[{label.strip('[]:')} ({words.strip('()')}){margin['times'] or ''}]"
            self._direct(words.strip("()"), line_start if left else None)
            return margin["times"] or ""

        def take(aside: re.Match[str]) -> str:
            words = aside[1] or aside[2]
            if not read_directions(words) and not read_remark(words):
                return aside[0]
            self._direct(words, line_start if left and not right and not ASIDE.sub("", text).strip() else None)
            return " "

        return ASIDE.sub(take, text).strip()

    def _direct(self, words: str, line_start: int | None) -> None:
        """Words after a line's last bar are about that line, or about that bar if they are hits."""
        bar = self.bar
        if line_start is not None and line_start < len(self.bars):
            bar = self.bars[line_start if any(one.kind in RUNNING for one in read_directions(words)) else -1]
        bar.words += (words,)

    def _read_signs(self, text: str, boxed: bool) -> None:
        if "[" in text and (boxed or not text.startswith("[")):
            text = re.sub(r"\[([^\]]{1,200})\]", _unbracket, text)
        bar, signs = self.bar, list(SIGN.finditer(re.sub(r"(?<= )([#♯♭b]) (?=(?:5|9|11|13)\b)", r"\1", text)))
        has_music = any(sign.lastgroup in MUSIC for sign in signs)
        # A sign that stands alone after a bar line belongs to the bar before.
        last = self.bars[-1] if self.bars and not has_music else bar
        label = None
        for sign in signs:
            word = sign[0]
            match sign.lastgroup:
                case "label" | "word" if CODA.fullmatch(word.strip("[]():")) and self.chords.slots:
                    bar.to_coda = self.coda_called = True
                case "label" | "word":
                    label = self._label(sign["name"] or word.strip("*():"))
                case "coda_sign" if self.coda_called:
                    bar.coda = True
                case "to_coda" | "coda_sign":
                    last.to_coda = self.coda_called = True
                case "jump":
                    last.jump = jump_in(word)
                case "fine":
                    last.fine = True
                case "times" if label and not self.chords.slots:
                    label.times = times_in(word)
                case "times":
                    repeated = self.bars[-1] if self.bars and self.bars[-1].closes and sign is signs[0] else last
                    repeated.times = times_in(word)
                case "segno":
                    bar.segno = True
                case "meter":
                    bar.meter = parse_meter(word.strip("()[]"))
                case "bracket" if not self.chords.slots:
                    numbers = [int(digit) for digit in re.findall(r"[1-9]", word)]
                    bar.endings = frozenset(range(numbers[0], numbers[-1] + 1) if "-" in word else numbers)
                case "one_bar" | "two_bars" if not self.chords.slots:
                    bar.copies = 1 if sign.lastgroup == "one_bar" else 2
                case "hold" | "one_bar":
                    self.chords.add(None)
                case "hit":
                    self.chords.hit(alone=sign.string[sign.start() - 1 : sign.start()] in ("", " ", "!"))
                case "chord" | "silence" | "bracket" | "two_bars":
                    self.chords.add(word)
        if label and boxed and not has_music and is_chord(label.name) and text == f"[{label.name}]":
            raise InputError(f"{text} may be a label or a chord. Put a label at the start of a line.")

    def _label(self, text: str) -> SectionLabel:
        name, times, words = split_label(text)
        words += " on the head" if words and part_named(name) == "head" and "head" not in words.lower() else ""
        self.labels.append(SectionLabel(len(self.bars), name, times, (words,) if words else ()))
        return self.labels[-1]

    def _end_bar(self) -> None:
        bar = self.bar
        bar.number = str(len(self.bars) + 1)
        self.chords.fill(bar)
        for words in bar.words:
            if any(beat >= bar.meter.beats for one in read_directions(words) for beat in one.beats):
                raise InputError(f'"{words}" does not fit a bar of {bar.meter.beats} beats.')
        self.symbols += [(bar.number, slot) for slot in self.chords.slots if slot]
        self.bars.append(bar)
        if bar.copies == 2:
            self.bars.append(WrittenBar(str(len(self.bars) + 1), bar.meter, copies=2))
        self.bar, self.chords = WrittenBar(meter=bar.meter), BarChords()


def _unbracket(found: re.Match[str]) -> str:
    """Chords in square brackets inside a bar are chords, unless they could be a section's letter."""
    return f" {found[1]} " if is_chords(found[1]) and not SECTION.fullmatch(found[1]) else found[0]
