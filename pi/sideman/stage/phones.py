"""The night's side of the pages: does what phones ask, and tells them what is going on."""

from dataclasses import replace
from typing import Any

from sideman.errors import InputError
from sideman.music.chart import Chart
from sideman.requests.commands import Outcome
from sideman.stage.audience import Presses
from sideman.stage.messages import Ask, Choose, Edited, Pair, Reply, Scene, Sheet, Tally
from sideman.stage.night import Night
from sideman.stage.scene import scene
from sideman.stage.web_process import WebProcess

SCENE_EVERY_S = 0.04
UNTOLD = object()


class Phones:
    def __init__(self, night: Night, web: WebProcess) -> None:
        self._night, self._web = night, web
        self._presses = Presses()
        self._told: dict[str, Any] = {}
        self._chart: object = UNTOLD
        self._starts, self._pairings, self._scene_s = 0, 0, 0.0

    def step(self, now_s: float) -> None:
        if self._pairings != self._night.pairings:
            self._pairings = self._night.pairings
            self._web.tell(Pair())
        for request in self._web.requests(now_s):
            if isinstance(request, Tally):
                self._count(request)
            else:
                self._web.tell(Reply(self._obey(request)))
        if self._starts != self._web.starts:
            self._starts, self._told, self._chart = self._web.starts, {}, UNTOLD
        if now_s >= self._scene_s and self._web.caught_up:
            self._scene_s = now_s + SCENE_EVERY_S
            self._show(now_s)
        self._web.flush()

    def _obey(self, request: Ask | Choose | Edited) -> Outcome:
        night = self._night
        try:
            match request:
                case Ask(name, value):
                    return night.command(name, value)
                case Choose(inputs, synth, audio_out):
                    night.remember(inputs=inputs, synth=synth, audio_out=audio_out)
                case Edited(set_list):
                    night.use(set_list)
        except InputError as error:
            return Outcome("refused", str(error))
        return Outcome()

    def _count(self, tally: Tally) -> None:
        night, performer = self._night, self._night.live.performer
        if night.number and night.number.kind == "audience" and performer and (stand := performer.stand):
            for press in self._presses.take(tally, stand.tempo.bpm_at(stand.current.start_beat)):
                night.live.command(press)
        else:
            self._presses = Presses()

    def _show(self, now_s: float) -> None:
        if (chart := self._chart_in_hand()) is not self._chart:
            self._chart = chart
            self._web.tell(Sheet(chart and replace(chart, melody=())))
        parts = scene(self._night, now_s)
        if changed := {name: part for name, part in parts.items() if part != self._told.get(name, UNTOLD)}:
            self._told = parts
            self._web.tell(Scene(changed))

    def _chart_in_hand(self) -> Chart | None:
        performer = self._night.live.performer
        stand = performer.stand if performer and self._night.number else None
        return stand.arrangement.choruses[stand.current.chorus].chart if stand else None
