"""Keeps what the human played last, for Ludwig to compose from and for the sound check's meter."""

from collections import deque
from math import inf

from sideman.listen.ears import Ears
from sideman.music.heard_events import NoteEnd
from sideman.music.midi_bytes import NOTE_ON
from sideman.music.notes import Note
from sideman.perform.messages import AudioEnd, AudioStart, Input, MidiIn
from sideman.stage.sound_check import SoundCheck

INSPIRING_NOTES = 93


class Overheard:
    def __init__(self) -> None:
        self.melody: deque[Note] = deque(maxlen=INSPIRING_NOTES)
        self.last_note = -inf, 0, 0  # When it came, its pitch and its velocity.
        self._ears = Ears()

    def listen(self, messages: deque[Input], now_s: float, playing: bool, check: SoundCheck | None) -> None:
        """Empties `messages`. While a number is playing, its performer finds the melody instead."""
        heard = self._ears.tick(now_s)
        while messages:
            message = messages.popleft()
            if isinstance(message, AudioStart):
                self.last_note = now_s, message.event.pitch, message.event.velocity
            elif isinstance(message, MidiIn) and message.data[0] & 0xF0 == NOTE_ON and any(message.data[2:]):
                self.last_note = now_s, message.data[1], message.data[2]
            if check:
                check.hear(message)
            elif isinstance(message, MidiIn) and not playing:
                heard += self._ears.midi(message.source, message.data, message.at_s)
            elif isinstance(message, AudioStart | AudioEnd) and not playing:
                heard.append(message.event)
        self.melody += [event.note for event in heard if isinstance(event, NoteEnd)]
