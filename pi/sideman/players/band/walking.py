"""Draws walking lines from one note to the next chord, moving as often by each interval as real bassists do."""

import json
from functools import lru_cache
from itertools import pairwise
from math import exp
from pathlib import Path
from random import Random

from sideman.music.harmony.meaning import Meaning
from sideman.players.band.spelling import classes, frame, third

WEIGHTS_FILE = Path(__file__).with_name("walking.json")
FITTED = json.loads(WEIGHTS_FILE.read_text())
LOWEST, HIGHEST = 28, 55  # A double bass, from its open E to the octave of its G string.
HOME = 40
WIDEST_MOVE = 12
MOVES, ARRIVALS = (0, 1, 2, 3, 4, 5, 7, 8, 9, 12), (1, 2, 5, 7)
# A play-along states the chord more plainly than a record does. These weigh a note against a tone of the chord.
ROOT, IN_SCALE, OUTSIDE, ON_STRONG_BEAT, MAJOR_ON_MINOR, REPEATED = 1.4, 0.45, 0.3, 0.45, 0.25, 0.45
TURN, RETURN, FAR_FROM_HOME = 0.2, 1.3, 0.016

Line = tuple[int, ...]
Moves = dict[int, list[tuple[int, float]]]  # From each pitch: where to, and how gladly.
Notes = tuple[int, frozenset[int], frozenset[int], frozenset[int]]  # The root, the chord, its scale, a wrong third.


def places(pitch_class: int) -> range:
    """Every pitch of this class on the instrument."""
    return range(LOWEST + (pitch_class - LOWEST) % 12, HIGHEST + 1, 12)


def remoteness(pitch: int) -> float:
    return FAR_FROM_HOME * (pitch - HOME) ** 2


def draw_line(rng: Random, start: int, steps: int, meaning: Meaning, goal_classes: frozenset[int]) -> Line:
    """`steps` notes from `start` on, and then the note that they lead to."""
    chord = meaning.chord
    tones, wrong_third = frame(chord), classes(chord, 4 if third(chord) == 3 else None)
    line = [start]
    for moves in _ways((chord.root or 0, tones, tones.union(meaning.scale), wrong_third), steps, goal_classes):
        if not (options := moves[line[-1]]):
            goals = (pitch for goal in sorted(goal_classes) for pitch in places(goal))
            return (*[start] * steps, min(goals, key=lambda goal: abs(goal - start) / 2 + remoteness(goal)))
        line += rng.choices([pitch for pitch, _ in options], [weight for _, weight in options])
    return tuple(line)


def awkwardness(line: Line) -> float:
    """A line should go somewhere, and not rock between two notes."""
    moves = list(pairwise(after - before for before, after in pairwise(line)))
    return sum(TURN * (first * second < 0) + RETURN * (first == -second) for first, second in moves)


@lru_cache(maxsize=128)
def _ways(notes: Notes, steps: int, goal_classes: frozenset[int]) -> list[Moves]:
    """For each step, the moves from which the goal can still be reached, weighed by all the ways to finish."""
    onward = {pitch: exp(-remoteness(pitch)) for goal in goal_classes for pitch in places(goal)}
    ways = []
    for step in range(steps, 0, -1):
        moves = _moves(notes, step == steps, step == steps - 1, step == 2 and steps == 4)
        ways.append({a: [(b, w * onward[b]) for b, w in to if onward.get(b)] for a, to in moves.items()})
        onward = {pitch: sum(weight for _, weight in to) for pitch, to in ways[-1].items()}
    return ways[::-1]


@lru_cache(maxsize=128)
def _moves(notes: Notes, arrives: bool, approaches: bool, strong: bool) -> Moves:
    root, tones, scale, wrong_third = notes

    def reach(pitch: int) -> int:
        """Only a half step makes sense of a note outside the scale, and only a chord tone can leap."""
        return WIDEST_MOVE if pitch % 12 in tones else 2 if pitch % 12 in scale else 1

    def weight(before: int, pitch: int) -> float:
        size, pitch_class = abs(pitch - before), pitch % 12
        if size > reach(before) or (size == 0 and pitch_class != root):
            return 0.0
        if arrives:
            return float(FITTED["arriving"][size]) * (size in ARRIVALS)
        if size > max(reach(pitch), 5 * approaches):
            return 0.0
        passing = (IN_SCALE if pitch_class in scale else OUTSIDE) * (ON_STRONG_BEAT if strong else 1)
        fit = ROOT if pitch_class == root else 1.0 if pitch_class in tones else passing
        fit *= (MAJOR_ON_MINOR if pitch_class in wrong_third else 1) * (REPEATED if size == 0 else 1)
        return float(FITTED["within"][size]) * fit

    steps = sorted({sign * size for size in MOVES for sign in (1, -1)})
    pitches = range(LOWEST, HIGHEST + 1)
    return {a: [(a + s, w) for s in steps if a + s in pitches and (w := weight(a, a + s))] for a in pitches}
