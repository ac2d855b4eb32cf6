"""Ends a phrase after a silence that adapts to the mean and variance of the inter-onset times."""

from collections import deque
from math import inf, sqrt

from sideman.music.heard_events import Heard, Pause, PhraseEnd
from sideman.music.notes import Note

# Chosen on the Weimar Jazz Database (Jazzomat Research Project, ODbL 1.0): `python -m tests.benchmarks ears`.
BASE_WAIT_S = 0.345
PACE_SHARE = 0.5
OPENING_WAIT_S = 0.3  # A player who has only just begun is seldom done. It is shared out over the notes so far.
HELD_SHARE = 0.15  # A long note is often the last.
LONGEST_WAIT_S = 1.2
NOTICE_S = 0.25

USUAL_GAP_S, USUAL_SPREAD_S = 0.25, 0.1
LONGEST_GAP_S = 1.0  # One held note says little about the pace.
NEWEST_GAP_WEIGHT = 0.15
LONGEST_PHRASE_NOTES = 1000


class PhraseCutter:
    """Gathers one player's notes into phrases."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._notes: deque[Note] = deque(maxlen=LONGEST_PHRASE_NOTES)
        self._mean_s, self._variance = USUAL_GAP_S, USUAL_SPREAD_S**2
        self._pause_s = self._end_s = inf

    @property
    def due_s(self) -> float:
        return min(self._pause_s, self._end_s)

    def start(self, onset_s: float) -> None:
        self._pause_s = self._end_s = inf
        if not self._notes:
            self._mean_s, self._variance = USUAL_GAP_S, USUAL_SPREAD_S**2
            return
        surprise_s = min(onset_s - self._notes[-1].onset_s, LONGEST_GAP_S) - self._mean_s
        weight = max(1 / (len(self._notes) + 1), NEWEST_GAP_WEIGHT)
        self._mean_s += weight * surprise_s
        self._variance = (1 - weight) * (self._variance + weight * surprise_s**2)

    def end(self, note: Note, now_s: float) -> None:
        self._notes.append(note)
        wait_s = BASE_WAIT_S + PACE_SHARE * (self._mean_s + sqrt(self._variance))
        wait_s += OPENING_WAIT_S / len(self._notes) - HELD_SHARE * min(note.duration_s, LONGEST_GAP_S)
        # A microphone may be slow to notice a release, and the arms still need their notice.
        self._end_s = max(note.end_s + min(wait_s, LONGEST_WAIT_S), now_s + NOTICE_S)
        self._pause_s = self._end_s - NOTICE_S

    def tick(self, now_s: float) -> list[Heard]:
        heard: list[Heard] = []
        if self._pause_s <= now_s:
            heard.append(Pause(self._source, tuple(self._notes), self._end_s))
            self._pause_s = inf
        if self._end_s <= now_s:
            heard.append(PhraseEnd(self._source, tuple(self._notes), self._end_s))
            self._notes.clear()
            self._end_s = inf
        return heard
