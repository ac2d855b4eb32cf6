"""Notes on their way to the synth. Every note that is begun here is ended here."""

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from itertools import count
from math import inf

from sideman.music.controls import AT_REST, ControlChange
from sideman.music.midi_bytes import ALL_NOTES_OFF, ALL_SOUND_OFF, CONTROL, NOTE_OFF, NOTE_ON, PROGRAM, SUSTAIN
from sideman.music.notes import Note
from sideman.music.tune import DEFAULT_PARTS, Part
from sideman.perform.messages import Controller, Sound, Sounded

TOO_LATE_S = 0.1  # After a stall, a heap of stale notes is worse than a gap.
RELEASE, CHANGE, ATTACK = 0, 1, 2  # At one moment, releases go first.


class SynthQueue:
    def __init__(
        self, send: Callable[[bytes], None], tell: Callable[[Sounded | Controller], None], delay_s: float = 0.0
    ) -> None:
        self._send, self._tell = send, tell
        self.delay_s = delay_s  # From a message to its sound.
        self._parts = dict(DEFAULT_PARTS)
        self._queue: list[tuple[float, int, int, int, Sound | Controller]] = []
        self._order = count()
        self._held: dict[tuple[int, int], Sound] = {}
        self._moved: set[tuple[str, int]] = set()  # Each part's controllers that are not at rest.

    @property
    def due_s(self) -> float:
        return self._queue[0][0] - self.delay_s if self._queue else inf

    def add(self, sound: Sound) -> None:
        heappush(
            self._queue, (sound.note.onset_s, ATTACK, next(self._order), self._parts[sound.part].channel - 1, sound)
        )

    def control(self, order: Controller) -> None:
        channel = self._parts[order.part].channel - 1
        heappush(self._queue, (order.change.onset_s, CHANGE, next(self._order), channel, order))

    def mix(self, parts: dict[str, Part]) -> None:
        """Send the parts' settings. Where two share a channel, those given here win."""
        for name, part in parts.items():
            self._parts.pop(name, None)
            self._parts[name] = part
            for control, value in part.controls:
                self._send(bytes((CONTROL | part.channel - 1, control, value)))
            self._send(bytes((PROGRAM | part.channel - 1, part.program)))

    def rejoin(self) -> None:
        """A synth has come, or come back, in an unknown state."""
        self._silence_channels()
        self.mix(dict(self._parts))

    def step(self, now_s: float) -> None:
        while self.due_s <= now_s:
            at_s, what, _, channel, sound = heappop(self._queue)
            if isinstance(sound, Controller):  # However late: it may be the one that lifts a pedal.
                self._change(sound)
                continue
            key = channel, sound.note.pitch
            if what == RELEASE:
                if self._held.get(key) is sound:
                    self._release(key, at_s)
            elif now_s + self.delay_s - at_s < TOO_LATE_S:
                if key in self._held:
                    self._release(key, at_s)
                self._send(bytes((NOTE_ON | channel, sound.note.pitch, min(max(sound.note.velocity, 1), 127))))
                self._held[key] = sound
                heappush(self._queue, (sound.note.end_s, RELEASE, next(self._order), channel, sound))

    def hush(self, part: str, now_s: float) -> None:
        self._queue = [entry for entry in self._queue if entry[-1].part != part]
        heapify(self._queue)
        for key in [key for key, sound in self._held.items() if sound.part == part]:
            self._release(key, now_s + self.delay_s)
        self._rest([key for key in self._moved if key[0] == part], now_s)

    def stop(self, now_s: float) -> None:
        self._rest(list(self._moved), now_s)
        for key in list(self._held):
            self._release(key, now_s + self.delay_s)
        self._silence_channels()
        self._queue = []

    def _change(self, order: Controller) -> None:
        self._send(order.change.message(self._parts[order.part].channel - 1))
        self._tell(order)
        at_rest = order.change.value == AT_REST[order.change.controller]
        (self._moved.discard if at_rest else self._moved.add)((order.part, order.change.controller))

    def _rest(self, controllers: list[tuple[str, int]], now_s: float) -> None:
        for part, controller in sorted(controllers):
            self._change(Controller(part, ControlChange(now_s + self.delay_s, controller, AT_REST[controller])))

    def _silence_channels(self) -> None:
        for channel in sorted({part.channel - 1 for part in self._parts.values()}):
            for control in (SUSTAIN, ALL_NOTES_OFF, ALL_SOUND_OFF):  # All Notes Off does not lift the pedal.
                self._send(bytes((CONTROL | channel, control, 0)))

    def _release(self, key: tuple[int, int], at_s: float) -> None:
        self._send(bytes((NOTE_OFF | key[0], key[1], 0)))
        sound = self._held.pop(key)
        note = sound.note
        self._tell(Sounded(sound.part, Note(note.onset_s, max(at_s - note.onset_s, 0.0), note.pitch, note.velocity)))
