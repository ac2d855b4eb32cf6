"""What the search is told besides the sketch: how a stretch is to be played, and what a mentor likes."""

from dataclasses import dataclass

from sideman.players.genjam.interpret.model import Floats

USUAL_STRAYING = 22.0


@dataclass(frozen=True, slots=True)
class Manner:
    tempo_bpm: float
    leanings: Floats  # For each of `habits.HABITS`; or a row of them for each sketch.
    centre: float  # The pitch to play around.
    finest: float = 6  # The most notes in a beat.
    straying: float = USUAL_STRAYING  # About how many semitones the sketch lets one note lie from its height.
    sustain: float = 0.0  # The score for a note that rings on.


@dataclass(frozen=True, slots=True)
class Liking:
    """Scores that a taste adds to the model's."""

    degrees: Floats  # By semitones above the root.
    classes: Floats  # By pitch class.
    roles: Floats  # For a note among each of `Changes.notes`.
    intervals: Floats  # By the interval before and this one.
