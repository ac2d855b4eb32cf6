"""MIDI ports, by names that survive being plugged in again."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import product
from queue import Empty, SimpleQueue
from typing import Any

from sideman.devices.plugging import card_plugging, jack_run
from sideman.errors import InputError
from sideman.music.midi_bytes import ALL_NOTES_OFF, CONTROL, SUSTAIN

CLIENT = "sideman"
NEVER_AN_INSTRUMENT = re.compile(rf"^{CLIENT}|^pipewire-|midi through", re.IGNORECASE)
POLL_S = 0.02
SCAN_EVERY_S = 0.4
FIRST_CARD_CLIENT, CLIENTS_PER_CARD = 16, 4  # How ALSA numbers the MIDI ports of hardware.


@contextmanager
def _quietly() -> Iterator[None]:
    """Hides the complaints that ALSA and JACK print, which would bury ours."""
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)


class _Clients:
    """This process's clients of the first MIDI system that works here (ALSA, then JACK), or of SIDEMAN_MIDI."""

    def __init__(self) -> None:
        self._scanners: dict[bool, Any] = {}  # A new client for each scan would exhaust ALSA's.
        self._of_jack: list[Any] = []
        self._jack_run = 0

    def open(self, outgoing: bool) -> Any:
        import rtmidi

        wanted = os.environ.get("SIDEMAN_MIDI", "").lower()
        for api in sorted(rtmidi.get_compiled_api()):
            if wanted in rtmidi.get_api_name(api):
                with _quietly(), suppress(rtmidi.RtMidiError):
                    client = (rtmidi.MidiOut if outgoing else rtmidi.MidiIn)(api, CLIENT)
                    self._of_jack += [client] * (api == rtmidi.API_UNIX_JACK)
                    return client
        return None

    def close(self, client: Any) -> None:
        self._of_jack = [other for other in self._of_jack if other is not client]
        if client and not client.is_deleted:
            with _quietly():
                client.close_port()
                client.delete()

    def scanner(self, outgoing: bool) -> Any:
        if self._jack_run != (run := jack_run()):
            self._jack_run = run
            # All at once: JACK's library frees a stopped server's clients behind our back when a new one is opened.
            for client in self._of_jack:
                self.close(client)
        if not (scanner := self._scanners.get(outgoing)) or scanner.is_deleted:
            self._scanners[outgoing] = self.open(outgoing)
        return self._scanners[outgoing]


_clients = _Clients()


def _plugging(system_name: str) -> int:
    client = re.search(r" (\d+):\d+$", system_name)
    return card_plugging((int(client[1]) - FIRST_CARD_CLIENT) // CLIENTS_PER_CARD) if client else 0


def _plain(name: str) -> str:
    return re.sub(r" \d+:\d+$", "", name)  # ALSA's numbers change with the order of plugging in.


def ports(outgoing: bool) -> dict[str, str]:
    """The instruments connected now: each one's lasting name, and the system's name for it."""
    with _quietly():
        names = scanner.get_ports() if (scanner := _clients.scanner(outgoing)) else []
    return {_plain(name): name for name in names if name and not NEVER_AN_INSTRUMENT.search(name)}


def device_of(name: str) -> str:
    """What an instrument's input and output ports have in common."""
    return name.partition(":")[0]


def matching(wanted: str, names: Iterable[str]) -> list[str]:
    found = [name for name in names if _plain(wanted).casefold() in name.casefold()]
    return [name for name in found if name == _plain(wanted)] or found


def find_port(wanted: str | None, outgoing: bool, option: str) -> str:
    """The one connected port whose name holds `wanted`; with None, the only one."""
    names, kind = list(ports(outgoing)), "MIDI output" if outgoing else "MIDI input"
    found = matching(wanted or "", names)
    if len({device_of(name) for name in found}) == 1:
        return found[0]
    matches = f'matches "{wanted}"' if wanted else "is connected"
    if not names:
        raise InputError(f"No {kind} {matches}: none was found. Plug it in and switch it on.")
    listed = ", ".join(f'"{name}"' for name in found or names)
    raise InputError(
        f"{'More than one' if found else 'No'} {kind} {matches}. Connected: {listed}. Choose one with {option}."
    )


class Port:
    """An open port. With `hear` it is an input, and calls that on another thread with (seconds, bytes)."""

    def __init__(self, name: str, hear: Callable[[float, bytes], None] | None = None) -> None:
        import rtmidi

        self.name, self._outgoing = name, hear is None
        self._client: Any = None
        try:
            with _quietly():
                self._system_name = ports(self._outgoing)[name]
                self._plugging, self._client = _plugging(self._system_name), _clients.open(self._outgoing)
                if hear:
                    self._client.ignore_types(sysex=True, timing=False, active_sense=True)
                    self._client.set_callback(lambda event, _: hear(time.monotonic(), bytes(event[0])))
                self._client.open_port(
                    self._client.get_ports().index(self._system_name), "out" if self._outgoing else "in"
                )
        except (rtmidi.RtMidiError, KeyError, ValueError, AttributeError) as error:
            self.close()
            raise InputError(f'The MIDI port "{name}" is busy or gone. Close the program that holds it.') from error

    def among(self, connected: dict[str, str]) -> bool:
        """Whether a scan still shows this very port. An unplugged one goes quiet with no error."""
        same = connected.get(self.name) == self._system_name and _plugging(self._system_name) == self._plugging
        return same and not self._client.is_deleted

    def send(self, data: bytes) -> None:
        if not self._client.is_deleted:
            self._client.send_message(data)

    def close(self) -> None:
        _clients.close(self._client)


@contextmanager
def listen_to(
    name: str | None, tell: Callable[[str], None] = lambda _: None
) -> Iterator[tuple[str, Iterator[tuple[float, bytes | None]]]]:
    """One input's name and its messages, timed from now. When it is quiet the message is None.

    If it is unplugged its notes are ended, and it is heard again when it is back. `tell` is given a line about each.
    """
    arrived: SimpleQueue[tuple[float, bytes]] = SimpleQueue()
    start_s, found = time.monotonic(), find_port(name, False, "--input")

    def hear(at_s: float, data: bytes) -> None:
        arrived.put((at_s - start_s, data))

    port: Port | None = Port(found, hear)

    def scan() -> None:
        nonlocal port
        connected = ports(outgoing=False)
        if port and not port.among(connected):
            port.close()
            port = None
            tell(f'"{found}" has gone. Plug it in again.')
            for channel, controller in product(range(16), (SUSTAIN, ALL_NOTES_OFF)):
                hear(time.monotonic(), bytes((CONTROL | channel, controller, 0)))
        if not port and found in connected:
            with suppress(InputError):
                port = Port(found, hear)
                tell(f'"{found}" is back.')

    def messages() -> Iterator[tuple[float, bytes | None]]:
        scanned_s = start_s
        while True:
            try:
                yield arrived.get(timeout=POLL_S)
            except Empty:
                if time.monotonic() > scanned_s + SCAN_EVERY_S:
                    scanned_s = time.monotonic()
                    scan()
                else:
                    yield time.monotonic() - start_s, None

    try:
        yield found, messages()
    finally:
        if port:
            port.close()
