"""Solos straight from the model, with no genes: for the bassist and the pianist, or to show a good line."""

from collections.abc import Sequence
from random import Random

from sideman.music.notes import BeatNote
from sideman.music.slot import Slot
from sideman.players.genjam.characters import CHARACTERS, Character
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.interpreter import Interpreter, Line
from sideman.players.genjam.interpret.mood import Mood, leaning_row
from sideman.players.genjam.interpret.phrasing import Touch
from sideman.players.genjam.interpret.sketch import Cue
from sideman.players.genjam.interpret.story import landed
from sideman.players.genjam.played import ends_turn
from sideman.players.genjam.ranges import range_of

MANNERS = {
    "horn": CHARACTERS["default"],
    "piano": Character(
        "a right hand that runs through arpeggios", 62, 89, lay_back=0.4, legato=0.88,
        leanings={"notes": 0.3, "long notes": -1.2, "triplets": 0.6, "thirds": 0.8, "repeated notes": -0.6},
    ),
    "bass": Character(
        "short, plain phrases that keep the chords clear", 36, 62, lay_back=0.0, legato=0.95,
        leanings={
            "notes": -0.7, "rests": -0.7, "long notes": -0.5, "syncopation": 0.5, "triplets": -0.5, "sixteenths": -2.5,
            "fourths": 0.8, "outside notes": -1.5, "riffs": 0.3,
        },
    ),
}  # fmt: skip
NOTES_PER_S = {"bass": 8.5}  # For those that are slower than a horn.


class PlainSoloist:
    def __init__(self, manner: str, rng: Random, feel: str, lowest: int | None = None, highest: int | None = None):
        """`manner` is one of MANNERS."""
        self._character, self._feel, self._rng = MANNERS[manner], feel, rng
        self._compass = Compass(*range_of(self._character, None, lowest, highest), notes_per_s=NOTES_PER_S.get(manner))
        self._interpreter = Interpreter(self._compass, feel)
        self._mood = Mood(leaning_row(self._character.leanings))
        self._past = Line()

    def solo(self, slots: Sequence[Slot], tempo_bpm: float) -> list[BeatNote]:
        """Final notes for the next few bars, in the performance's beats. Inside a turn the last may hang over."""
        changes = self._interpreter.changes(slots, self._past)
        manner = self._mood.manner(changes, self._compass, self._feel, tempo_bpm)
        sketch = landed([Cue()] * changes.beats, slots[-1]) + [Cue()] * (not ends_turn(slots[-1]))
        (line,) = self._interpreter.lines([sketch], changes, self._past, manner, self._rng)
        self._past = line.after(self._past)
        return Touch.of(self._character, slots, self._feel, tempo_bpm).play(line.notes, self._rng)
