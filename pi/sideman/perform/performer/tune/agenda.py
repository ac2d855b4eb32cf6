"""Things to do a little before a beat, wherever the tempo has put that beat by then."""

from collections.abc import Callable
from math import inf

from sideman.music.tempo import TempoMap

Job = Callable[[float], None]  # Is given the time.


class Agenda:
    def __init__(self, tempo: TempoMap) -> None:
        self._tempo = tempo
        self._jobs: list[tuple[float, float, Job]] = []
        self.due_s = inf

    def before(self, beat: float, lead_s: float, job: Job) -> None:
        self._jobs.append((beat, lead_s, job))
        self.retime()

    def retime(self) -> None:
        self._jobs.sort(key=self._due_s)
        self.due_s = self._due_s(self._jobs[0]) if self._jobs else inf

    def step(self, now_s: float) -> None:
        while self.due_s <= now_s:
            self._jobs.pop(0)[2](now_s)
            self.retime()

    def _due_s(self, entry: tuple[float, float, Job]) -> float:
        return self._tempo.seconds_at(entry[0]) - entry[1]
