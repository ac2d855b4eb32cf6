"""Plays files in the human's place: their MIDI, sound and commands arrive as they would from a player."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from heapq import merge
from itertools import pairwise
from math import ceil, inf
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

from sideman.files.midi import Midi, read_midi
from sideman.files.suffixes import MIDI_ENDINGS
from sideman.perform.messages import Command, Input, InputEnded, InputLost, MidiIn
from sideman.perform.performer.audio_input import AudioInput
from sideman.perform.programme.wiring import file_names

if TYPE_CHECKING:
    from sideman.files.sources.audio import AudioFile

READ_S = 1.0  # Spectra cost less when many are taken at once.
BLOCK_S = 0.1  # Heard at its start, when our own notes in it are known. Each note then waits for its moment.
# When, and a call that gives the messages: sound cannot be heard until what we played over it is known.
Arrival = tuple[float, Callable[[], Iterable[Input]]]


class Playback:
    """The files are opened at once, so that a bad one is refused before anything sounds."""

    def __init__(self, files: Sequence[Path] = (), commands: Sequence[Command] = (), last: bool = False) -> None:
        """With `last`, there is no other input, so the performer is told when the files have run out."""
        self.hearing = AudioInput()
        self.midis: list[Midi] = []
        self._start_s = 0.0
        streams = [self._open(path, name) for name, path in dict(zip(file_names(files), files, strict=True)).items()]
        self._played = merge(*streams, key=itemgetter(0))
        self._last, self._commands = last, commands
        self._arrivals: Iterator[Arrival] = iter(())
        self._next: Arrival | None = None

    @property
    def due_s(self) -> float:
        return self._next[0] if self._next else inf

    def start(self, start_s: float) -> None:
        self._start_s = start_s
        commands = (_arrival(start_s + c.at_s, Command(start_s + c.at_s, c.name, c.value)) for c in self._commands)
        self._arrivals = merge(self._to_the_end(), commands, key=itemgetter(0))
        self._next = next(self._arrivals, None)

    def take(self, now_s: float) -> list[Input]:
        arrived: list[Input] = []
        while self._next and self._next[0] <= now_s:
            arrived += self._next[1]()
            self._next = next(self._arrivals, None)
        return arrived

    def _to_the_end(self) -> Iterator[Arrival]:
        at_s = self._start_s
        for arrival in self._played:
            at_s = arrival[0]
            yield arrival
        if self._last:
            yield _arrival(at_s, InputEnded())

    def _open(self, path: Path, source: str) -> Iterator[Arrival]:
        if path.suffix.lower() in MIDI_ENDINGS:
            self.midis.append(read_midi(path))
            return self._midi(self.midis[-1], source)
        from sideman.files.sources.audio import AudioFile  # Brings NumPy with it.

        sound = AudioFile(path)
        self.hearing.open(source, sound.rate_hz)
        return self._sound(sound, source)

    def _midi(self, midi: Midi, source: str) -> Iterator[Arrival]:
        at_s = self._start_s
        for time_s, data in midi.messages:
            yield _arrival(at_s := self._start_s + time_s, MidiIn(at_s, source, data))
        yield _arrival(at_s, InputLost(source))

    def _sound(self, sound: "AudioFile", source: str) -> Iterator[Arrival]:
        at_s = self._start_s
        heard: list[tuple[float, Input]] = []

        def hear(until_s: float) -> list[Input]:
            heard[:] = self.hearing.hear_until(source, until_s)
            return []

        for time_s, samples in sound.blocks(READ_S):
            start_s, length_s = self._start_s + time_s, len(samples) / sound.rate_hz
            self.hearing.ears[source].take(samples, start_s)
            starts_s = [start_s + block * BLOCK_S for block in range(ceil(length_s / BLOCK_S))]
            for from_s, until_s in pairwise([*starts_s, inf]):
                yield from_s, partial(hear, until_s)
                at_s = min(until_s, start_s + length_s)
                yield from (_arrival(min(known_s, at_s), message) for known_s, message in heard)
        yield at_s, partial(self.hearing.close, source)


def _arrival(at_s: float, message: Input) -> Arrival:
    return at_s, lambda: [message]
