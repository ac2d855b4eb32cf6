"""The human, as the performer hears them: the melody for the players, and every note for the recording."""

from collections import deque
from collections.abc import Callable

from sideman.listen.ears import Ears
from sideman.music.heard_events import Heard
from sideman.music.midi_bytes import NOTE_OFF, NOTE_ON, on_drums
from sideman.music.notes import Note
from sideman.perform.messages import AudioEnd, AudioStart, MidiIn
from sideman.perform.performer.recorder import Recorder

REMEMBERED_NOTES = 400


class Human:
    def __init__(self, recorder: Recorder, struck: Callable[[float, int, int], None]) -> None:
        self.ears = Ears(self._strike)
        self.sources: list[str] = []
        self.melody: deque[Note] = deque(maxlen=REMEMBERED_NOTES)
        self._recorder, self._struck = recorder, struck
        self._source, self._drumming = "", False  # Of the message in hand.
        self._held: dict[tuple[str, int], tuple[float, int]] = {}

    def hear(self, message: MidiIn | AudioStart | AudioEnd, now_s: float) -> list[Heard]:
        if isinstance(message, MidiIn):
            self._from(message.source)
            kind, self._drumming = message.data[0] & 0xF0, on_drums(message.data[0])
            if (
                len(message.data) == 3
                and not self._drumming
                and (kind == NOTE_OFF or (kind == NOTE_ON and not message.data[2]))
            ):
                self._release(message.data[1], message.at_s)
            return self.ears.midi(message.source, message.data, message.at_s)
        self._from(message.event.source)
        if isinstance(message, AudioStart):
            self._strike(message.event.onset_s, message.event.velocity, message.event.pitch)
        else:
            self._release(message.event.note.pitch, message.event.note.end_s)
        return self.ears.note(message.event, now_s)

    def lost(self, source: str, now_s: float) -> list[Heard]:
        self._source = source
        for pitch in [pitch for held_by, pitch in self._held if held_by == source]:
            self._release(pitch, now_s)
        return self.ears.lost(source, now_s)

    def _from(self, source: str) -> None:
        self._source, self._drumming = source, False
        if source not in self.sources:
            self.sources.append(source)

    def _strike(self, onset_s: float, velocity: int, pitch: int) -> None:
        """The ears call this for every note that is no echo of ours."""
        self._struck(onset_s, velocity, pitch)
        if not self._drumming:  # A drum's number is no pitch.
            self._release(pitch, onset_s)
            self._held[self._source, pitch] = onset_s, velocity

    def _release(self, pitch: int, at_s: float) -> None:
        if held := self._held.pop((self._source, pitch), None):
            self._recorder.note("human", Note(held[0], at_s - held[0], pitch, held[1]))
