"""Haile on the stand: carries out what it decides."""

from collections.abc import Iterable
from math import inf

from sideman.music.heard_events import Heard
from sideman.music.tempo import TempoMap
from sideman.perform.performer.outputs import ROBOT, Outputs
from sideman.perform.performer.recorder import Recorder
from sideman.perform.programme.programme import Jam, Programme
from sideman.players.actions import Action, Groove, Play, TakeBack
from sideman.players.haile.controls import turned_to
from sideman.players.haile.player import Haile
from sideman.players.thinking import Think


class RobotPlayer:
    def __init__(
        self,
        programme: Programme,
        jam: Jam,
        tempo: TempoMap,
        groove: Groove | None,
        outputs: Outputs,
        recorder: Recorder,
        think: Think,
    ) -> None:
        self._tempo, self._outputs, self._recorder = tempo, outputs, recorder
        self._part, body = (ROBOT, outputs.body) if programme.xylophone else ("soloist", None)
        self._inputs = len(jam.sources)
        self.turned = ""  # The setting that a key or knob last moved.
        self.gone = False  # It has left the number, and plays no more.
        seed = programme.random("haile").getrandbits(63)
        self.haile = Haile(jam.phrases, seed, body, groove, think, jam.mode, jam.preset, jam.sources, programme.start_s)
        for name, value in jam.settings.items():
            self.set(name, value, programme.start_s)

    @property
    def due_s(self) -> float:
        return inf if self.gone else self.haile.due_s

    def step(self, now_s: float) -> None:
        if self.due_s <= now_s:
            self._act(self.haile.tick(now_s), now_s)

    def hear(self, event: Heard, now_s: float) -> None:
        if not self.gone:
            self._act(self.haile.hear(event, now_s), now_s)

    def set(self, name: str, value: str, now_s: float) -> None:
        self._act(self.haile.set(name, value, now_s), now_s)

    def turn(self, name: str, position: float | None, now_s: float) -> None:
        self.turned = name
        self.set(name, turned_to(name, position, self.haile.settings()[name], self._inputs), now_s)

    def leave(self, now_s: float) -> None:
        """Play nothing more, whatever is owed."""
        if not self.gone and self.haile.busy_until_s > now_s:
            self._outputs.take_back(self._part, now_s)
        self.gone = True

    def finish(self, now_s: float) -> bool:
        """Start nothing more. Returns whether all that is owed has been played."""
        self.haile.finish()
        return now_s >= self.haile.busy_until_s

    def _act(self, actions: Iterable[Action], now_s: float) -> None:
        for action in actions:
            if isinstance(action, Play):
                self._outputs.play(self._part, map(self._tempo.in_beats, action.notes))
            elif isinstance(action, TakeBack):
                self._outputs.take_back(self._part, now_s)
            else:
                self._recorder.event(now_s, action.kind, **action.details)
