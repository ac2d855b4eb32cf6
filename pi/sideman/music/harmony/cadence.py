"""Where a tune comes to rest. A chart's last bars are often a turnaround, which leads back to the top instead."""

from collections import Counter
from dataclasses import replace

from sideman.music.chart import Chart
from sideman.music.harmony.chord import NO_CHORD, Chord

CLOSING_BARS = 4
# How well each type of chord does as a home. A plain seventh is one in a blues; the rest are on their way somewhere.
REPOSE = {"maj7": 3.0, "maj7#11": 3.0, "m6": 3.0, "mMaj7": 3.0, "m7": 1.5, "blues": 1.5, "7": 0.5, "7#9": 0.5}
# For a chord on the downbeat of the last bar, the one before, and so on. Most melodies land on the last but one.
LANDING = (1.5, 2.0, 0.0, 0.0)
IS_TONIC, IS_OPENING, IS_RESOLVED_TO, ENDS_CODA, IS_HELD, FILLS_THE_TUNE = 4.0, 1.0, 1.5, 4.0, 2.5, 5.0
MOVES_ON = -2.5


def final_chord(chart: Chart) -> Chord:
    """The chord to end on: the likeliest home among the closing bars' chords and the one to which they lead back."""
    beats_on = Counter[int | None]()
    for bar in chart.bars:
        beats_on.update(bar.chord_at(beat).root for beat in range(bar.meter.beats))
    opening = next((c.chord for bar in chart.bars for c in bar.changes if c.chord.root is not None), NO_CHORD)
    bars = (*chart.bars[: chart.coda_from], *chart.coda) if chart.coda else chart.bars
    closing = bars[-CLOSING_BARS:]
    landings: list[tuple[Chord, float]] = []
    for bars_left, bar in zip(reversed(range(len(closing))), closing, strict=True):
        for change in bar.changes:
            landing = LANDING[bars_left] if change.beat == 0 else 0.0
            if landings and landings[-1][0].root == change.chord.root:
                before, earlier = landings.pop()
                landings.append((max(before, change.chord, key=_repose), max(earlier, landing)))
            elif change.chord.root is not None:
                landings.append((change.chord, landing))
    chords = [chord for chord, _ in landings]

    def homeliness(chord: Chord, before: Chord) -> float:
        return (
            _repose(chord)
            + IS_TONIC * (chart.key is not None and chord.root == chart.key.tonic)
            + IS_OPENING * (chord.root == opening.root)
            + IS_RESOLVED_TO * (_falls_a_fifth(before, chord) and 4 in before.tones and 11 not in before.tones)
            + FILLS_THE_TUNE * beats_on[chord.root] / beats_on.total()
        )

    scored = [(homeliness(opening, chords[-1] if chords else NO_CHORD), opening)]
    for i, (chord, landing) in enumerate(landings):
        score = landing + homeliness(chord, chords[i - 1] if i else NO_CHORD)
        if i + 1 < len(chords):
            score += MOVES_ON * (_falls_a_fifth(chord, chords[i + 1]) and _repose(chord) < max(REPOSE.values()))
        elif chart.coda:
            score += ENDS_CODA * (1 + _repose(chord))
        elif landing and _repose(chord) >= REPOSE["m7"]:
            score += IS_HELD
        scored.append((score, chord))
    home = max(reversed(scored), key=lambda pair: pair[0])[1]
    return home if home.bass is None else replace(home, symbol=home.symbol.rpartition("/")[0], bass=None)


def _repose(chord: Chord) -> float:
    return REPOSE.get(chord.kind, 0.0)


def _falls_a_fifth(chord: Chord, following: Chord) -> bool:
    return chord.root is not None and following.root is not None and (chord.root - following.root) % 12 == 7
