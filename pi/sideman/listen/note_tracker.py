"""Finds the notes in a stream of pitch frames, never looking ahead."""

from cmath import phase, rect
from collections import deque
from dataclasses import dataclass
from math import inf, tau
from statistics import fmean, median

from sideman.listen.attacks import Attacks
from sideman.listen.levels import Levels
from sideman.listen.pitch import Frame
from sideman.listen.spectra import HOP_S
from sideman.music.heard_events import NoteEnd, NoteStart
from sideman.music.notes import Note

CLEAR_TO_START, CLEAR_TO_HOLD = 0.31, 0.18
SWELLING_DB = 4.5  # In two frames. The noise of an attack can pass for another note.
FADED_DB = 30.0
SILENT_S, LOST_S = 0.05, 0.36  # A note ends after this long with no pitch, or with none that settles.

# Over our own sound, it takes more to believe that a human has come in than that they are going on.
CLEAR_TO_ENTER, SUPPORT_TO_ENTER, FULL_SUPPORT_TO_ENTER = 0.42, 0.1, 0.06
SUPPORT_TO_START, SUPPORT_TO_HOLD = 0.04, 0.005
STILL_PLAYING_S = 0.45  # Over by the time that an answer begins.
MASKED_DB = 15.0  # A note that keeps this near its peak goes on, even when ours hide its harmonics.

# A clean pitch is believed at once. A scoop or a wide vibrato has to go on for longer, up to a whole cycle.
SPANS = (3, 4, 6, 8, 11, 14, 18)
ALLOWED_WAVER_SEMITONES = (0.25, 0.3, 0.39, 0.48, 0.75, 1.12, 1.77)
OFF_KEY_WEIGHT = 0.7
FEWEST_FRAMES, PATIENT_FRAMES = 3, 5
PATIENCE = 0.17  # The share of the usual time between notes that may be spent on making sure.
PACE_WEIGHT, SLOWEST_PACE_S = 0.4, 0.6
OVERTONE_FRAMES, OVERTONE_INTERVALS = 9, (12, 19, 24)

LEAP_SEMITONES = 1.5
NEW_NOTE_SEMITONES, SAME_NOTE_SEMITONES, DRIFT_SEMITONES = 0.65, 0.4, 0.85
DRIFT_S = 0.07  # How long ago a slow slide is taken to have become a new note.
CENTRE_FRAMES = 45
RETURN_FRAMES = 6  # The next note's vibrato may swing back to this one for a moment.
TUNING_WEIGHT, CONCERT_PITCH_WEIGHT = 0.002, 0.05

Events = list[NoteStart | NoteEnd]


@dataclass(slots=True)
class _Sounding:
    start: NoteStart
    first_centre: float
    centre: float
    peak_db: float
    last_s: float
    frames: int = FEWEST_FRAMES
    near_frames: int = 0

    def is_near(self, pitch: float) -> bool:
        return abs(pitch - self.centre) < NEW_NOTE_SEMITONES


class NoteTracker:
    def __init__(self, source: str) -> None:
        self._source = source
        self._levels, self._attacks = Levels(), Attacks()
        self._sounding: _Sounding | None = None
        self._run: deque[Frame] = deque(maxlen=SPANS[-1] + FEWEST_FRAMES)  # Frames that may become the next note.
        self._tuning = 0j  # The mean of the pitches, on a circle one semitone round.
        self._pace_s = SLOWEST_PACE_S / 2
        self._last_onset_s = self._surely_human_s = self._free_from_s = -inf

    def hear(self, frame: Frame) -> Events:
        note = self._sounding
        self._attacks.hear(frame)
        if not self._levels.hear(frame, note.start.onset_s if note else None) or not self._has_pitch(frame):
            self._run.clear()
            return self.finish() if note and frame.at_s - note.last_s > SILENT_S + HOP_S / 2 else []
        if self._run and abs(frame.pitch - self._run[-1].pitch) > LEAP_SEMITONES:
            self._run.clear()
        if note:
            note.near_frames = note.near_frames + 1 if note.is_near(frame.pitch) else 0
            if note.near_frames >= (RETURN_FRAMES if self._run else 1):
                self._run.clear()
                return self._hold(note, frame)
        self._run.append(frame)
        if (pitch := self._settled()) is not None:
            return self._start(self._run[0].at_s, pitch, frame)
        return self.finish() if note and frame.at_s - note.last_s > LOST_S + HOP_S / 2 else []

    def finish(self, by_s: float = inf) -> Events:
        """End the note that is sounding."""
        if not (note := self._sounding):
            return []
        start, self._sounding = note.start, None
        self._free_from_s = max(min(note.last_s + HOP_S, by_s), start.onset_s + HOP_S)
        velocity = self._levels.velocity(note.peak_db)
        ended = Note(start.onset_s, self._free_from_s - start.onset_s, start.pitch, velocity)
        self._levels.note_ended(note.peak_db, ended.duration_s)
        return [NoteEnd(self._source, ended)]

    def _has_pitch(self, frame: Frame) -> bool:
        note = self._sounding
        under_db = note.peak_db - frame.level_db if note else inf
        if note and note.is_near(frame.pitch) and under_db > FADED_DB:
            return False
        return frame.clarity > CLEAR_TO_HOLD and (frame.support > SUPPORT_TO_HOLD or under_db < MASKED_DB)

    def _in_tune(self, pitch: float) -> float:
        return pitch - phase(self._tuning + CONCERT_PITCH_WEIGHT) / tau

    def _settled(self) -> float | None:
        """The run's pitch, once it is steady enough for its length to be a new note."""
        note, run = self._sounding, list(self._run)
        needed = min(max(PATIENCE * self._pace_s / HOP_S, FEWEST_FRAMES), PATIENT_FRAMES)
        if note and round(abs(run[-1].pitch - note.centre)) in OVERTONE_INTERVALS:
            needed = OVERTONE_FRAMES
        if len(run) < needed or run[-1].level_db - run[-3].level_db > SWELLING_DB:
            return None
        for span, allowed in zip(SPANS[::-1], ALLOWED_WAVER_SEMITONES[::-1], strict=True):
            if not needed - 2 < span <= len(run):
                continue
            pitches = [frame.pitch for frame in run[-span:]]
            pitch = fmean(pitches)
            off_key = abs((self._in_tune(pitch) + 0.5) % 1 - 0.5)
            steady = max(pitches) - min(pitches) + OFF_KEY_WEIGHT * off_key < allowed
            if steady and not (note and note.is_near(pitch)) and self._is_played(run[-span:]):
                return pitch
        return None

    def _is_played(self, frames: list[Frame]) -> bool:
        """Whether these frames are a human's note, and neither noise nor our own."""
        usual = Frame(*map(median, zip(*frames, strict=True)))
        if usual.support >= 1 or usual.at_s - self._surely_human_s < STILL_PLAYING_S:
            return usual.clarity > CLEAR_TO_START and usual.support > SUPPORT_TO_START
        supported = usual.support > SUPPORT_TO_ENTER and usual.full_support > FULL_SUPPORT_TO_ENTER
        return usual.clarity > CLEAR_TO_ENTER and supported

    def _hold(self, note: _Sounding, frame: Frame) -> Events:
        note.frames += 1
        note.centre += (frame.pitch - note.centre) / min(note.frames, CENTRE_FRAMES)
        note.peak_db, note.last_s = max(note.peak_db, frame.level_db), frame.at_s
        self._tuning += TUNING_WEIGHT * (rect(1, tau * note.centre) - self._tuning)
        if frame.full_support > FULL_SUPPORT_TO_ENTER:
            self._surely_human_s = frame.at_s
        again_s = self._attacks.struck_again(note.start.onset_s, note.peak_db)
        if again_s and frame.support > SUPPORT_TO_START and abs(frame.pitch - note.centre) < SAME_NOTE_SEMITONES:
            return self._start(again_s, note.centre, frame)
        if abs(note.centre - note.first_centre) > DRIFT_SEMITONES:
            return self._start(frame.at_s - DRIFT_S, frame.pitch, frame)
        return []

    def _start(self, onset_s: float, pitch: float, frame: Frame) -> Events:
        heard = self.finish(onset_s)
        onset_s = max(onset_s, self._free_from_s)
        self._pace_s += PACE_WEIGHT * (min(onset_s - self._last_onset_s, SLOWEST_PACE_S) - self._pace_s)
        self._last_onset_s = onset_s
        start = NoteStart(self._source, onset_s, round(self._in_tune(pitch)), self._levels.velocity(frame.level_db))
        self._sounding = _Sounding(start, pitch, pitch, frame.level_db, frame.at_s)
        self._run.clear()
        return [*heard, start]
