"""The key of a whole tune, from its chords."""

from collections.abc import Sequence
from itertools import accumulate
from operator import mul

from sideman.music.chart import Bar, Chart
from sideman.music.harmony.key import KEYS, Key
from sideman.music.harmony.key_areas import chord_costs
from sideman.music.harmony.quality import DOMINANTS, MAJORS, MINORS, Quality
from sideman.music.harmony.spans import Span, spans_of

# What each sign of a key is worth. `python -m fitting.home_key` fits them.
WEIGHTS = {
    "strangeness": -2.1,  # Of the tune's chords in that key.
    "time": 0.4,  # The share of the tune on its tonic chord.
    "cadences": 0.4,  # How often its V leads to that chord.
    "opening": 2.1,
    "last but one": 0.5,  # It is on the downbeat of that bar, where most melodies land.
    "last": 0.3,
    "closing": 0.6,  # It is anywhere in the last four bars.
    "closing cadence": 1.1,
    "turnaround": 0.2,  # The last chord is its V.
    "comes to rest": 0.5,  # It is the last chord that is major, or minor with no seventh.
    "bass": 2.2,  # The share of the tune with the tonic in the bass.
}
AT_REST = MAJORS | {Quality.MINOR}
STRANGEST, CLOSING_BARS = 3.0, 4


def key_of(chart: Chart) -> Key:
    return chart.key or estimate_key(chart.bars)


def estimate_key(bars: Sequence[Bar], among: Sequence[Key] = KEYS) -> Key:
    return max(among, key=key_scores(bars).__getitem__)


def key_scores(bars: Sequence[Bar]) -> dict[Key, float]:
    return {key: sum(map(mul, each.values(), WEIGHTS.values())) for key, each in signs(bars).items()}


def key_with_tonic(span: Span) -> Key | None:
    """The key whose tonic chord this could be."""
    return Key(span.root, span.quality in MINORS) if span.quality in MINORS | MAJORS | DOMINANTS else None


def signs(bars: Sequence[Bar]) -> dict[Key, dict[str, float]]:
    """For each key, how strongly the chords show each of `WEIGHTS`."""
    found = {key: dict.fromkeys(WEIGHTS, 0.0) for key in KEYS}
    spans = spans_of(bars)
    if not spans:
        return found
    starts = [0, *accumulate(bar.meter.beats for bar in bars)]
    total_bars = sum(span.bars for span in spans)
    for key, costs in zip(KEYS, zip(*chord_costs(spans), strict=True), strict=True):
        found[key]["strangeness"] = sum([cost if cost < STRANGEST else STRANGEST for cost in costs]) / total_bars
    last_at_rest = next((span for span in reversed(spans) if span.quality in AT_REST), None)
    for before, span, after in zip([spans[-1], *spans], spans, [*spans[1:], spans[0]], strict=False):
        for key in KEYS[span.root if span.chord.bass is None else span.chord.bass :: 12]:
            found[key]["bass"] += span.bars / total_bars
        if not (tonic_of := key_with_tonic(span)):
            continue
        sign, end = found[tonic_of], span.beat + span.length_beats
        reached = before.quality in DOMINANTS | {Quality.TRIAD} and before.falls_to(span) in (1, 7)
        leads = span.falls_to(after) == 7 and (
            span.quality in DOMINANTS or (span.quality == Quality.MINOR_SEVENTH and after.quality in DOMINANTS)
        )
        rests = not leads and span.quality not in DOMINANTS
        sign["time"] += span.bars / total_bars
        sign["cadences"] += 4 * (reached and rests) / total_bars
        if span is spans[0]:  # A pickup says less, and so does the ii of a ii-V.
            sign["opening"] = 0.5 if leads and span.quality == Quality.MINOR_SEVENTH else min(2 * span.bars, 1)
        if end > starts[max(len(bars) - CLOSING_BARS, 0)]:
            sign["last but one"] += span.beat <= starts[max(len(bars) - 2, 0)] < end
            sign["last"] += span.beat <= starts[-2] < end
            sign["closing"] = 1
            sign["closing cadence"] = max(sign["closing cadence"], reached and rests)
            sign["comes to rest"] += span is last_at_rest
    for minor in (False, True):
        found[Key((spans[-1].root + 5) % 12, minor)]["turnaround"] = spans[-1].quality in DOMINANTS
    return found
