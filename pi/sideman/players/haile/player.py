"""Haile, the robot as a bandmate. It is told what was heard and what time it is, and returns what to do."""

from collections import ChainMap
from collections.abc import Sequence
from math import inf

import numpy as np

from sideman.errors import InputError
from sideman.music.body import Body
from sideman.music.heard_events import ChordStruck, Heard, NoteStart, Pause
from sideman.music.phrase import Phrase
from sideman.players.actions import Action, Decided, Groove
from sideman.players.haile.autonomy import Activity, Choice, next_input, next_mode, next_preset
from sideman.players.haile.controls import AUTO, CONTROLS, GA_CONTROLS, INPUTS, PRESETS, USUAL_PRESET, checked
from sideman.players.haile.improviser import Improviser
from sideman.players.haile.modes import MODE_CLASSES, ModeContext
from sideman.players.haile.musicians import Musician, Musicians
from sideman.players.haile.placing import NotePlacer
from sideman.players.thinking import Think, unhurried

OPERATOR = "the operator chose it"
FOLLOWING_ALL = ("repeat", "playback")  # Leaving notes out of these would sound like a fault, not a choice.


class Haile:
    """The robot's player in a jam that begins at `start_s`. `sources` names the inputs in order, if known."""

    def __init__(
        self,
        phrases: Sequence[Phrase],
        seed: int,
        body: Body | None = None,
        groove: Groove | None = None,
        think: Think = unhurried,
        mode: str = AUTO,
        preset: str | None = None,
        sources: Sequence[str] = (),
        start_s: float = 0.0,
    ) -> None:
        # What the operator set counts first, then the preset in use, then the defaults.
        self._chosen = dict([checked("mode", mode), checked("preset", preset or AUTO)])
        self._settings = ChainMap(self._chosen, {}, {name: control.default for name, control in CONTROLS.items()})
        self._rng, self._placer, self._musicians = (
            np.random.default_rng(seed),
            NotePlacer(body, groove),
            Musicians(sources, start_s),
        )
        improviser = Improviser(phrases, self._rng, self._placer, think)
        self._context = ModeContext(self._placer, improviser, self._musicians, self._rng, self._settings)
        self._sources = tuple(sources)
        self._followed: str | None = None
        self._followed_s = start_s
        self._last_departure = ""
        self._use_preset(self._chosen["preset"], start_s)
        self._use_mode(self._chosen["mode"], start_s)
        self._unsaid: list[Action] = [Decided("mode", {"mode": self._mode, "why": "the jam begins"})]

    def hear(self, event: Heard, now_s: float) -> list[Action]:
        self._musicians.hear(event, now_s)
        actions = self._opening() + self._choose_input(event, now_s)
        # Anyone at all can stop a solo, or give the cue.
        if self._mode == "solo" or isinstance(event, ChordStruck):
            actions += self._playing.hear(event, now_s)
        if isinstance(event, NoteStart) and (self._follows(event.source) or self._mode == "solo"):
            actions += self._decide(self._musicians.by_source[event.source], now_s)
        if self._follows(event.source) and not isinstance(event, ChordStruck):
            actions += self._playing.hear(event, now_s)
        return actions

    def tick(self, now_s: float) -> list[Action]:
        actions = self._opening()
        if now_s >= self._solo_due_s:
            silent_s = now_s - self._musicians.silent_from_s
            actions += self._change_mode(("solo", f"nobody has played for {silent_s:.0f} s"), now_s)
            actions += self._choose_preset(self._mode, Activity(Musician(), now_s))
        if now_s >= self._playing.due_s:
            actions += self._playing.tick(now_s)
        return actions

    @property
    def due_s(self) -> float:
        return self._musicians.start_s if self._unsaid else min(self._playing.due_s, self._solo_due_s)

    @property
    def busy_until_s(self) -> float:
        """The end of what it has asked to play or, once the input has ended, still owes."""
        owed_s = self._playing.due_s + self._placer.lead_s if self._context.finished else inf
        return self._placer.busy_until_s if owed_s == inf else owed_s

    def set(self, name: str, value: str, now_s: float) -> list[Action]:
        """An operator's change. It stands, even in auto, until the operator changes it or chooses a preset."""
        name, value = checked(name, value)
        if name == "input" and self._sources and value not in INPUTS and not self._musicians.find(value):
            raise InputError(f'No input matches "{value}". Choose from: auto, all, {", ".join(self._sources)}.')
        if name == "input" and self._sources and value.isdigit() and not self._musicians.find(value):
            value = str(len(self._sources))  # A knob has more positions than there are inputs.
        unchanged = self._settings[name] == value
        self._chosen[name] = value
        if name == "preset":
            for setting in GA_CONTROLS:
                self._chosen.pop(setting, None)
            self._use_preset(value, now_s)
        if unchanged:
            return []
        if name == "mode":
            self._unsaid = []
            return self._placer.take_back(now_s) + self._change_mode((value, OPERATOR), now_s)
        return [Decided("setting", {"name": name, "value": value, "why": OPERATOR})]

    def settings(self) -> dict[str, str]:
        """Every setting, and under `mode-now`, `input-now` and `preset-now` what `auto` has made of those three."""
        wanted = self._settings["input"]
        following = self._followed if wanted == AUTO else wanted if wanted == "all" else self._musicians.find(wanted)
        now = {"mode-now": self._mode, "input-now": following or "", "preset-now": self._preset}
        return {**self._settings, **now}

    def finish(self) -> None:
        """The input has ended: start nothing more of its own."""
        self._context.finished = True

    def _opening(self) -> list[Action]:
        unsaid, self._unsaid = self._unsaid, []
        return unsaid

    @property
    def _solo_due_s(self) -> float:
        if self._chosen["mode"] != AUTO or self._mode == "solo" or self._context.finished:
            return inf
        # After a reply the human gets the whole silence in which to come back.
        answered_s = self._placer.busy_until_s if self._mode != "independent" else 0.0
        return max(self._musicians.silent_from_s, answered_s) + float(self._settings["silence"])

    def _follows(self, source: str) -> bool:
        wanted = self._settings["input"]
        if wanted == AUTO:
            return source == self._followed or self._mode in FOLLOWING_ALL
        return wanted == "all" or source == self._musicians.find(wanted)

    def _choose_input(self, event: Heard, now_s: float) -> list[Action]:
        if self._settings["input"] != AUTO or event.source == self._followed:
            return []
        if not isinstance(event, NoteStart | Pause):
            return []
        idle = self._mode != "answer" or now_s >= self._placer.busy_until_s
        choice = next_input(self._musicians, self._followed, now_s - self._followed_s, event.source, now_s, idle)
        if not choice:
            return []
        self._followed, self._followed_s = choice[0], now_s
        return [Decided("input", {"input": choice[0], "why": choice[1]})]

    def _decide(self, musician: Musician, now_s: float) -> list[Action]:
        if self._chosen["mode"] != AUTO:
            return []
        activity, last_mode = Activity(musician, now_s), self._mode
        choice = next_mode(self._mode, now_s - self._playing.since_s, self._patience, activity, self._last_departure)
        actions: list[Action] = []
        if choice:
            # An answer that the human has come in over is given up, as it would have been without the change.
            actions = self._placer.take_back(now_s) if self._mode == "answer" else []
            actions += self._change_mode(choice, now_s)
            self._last_departure = self._last_departure if self._mode == "answer" else self._mode
        return actions + self._choose_preset(last_mode, activity)

    def _choose_preset(self, last_mode: str, activity: Activity) -> list[Action]:
        choice = next_preset(self._mode, last_mode, self._preset, activity.now_s - self._preset_s, activity)
        if self._chosen["preset"] != AUTO or not choice or choice[0] == self._preset:
            return []
        self._use_preset(choice[0], activity.now_s)
        return [Decided("setting", {"name": "preset", "value": choice[0], "why": choice[1]})]

    def _change_mode(self, choice: Choice, now_s: float) -> list[Action]:
        self._use_mode(choice[0], now_s)
        return [Decided("mode", {"mode": self._mode, "why": choice[1]})]

    def _use_mode(self, mode: str, now_s: float) -> None:
        self._mode = "answer" if mode == AUTO else mode
        self._playing = MODE_CLASSES[self._mode](self._context, now_s)
        self._patience = self._rng.uniform(1.0, 1.5)

    def _use_preset(self, preset: str, now_s: float) -> None:
        self._preset, self._preset_s = USUAL_PRESET if preset == AUTO else preset, now_s
        self._settings.maps[1] = PRESETS[self._preset]
