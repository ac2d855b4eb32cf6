"""A microphone, named as `mic`, `mic:NAME` or `mic:NAME:CHANNEL`."""

import re
import time
from collections import deque
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from sideman.devices.capture import DEAD_AFTER_S, KEPT_BLOCKS, Capture, Card
from sideman.errors import InputError

if TYPE_CHECKING:
    from sideman.listen.spectra import Floats

SPEC = re.compile(r"\s*mic(?::(?P<name>.*?))??(?::\s*(?P<channel>\d{1,4}))?\s*", re.IGNORECASE)
REOPEN_S = 0.5
CLOCK_JUMP_S = 0.1
CLOCK_PULL = 0.01
SERVER_CHANNELS = 32  # A sound server offers this many or more, whatever is plugged in.

_open_streams: dict[tuple[str, int], "_Stream"] = {}


def is_microphone(spec: str) -> bool:
    return SPEC.fullmatch(spec) is not None


def _inputs(capture: Capture) -> list[Card]:
    """The cards that can record. PortAudio does not list one that we are using."""
    cards = capture.cards()
    ours = {stream.card["name"]: stream.card for stream in [*_open_streams.values()]}
    return [card for name, card in ours.items() if all(name != free["name"] for free in cards)] + cards


def _lasting_name(name: str) -> str:
    return re.sub(r" \(hw:\d+,\d+\)$", "", name)  # ALSA's numbers change with the order of plugging in.


def list_microphones() -> list[str]:
    with closing(Capture()) as capture:
        return [_lasting_name(card["name"]) for card in _inputs(capture)]


def _find(wanted: str, cards: list[Card]) -> Card:
    if not cards:
        raise InputError("No free microphone was found. Plug in a USB one, or close the program that holds it.")
    found = [card for card in cards if wanted.casefold() in card["name"].casefold()]
    found = [card for card in found if wanted.casefold() == _lasting_name(card["name"]).casefold()][:1] or found
    if len(found) == 1 or not wanted:
        return found[0]
    listed = ", ".join(f'"{_lasting_name(card["name"])}"' for card in found or cards)
    how_many = "More than one" if found else "No"
    raise InputError(f'{how_many} microphone matches "{wanted}". Connected: {listed}. Choose one with mic:NAME.')


class _Stream:
    """One card, shared by the microphones on its channels, because ALSA lets a card be opened only once."""

    def __init__(self, capture: Capture, card: Card, channels: int) -> None:
        self.card, self._capture, self._channels = card, capture, channels
        self.rate_hz = round(card["default_samplerate"])
        self.microphones: tuple[Microphone, ...] = ()
        if not capture.start(card, channels, self.rate_hz):
            raise InputError(f'"{_lasting_name(card["name"])}" is busy or gone. Close the program that holds it.')
        self._heard_s = time.monotonic() + DEAD_AFTER_S  # A card may be slow to start.
        self._next_s, self._blocks = 0.0, 0
        _open_streams[card["name"], channels] = self

    @property
    def delivering(self) -> bool:
        """Whether sound still comes. An unplugged card may just stop, with no error."""
        return time.monotonic() - self._heard_s < DEAD_AFTER_S

    def leave(self, microphone: "Microphone") -> None:
        self.microphones = tuple(other for other in self.microphones if other is not microphone)
        if not self.microphones:
            self._capture.close()
            self._withdraw()

    def collect(self) -> None:
        import numpy as np  # The sender loads this module, and never records.

        for start_s, frames in self._capture.blocks():
            self._take(np.frombuffer(frames, np.float32).reshape(-1, self._channels), start_s)
        if not self.delivering:
            self._withdraw()

    def _withdraw(self) -> None:
        """Let no more microphones join it."""
        if _open_streams.get(key := (self.card["name"], self._channels)) is self:
            _open_streams.pop(key, None)

    def _take(self, samples: "Floats", start_s: float) -> None:
        # Callbacks come unevenly, so the count of samples keeps the time and the clock only pulls at it.
        self._blocks += 1
        if self._blocks > 1 and abs(start_s - self._next_s) < CLOCK_JUMP_S:
            start_s = self._next_s + max(CLOCK_PULL, 1 / self._blocks) * (start_s - self._next_s)
        block_s, self._heard_s = len(samples) / self.rate_hz, time.monotonic()
        start_s = min(start_s, self._heard_s - block_s)  # After a late callback the count may run ahead.
        self._next_s = start_s + block_s
        for microphone in self.microphones:
            microphone.blocks.append((start_s, samples[:, microphone.channel - 1].copy()))


class Microphone:
    """Records one channel of a card. To recover from an unplugging, close it and make another."""

    def __init__(self, spec: str) -> None:
        parts = SPEC.fullmatch(spec)
        if not parts:
            raise InputError(f'"{spec}" is not a microphone. Write mic, mic:NAME or mic:NAME:CHANNEL.')
        with ExitStack() as unless_it_records:
            capture = unless_it_records.enter_context(closing(Capture()))
            card = _find(_lasting_name((parts["name"] or "").strip()), _inputs(capture))
            self.name, self.channel = _lasting_name(card["name"]), int(parts["channel"] or 1)
            offered = card["max_input_channels"]
            if not 1 <= self.channel <= offered:
                raise InputError(f'"{self.name}" has no channel {self.channel}. Choose from 1 to {offered}.')
            channels = offered if offered < SERVER_CHANNELS or "(hw:" in card["name"] else self.channel
            stream = _open_streams.get((card["name"], channels))
            if not stream:
                stream = _Stream(capture, card, channels)
                unless_it_records.pop_all()
        self._stream = stream
        self.rate_hz: int = stream.rate_hz
        self.blocks: deque[tuple[float, Floats]] = deque(maxlen=KEPT_BLOCKS)
        stream.microphones += (self,)

    @property
    def alive(self) -> bool:
        self._stream.collect()
        return self in self._stream.microphones and self._stream.delivering

    def read(self) -> list[tuple[float, "Floats"]]:
        """What has come since the last call: each block's start on `time.monotonic`, and its samples."""
        self._stream.collect()
        return [self.blocks.popleft() for _ in range(len(self.blocks))]

    def close(self) -> None:
        self._stream.leave(self)
