"""A chart's chords as a list of spans: each chord once, for as long as it lasts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sideman.music.chart import Bar
from sideman.music.harmony.chord import Chord
from sideman.music.harmony.quality import Quality, quality_of

MODAL_BARS = 4  # A chord that is held so long is a key to itself.


@dataclass(slots=True)
class Span:
    chord: Chord
    root: int
    quality: Quality
    beat: float
    length_beats: float
    bars: float  # Its length again, in bars of its own meter.

    @property
    def is_modal(self) -> bool:
        return self.bars >= MODAL_BARS

    def falls_to(self, other: "Span") -> int:
        """Semitones down from this root to the other's: 7 is a fifth."""
        return (self.root - other.root) % 12


def timed_chords(bars: Sequence[Bar]) -> Iterator[tuple[Chord, float, float, int]]:
    """(chord, beat, length in beats, beats in its bar) for every change."""
    start = 0
    for bar in bars:
        beats = bar.meter.beats
        for change, end in zip(bar.changes, [*(change.beat for change in bar.changes[1:]), beats], strict=True):
            yield change.chord, start + change.beat, end - change.beat, beats
        start += beats


def spans_of(bars: Sequence[Bar]) -> list[Span]:
    """Bars of no chord are left out."""
    spans: list[Span] = []
    for chord, beat, length_beats, beats in timed_chords(bars):
        if spans and spans[-1].chord == chord:
            spans[-1].length_beats = beat + length_beats - spans[-1].beat
            spans[-1].bars += length_beats / beats
        elif chord.root is not None:
            spans.append(Span(chord, chord.root, quality_of(chord), beat, length_beats, length_beats / beats))
    return spans
