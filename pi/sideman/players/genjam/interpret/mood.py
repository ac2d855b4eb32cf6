"""Sets a solo's habits and register, and changes them as it builds and as the chords move."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from random import Random
from statistics import fmean

import numpy as np

from sideman.players.genjam.characters import CHARACTERS
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.habits import HABITS, RHYTHM_HABITS, leanings_of, rhythm_shares
from sideman.players.genjam.interpret.manner import USUAL_STRAYING, Manner
from sideman.players.genjam.interpret.model import Floats, line_model
from sideman.players.genjam.interpret.phrasing import USUAL_ENERGY
from sideman.players.genjam.interpret.sketch import sketch_of_genes
from sideman.players.genjam.soloist import Soloist

# A mood is drawn from the great players' passages, but not from their wildest, which had a band that went with them.
MOST_MOOD = {"outside notes": 0.3, "blue notes": 1.0, "half steps": 1.0, "repeated notes": 1.0, "sixteenths": 1.0}
MOST_OTHER_MOOD = 1.7
STYLED_MOODINESS = 0.55
BRED_STRAYING = 10.0
MOOD_SEMITONES = 2.0
BUILD_SEMITONES, BUILD = 13.0, {"notes": 2.0, "sixteenths": 2.0}  # From no energy to all.
ABOVE_THE_MIDDLE = 1.5  # Semitones. Lines tend to fall.
# A solo sings when it is slow and has not yet built: fully at the first of each pair, and not at all from the second.
SINGING_BPM, SINGING_ENERGY = (70, 100), (0.3, 0.6)
SINGING = {
    "notes": -2.0,
    "rests": -1.0,
    "repeated notes": -1.0,
    "long notes": 2.5,
    "sixteenths": -3.0,
    "triplets": -1.5,
    "outside notes": -1.0,
}
# Quick changes are spelt out in running eighths, fully from so many chords a second. A vamp is for riffs and fourths.
QUICK_CHORDS_PER_S = (1.0, 1.8)
QUICK = {"notes": 0.8, "syncopation": -1.2, "triplets": -1.0, "half steps": -1.2, "thirds": 0.8, "outside notes": -1.5}
VAMP = {"notes": -0.3, "half steps": -0.6, "fourths": 0.8, "outside notes": -0.6, "riffs": 1.0}
IN_THREE = {"rests": -0.7, "long notes": 0.4, "sixteenths": -1.5}
SUSTAIN = 1.5  # The score for a note that rings on, when it sings.
OPENING_ENERGY = 0.3  # Below it there is no double time.
SEXTUPLETS_BELOW_BPM = 105


def leaning_row(leanings: Mapping[str, float]) -> Floats:
    return np.array([leanings.get(name, 0.0) for name in HABITS])


def own_leanings(soloist: Soloist) -> Floats:
    """Those of rhythm are its measures' own, so that the model does not undo what was bred."""
    leanings = leaning_row(CHARACTERS[soloist.character].leanings | soloist.habits)
    cells = [cue.cell for measure in soloist.measures for cue in sketch_of_genes(measure.genes)]
    shares = dict(zip(RHYTHM_HABITS, rhythm_shares(cells), strict=True))
    leanings[: len(shares)] = leanings_of(shares, soloist.tempo_bpm)[: len(shares)]
    return leanings


def drawn_leanings(rng: Random) -> Floats:
    """Those of some passage by some player."""
    drawn: Floats = line_model().habit_mixing @ np.array([rng.gauss() for _ in HABITS])
    return drawn


@dataclass(frozen=True, slots=True)
class Mood:
    leanings: Floats  # For each of HABITS.
    semitones: float = 0.0  # Above the middle of the range.
    notes: float = 0.0  # How much of its leaning to many notes is this solo's alone.
    straying: float = USUAL_STRAYING
    moodiness: float = 1.0  # How much its solos differ, against the great players' passages.

    @classmethod
    def of(cls, soloist: Soloist, semitones: float) -> "Mood":
        """One that has a style of its own strays less from it.

        Once it is bred, a liking for rising or falling lines must not carry them all to one end of the range.
        """
        styled = soloist.generation or soloist.habits or CHARACTERS[soloist.character].leanings
        straying = BRED_STRAYING if soloist.generation else USUAL_STRAYING
        return cls(own_leanings(soloist), semitones, 0.0, straying, STYLED_MOODINESS if styled else 1.0)

    def varied(self, rng: Random) -> "Mood":
        """No two solos lie in the same register, or are equally busy, daring or insistent."""
        drawn = drawn_leanings(rng).clip(-MOST_OTHER_MOOD, [MOST_MOOD.get(name, MOST_OTHER_MOOD) for name in HABITS])
        drawn *= self.moodiness
        semitones = self.semitones + rng.uniform(-1, 1) * MOOD_SEMITONES
        return replace(self, leanings=self.leanings + drawn, semitones=semitones, notes=drawn[0])

    def manner(self, changes: Changes, compass: Compass, feel: str, tempo_bpm: float) -> Manner:
        build, singing = _build(changes), _singing(changes, feel, tempo_bpm)
        leanings = self.leanings + _moment(changes, feel, tempo_bpm)
        centre = compass.middle + compass.scale * (self.semitones + ABOVE_THE_MIDDLE + BUILD_SEMITONES * build)
        plain = singing > 0.5 or build + USUAL_ENERGY < OPENING_ENERGY
        finest = 2 if singing > 0.9 else 3 if plain else 4 if singing or tempo_bpm >= SEXTUPLETS_BELOW_BPM else 6
        return Manner(tempo_bpm, leanings, centre, finest, self.straying, SUSTAIN * singing)

    def busy(self, changes: Changes, feel: str, tempo_bpm: float) -> float:
        """How much busier than its usual ones the ideas for these bars should be, in standard deviations."""
        return float(self.notes + _moment(changes, feel, tempo_bpm)[0])


def _moment(changes: Changes, feel: str, tempo_bpm: float) -> Floats:
    """The leanings that these bars ask for, by their place in the solo and their harmonic rhythm."""
    chords = len(set(changes.span[: 2 * changes.beats].tolist()))
    quick = np.interp(chords / changes.beats * tempo_bpm / 60, QUICK_CHORDS_PER_S, (0, 1))
    leanings: Floats = (
        _build(changes) * leaning_row(BUILD)
        + (changes.slots[0].bar.meter.beats == 3) * leaning_row(IN_THREE)
        + _singing(changes, feel, tempo_bpm) * leaning_row(SINGING)
        + quick * leaning_row(QUICK)
        + (chords == 1 and len(changes.slots) > 2) * leaning_row(VAMP)
    )
    return leanings


def _build(changes: Changes) -> float:
    return fmean(slot.energy for slot in changes.slots) - USUAL_ENERGY


def _singing(changes: Changes, feel: str, tempo_bpm: float) -> float:
    slow = 1.0 if (changes.slots[0].feel or feel) == "ballad" else np.interp(tempo_bpm, SINGING_BPM, (1, 0))
    return float(slow * np.interp(_build(changes) + USUAL_ENERGY, SINGING_ENERGY, (1, 0)))
