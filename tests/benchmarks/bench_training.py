"""Training with simulated mentors. `python -m tests.benchmarks.bench_training PICTURE` also draws the curves."""

import random
import sys
import time
from collections import Counter
from itertools import islice
from statistics import fmean, median

from sideman.files.library import soloists
from sideman.players.genjam.birth import new_soloist
from tests import mentors
from tests.benchmarks.figure import Figure
from tests.mentors import HELD_OUT, HELD_OUT_TUNE, INEXPRESSIBLE, TUNED_ON, Mentor, generations, perform, rise

SEEDS = range(3)
TASTES = TUNED_ON + HELD_OUT
CHECKED_AFTER = {"default": (1, 2, 3, 4), "classic": (1, 2, 4, 8, 12, 16)}
FAST_BAR_S = 4 * 60 / 240


def solos(soloist):
    """Two solos on a tune that it was never trained on. Each pupil has its own moods, the same before and after."""
    return [list(perform(soloist, HELD_OUT_TUNE, f"{soloist.name} {take}").values()) for take in (1, 2)]


def bars_of(soloist):
    return [bar for solo in solos(soloist) for bar in solo]


def different_bars(solo):
    """Timing is rounded to sixths of a beat, so that phrasing alone makes no bar different."""
    return len({tuple((int(6 * (n.beat - bar.slot.start_beat) + 0.2), n.pitch) for n in bar.notes) for bar in solo})


def learning(kind, taste, seed, mentor_taste=None):
    """The rise at each check, and the last soloist."""
    rng = random.Random(f"{taste.__name__} {seed}")
    soloist = new_soloist(f"{taste.__name__} {seed}", rng, classic=kind == "classic")
    untrained, checks = bars_of(soloist), CHECKED_AFTER[kind]
    trained = list(islice(generations(soloist, Mentor(mentor_taste or taste, rng), rng), checks[-1]))
    return [rise(taste, untrained, bars_of(trained[tunes - 1])) for tunes in checks], trained[-1]


def learning_curves(picture):
    runs = {(kind, t): [learning(kind, t, seed) for seed in SEEDS] for kind in CHECKED_AFTER for t in TASTES}
    curves = {key: list(map(fmean, zip(*(rises for rises, _ in found), strict=True))) for key, found in runs.items()}
    for what, average, tastes, target in (
        ("mean of all mentors", fmean, TASTES, "at least the classic's"),
        ("median of all mentors", median, TASTES, ""),
        ("mean of the mentors that it was tuned on", fmean, TUNED_ON, ""),
        ("mean of the held-out mentors", fmean, HELD_OUT, ""),
        ("mean of those that the critic cannot express", fmean, INEXPRESSIBLE, ""),
        *((taste.__name__, fmean, [taste], "") for taste in TASTES),
    ):
        ours, other = (average([curves[kind, taste][-1] for taste in tastes]) for kind in CHECKED_AFTER)
        met = ours >= other if target else None
        yield Figure(f"Rise after 4 tunes: {what}", f"{ours:.2f}", f"classic after 16: {other:.2f}", target, met)
    ours, other = (fmean(curves[kind, t][CHECKED_AFTER[kind].index(4)] for t in TASTES) for kind in CHECKED_AFTER)
    yield Figure("Rise after 4 tunes each, mean", f"{ours:.2f}", f"classic: {other:.2f}")
    played = [solo for taste in TASTES for _, soloist in runs["default", taste] for solo in solos(soloist)]
    bars, measures = sorted(map(different_bars, played)), sorted(len({bar.measure for bar in solo}) for solo in played)
    yield Figure("Different bars in 96, fewest (median)", f"{bars[0]} ({median(bars):.0f})", "", "40", bars[0] >= 40)
    yield Figure("Different measures behind them, fewest (median)", f"{measures[0]} ({median(measures):.0f})")
    rises = [curves["classic", taste][-1] for taste in TASTES]
    yield Figure("Classic, trained: mean (least)", f"{fmean(rises):+.2f} ({min(rises):+.2f})", "", "up", min(rises) > 0)
    if picture:
        draw(curves, picture)


def papers_experiments():
    falls = [learning("classic", taste, 0, lambda bar, taste=taste: -taste(bar))[0][-1] for taste in TASTES]
    lower = f"lower for {sum(fall < 0 for fall in falls)} of {len(falls)}"
    yield Figure("Classic, inverted presses", f"{fmean(falls):+.2f}, {lower}", "", "down", fmean(falls) < 0)
    before, after = [], []
    for seed in range(8):
        rng = random.Random(seed)
        soloist = new_soloist(f"Pupil {seed}", rng, classic=True)
        before += solos(soloist)
        after += solos(next(islice(generations(soloist, None, rng), 15, None)))
    leaps = [
        fmean(abs(step) for solo in set_ for bar in solo for step in mentors.steps(bar)) for set_ in (after, before)
    ]
    what = "Classic, 16 tunes with no presses"
    yield Figure(
        f"{what}: mean interval", f"{leaps[0]:.2f}", f"untrained: {leaps[1]:.2f}", "smooth", leaps[0] < 1.1 * leaps[1]
    )
    bars = [fmean(map(different_bars, played)) for played in (after, before)]
    yield Figure(f"{what}: different bars", f"{bars[0]:.0f}", f"untrained: {bars[1]:.0f}", "varied", bars[0] >= 40)


def one_track_mind():
    for kind, tastes in (("classic", TUNED_ON[:6]), ("default", (mentors.smooth, mentors.sparse))):
        distinct, shares = [], []
        for taste in tastes:
            rng = random.Random(taste.__name__)
            pupil = new_soloist("Pupil", rng, classic=kind == "classic")
            soloist = next(islice(generations(pupil, Mentor(taste, rng, taps=4), rng), 49, None))
            distinct.append(len({measure.genes for measure in soloist.measures}))
            uses = Counter(soloist.measures[index].genes for phrase in soloist.phrases for index in phrase.genes)
            shares.append(max(uses.values()) / uses.total())
        what = f"After 50 generations, {kind}"
        yield Figure(f"{what}: distinct measures", str(min(distinct)), "", "48", min(distinct) >= 48)
        yield Figure(f"{what}: most used measure", f"{max(shares):.1%}", "", "10%", max(shares) <= 0.1)


def breeding_time():
    rng = random.Random(0)
    soloist, mentor, times_s = new_soloist("Timed", rng), Mentor(mentors.busy, rng), []
    for slots in mentors.TUNES:
        lesson = mentors.lesson_by(mentor, soloist, slots, 0)
        start_s = time.process_time()
        soloist = soloists.train(soloist, lesson, 0)
        times_s.append(time.process_time() - start_s)
    target = f"a bar: {FAST_BAR_S:g} s at 240"
    yield Figure("Breeding and saving, slowest, CPU", f"{max(times_s):.2f} s", "", target, max(times_s) < FAST_BAR_S)


def draw(curves, path):
    from matplotlib.figure import Figure as Picture

    picture = Picture(figsize=(12, 6.5), layout="constrained")
    picture.suptitle("Rise in a simulated mentor's liking (standard deviations) by tunes of training")
    left, right = picture.subfigures(1, 2, width_ratios=(1, 2.2))
    whole = left.subplots()
    panels = [(whole, "Mean of all mentors", TASTES)]
    grid = list(right.subplots(5, 4, sharex=True).flat)
    for taste in TASTES:
        panels.append((grid.pop(0), taste.__name__.replace("_", " ") + " *" * (taste in INEXPRESSIBLE), [taste]))
    for axes, title, tastes in panels:
        for kind, colour in (("default", "#c8553d"), ("classic", "#28536b")):
            means = map(fmean, zip(*(curves[kind, taste] for taste in tastes), strict=True))
            axes.plot([0, *CHECKED_AFTER[kind]], [0, *means], ".-", color=colour, label=f"{kind} soloist")
        axes.set_title(title, fontsize="medium" if axes is whole else "small")
        axes.set_xticks(range(0, 17, 4))
        axes.spines[["top", "right"]].set_visible(False)
    for spare in grid:
        spare.set_axis_off()
    grid[0].text(0, 0.4, "* outside the\ncritic's features", fontsize="small", transform=grid[0].transAxes)
    whole.legend(frameon=False, loc="lower right")
    picture.savefig(path, dpi=90)


def run():
    yield from learning_curves(None)
    yield from papers_experiments()
    yield from one_track_mind()
    yield from breeding_time()


if __name__ == "__main__":
    for figure in learning_curves(sys.argv[1]):
        print(figure.what, figure.ours, figure.other, sep=" | ")
