"""What an import of version 1 gains as it is read, and what it could gain only from its chart."""

import re
from pathlib import Path

from sideman.files.charts.ireal_habits import coda_as_interlude, intro_as_head, is_ireal_spelling
from sideman.files.charts.typed_chords import ZERO
from sideman.files.library.seals import SEAL, read_sealed
from sideman.music.chart import Chart

LONG_INTRO_BARS = 12
STOP_TIME_BARS = 6


def respelt(chords: str) -> str:
    """Version 1 read C07 as diminished, without asking."""
    return ZERO.sub(r"\1o\2", chords)


def with_arrangement(chart: Chart, chords: str) -> Chart:
    """The chart with the head, solos and interlude that its stored `chords` are enough to tell."""
    arranged = coda_as_interlude(intro_as_head(chart))
    return arranged if arranged is not chart and not chart.melody and is_ireal_spelling(chords) else chart


def is_unedited(path: Path) -> bool:
    return bool((held := read_sealed(path)) and not held.edited)


def gains_from_import(text: str) -> str:
    """What a tune file's text lacks for having been imported before remarks were kept, as far as it shows."""
    if not (seal := SEAL.search(text)) or seal["origin"] or not text.startswith("version = 1"):
        return ""
    _, *labelled = re.split(r"(?m)^\[(.+)\]$", text.partition("\nchords")[2])
    labels = labelled[::2]
    lengths = [section.count(" |") for section in labelled[1::2]]
    if "\nhead_file" in text:
        return "the melody of its intro or coda" if {"Intro", "Coda"} & set(labels) else ""
    intro_bars = sum(length for label, length in zip(labels, lengths, strict=True) if label == "Intro")
    form = "".join(label for label in labels if len(label) == 1)
    shows_signs = (
        intro_bars >= LONG_INTRO_BARS
        or text.count("N.C.") >= STOP_TIME_BARS
        or re.fullmatch(r"AABA[C-D]+|A+B+|.*[B-C]D+", form)
    )
    return "perhaps a solo form of its own" if shows_signs and is_ireal_spelling(text.partition("\nchords")[2]) else ""
