"""What passes between the night and its web server, as a line of JSON each."""

from typing import Any

import msgspec
from msgspec import Struct

from sideman.files.library.set_lists import SetList
from sideman.music.chart import Chart
from sideman.requests.commands import Outcome


class Message(Struct, frozen=True, tag=True):
    pass


# To the night. Each but a tally is answered, in order.


class Ask(Message, frozen=True):
    """A command, as a pedal could give it."""

    name: str
    value: str = ""


class Choose(Message, frozen=True, forbid_unknown_fields=True):
    """Devices. What is empty is found by itself."""

    inputs: tuple[str, ...]
    synth: str
    audio_out: str


class Edited(Message, frozen=True):
    set_list: SetList


class Tally(Message, frozen=True):
    green: int = 0
    red: int = 0
    phones: int = 0
    lean_s: float = 0.0  # The balance of the room, from -1 to 1, summed over the time since the last tally.


Request = Ask | Choose | Edited | Tally


# To the web server.


class Scene(Message, frozen=True):
    parts: dict[str, Any]  # Only those that have changed.


class Sheet(Message, frozen=True):
    """The chart that is being played, in the key of this chorus."""

    chart: Chart | None


class Reply(Message, frozen=True):
    outcome: Outcome


class Pair(Message, frozen=True):
    """The pedal has been held: one phone may pair."""


News = Scene | Sheet | Reply | Pair


def line_of(message: Request | News) -> bytes:
    return msgspec.json.encode(message) + b"\n"
