"""Defines the commands that the link takes. Times are the Pi's seconds, and arms count from 0."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True, slots=True)
class MoveCommand:
    """Slide, as soon as the mallet is clear."""

    arm: int
    steps: int  # From home: see `Slide.steps_at`.
    after_s: float = -inf  # When the move before has ended. Any sooner, the board would have to be asked twice.


@dataclass(frozen=True, slots=True)
class StrokeCommand:
    """Drive a striker. The board refuses unless the slide will be standing at `steps`."""

    arm: int
    steps: int
    start_s: float  # The first edge on the pins.
    velocity: int  # 0 is a cue: a wind-up and no sound.
    at_s: float  # When it should sound, and on which bar. These two only go into reports.
    pitch: int
    voice: int = 0  # Below the rig's `coils_together`. Strokes that overlap need different voices.


@dataclass(frozen=True, slots=True)
class CancelCommand:
    """Take back every stroke that starts at `since_s` or later. Slides finish their moves."""

    since_s: float


ArmCommand = MoveCommand | StrokeCommand | CancelCommand
