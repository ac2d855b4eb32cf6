"""PortAudio in a process of its own, which lists the cards and then records from one.

PortAudio lists cards only when it starts, and hangs if its JACK server has stopped. A process can be replaced.
"""

import os
import subprocess
import sys
import time
from collections import deque
from contextlib import nullcontext, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import Event
from typing import Any

from sideman.errors import InputError

BLOCK_S = 0.01
BUFFER_S = 0.04
KEPT_BLOCKS = 500  # A reader that stalls for longer loses the oldest sound.
DEAD_AFTER_S = 1.0
ANSWER_S = 20.0

Card = dict[str, Any]  # As sounddevice describes it.


class Capture:
    def __init__(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # ALSA and JACK print their own complaints.
                start_new_session=True,  # Ctrl-C is not for it.
            )

    def cards(self) -> list[Card]:
        """The cards that can record and are free, the system's default first. Ask once, before `start`."""
        cards: list[Card] | None = self._answer([])
        if cards is None:
            raise InputError("A microphone needs PortAudio. Run `sudo apt install libportaudio2`.")
        return cards

    def start(self, card: Card, channels: int, rate_hz: int) -> bool:
        with suppress(OSError):
            self._pipe.send((card["index"], channels, rate_hz))
        return bool(self._answer(False))

    def blocks(self) -> list[tuple[float, bytes]]:
        """What has come: each block's start on `time.monotonic`, and its frames of 32-bit floats."""
        blocks = []
        with suppress(EOFError, OSError):
            while self._pipe.poll():
                blocks.append(self._pipe.recv())
        return blocks

    def close(self) -> None:
        self._pipe.close()
        self._process.kill()
        self._process.wait()

    def _answer(self, otherwise: Any) -> Any:
        with suppress(EOFError, OSError):
            if self._pipe.poll(ANSWER_S):
                return self._pipe.recv()
        return otherwise


def _serve(pipe: Connection) -> None:
    try:
        import sounddevice
    except OSError:
        pipe.send(None)
        return
    cards = [card for card in sounddevice.query_devices() if card["max_input_channels"]]
    pipe.send(sorted(cards, key=lambda card: card["index"] != sounddevice.default.device[0]))
    index, channels, rate_hz = pipe.recv()
    blocks: deque[tuple[float, bytes]] = deque(maxlen=KEPT_BLOCKS)
    arrived = Event()

    def take(frames: Any, count: int, times: Any, _status: object) -> None:
        block_s = count / rate_hz
        age_s = times.currentTime - times.inputBufferAdcTime  # Some drivers leave these at zero.
        blocks.append((time.monotonic() - (age_s if block_s < age_s < DEAD_AFTER_S else block_s), bytes(frames)))
        arrived.set()

    stream = sounddevice.RawInputStream(
        rate_hz, round(BLOCK_S * rate_hz), index, channels, "float32", latency=BUFFER_S, callback=take
    )
    stream.start()
    card, gone = sounddevice.query_devices(index), Event()
    on_jack = sounddevice.query_hostapis(card["hostapi"])["name"].startswith("JACK")
    pipe.send(True)
    with _jack_watch(card["name"], gone) if on_jack else nullcontext():
        while not pipe.poll() and not gone.is_set():
            arrived.wait(DEAD_AFTER_S)
            arrived.clear()
            while blocks:
                pipe.send(blocks.popleft())


def _jack_watch(name: str, gone: Event) -> Any:
    """Sets `gone` when that client leaves. A stream from it would go on, with zeros, even after it came back."""
    import jack

    def notice(its_name: str, came: bool) -> None:
        if its_name == name and not came:
            gone.set()

    client = jack.Client("Sideman's watch", no_start_server=True)
    client.set_client_registration_callback(notice)
    return client


if __name__ == "__main__":
    try:
        _serve(Connection(int(sys.argv[1])))
    finally:
        os._exit(0)  # PortAudio's own way out may hang.
