"""The bars that a band makes up to begin and end a tune: a vamp, a pedal, the last four, a tag."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sideman.music.chart import Bar, Change, Chart
from sideman.music.feel import FEELS
from sideman.music.harmony.chord import Chord
from sideman.music.harmony.chord_symbols import parse_chord
from sideman.music.harmony.key import Key
from sideman.music.harmony.quality import Quality, quality_of
from sideman.music.harmony.transpose import transpose_chord
from sideman.music.tune import Tune

INTRO_BARS = 4
VAMP_BARS = 2
TAG_BARS, TAG_TIMES = 2, 3
SHORTEST_TAGGED_BARS = 16  # A blues ends on its own turnaround.
LEADING_HOME = (0, 1, 5, 7, 10)  # Roots from which a seventh chord may go to the tonic.
# In C, a bar each, for a major home, a minor one and a blues's seventh.
VAMPS = {"major": ("Cmaj7 Am7", "Dm7 G7"), "minor": ("Cm7", "Dm7b5 G7b9"), "blues": ("C7 A7", "Dm7 G7")}
PEDALS = {
    "major": ("Cmaj7/G", "Dm7/G", "Cmaj7/G", "Dm7/G G7"),
    "minor": ("Cm7/G", "Abmaj7/G", "Cm7/G", "G7b9"),
    "blues": ("C7/G", "Dm7/G", "C7/G", "Dm7/G G7"),
}


def with_intro(chart: Chart, intro: str, home: Chord) -> Chart:
    """The chart with that kind of intro in place of any that is written."""
    if not intro:
        return chart
    bars = {
        "none": [],
        "last-four": chart.bars[-INTRO_BARS:],
        "vamp": _vamp(chart, home) * (INTRO_BARS // VAMP_BARS),
        "pedal": _in_key(PEDALS, home, chart.bars[0]),
    }[intro]
    return replace(chart, intro=_plain(bars), intro_melody=())


def with_vamp(chart: Chart, home: Chord) -> Chart:
    """The chart with a coda that ends in bars to go round on."""
    coda_from = chart.coda_from if chart.coda else None
    return replace(chart, coda=(*chart.coda, *_plain(_vamp(chart, home))), coda_from=coda_from)


def usual_ending(tune: Tune, home: Chord) -> str:
    """The feel's, but a tag only where a song's last head comes home by a cadence and no coda is written."""
    bars = tune.chart.bars
    ending = FEELS[bars[-1].feel or tune.feel].ending
    sung = tune.choruses[-1].startswith("head") and len(bars) >= SHORTEST_TAGGED_BARS and not tune.chart.coda
    if ending == "tag" and not (sung and _landing(bars, range(len(bars)), home)):
        return "hold"
    return ending


def tagged(bars: Sequence[Bar], played: Sequence[int], home: Chord) -> list[int]:
    """The bars to play when those that lead home come three times. The turnaround after that is left out."""
    landing = _landing(bars, played, home) or len(played)
    cadence = [*played[max(landing - TAG_BARS, 0) : landing]]
    return [*played[:landing], *cadence * (TAG_TIMES - 1), *played[landing : landing + 1]]


def turnaround_from(bars: Sequence[Bar], played: Sequence[int], home: Chord) -> int | None:
    """The place among the last two bars at which a song is home, if what follows would lead it somewhere else."""
    last = bars[played[-1]].changes[-1].chord
    if last.root is None or home.root is None or quality_of(last) not in (Quality.DOMINANT, Quality.DIMINISHED):
        return None
    homes = (place for place in range(len(played))[-2:] if bars[played[place]].changes[0].chord.root == home.root)
    return None if (last.root - home.root) % 12 in LEADING_HOME else max(homes, default=None)


def _landing(bars: Sequence[Bar], played: Sequence[int], home: Chord) -> int | None:
    """The place among the last three bars at which the tune arrives on its home chord."""
    for place in reversed(range(max(len(played) - 3, TAG_BARS), len(played))):
        before, bar = bars[played[place - 1]], bars[played[place]]
        if bar.changes[0].chord.root == home.root != before.changes[-1].chord.root:
            return place
    return None


def _vamp(chart: Chart, home: Chord) -> list[Bar]:
    """A tune that opens on a vamp of its own, or stays on one chord, has that. Any other has a turnaround."""
    opening = [bar.changes for bar in chart.bars[: 2 * VAMP_BARS]]
    repeats = opening[:VAMP_BARS] == opening[VAMP_BARS:]
    if repeats and any(change.chord.root == home.root for changes in opening for change in changes):
        return [*chart.bars[:VAMP_BARS]]
    return _in_key(VAMPS, home, chart.bars[0])


def _in_key(table: Mapping[str, tuple[str, ...]], home: Chord, like: Bar) -> list[Bar]:
    minor = 3 in home.tones and 4 not in home.tones
    key = Key(home.root or 0, minor)
    fifths, second_beat = key.fifths - Key(0, minor).fifths, -(-like.meter.beats // 2)
    bars = []
    for symbols in table["minor" if minor else "blues" if 10 in home.tones else "major"]:
        chords = [transpose_chord(parse_chord(symbol), key.tonic, fifths) for symbol in symbols.split()]
        changes = map(Change, (0, second_beat)[: like.meter.beats], chords)
        bars.append(replace(like, changes=tuple(changes)))
    return bars


def _plain(bars: Sequence[Bar]) -> tuple[Bar, ...]:
    return tuple(replace(bar, section="", kicks=(), silent=False) for bar in bars)
