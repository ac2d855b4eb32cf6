"""Picks the melody line out of an instrument's keys, note by note as they are played."""

from dataclasses import dataclass
from math import inf

from sideman.listen.midi_instrument import GATHER_S, PlayedKey
from sideman.listen.voicing import Voicing
from sideman.music.heard_events import ChordStruck, Heard, NoteEnd, NoteStart
from sideman.music.notes import OCTAVE, Note

CHORD_SPREAD_S = 0.06
CHORD_KEYS = 3
LEGATO_S = 0.12  # A finger may stay this long on the note before.
TWO_VOICES_S = 0.25  # Keys that are down together for longer than this are not one line.
TEXTURE_MEMORY_S = 4.0
PEDALLED_S = 1.0  # The pedal carries a note until this long after its onset, so a resting foot holds up no answer.
FADED_S = 2.0  # A key that has been down for longer may be stuck, and hides no other.
STUCK_S = 12.0
SHORTEST_S = 0.001


@dataclass(slots=True)
class _Sounding:
    key: PlayedKey
    ends_s: float


class Melody:
    """One source's keys in, one line out. Call `tick` up to the time of a key before telling of it."""

    def __init__(self, source: str, voicing: Voicing | None = None) -> None:
        self._source = source
        self._voicing = voicing or Voicing()
        self._held: dict[int, PlayedKey] = {}
        self._gathered: list[PlayedKey] = []
        self._chord: list[PlayedKey] = []
        self._passed_over: PlayedKey | None = None
        self._sounding: _Sounding | None = None
        self._two_voices_s = -inf

    @property
    def due_s(self) -> float:
        return min(
            self._gathered[0].onset_s + GATHER_S if self._gathered else inf,
            self._chord[0].onset_s + CHORD_SPREAD_S if len(self._chord) >= CHORD_KEYS else inf,
            self._sounding.ends_s if self._sounding else inf,
        )

    @property
    def deciding(self) -> bool:
        return bool(self._gathered)

    def press(self, key: PlayedKey) -> None:
        self._held[key.pitch] = key
        self._gathered.append(key)
        self._chord = [other for other in self._chord if key.onset_s - other.onset_s < CHORD_SPREAD_S] + [key]

    def release(self, key: PlayedKey, pedalled: bool) -> list[Heard]:
        at_s = key.end_s
        heard = self._decide(at_s) if key in self._gathered else []
        self._notice_texture(at_s)
        del self._held[key.pitch]
        if at_s - key.onset_s < GATHER_S and key in self._chord:
            self._chord.remove(key)
        if not self._sounding or self._sounding.key is not key:
            return heard
        late = self._passed_over
        if late and late.onset_s - key.onset_s >= 0 and at_s - late.onset_s <= LEGATO_S and late.pitch in self._held:
            heard += self._sing(late) if self._is_melody(late, [], at_s) else []
        if self._sounding.key is key:
            self._sounding.ends_s = max(at_s, key.onset_s + PEDALLED_S) if pedalled else at_s
        return heard + self.tick(at_s)

    def lift_pedal(self, channels: tuple[int, ...], at_s: float) -> list[Heard]:
        key = self._sounding.key if self._sounding else None
        return self._end(at_s) if key and key.channel in channels and key.pitch not in self._held else []

    def tick(self, now_s: float) -> list[Heard]:
        heard: list[Heard] = []
        while (due_s := self.due_s) <= now_s:
            if self._sounding and self._sounding.ends_s == due_s:
                heard += self._end(due_s)
            elif self._gathered and self._gathered[0].onset_s + GATHER_S == due_s:
                heard += self._decide(due_s)
            else:
                pitches = tuple(sorted(key.pitch for key in self._chord))
                heard.append(ChordStruck(self._source, self._chord[0].onset_s, pitches))
                self._chord = []
        return heard

    def _notice_texture(self, now_s: float) -> None:
        if len(self._held) < 2:
            return
        onsets = sorted(key.onset_s for key in self._ringing(now_s))
        if len(onsets) > 1 and now_s - onsets[1] > TWO_VOICES_S:
            self._two_voices_s = now_s

    def _ringing(self, now_s: float) -> list[PlayedKey]:
        return [key for key in self._held.values() if now_s - key.onset_s < FADED_S]

    def _decide(self, now_s: float) -> list[Heard]:
        *under, top = sorted(self._gathered, key=lambda key: key.pitch)
        self._notice_texture(now_s)
        if len(under) + 1 >= CHORD_KEYS or (under and top.pitch - under[0].pitch >= OCTAVE):
            self._two_voices_s = now_s
        sung = self._is_melody(top, under, now_s)
        self._gathered, self._passed_over = [], top
        self._voicing.topped(top)
        for key in under if sung else (*under, top):
            self._voicing.accompanies(key)
        return self._sing(top) if sung else []

    def _is_melody(self, key: PlayedKey, under: list[PlayedKey], now_s: float) -> bool:
        held = [other for other in self._ringing(now_s) if other is not key and other not in under]
        if now_s - self._two_voices_s > TEXTURE_MEMORY_S:
            return all(other.pitch - key.pitch <= OCTAVE for other in held)
        return self._voicing.odds(key, under, held) > 0

    def _sing(self, key: PlayedKey) -> list[Heard]:
        self._voicing.sings(key)
        heard, self._passed_over = self._end(key.onset_s), None
        self._sounding = _Sounding(key, key.onset_s + STUCK_S)
        return [*heard, NoteStart(self._source, key.onset_s, key.pitch, key.velocity)]

    def _end(self, at_s: float) -> list[Heard]:
        if not self._sounding:
            return []
        key, self._sounding = self._sounding.key, None
        return [NoteEnd(self._source, Note(key.onset_s, max(at_s - key.onset_s, SHORTEST_S), key.pitch, key.velocity))]
