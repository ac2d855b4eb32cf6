"""Pitches for a sketch. The genes say how the line moves; the harmony says where, within a semitone or two.

Every way of playing the sketch has a weight, the product of one factor for each note and one for each interval. One
way is drawn in proportion to its weight (backward sums, then forward draws), so the line aims at notes still to come.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from math import exp, inf, log
from random import Random

import numpy as np
from numpy.typing import NDArray

from sideman.music.body import Body
from sideman.music.harmony.chord import SCALES
from sideman.players.genjam import idiom
from sideman.players.genjam.characters import Character
from sideman.players.genjam.genome import MIDDLE_HEIGHT
from sideman.players.genjam.harmony import Changes, Role, Setting, roles
from sideman.players.genjam.recall import Recall
from sideman.players.genjam.sketch import TINY_BEATS, Stroke, breathes
from sideman.players.genjam.training.steering import Steering, favour

Weights = NDArray[np.float64]

NEVER = 1e-9  # Not zero: some way must be left when the range is tiny.
FULL_RANGE = 31  # Semitones that the 14 steps need to move freely.
SEMITONES_PER_HEIGHT = 0.9
REGISTER_SPREAD = 5.5  # Semitones.
MOVE_COSTS = {-2: 3.0, -1: 0.0, 0: 0.0, 1: 2.5, 2: 5.0}  # By how much wider the interval is than the move.
OTHER_MOVE_COST = 11.0
FOLDED_MOVE_COST = 3.0  # In a narrow range, for the right note in another octave.
CHORD_TONE_ON_CHANGE = 1.3  # On top of the humans' own habit: a synthesiser has no tone to excuse a doubtful note.
EDGE_SEMITONES = 4  # The ends of the range are for rare moments.
WIDEST_FROM_AVOID = 4  # Semitones.
SWUNG = 0.7  # The short eighth of a swung pair, as a share of its written length.
IS_BLUE = np.isin(range(12), SCALES["blues"])
PENTATONIC = {"m7": (0, 3, 5, 7, 10), "7sus": (0, 2, 5, 7, 10), "7": (0, 2, 4, 7, 10), "maj7": (2, 4, 7, 9, 11)}


class Place(IntEnum):
    OFFBEAT = 0
    BEAT = 1
    CHANGE = 2  # On the beat on which the chord changes.
    QUARTER = 3
    LANDING = 4  # Long, or the last before a rest.


# The furthest from the chord that a note may be in each place: a chromatic note is short and off the change.
FURTHEST = {Place.OFFBEAT: Role.CHROMATIC, Place.BEAT: Role.CHROMATIC, Place.LANDING: Role.COLOUR}


def may_stand(role: Role, place: Place) -> bool:
    return role <= FURTHEST.get(place, Role.AVOID)


def may_leave(role: Role, semitones: int) -> bool:
    return semitones == 1 if role == Role.CHROMATIC else role != Role.AVOID or semitones <= WIDEST_FROM_AVOID


def placed(strokes: Sequence[Stroke], changes: Changes, ahead_beats: float = 0.0) -> list[tuple[Place, Setting]]:
    """Each note's place and chord. An offbeat that is held or left hanging over a change anticipates it."""
    result = []
    for stroke, following in zip(strokes, [*strokes[1:], None], strict=False):
        lasts_beats = following.beat - stroke.beat if following else inf
        anticipates = stroke.beat % 1 >= 0.5 and lasts_beats >= 1
        came, setting = changes.at(stroke.beat + 0.5 * anticipates)
        if anticipates or lasts_beats > 1 + TINY_BEATS:
            place = Place.LANDING
        elif abs(stroke.beat - came) < TINY_BEATS:
            place = Place.CHANGE
        else:
            place = Place.QUARTER if lasts_beats >= 1 else Place.OFFBEAT if stroke.beat % 1 else Place.BEAT
        runs_ahead = ahead_beats and place <= Place.BEAT
        result.append((place, changes.at(stroke.beat + ahead_beats)[1] if runs_ahead else setting))
    return result


@dataclass(frozen=True, slots=True)
class Aim:
    centre: float  # The pitch to play around.
    daring: float = 0.0  # Above 0 it favours notes outside the scale; below, it shuns them.
    blue: float = 0.0  # The pull of the home key's blues scale.
    insistence: float = 1.0  # How much it favours what was just played.
    ahead_beats: float = 0.0  # A running line spells each chord this long before the band does.


@dataclass(frozen=True, slots=True)
class Voice:
    """An instrument in a soloist's hands."""

    character: Character
    pitches: tuple[int, ...]  # Ascending.
    body: Body | None = None
    steering: Steering | None = None

    def sing(
        self, strokes: Sequence[Stroke], changes: Changes, aim: Aim, recall: Recall, beat_s: float, rng: Random
    ) -> list[int]:
        """A pitch for each stroke. One that has a pitch already keeps it."""
        if not strokes:
            return []
        pitches = np.array(self.pitches)
        places = placed(strokes, changes, aim.ahead_beats)
        scale = SEMITONES_PER_HEIGHT * min((self.pitches[-1] - self.pitches[0]) / FULL_RANGE, 1.0)
        centre = aim.centre + (scale * self.steering.heights if self.steering else 0.0)
        aims = centre + scale * (np.array([stroke.height for stroke in strokes]) - MIDDLE_HEIGHT)
        onward = np.exp(-0.5 * ((pitches - aims[:, None]) / REGISTER_SPREAD) ** 2) + NEVER
        if not self.body:
            onward *= np.minimum((np.minimum(pitches - pitches[0], pitches[-1] - pitches) + 1) / EDGE_SEMITONES, 1)
        note_roles = np.array([roles(setting) for _, setting in places])[:, pitches % 12]
        homes = np.array([setting.home for _, setting in places])
        blue = IS_BLUE[(pitches - homes[:, None]) % 12]
        onward *= np.array([_liking(self.character, *place) for place in places])[:, pitches % 12]
        if self.steering:
            onward *= np.array([favour(self.steering, setting.chord) for _, setting in places])[:, pitches % 12]
        onward *= np.exp(np.where(blue, aim.blue, 0.0) + aim.daring * (note_roles >= Role.COLOUR))
        for index, stroke in enumerate(strokes):
            if stroke.pitch is not None:
                onward[index] = pitches == stroke.pitch
        links = [self._link(*pair, role, beat_s) for pair, role in zip(pairwise(strokes), note_roles, strict=False)]
        for index in reversed(range(len(links))):
            onward[index] *= links[index] @ onward[index + 1]
            onward[index] /= onward[index].sum()
        drawn: list[int] = []
        for index, stroke in enumerate(strokes):
            weights = onward[index] * (links[index - 1][drawn[-1]] if index else 1.0)
            before = strokes[index - 1] if index and not breathes(strokes[index - 1], stroke) else None
            last_pitch = self.pitches[drawn[-1]] if index else 0
            for pitch, weight in recall.suggest(stroke, before, last_pitch):
                if pitch in self.pitches:
                    weights[self.pitches.index(pitch)] *= exp(weight * aim.insistence)
            if self.body and index > 1:  # An arm may still be on its way from the note before last.
                spare_s = (stroke.beat - strokes[index - 2].beat) * beat_s
                weights *= np.where(_gaps_s(self.body, self.pitches)[drawn[-2]] > spare_s, NEVER, 1)
            sums = weights.cumsum()
            drawn.append(int(sums.searchsorted((1 - rng.random()) * sums[-1])))
            recall.note(stroke, before, last_pitch, self.pitches[drawn[-1]])
        return [self.pitches[choice] for choice in drawn]

    def _link(self, before: Stroke, after: Stroke, role: NDArray[np.int_], beat_s: float) -> Weights:
        """The weight of going from each pitch to each."""
        move = None if breathes(before, after) else after.move
        link = _moves(self.pitches, move, self.character.fourths) * _resolutions(self.pitches)[role, range(len(role))]
        if self.body:
            link *= np.where(_gaps_s(self.body, self.pitches) > (after.beat - before.beat) * beat_s * SWUNG, NEVER, 1)
        return link


@lru_cache(maxsize=4096)
def _liking(character: Character, place: Place, setting: Setting) -> tuple[float, ...]:
    """The weight of each pitch class."""
    weights = []
    for pitch_class, role in enumerate(roles(setting)):
        degree, kind = setting.degree(pitch_class), setting.chord.kind
        score = idiom.PLACES[place][role] + (idiom.DEGREES[kind][degree] if kind in idiom.DEGREES else 0.0)
        score += CHORD_TONE_ON_CHANGE * (place == Place.CHANGE and role == Role.CHORD_TONE)
        score += character.fourths * (degree in PENTATONIC.get(kind, ()))
        blue = IS_BLUE[(pitch_class - setting.home) % 12]
        score += character.blue_notes if blue else log(character.chromaticism) * (role >= Role.COLOUR)
        weights.append(exp(score) if may_stand(role, place) else NEVER)
    return tuple(weights)


@lru_cache(maxsize=512)
def _moves(pitches: tuple[int, ...], move: int | None, fourths: float) -> Weights:
    """How well each interval plays a move of so many heights. After a breath, None, any interval will do."""
    narrow = pitches[-1] - pitches[0] < FULL_RANGE / 2

    def cost(interval: int) -> float:
        if move is None:
            return abs(interval) / 5
        if interval * move <= 0:
            return 0.0 if interval == move else OTHER_MOVE_COST if move else 3.0 + 2 * abs(interval)
        wider = abs(interval) - abs(move) + (abs(move) >= 8)  # Big leaps are in steps of less than a whole tone.
        if fourths and abs(interval) == 5 and 4 <= abs(move) <= 8:
            return -fourths
        return MOVE_COSTS.get(wider, OTHER_MOVE_COST) - idiom.INTERVALS[min(max(interval, -7), 7) + 7]

    def weight(interval: int) -> float:
        folded = FOLDED_MOVE_COST + min(cost(interval - 12), cost(interval + 12)) if narrow else np.inf
        return float(np.exp(-min(cost(interval), folded, OTHER_MOVE_COST + abs(interval) / 2)))

    span = pitches[-1] - pitches[0]
    table = np.array([weight(interval) for interval in range(-span, span + 1)])
    weights: Weights = table[span - np.subtract.outer(pitches, pitches)]
    return weights


@lru_cache(maxsize=8)
def _resolutions(pitches: tuple[int, ...]) -> Weights:
    """[role, from, to]: the weight of leaving a note of that role by that interval."""

    def weight(role: Role, semitones: int) -> float:
        habit = idiom.RESOLUTION[min(semitones, len(idiom.RESOLUTION) - 1)] * (role in (Role.COLOUR, Role.AVOID))
        return exp(habit) if may_leave(role, semitones) else NEVER

    table = np.array([[weight(role, semitones) for semitones in range(128)] for role in Role])
    return table[:, np.abs(np.subtract.outer(pitches, pitches))]


@lru_cache(maxsize=8)
def _gaps_s(body: Body, pitches: tuple[int, ...]) -> Weights:
    bars = [body.bars.index(pitch) for pitch in pitches]
    gaps: Weights = np.array(body.gaps_s)[np.ix_(bars, bars)]
    return gaps
