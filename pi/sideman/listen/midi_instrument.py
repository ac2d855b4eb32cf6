"""Turns one instrument's MIDI messages into the notes that it plays: keyboard, drums, wind, guitar or MPE."""

from collections import deque
from dataclasses import dataclass
from math import copysign, inf
from typing import NamedTuple

from sideman.listen.midi_channels import MidiChannels
from sideman.music import midi_bytes as midi
from sideman.music.notes import Note

GATHER_S = 0.03  # The keys of a chord land within about this, and a blip between two fingerings is over.
BLOWN_BLIP_S = 0.04
SLUR_S = 0.006  # Between one fingering's release and the next one's start.
BREATH_STEP, BREATH_STEP_S = 0.06, 0.06  # Loudness is not known while the breath moves by this share, this often...
LONGEST_ATTACK_S = 0.12  # ...but no note waits longer than this.
ARRIVED_SEMITONES, ONWARD_SEMITONES = 0.35, 0.1
ARRIVED_S = 0.08  # A bend that goes no further for this long is at a new note. Vibrato turns back sooner.


@dataclass(slots=True, eq=False)
class PlayedKey:
    """A note while it is played. Its velocity follows the breath up until it ends."""

    onset_s: float
    pitch: int
    velocity: int
    channel: int  # From 0.
    drum: bool = False
    known_s: float = -inf  # When it can be told.
    end_s: float = inf
    bent: int = 0  # The semitones of its pitch that are bend.

    @property
    def note(self) -> Note:
        return Note(self.onset_s, self.end_s - self.onset_s, self.pitch, self.velocity)


class KeyDown(NamedTuple):
    at_s: float
    key: PlayedKey


class KeyUp(NamedTuple):
    at_s: float
    key: PlayedKey
    pedalled: bool


class PedalUp(NamedTuple):
    at_s: float
    channels: tuple[int, ...]


Gesture = KeyDown | KeyUp | PedalUp


class _Arrival(NamedTuple):
    """A bend that is near another semitone."""

    due_s: float
    onset_s: float
    furthest: float


class MidiInstrument:
    """`hear` takes messages in time order, and `take` gives gestures once they are sure. A pitch is down only once."""

    def __init__(self) -> None:
        self.channels = MidiChannels()
        self._held: dict[tuple[int, int], PlayedKey] = {}  # By channel and note number. A layered key is here twice.
        self._sounding: dict[int, PlayedKey] = {}  # By pitch.
        self._arrivals: dict[PlayedKey, _Arrival] = {}
        self._waiting: deque[Gesture] = deque()
        self._last_onset_s = -inf

    @property
    def due_s(self) -> float:
        due_s = min(arrival.due_s for arrival in self._arrivals.values()) if self._arrivals else inf
        if not self._waiting:
            return due_s
        first = self._waiting[0]
        return min(due_s, first.key.known_s if isinstance(first, KeyDown) else first.at_s)

    @property
    def undecided_s(self) -> float:
        """The time of the first gesture that is still held back."""
        return self._waiting[0].at_s if self._waiting else inf

    def hear(self, data: bytes, at_s: float) -> None:
        kind, channel = data[0] & 0xF0, data[0] & 0x0F
        if kind == midi.NOTE_ON and data[2]:
            self._press(channel, data[1], data[2], at_s)
        elif kind in (midi.NOTE_ON, midi.NOTE_OFF):
            self._release(channel, data[1], at_s)
        elif kind == midi.CONTROL and data[1] in (midi.ALL_SOUND_OFF, midi.ALL_NOTES_OFF):
            self._silence(at_s, self._governed_by(channel))
        else:
            state = self.channels.each[channel]
            pedal, breath = state.pedal, state.breath(at_s)
            self.channels.set(data, at_s)
            if pedal and not state.pedal:
                self._waiting.append(PedalUp(at_s, self._governed_by(channel)))
            elif kind == midi.BEND:
                for key in self._sounding.values():
                    self._bend(key, at_s)
            elif (blown := state.breath(at_s)) and blown != breath:
                self._blow(channel, blown, abs(blown - (breath or 0)), at_s)

    def unplug(self, at_s: float) -> None:
        """End every note, and hold nothing back."""
        self._silence(at_s, tuple(range(16)))
        for gesture in self._waiting:
            if isinstance(gesture, KeyDown):
                gesture.key.known_s = at_s
        self.channels = MidiChannels()

    def take(self, now_s: float) -> list[Gesture]:
        if self._arrivals:
            for key in [key for key, arrival in self._arrivals.items() if arrival.due_s <= now_s]:
                self._arrive(key)
        sure: list[Gesture] = []
        chord_s = -inf
        while self._waiting:
            first = self._waiting[0]
            if isinstance(first, KeyDown) and not (key := first.key).drum:
                in_chord = key.onset_s < chord_s and self.channels.each[key.channel].breath(key.onset_s) is None
                if key.known_s > now_s and not in_chord:
                    break
                if self._is_blip(key):
                    self._waiting = deque(one for one in self._waiting if one[1] is not key)
                    continue
                chord_s = chord_s if in_chord else key.onset_s + GATHER_S
            sure.append(self._waiting.popleft())
        return sure

    def _silence(self, at_s: float, channels: tuple[int, ...]) -> None:
        for channel in channels:
            self.channels.each[channel].pedal = False
        for channel, number in [held for held in self._held if held[0] in channels]:
            self._release(channel, number, at_s)
        self._waiting.append(PedalUp(at_s, channels))

    def _governed_by(self, channel: int) -> tuple[int, ...]:
        return channel, *(member for member, master in self.channels.masters.items() if master == channel)

    def _press(self, channel: int, number: int, velocity: int, at_s: float) -> None:
        self.channels.note_on(channel, at_s)
        if self.channels.is_drums(channel):
            self._waiting.append(KeyDown(at_s, PlayedKey(at_s, number, velocity, channel, drum=True, known_s=at_s)))
            return
        bent, breath = round(self.channels.bend_semitones(channel)), self.channels.each[channel].breath(at_s)
        pitch = min(max(number + bent, 0), 127)
        if (layer := self._sounding.get(pitch)) and at_s - layer.onset_s < GATHER_S:
            self._held[channel, number] = layer  # A layered sound sends each key on two channels.
            return
        self._release(channel, number, at_s)
        wait_s = ARRIVED_S if bent else GATHER_S if breath is None else BLOWN_BLIP_S
        key = PlayedKey(at_s, pitch, breath or velocity, channel, known_s=at_s + wait_s, bent=bent)
        self._begin(key)
        self._held[channel, number] = key

    def _begin(self, key: PlayedKey) -> None:
        if before := self._sounding.get(key.pitch):
            self._end(before, key.onset_s)
        self._sounding[key.pitch], self._last_onset_s = key, key.onset_s
        self._waiting.append(KeyDown(key.onset_s, key))

    def _release(self, channel: int, number: int, at_s: float) -> None:
        key = self._held.pop((channel, number), None)
        if key and key.end_s == inf and key not in self._held.values():
            self._end(key, at_s)

    def _end(self, key: PlayedKey, at_s: float) -> None:
        key.end_s = max(at_s, key.onset_s)
        del self._sounding[key.pitch]
        self._arrivals.pop(key, None)
        self._waiting.append(KeyUp(key.end_s, key, self.channels.is_pedalled(key.channel)))

    def _is_blip(self, key: PlayedKey) -> bool:
        blown = self.channels.each[key.channel].breath(key.onset_s) is not None
        return key.end_s - key.onset_s < (BLOWN_BLIP_S if blown else GATHER_S) and any(
            isinstance(one, KeyDown)
            and one.key.channel == key.channel
            and one.at_s > key.onset_s
            and abs(one.at_s - key.end_s) < SLUR_S
            for one in self._waiting
        )

    def _blow(self, channel: int, breath: int, step: int, at_s: float) -> None:
        for key in self._sounding.values():
            if key.channel != channel:
                continue
            key.velocity = breath if at_s - key.onset_s < GATHER_S else max(key.velocity, breath)
            if at_s < key.known_s and step >= BREATH_STEP * breath:
                key.known_s = min(at_s + BREATH_STEP_S, key.onset_s + LONGEST_ATTACK_S)

    def _bend(self, key: PlayedKey, at_s: float) -> None:
        away = self.channels.bend_semitones(key.channel) - key.bent
        arrival = self._arrivals.pop(key, None)
        if arrival and round(away) == round(arrival.furthest):
            onward = (away - arrival.furthest) * copysign(1, away) > ONWARD_SEMITONES
            self._arrivals[key] = _Arrival(at_s + ARRIVED_S, arrival.onset_s, away) if onward else arrival
        elif round(away) and abs(away - round(away)) < ARRIVED_SEMITONES:
            self._arrivals[key] = _Arrival(at_s + ARRIVED_S, at_s, away)
        if key.bent and key in self._arrivals and at_s < key.known_s:  # A scoop is part of the note that it leads to.
            key.known_s = at_s + ARRIVED_S

    def _arrive(self, key: PlayedKey) -> None:
        if not (arrival := self._arrivals.pop(key, None)):
            return
        step = round(arrival.furthest)
        pitch = min(max(key.pitch + step, 0), 127)
        if KeyDown(key.onset_s, key) in self._waiting and pitch not in self._sounding:
            self._sounding[pitch] = self._sounding.pop(key.pitch)
            key.pitch, key.bent = pitch, key.bent + step
            return
        onset_s = max(arrival.onset_s, self._last_onset_s)
        new = PlayedKey(onset_s, pitch, key.velocity, key.channel, known_s=arrival.due_s, bent=key.bent + step)
        self._end(key, onset_s)
        self._begin(new)
        self._held = {place: new if held is key else held for place, held in self._held.items()}
