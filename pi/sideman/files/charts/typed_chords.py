"""The chords and slashes of one typed bar, and the beats that they fall on."""

import re
from collections.abc import Sequence

from sideman.errors import InputError
from sideman.files.charts.written import MOST_SLOTS, WrittenBar
from sideman.music.chart import Change
from sideman.music.harmony.chord import Chord
from sideman.music.harmony.chord_symbols import CAPITAL_FLAT, is_chord, parse_chord
from sideman.music.meter import Meter

ZERO = re.compile(r"(?<![^\s|(\[/])([A-Ga-g][b#♭♯]?)0(7?)")  # Half diminished in some books, diminished in others.


class BarChords:
    def __init__(self) -> None:
        self.slots: list[str | None] = []  # The chords, and None for each slash.
        self.hits: set[int] = set()

    def add(self, word: str | None) -> None:
        """A word that cannot start a chord, as in "C7 (b9)" or "F maj7", finishes the one before."""
        before = self.slots[-1] if self.slots else None
        if before and word:
            finishes = not re.match(r"\(?[A-G]", word) and before[0].isupper()
            if (finishes or not re.match(r"\(?[A-Ga-gNn]", word)) and is_chord(before + word):
                self.slots[-1] = before + word
                return
        self.slots.append(word)
        if len(self.slots) > MOST_SLOTS:
            raise InputError(f"more than the limit of {MOST_SLOTS} chords and slashes in a bar.")

    def hit(self, alone: bool) -> None:
        """Mark the last chord or slash as a hit. A mark that stands alone is a slash too."""
        if alone or not self.slots:
            self.add(None)
        self.hits.add(len(self.slots) - 1)

    def fill(self, bar: WrittenBar) -> None:
        """Give a bar its changes, its alternates in round brackets, and its kicks."""
        bracketed = [bool(slot and slot[0] == "(") for slot in self.slots]
        only_bracketed = all(bracketed) and not bar.copies
        played: list[Chord | None] = []
        others: list[Chord | None] = []
        hits = []
        for place, (slot, aside) in enumerate(zip(self.slots, bracketed, strict=True)):
            chord = _chord(slot[1:].removesuffix(")") if aside else slot) if slot else None
            if aside and not only_bracketed:
                others[-1:] = [chord] * bool(others)
            else:
                played.append(chord)
                others.append(chord)
            hits += [max(len(played) - 1, 0)] * (place in self.hits)
        if bar.copies and (any(played) or hits):
            bar.copies, played, others, hits = 0, [None, *played], [None, *others], [hit + 1 for hit in hits]
        beats, count = bar.meter.beats, _count(played, bool(hits and max(hits)), bar.meter)
        bar.changes = [Change(place * beats / count, chord) for place, chord in enumerate(played) if chord]
        bar.kicks = tuple(sorted({round(hit * beats * 12 / count) / 12 for hit in hits})) or None
        if others != played:
            bar.alternates = [Change(place * beats / count, chord) for place, chord in enumerate(others) if chord]


def check_capitals(symbols: Sequence[tuple[str, str]]) -> None:
    """In a chart that is all in capitals, CM7 may be minor. `symbols` are the chords, each after its bar's number."""
    if any(CAPITAL_FLAT.search(symbol) for _, symbol in symbols) and all(symbol.isupper() for _, symbol in symbols):
        for number, symbol in symbols:
            if re.match(r"[A-G][B#]?M(?![AI])", symbol):
                raise InputError(f'bar {number}: in capitals, "{symbol}" may be major or minor. Write MAJ or MIN.')


def _chord(symbol: str) -> Chord:
    if zero := ZERO.match(symbol):
        raise InputError(
            f'"{symbol[:40]}" is half diminished to some and diminished to others. '
            f"Write {zero[1]}m7b5 or {zero[1]}dim{zero[2]}."
        )
    return parse_chord(symbol)


def _count(slots: Sequence[Chord | None], has_late_hit: bool, meter: Meter) -> int:
    """How many equal shares the bar is cut into."""

    def fits(count: int) -> bool:
        return not (count % meter.beats and meter.beats % count and meter.count % count)

    count = len(slots) or 1
    if None not in slots or not (any(slots[1:]) or has_late_hit) or fits(count):
        return count
    if all(slots[::2]) and not any(slots[1::2]) and count % 2 and fits(count + 1):
        return count + 1  # "Dm7 / G7": each chord has a slash, and the last one's is left out.
    raise InputError(f"{count} chords and slashes do not fill a bar of {meter}. Write one for each beat.")
