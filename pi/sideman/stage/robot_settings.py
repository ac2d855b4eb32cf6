"""Keeps the robot's settings as the operator left them, from one jam to the next."""

from sideman.perform.live import Live
from sideman.players.haile.controls import CONTROLS, GA_CONTROLS, PRESETS, turned_to
from sideman.requests.commands import Handler, Outcome, Verb
from sideman.stage.running_order import RunningOrder

FOR_ONE_JAM = ("mode", "preset")  # The other settings last all night.


class RobotSettings:
    def __init__(self, live: Live, order: RunningOrder) -> None:
        self._live, self._order = live, order
        self._chosen: dict[str, str] = {}
        self._jamming = False

    @property
    def current(self) -> dict[str, str]:
        """Those of the jam that is playing, or else those with which the next would start."""
        if self._jamming and self._live.performer and self._live.performer.robot:
            return self._live.performer.robot.haile.settings()
        number = self._order.upcoming
        chosen = {name: value for name in FOR_ONE_JAM if (value := getattr(number, name, ""))} | self._chosen
        defaults = {name: control.default for name, control in CONTROLS.items()}
        return defaults | PRESETS.get(chosen.get("preset", ""), {}) | chosen

    def handlers(self) -> dict[Verb, Handler]:
        return {Verb.SET: lambda setting: self._set(*setting), Verb.TURN: lambda knob: self._turn(*knob)}

    def begin_jam(self) -> None:
        self._jamming = True
        for name, value in self._chosen.items():
            self._live.command(Verb.SET, f"{name}={value}")

    def end_jam(self) -> None:
        self._jamming = False
        self._forget(*FOR_ONE_JAM)

    def _turn(self, name: str, position: float | None) -> Outcome:
        return self._set(name, turned_to(name, position, self.current[name], len(self._live.wiring.sources)))

    def _set(self, name: str, value: str) -> Outcome:
        """With no jam playing, it is kept for the next."""
        outcome = self._live.command(Verb.SET, f"{name}={value}") if self._jamming else Outcome()
        if outcome.state != "refused":
            self._forget(name, *(GA_CONTROLS if name == "preset" else ()))
            self._chosen[name] = value
        return outcome

    def _forget(self, *names: str) -> None:
        self._chosen = {name: value for name, value in self._chosen.items() if name not in names}
