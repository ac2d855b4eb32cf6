"""Keeps the volumes and mutes that the operator has set, and gives them to each performance."""

from collections.abc import Callable, Mapping

from sideman.music.tune import DEFAULT_PARTS, Part
from sideman.requests.commands import Handler, Verb


class Mixer:
    def __init__(self, command: Callable[[Verb, str], object]) -> None:
        """A performance is told only volumes, and a mute is a volume of 0, so its recording has what was heard."""
        self.volumes: dict[str, int] = {}
        self.muted: set[str] = set()
        self._command = command
        self._parts: Mapping[str, Part] = DEFAULT_PARTS

    def handlers(self) -> dict[Verb, Handler]:
        return {
            Verb.MIX: lambda fader: self._set(fader[0], fader[1], fader[0] in self.muted),
            Verb.MUTE: lambda part: self._set(part, self.volumes.get(part), True),
            Verb.UNMUTE: lambda part: self._set(part, self.volumes.get(part), False),
            Verb.USUAL: lambda part: self._set(part, None, False),
        }

    def begin(self, parts: Mapping[str, Part]) -> None:
        """Sets the mix of a performance that has just begun with these parts."""
        self._parts = parts
        for part in sorted({*self.volumes, *self.muted}):
            self._send(part)

    def restore(self, volumes: Mapping[str, int]) -> None:
        """Takes the mix from the volumes that a performance was told."""
        self.volumes = {part: volume for part, volume in volumes.items() if volume}
        self.muted = volumes.keys() - self.volumes.keys()

    def _set(self, part: str, volume: int | None, muted: bool) -> None:
        self.volumes.pop(part, None)
        self.volumes |= {} if volume is None else {part: volume}
        self.muted = self.muted | {part} if muted else self.muted - {part}
        self._send(part)

    def _send(self, part: str) -> None:
        volume = 0 if part in self.muted else self.volumes.get(part, self._parts[part].volume)
        self._command(Verb.MIX, f"{part}={volume}")
