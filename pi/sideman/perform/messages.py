"""What passes between the performer and the sender. Every time is on the one clock that both read."""

from msgspec import Struct

from sideman.music.controls import ControlChange
from sideman.music.heard_events import NoteEnd, NoteStart
from sideman.music.notes import Note
from sideman.music.tune import Part
from sideman.robot.commands import ArmCommand
from sideman.robot.reports import Missed


class Message(Struct, frozen=True, tag=True):
    pass


# To the performer. A recording keeps each of these, so that the performance can be made again.


class MidiIn(Message, frozen=True):
    at_s: float
    source: str
    data: bytes


class AudioStart(Message, frozen=True):
    event: NoteStart


class AudioEnd(Message, frozen=True):
    event: NoteEnd


class Command(Message, frozen=True):
    """From a pedal, a key, a controller or a phone. Its name is a `Verb`."""

    at_s: float
    name: str
    value: str = ""


class InputLost(Message, frozen=True):
    source: str


class InputEnded(Message, frozen=True):
    """Every input was a file, and the last has run out."""


class RobotState(Message, frozen=True):
    ready: bool
    real: bool = False


class Hurried(Message, frozen=True):
    """A deadline cut the performer's nth spell of thinking short. Only ever written to the recording."""

    spell: int
    steps: int


Input = MidiIn | AudioStart | AudioEnd | Command | InputLost | InputEnded | RobotState | Missed


# From the sender, and of no weight in any decision.


class Sounded(Message, frozen=True):
    part: str
    note: Note


class Device(Message, frozen=True):
    """One line of health."""

    role: str  # "input", "synth", "board" or "pedals".
    name: str
    working: bool
    remark: str = ""


class Health(Message, frozen=True):
    devices: tuple[Device, ...]
    inputs: tuple[str, ...]  # What could be chosen.
    synths: tuple[str, ...]
    cards: tuple[str, ...]


class ArmsAt(Message, frozen=True):
    positions_mm: dict[str, float]  # The virtual rig's mallets, by arm.


# To the sender.


class Sound(Message, frozen=True):
    part: str
    note: Note


class Controller(Message, frozen=True):
    """Move a controller of a part's. The sender reports it back once it is sent."""

    part: str
    change: ControlChange


class Mix(Message, frozen=True):
    parts: dict[str, Part]


class Pulse(Message, frozen=True):
    """A byte of MIDI clock: start, tick or stop."""

    at_s: float
    status: int


class Move(Message, frozen=True):
    commands: tuple[ArmCommand, ...]


class Home(Message, frozen=True):
    """Power the arms and bring them to rest, because a person has started a number. Nothing else may send it."""


class Hush(Message, frozen=True):
    """Take back one part's notes."""

    part: str


class Stop(Message, frozen=True):
    """Silence everything."""


Report = Input | Sounded | Controller | Health | ArmsAt
Order = Sound | Controller | Mix | Pulse | Move | Home | Hush | Stop
