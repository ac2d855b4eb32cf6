"""Walking lines: the good ways to get from one note to the next root in so many steps."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from sideman.music.harmony.chord import Chord
from sideman.players.band.spelling import classes, frame, third

LOWEST, HIGHEST = 28, 55  # A double bass, from its open E to the octave of its G string.
HOME = 40
KEPT_LINES = 12
# Costs, by semitones. Lines move by step or along the chord, and arrive by a half step, a step or a fifth.
MOVES = {1: 0.1, 2: 0.0, 3: 0.4, 4: 0.5, 5: 1.0, 7: 1.4, 12: 2.2}
ARRIVALS = {1: 0.0, 2: 0.6, 5: 1.2, 7: 1.2}
OFF_CHORD, OFF_CHORD_ON_STRONG_BEAT, OFF_SCALE, TURN, RETURN, FAR_FROM_HOME = 0.3, 0.9, 0.6, 0.35, 1.3, 0.012
MAJOR_ON_MINOR = 0.9

Line = tuple[int, ...]


def places(pitch_class: int) -> range:
    """Every pitch of this class on the instrument."""
    return range(LOWEST + (pitch_class - LOWEST) % 12, HIGHEST + 1, 12)


def remoteness(pitch: int) -> float:
    return FAR_FROM_HOME * (pitch - HOME) ** 2


@lru_cache(maxsize=4096)
def lines(start: int, steps: int, chord: Chord, goal_classes: frozenset[int]) -> list[tuple[float, Line]]:
    """The best (cost, line). A line is `steps` notes from `start` on, and then the note that they lead to."""
    tones = frame(chord)
    scale = tones.union(chord.scale)
    goals = [pitch for pitch_class in sorted(goal_classes) for pitch in places(pitch_class)]
    if steps == 1:
        return [(abs(goal - start) / 2 + remoteness(goal), (start, goal)) for goal in goals]
    wrong_third = classes(chord, 4 if third(chord) == 3 else None)
    found = []
    for path in _paths((start,), steps, tones, scale):
        for goal in goals:
            arrival = abs(goal - path[-1])
            # Only a half step makes sense of a note outside the scale, and only a chord tone can leap.
            if arrival == 1 or (arrival in ARRIVALS and path[-1] % 12 in (scale if arrival == 2 else tones)):
                line = (*path, goal)
                misleads = MAJOR_ON_MINOR * any(pitch % 12 in wrong_third for pitch in path)
                found.append((ARRIVALS[arrival] + remoteness(goal) + misleads + _cost(line, tones, scale), line))
    return sorted(found)[:KEPT_LINES] or [(0.0, (*[start] * steps, min(goals, key=lambda goal: abs(goal - start))))]


def _paths(path: Line, steps: int, tones: frozenset[int], scale: frozenset[int]) -> Iterator[Line]:
    if len(path) == steps:
        yield path
        return
    here = path[-1]
    if len(path) > 1 and here % 12 not in scale:
        moves = [1 if here > path[-2] else -1]  # A passing note passes.
    else:
        moves = [sign * size for size in MOVES for sign in (1, -1) if size < 5 or len(path) in (1, steps - 1)]
    for move in moves:
        pitch = here + move
        fits = pitch % 12 in tones or abs(move) == 1 or (abs(move) == 2 and pitch % 12 in scale)
        if LOWEST <= pitch <= HIGHEST and (fits or (len(path) == steps - 1 and abs(move) < 5)):
            yield from _paths((*path, pitch), steps, tones, scale)


def _cost(line: Line, tones: frozenset[int], scale: frozenset[int]) -> float:
    moves = [after - before for before, after in pairwise(line)]
    cost = TURN * sum(first * second < 0 for first, second in pairwise(moves))
    cost += RETURN * sum(first == -second for first, second in pairwise(moves))
    for step, pitch in enumerate(line[1:-1], start=1):
        cost += MOVES[abs(moves[step - 1])]
        if pitch % 12 not in tones:
            cost += OFF_CHORD_ON_STRONG_BEAT if step == 2 and len(line) == 5 else OFF_CHORD
            cost += OFF_SCALE * (pitch % 12 not in scale)
    return cost
