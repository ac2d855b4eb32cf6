"""Tells a player from the room's noise, and gives their notes velocities, whatever the microphone's gain."""

from math import ceil, inf

from sideman.listen.pitch import Frame
from sideman.listen.spectra import HOP_S, WINDOW_S

ABOVE_NOISE_DB = 8.0
UNDER_PLAYING_DB = 30.0
FIRST_NOISE_DB = -50.0  # A sound that is there from the start and louder than this is taken for playing...
HUM_BELOW_PITCH = 35.5  # ...unless it is as low as the mains.
NOISE_RISE_DB_PER_S = 3.0
PLAYING_FALL_DB_PER_S = 1.5
DRONE_S = 10.0  # A note that goes on for longer is part of the room.
FIRST_VELOCITY, VELOCITY_PER_DB = 85, 2.0
SOFTEST, LOUDEST = 15, 125
USUAL_LEVEL_S = 600.0  # Of playing. So slow that a soft chorus stays soft.
FIRST_FULL_FRAME = ceil(WINDOW_S / HOP_S)  # Earlier windows hold the silence before the stream.


class Levels:
    def __init__(self) -> None:
        self._noise_db, self._playing_db = FIRST_NOISE_DB, -inf
        self._frames = 0
        self._usual_db: float | None = None

    def hear(self, frame: Frame, note_onset_s: float | None) -> bool:
        """Whether this frame is loud enough to be the player."""
        self._frames += 1
        if self._frames == FIRST_FULL_FRAME and frame.pitch < HUM_BELOW_PITCH:
            self._noise_db = frame.level_db
        if self._frames >= FIRST_FULL_FRAME and frame.level_db < self._noise_db:
            self._noise_db = frame.level_db
        if note_onset_s is None or frame.at_s - note_onset_s > DRONE_S:
            self._noise_db += NOISE_RISE_DB_PER_S * HOP_S
        self._playing_db -= PLAYING_FALL_DB_PER_S * HOP_S
        if note_onset_s is not None and frame.level_db > self._playing_db:
            self._playing_db = frame.level_db
        return self._noise_db + ABOVE_NOISE_DB < frame.level_db > self._playing_db - UNDER_PLAYING_DB

    def velocity(self, level_db: float) -> int:
        above_db = 0.0 if self._usual_db is None else level_db - self._usual_db
        return min(max(round(FIRST_VELOCITY + VELOCITY_PER_DB * above_db), SOFTEST), LOUDEST)

    def note_ended(self, peak_db: float, duration_s: float) -> None:
        """The first note sets the scale. It then moves very slowly, or to make room for a note that is too loud."""
        usual_db = peak_db if self._usual_db is None else self._usual_db
        usual_db += (peak_db - usual_db) * duration_s / USUAL_LEVEL_S
        self._usual_db = max(usual_db, peak_db - (LOUDEST - FIRST_VELOCITY) / VELOCITY_PER_DB)
