"""Turns sound, from microphones and files, into messages for the performer."""

from typing import TYPE_CHECKING

from sideman.music.heard_events import NoteEnd, NoteStart
from sideman.music.notes import Note
from sideman.perform.messages import AudioEnd, AudioStart

if TYPE_CHECKING:
    from sideman.listen.audio_ear import AudioEar
    from sideman.listen.spectra import Floats


class AudioInput:
    def __init__(self) -> None:
        self.ears: dict[str, AudioEar] = {}

    def open(self, source: str, rate_hz: int) -> None:
        from sideman.listen.audio_ear import AudioEar  # Brings NumPy with it.

        self.ears[source] = AudioEar(source, rate_hz)

    def played(self, sounding: list[tuple[str, Note]]) -> None:
        """Tell the ears of our own notes, and empty the list."""
        for ear in self.ears.values():
            for part, note in sounding:
                ear.played(note, part)
        sounding.clear()

    def hear(self, source: str, samples: "Floats", start_s: float) -> list[AudioStart | AudioEnd]:
        return [_as_message(event) for event in self.ears[source].hear(samples, start_s)]

    def hear_until(self, source: str, end_s: float) -> list[tuple[float, AudioStart | AudioEnd]]:
        """The messages from what that ear has taken, each with the time of the last sample that it needed."""
        return [(at_s, _as_message(event)) for at_s, event in self.ears[source].hear_until(end_s)]

    def close(self, source: str) -> list[AudioStart | AudioEnd]:
        return [_as_message(event) for event in self.ears.pop(source).finish()]


def _as_message(event: NoteStart | NoteEnd) -> AudioStart | AudioEnd:
    return AudioStart(event) if isinstance(event, NoteStart) else AudioEnd(event)
