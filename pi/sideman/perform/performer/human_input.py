"""Gives the human's MIDI and microphone notes to the ears, and remembers their latest melody."""

from collections import deque

from sideman.listen.ears import Ears, OnNote, OnStrike
from sideman.music.heard_events import Heard
from sideman.music.notes import Note
from sideman.perform.messages import AudioEnd, AudioStart, MidiIn

REMEMBERED_NOTES = 400


class HumanInput:
    def __init__(self, struck: OnStrike, played: OnNote) -> None:
        self.ears = Ears(struck, played)
        self.sources: list[str] = []
        self.melody: deque[Note] = deque(maxlen=REMEMBERED_NOTES)

    def hear(self, message: MidiIn | AudioStart | AudioEnd, now_s: float) -> list[Heard]:
        source = message.source if isinstance(message, MidiIn) else message.event.source
        if source not in self.sources:
            self.sources.append(source)
        if isinstance(message, MidiIn):
            return self.ears.midi(source, message.data, message.at_s)
        return self.ears.note(message.event, now_s)

    def lost(self, source: str, now_s: float) -> list[Heard]:
        return self.ears.lost(source, now_s)
