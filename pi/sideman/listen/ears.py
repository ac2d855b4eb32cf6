"""Every input's notes, chords and phrases, as they happen."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from math import inf

from sideman.listen.echoes import Echoes
from sideman.listen.melody import Melody
from sideman.listen.phrase_ends import PhraseCutter
from sideman.music.heard_events import Heard, NoteEnd, NoteStart, PhraseEnd
from sideman.music.midi_bytes import (
    ALL_NOTES_OFF,
    ALL_SOUND_OFF,
    CONTROL,
    NOTE_OFF,
    NOTE_ON,
    SUSTAIN,
    SWITCH_DOWN,
    on_drums,
)
from sideman.music.notes import Note


@dataclass(slots=True)
class _Player:
    melody: Melody
    phrases: PhraseCutter
    echoed: list[tuple[int, int]] = field(default_factory=list)
    by_microphone: NoteStart | None = None

    @property
    def due_s(self) -> float:
        # A key that is down but not yet judged may carry the phrase on.
        return self.melody.due_s if self.melody.deciding else min(self.melody.due_s, self.phrases.due_s)

    def cut(self, events: list[Heard], now_s: float) -> list[Heard]:
        for event in events:
            if isinstance(event, NoteStart):
                self.phrases.start(event.onset_s)
            elif isinstance(event, NoteEnd):
                self.phrases.end(event.note, now_s)
        return events

    def tick(self, now_s: float) -> list[Heard]:
        heard: list[Heard] = []
        while (due_s := self.due_s) <= now_s:
            heard += (
                self.cut(self.melody.tick(due_s), due_s) if due_s == self.melody.due_s else self.phrases.tick(due_s)
            )
        return heard


class Ears:
    """`on_strike(onset_s, velocity, pitch)` is told of every key and drum that a human strikes, melody or not."""

    def __init__(self, on_strike: Callable[[float, int, int], object] | None = None) -> None:
        self._on_strike = on_strike
        self._players: dict[str, _Player] = {}
        self._echoes = Echoes()
        self.due_s = inf

    def midi(self, source: str, data: bytes, at_s: float) -> list[Heard]:
        if len(data) != 3 or data[0] & 0xF0 not in (NOTE_OFF, NOTE_ON, CONTROL):
            return []
        player = self._player(source)
        heard = player.tick(at_s)
        heard += player.cut(self._keyboard(source, player, data, at_s), at_s)
        return self._told(heard)

    def note(self, event: NoteStart | NoteEnd, now_s: float) -> list[Heard]:
        """Pass on what an AudioEar heard, and cut it into phrases."""
        player = self._player(event.source)
        player.by_microphone = event if isinstance(event, NoteStart) else None
        heard = player.tick(min(event.onset_s, now_s)) if isinstance(event, NoteStart) else []
        return self._told(heard + player.cut([event], now_s))

    def sent(self, data: bytes, at_s: float) -> None:
        """Say what went to the synth, so that it is not taken for the human if it comes back."""
        if data[0] & 0xF0 == NOTE_ON and data[2]:
            self._echoes.sent(data[0] & 0x0F, data[1], data[2], at_s)

    def lost(self, source: str, now_s: float) -> list[Heard]:
        """The input has gone: end its notes. Its phrase ends after the usual wait."""
        player = self._player(source)
        player.echoed.clear()
        if start := player.by_microphone:
            note = Note(start.onset_s, now_s - start.onset_s, start.pitch, start.velocity)
            return self.note(NoteEnd(source, note), now_s)
        return self._told(player.tick(now_s) + player.cut(player.melody.release_all(now_s), now_s))

    def tick(self, now_s: float) -> list[Heard]:
        if now_s < self.due_s:
            return []
        return self._told([event for player in self._players.values() for event in player.tick(now_s)])

    def until(self, end_s: float) -> Iterator[tuple[float, Heard]]:
        """Let time pass with no input, and give each event with its moment."""
        while (due_s := self.due_s) <= end_s and due_s < inf:
            for event in self.tick(due_s):
                yield due_s, event

    def _player(self, source: str) -> _Player:
        if source not in self._players:
            self._players[source] = _Player(Melody(source), PhraseCutter(source))
        return self._players[source]

    def _told(self, heard: list[Heard]) -> list[Heard]:
        self.due_s = min(player.due_s for player in self._players.values())
        return heard

    def _keyboard(self, source: str, player: _Player, data: bytes, at_s: float) -> list[Heard]:
        kind, channel, number, value = data[0] & 0xF0, data[0] & 0x0F, data[1], data[2]
        if kind == CONTROL:
            if number == SUSTAIN:
                return player.melody.pedal(value >= SWITCH_DOWN, at_s)
            if number in (ALL_SOUND_OFF, ALL_NOTES_OFF):
                player.echoed = [key for key in player.echoed if key[0] != channel]
                return player.melody.release_all(at_s)
            return []
        if kind == NOTE_OFF or value == 0:
            if (channel, number) in player.echoed:
                player.echoed.remove((channel, number))
                return []
            return [] if on_drums(data[0]) else player.melody.release(number, at_s)
        if self._echoes.is_echo(source, channel, number, value, at_s):
            if not on_drums(data[0]):
                player.echoed.append((channel, number))
            return []
        if self._on_strike:
            self._on_strike(at_s, value, number)
        return [] if on_drums(data[0]) else player.melody.press(number, value, at_s)


def hear_messages(messages: Iterable[tuple[float, bytes]], source: str = "file") -> Iterator[tuple[float, Heard]]:
    """Run the live listener over timed MIDI messages: each event, with the moment at which it was known."""
    ears, at_s = Ears(), 0.0
    for at_s, data in messages:
        yield from ears.until(at_s)
        yield from ((at_s, event) for event in ears.midi(source, data, at_s))
    yield from ((at_s, event) for event in ears.lost(source, at_s))
    yield from ears.until(inf)


def as_messages(notes: Iterable[Note]) -> list[tuple[float, bytes]]:
    messages = []
    for note in notes:
        messages.append((note.onset_s, bytes((NOTE_ON, note.pitch, max(note.velocity, 1)))))
        # A hair early, so that rounding cannot put a release after the next press of the same key.
        messages.append((note.onset_s + max(note.duration_s - 1e-9, 1e-9), bytes((NOTE_OFF, note.pitch, 0))))
    return sorted(messages)


def phrases_in(playing: Iterable[Note | tuple[float, bytes]]) -> list[tuple[Note, ...]]:
    """The melody of some playing, given as notes or as timed MIDI messages, phrase by phrase."""
    items = list(playing)
    messages = [item for item in items if not isinstance(item, Note)]
    messages += as_messages(item for item in items if isinstance(item, Note))
    phrases: list[list[Note]] = [[]]
    for _, event in hear_messages(messages):  # A PhraseEnd holds only the last notes of a very long phrase.
        if isinstance(event, NoteEnd):
            phrases[-1].append(event.note)
        elif isinstance(event, PhraseEnd):
            phrases.append([])
    return [tuple(notes) for notes in phrases if notes]
