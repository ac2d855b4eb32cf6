"""What the band makes of the human's playing: how hard, how fast and where, its gaps, and a figure that is repeated."""

from collections import deque
from dataclasses import dataclass
from math import exp, inf, sqrt, tanh

from sideman.music.heard_events import Heard, NoteEnd, NoteStart
from sideman.music.tempo import TempoMap

# Until a player is known, they are taken for one who has played at this velocity, give or take, for so long.
USUAL_VELOCITY, USUAL_SPREAD, BENEFIT_OF_DOUBT_S = 80.0, 20.0, 8.0
NARROWEST_SPREAD = 13.0  # So that an even touch is not taken for great contrasts.
ABSOLUTE = 0.15  # So much of "usual" never adapts: a whole tune played softly is soft.
RECENT_S, USUAL_S = 1.5, 180.0
LONGEST_NOTE_S = 1.0  # For weighing notes by their time.
LOUDNESS, DENSITY, HEIGHT = 0.42, 0.12, 0.05  # What each can add to the energy.
USUAL_NOTES_PER_S = 3.5
GAP_BEATS, GAP_S = 0.3, 0.12  # A shorter silence is only the end of a note.
STUCK_S = 8.0
REMEMBERED_NOTES = 128
FIGURE_BEATS, FIGURE_NOTES = 0.17, 2  # How exactly a figure must come again, and its fewest notes.
BUSIEST_FIGURE, LONGEST_FIGURE = 1.5, 6  # Notes a beat, and in all. More are a running line.


@dataclass(slots=True)
class Average:
    """A mean and spread in which each value counts by its seconds, and fades as later ones come."""

    memory_s: float
    mean: float = 0.0
    variance: float = 0.0
    seconds: float = 0.0

    def add(self, value: float, seconds: float) -> None:
        self.seconds = self.seconds * exp(-seconds / self.memory_s) + seconds
        share, distance = seconds / self.seconds, value - self.mean
        self.mean += share * distance
        self.variance = (1 - share) * (self.variance + share * distance**2)


class PlayerLevel:
    """One player on one instrument: lately, against their usual."""

    def __init__(self) -> None:
        self._velocity, self._pitch = Average(RECENT_S), Average(RECENT_S)
        self._usual_velocity, self._usual_pitch = Average(USUAL_S), Average(USUAL_S)
        self._onset_s = -inf

    def add(self, onset_s: float, pitch: int, velocity: int) -> None:
        seconds, self._onset_s = min(max(onset_s - self._onset_s, 0.01), LONGEST_NOTE_S), onset_s
        for recent, usual, value in (
            (self._velocity, self._usual_velocity, velocity),
            (self._pitch, self._usual_pitch, pitch),
        ):
            recent.add(value, seconds)
            usual.add(recent.mean, seconds)

    @property
    def intensity(self) -> float:
        """From about -0.5 to 0.5."""
        usual = self._usual_velocity
        known = usual.seconds / (usual.seconds + BENEFIT_OF_DOUBT_S)
        centre = USUAL_VELOCITY + (1 - ABSOLUTE) * known * (usual.mean - USUAL_VELOCITY)
        spread = max(USUAL_SPREAD + known * (sqrt(usual.variance) - USUAL_SPREAD), NARROWEST_SPREAD)
        higher = (self._pitch.mean - self._usual_pitch.mean) / 8
        return LOUDNESS * tanh((self._velocity.mean - centre) / spread) + HEIGHT * tanh(higher)


class HumanLine:
    """Only the ears' melody comes here, and they have already taken out the band's own sound."""

    def __init__(self, tempo: TempoMap) -> None:
        self._tempo = tempo
        self._touches: dict[str, PlayerLevel] = {}
        self._sounding: dict[str, float] = {}
        self._notes: deque[NoteStart] = deque(maxlen=REMEMBERED_NOTES)
        self._ended_s = -inf
        self.phrase_notes = 0  # Since the last gap.

    @property
    def has_played(self) -> bool:
        return bool(self._notes)

    def hear(self, event: Heard) -> None:
        if isinstance(event, NoteStart):
            self.phrase_notes = 1 if self.in_gap(event.onset_s) else self.phrase_notes + 1
            self._sounding[event.source] = event.onset_s
            self._notes.append(event)
        elif isinstance(event, NoteEnd):
            note = event.note
            self._sounding.pop(event.source, None)
            self._ended_s = max(self._ended_s, note.end_s)
            self._touches.setdefault(event.source, PlayerLevel()).add(note.onset_s, note.pitch, note.velocity)

    def silent_s(self, now_s: float) -> float:
        return now_s - max([self._ended_s, *(min(onset_s + STUCK_S, now_s) for onset_s in self._sounding.values())])

    def in_gap(self, now_s: float) -> bool:
        return self.silent_s(now_s) >= max(GAP_S, GAP_BEATS * 60 / self._tempo.bpm_at(self._tempo.beat_at(now_s)))

    def energy(self, now_s: float) -> float:
        """From 0 to 1, of whoever played last."""
        touch = self._touches.get(self._notes[-1].source)
        notes_per_s = sum(note.onset_s > now_s - 2 * RECENT_S for note in self._notes) / (2 * RECENT_S)
        energy = 0.5 + (touch.intensity if touch else 0.0) + DENSITY * tanh(notes_per_s / USUAL_NOTES_PER_S - 1)
        return min(max(energy, 0.0), 1.0)

    def register(self) -> tuple[int, int]:
        """Where most of the last few notes lie."""
        pitches = sorted(note.pitch for note in list(self._notes)[-12:])
        return pitches[len(pitches) // 6], pitches[-1 - len(pitches) // 6]

    def onsets(self, start: float, end: float) -> list[float]:
        """The beats of the notes that began in this stretch."""
        start_s, end_s = self._tempo.seconds_at(start), self._tempo.seconds_at(end)
        return [self._tempo.beat_at(note.onset_s) for note in self._notes if start_s <= note.onset_s < end_s]

    def figure(self, now_s: float, periods: tuple[int, ...], start: float, end: float) -> list[float]:
        """Where a rhythm that has just been played twice running will fall between these beats, if it goes on."""
        now = self._tempo.beat_at(now_s) - FIGURE_BEATS
        for period in periods:
            again, first = self.onsets(now - period, now), self.onsets(now - 2 * period, now - period)
            if not FIGURE_NOTES <= len(again) == len(first) <= min(BUSIEST_FIGURE * period, LONGEST_FIGURE):
                continue
            spaces = [after - before for before, after in zip([first[-1], *again], again, strict=False)]
            repeated = all(abs(b - a - period) < FIGURE_BEATS for a, b in zip(first, again, strict=True))
            if repeated and max(spaces) - min(spaces) > 0.6:  # Even notes, swung or not, are no figure.
                return sorted(at for beat in again for n in (1, 2, 3) if start <= (at := beat + n * period) < end)
        return []
