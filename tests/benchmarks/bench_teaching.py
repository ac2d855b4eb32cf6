"""How much a soloist speaks like a player after it is taught four of their solos."""

from collections import defaultdict
from dataclasses import replace
from math import isnan, nan
from random import Random
from statistics import fmean, median

from fitting.performing import MOST_BARS, human_takes, played_by
from fitting.transcriptions import figures_in, transcriptions
from sideman.files.library.soloists import load_soloist
from sideman.music.feel import FEELS
from sideman.players.genjam.training.teaching import SoloPassage, teach
from tests.benchmarks.figure import Figure

SOLOS, TUNES = 4, 2
SLOW_BPM = 110
NAMED = "Charlie Parker"  # The model is fitted to him, so he is reported apart.


def lessons():
    """Each held-out performer who has enough swing solos."""
    found = defaultdict(list)
    for take in transcriptions():
        if take.feel == "SWING" and (take.held_out or take.performer == NAMED):
            found[take.performer].append(take)
    return {performer: takes[:SOLOS] for performer, takes in found.items() if len(takes) >= SOLOS}


def measured(solos, chords):
    """On other players' tunes at the teacher's tempi: its share of their figures, and its density over theirs."""
    known = {figure for take in solos for figure in figures_in(take.phrases())}
    passages = [
        SoloPassage(t.notes, t.bars if chords else (), FEELS["swing"].offbeat(t.tempo_bpm), t.tempo_bpm) for t in solos
    ]
    pupil = load_soloist("default")
    others = [take for take in human_takes() if take.title not in {solo.title for solo in solos}]
    tunes = [
        replace(take.opening(len(solo.bars)), tempo_bpm=solo.tempo_bpm)
        for solo in solos
        for take in Random(solo.title).sample(
            [take for take in others if len(take.bars) >= min(len(solo.bars), MOST_BARS)], TUNES
        )
    ]
    before, after = played_by(pupil, tunes[::TUNES]), played_by(teach(pupil, passages, Random(1)), tunes)
    shares = (
        fmean(figure in known for take in side for figure in figures_in(take.phrases())) for side in (before, after)
    )
    theirs = [solo.opening(MOST_BARS) for solo in solos]
    return *shares, *(density(after, slow) / density(theirs, slow) for slow in (False, True))


def density(takes, slow):
    """Notes in a bar, in the slow solos or in the others. NaN if there are none."""
    takes = [take for take in takes if (take.tempo_bpm < SLOW_BPM) == slow]
    return sum(len(take.notes) for take in takes) / (sum(len(take.bars) for take in takes) or nan)


def run():
    for chords in (True, False):
        results = {performer: measured(solos, chords) for performer, solos in lessons().items()}
        for who, rows in ((NAMED, [results.pop(NAMED)]), (f"{len(results)} held-out players", results.values())):
            before, after, *densities = zip(*rows, strict=True)
            what = f"{who}, {'with' if chords else 'without'} chords"
            shown = f"{median(after):.1%} ({min(after):.1%} to {max(after):.1%})"
            yield Figure(
                f"Teacher's figures, {what}", shown, f"untaught {median(before):.1%}", "10%", median(after) >= 0.1
            )
            for tempi, column in zip(("", f" below {SLOW_BPM}"), densities, strict=True):
                if ratios := [ratio for ratio in column if not isnan(ratio)]:
                    near = all(abs(ratio - 1) <= 0.15 for ratio in ratios)
                    yield Figure(
                        f"Density{tempi}, {what}", ", ".join(f"{r:.0%}" for r in ratios), "", "within 15%", near
                    )
