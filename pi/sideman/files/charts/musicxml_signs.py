"""The repeats, jumps, labels, tempo marks and words of a MusicXML part."""

import re
from dataclasses import replace
from itertools import pairwise
from xml.etree.ElementTree import Element

from sideman.files.charts.musicxml_chords import number
from sideman.files.charts.written import CODA, INTRO, Jump, WrittenBar, jump_in, one_line, part_named

QUARTERS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
MOST_REMARKS = 20  # In a bar.


class SignReader:
    def __init__(self, bars: list[WrittenBar]) -> None:
        self.bars = bars  # Those before the one that is being read.
        self.coda_signs: list[WrittenBar] = []

    def read_barline(self, bar: WrittenBar, barline: Element) -> None:
        left = barline.get("location") == "left"
        before = self.bars[-1] if left and self.bars else bar
        for repeat in barline.findall("repeat"):
            if repeat.get("direction") == "forward":
                bar.opens = True
            else:
                before.closes = before.double_bar = True
                before.times = max(round(number(repeat.get("times"))), 0)
                before.repeats_after_jump = repeat.get("after-jump") == "yes"
        for ending in barline.findall("ending[@type='start']"):
            bar.endings = frozenset(map(int, re.findall(r"[1-9][0-9]?", ending.get("number", "")[:100])))
        if not left and barline.findtext("bar-style") in ("light-light", "light-heavy"):
            bar.double_bar = True
        self.read_direction(bar, barline)

    def read_direction(self, bar: WrittenBar, direction: Element) -> None:
        words = one_line(" ".join(text.text or "" for text in direction.iter("words")))
        sound = {name: value for element in direction.iter("sound") for name, value in element.attrib.items()}
        if "segno" in sound or (any(True for _ in direction.iter("segno")) and not jump_in(words)):
            bar.segno, bar.segno_name = True, sound.get("segno", bar.segno_name)
        bar.fine |= "fine" in sound or words.strip("().").lower() == "fine"
        jumps = (
            "dacapo" in sound or "dalsegno" in sound or (re.match(r"(?i)d\.? ?[cs]|dal? ", words) and jump_in(words))
        )
        if jumps and not re.search(r"(?i)after solo", words):
            jump = jump_in(words) or bar.jump or Jump("dalsegno" in sound)
            bar.jump = replace(jump, segno_name=sound.get("dalsegno", jump.segno_name))
        elif "tocoda" in sound or re.match(r"(?i)(to|al) coda", words):
            bar.to_coda, bar.coda_name = True, sound.get("tocoda", bar.coda_name)
        elif "coda" in sound or words.lower() == "coda" or any(True for _ in direction.iter("coda")):
            bar.coda_name = sound.get("coda", bar.coda_name)
            self.coda_signs.append(bar)
        elif words and len(bar.words) < MOST_REMARKS:
            bar.words += (words,)
            bar.part = bar.part or ("" if re.search(r"(?i)solo\b|break|melody", words) else part_named(words))
        for rehearsal in direction.iter("rehearsal"):
            mark = re.sub(r"[^\w' -]", "", one_line(rehearsal.text or "")).strip()
            bar.section = f"Part {mark}" if mark[:1].isdigit() else mark  # In a typed chart, [1] is an ending.
            bar.part = part_named(mark) or bar.part
            bar.words += ("break",) * mark.lower().endswith("break")
        if INTRO.fullmatch(words):
            bar.section = "Intro"
        bar.quarters_per_minute = number(sound.get("tempo")) or _metronome(direction) or bar.quarters_per_minute

    def finish(self) -> None:
        bars = self.bars
        _renumber_endings(bars)
        signs = [bar for bar in self.coda_signs if not bar.to_coda]
        called = {bar.coda_name for bar in bars if bar.to_coda and bar.coda_name}
        if len(called) > 1 and called <= {bar.coda_name for bar in signs}:
            for bar in signs:
                bar.coda = bar.coda_name in called
        elif signs and (signs[0] is not signs[-1] or any(bar.to_coda for bar in bars)):
            for before, bar in pairwise(bars):  # Each jump to a coda has that coda right after it.
                bar.coda = bool(before.jump and before.jump.goal == "coda") and any(bar is sign for sign in signs)
            signs[-1].coda = True
            for bar in signs:
                bar.to_coda = not bar.coda
        elif any(bar.to_coda for bar in bars):
            for bar in bars[1:]:
                bar.coda = bool(CODA.fullmatch(bar.section))
        if not any(bar.segno for bar in bars):
            for bar in bars:
                bar.jump = None if bar.jump and bar.jump.to_segno else bar.jump


def _renumber_endings(bars: list[WrittenBar]) -> None:
    """Some editors give both endings of a repeat the same number."""
    brackets = [index for index, bar in enumerate(bars) if bar.endings]
    for first, second in pairwise(brackets):
        if bars[first].endings == bars[second].endings and bars[second - 1].closes and not bars[second].opens:
            bars[first].endings, bars[second].endings = frozenset({1}), frozenset({2})


def _metronome(direction: Element) -> float:
    for mark in direction.iter("metronome"):
        if found := re.search(r"[0-9]{2,3}", mark.findtext("per-minute", "")):
            dotted = 1.5 if mark.find("beat-unit-dot") is not None else 1
            return int(found[0]) * QUARTERS.get(mark.findtext("beat-unit", ""), 1) * dotted
    return 0.0
