"""Classifiers that try to tell eight bars of a soloist from eight bars of a human, by pitch, rhythm and vocabulary."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fitting.transcriptions import figures_in, is_common
from tests.benchmarks.solo_lines import interval_class, notated

WINDOW_BEATS = 32
FEWEST_NOTES = 8
FIGURE_SIZES = (4, 5, 7, 9)
CLASSES = range(-3, 4)
CLASSIFIERS = {
    "logistic regression": lambda: make_pipeline(StandardScaler(), LogisticRegression(C=0.02, max_iter=500)),
    "boosted trees": lambda: HistGradientBoostingClassifier(max_depth=4, random_state=0),
}


def shares(name, values, keys):
    counts = Counter(values)
    return {f"{name} {key}": counts[key] / max(counts.total(), 1) for key in keys}


def repeated(items, size):
    runs = [tuple(items[start : start + size]) for start in range(len(items) - size + 1)]
    return 1 - len(set(runs)) / len(runs) if runs else 0


def vocabulary(notes, take, players):
    """`players` has, for each of FIGURE_SIZES, who plays each figure."""
    found = {}
    for size, known in players.items():
        figures = figures_in([notes], size)
        found[f"common figures of {size}"] = np.mean([is_common(f, known, take.performer) for f in figures] or [0])
        others = [len(known.get(figure, set()) - {take.performer}) for figure in figures]
        found[f"players of its figures of {size}"] = np.mean(np.log1p(others or [0]))
    return found


def features(notes, take):
    """Register is left out: it would tell only a tenor from a trumpet."""
    pitches = [note.pitch for note in notes]
    intervals = np.diff(pitches).tolist()
    classes = [interval_class(interval) for interval in intervals]
    gaps = [round(b.beat - a.beat, 2) for a, b in pairwise(notes)]
    chords = [take.chord_at(note.beat) for note in notes]
    degrees = [((p - c.root) % 12, c) for p, c in zip(pitches, chords, strict=True) if c.root is not None]
    outside = [c.root is not None and p % 12 not in c.scale for p, c in zip(pitches, chords, strict=True)]
    in_beat = Counter(int(note.beat) % WINDOW_BEATS for note in notes)
    counts = [min(in_beat[beat], 4) for beat in range(WINDOW_BEATS)]
    pitch_classes = np.bincount(np.array(pitches) % 12) / len(pitches)
    return {
        **shares("interval", np.clip(intervals, -8, 8).tolist(), range(-8, 9)),
        **shares("pair", pairwise(classes), product(CLASSES, CLASSES)),
        **shares("degree", (degree for degree, _ in degrees), range(12)),
        **shares("notes in a beat", counts, range(5)),
        **shares("gap", np.digitize(gaps, (0.3, 0.4, 0.6, 1.1, 1.6, 2.6, 4.1)).tolist(), range(8)),
        **shares("eighth of the bar", (int(2 * note.beat) % 8 for note in notes), range(8)),
        "notes": len(notes),
        "longest gap": max(gaps),
        "range": np.ptp(pitches),
        "spread": np.std(pitches),
        "mean interval": np.mean(np.abs(intervals)),
        "pitch class entropy": -sum(share * np.log(share) for share in pitch_classes if share),
        "chord tones": sum(degree in chord.tones for degree, chord in degrees) / max(len(degrees), 1),
        "outside": np.mean(outside),
        "outside, left by a semitone": np.mean(
            [out and abs(i) == 1 for out, i in zip(outside, intervals, strict=False)]
        ),
        "outside and long": np.mean([out and gap >= 1 for out, gap in zip(outside, gaps, strict=False)]),
        "back to the note before last": np.mean([a == -b != 0 for a, b in pairwise(intervals)]),
        "repeated three pitches": repeated(pitches, 3),
        "repeated three intervals": repeated(intervals, 3),
        "repeated four gaps": repeated(gaps, 4),
        "repeated five intervals": repeated(intervals, 5),
        "repeated five pitches": repeated(pitches, 5),
        "repeated contours of five": repeated(classes, 4),
        "repeated rhythms of a bar": repeated([tuple(counts[bar : bar + 4]) for bar in range(0, WINDOW_BEATS, 4)], 1),
    }


def windows(takes, players):
    """(take, features) for each eight bars."""
    rows = []
    for take in takes:
        notes = notated(take)
        for start in range(0, 4 * len(take.bars) - WINDOW_BEATS + 1, WINDOW_BEATS):
            inside = [note for note in notes if start <= note.beat < start + WINDOW_BEATS]
            if len(inside) >= FEWEST_NOTES:
                rows.append((take, features(inside, take) | vocabulary(inside, take, players)))
    return rows


def accuracies(ours, theirs):
    """Each classifier learns from the windows of most performers, and is tested on those that are held out."""
    rows = np.array([list(row.values()) for _, row in ours + theirs])
    human = np.repeat([0, 1], [len(ours), len(theirs)])
    unseen = np.array([take.held_out for take, _ in ours + theirs])
    return {
        name: make().fit(rows[~unseen], human[~unseen]).score(rows[unseen], human[unseen])
        for name, make in CLASSIFIERS.items()
    }
