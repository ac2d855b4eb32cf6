"""Keeps the band with the human under `--follow`, in the beat and in the form, and says when it is lost."""

from sideman.listen.bar_finder import BarFinder, MeaningAt
from sideman.listen.follow import STOPPED_BEATS, Follower
from sideman.music.notes import Note
from sideman.music.tempo import FASTEST_BPM, SLOWEST_BPM, TempoMap
from sideman.perform.performer.recorder import Recorder

LOST_BELOW, FOUND_ABOVE = 0.6, 0.8  # The follower's certainty...
PATIENCE_BEATS = 4  # ...for this long.
SHOWN_BEATS = 16
EPSILON = 1e-6


class Following:
    def __init__(self, tempo_bpm: float, tempo: TempoMap, meaning_at: MeaningAt, recorder: Recorder) -> None:
        self.said = ""  # For the terminal and the page.
        self._tempo, self._recorder = tempo, recorder
        self._follower, self._bar_finder = Follower(tempo_bpm), BarFinder(meaning_at)
        self._lost, self._doubted_beats, self._said_beat = False, 0, 0
        self._owed_beats = 0.0  # By which the human is ahead.
        self._resume_bpm: float | None = None  # Set while they are being made up.
        self._resumed_s = tempo.seconds_at(0)

    def struck(self, onset_s: float, velocity: int, pitch: int, drum: bool) -> None:
        if not self._resume_bpm:
            self._follower.hear(onset_s, velocity, pitch, self._tempo, drum)

    def played(self, note: Note) -> None:
        if not self._owed_beats and not self._resume_bpm and note.onset_s >= self._resumed_s:
            self._owed_beats = self._bar_finder.hear(note, self._tempo.beat_at(note.onset_s))

    def steer(self, tempo: TempoMap, beat: int) -> float | None:
        """The tempo to take from `beat` on, or None to keep it."""
        if self._owed_beats or self._resume_bpm:
            return self._make_up(beat)
        certainty = self._follower.certainty
        if self._follower.silent_beats(tempo.seconds_at(beat)) < STOPPED_BEATS:
            changed = certainty > FOUND_ABOVE if self._lost else certainty < LOST_BELOW
            self._doubted_beats = (self._doubted_beats + 1) * changed
        if self._doubted_beats == PATIENCE_BEATS and self._lost:
            self._say(beat, "beat", "Found the beat again.")
        elif self._doubted_beats == PATIENCE_BEATS:
            self._say(beat, "lost", "Lost the beat: holding the tempo.")
        elif beat - self._said_beat > SHOWN_BEATS and not self._lost:
            self.said = ""
        return self._follower.steer(tempo, beat)

    def _make_up(self, beat: int) -> float:
        """Half time or double time moves the band through the form and keeps it on the human's pulse."""
        if not self._resume_bpm:
            self._resume_bpm, beats = self._tempo.bpm_at(beat), round(self._owed_beats)
            way = f"{'caught up' if beats > 0 else 'waited'} {abs(beats)} beat{'s' * (abs(beats) > 1)}"
            self._say(beat, "bar", f"Found the bar again: {way}.", beats)
        usual_bpm = self._resume_bpm
        least, most = (
            1 - usual_bpm / bpm for bpm in (max(usual_bpm / 2, SLOWEST_BPM), min(2 * usual_bpm, FASTEST_BPM))
        )
        paid = min(max(self._owed_beats, least), most)
        self._owed_beats -= paid
        if abs(paid) < EPSILON:
            self._owed_beats, self._resume_bpm, self._resumed_s = 0.0, None, self._tempo.seconds_at(beat)
        return usual_bpm / (1 - paid)

    def _say(self, beat: int, state: str, text: str, beats: int = 0) -> None:
        self.said, self._said_beat, self._lost, self._doubted_beats = text, beat, state == "lost", 0
        self._recorder.event(self._tempo.seconds_at(beat), "follow", state=state, beats=beats, text=text)
