"""Keeps the wanted MIDI ports and synth open while they come and go."""

from collections.abc import Callable
from functools import partial
from math import inf

from sideman.devices import midi_ports
from sideman.devices.fluidsynth import FluidSynth
from sideman.devices.midi_ports import Port, device_of, matching
from sideman.devices.sound_cards import find_card
from sideman.errors import InputError
from sideman.files.export.sound import sound_font
from sideman.perform.messages import Device
from sideman.perform.programme.wiring import BUILT_IN, Wiring

RESTART_S = 1.0  # Between tries at a built-in synth that will not run.


class PatchBay:
    def __init__(
        self,
        wiring: Wiring,
        hear: Callable[[str, float, bytes], None],
        lost: Callable[[str], None],
        synth_joined: Callable[[], None],
    ) -> None:
        self._wiring, self._hear, self._lost, self._synth_joined = wiring, hear, lost, synth_joined
        # Once one has been used, only it will do: a device that is plugged in later never takes its place.
        self._synth_name, self._card_name = wiring.settings.synth, wiring.settings.audio_out
        self._inputs: dict[str, Port] = {}
        self._synth: Port | FluidSynth | None = None
        self._clock: Port | None = None
        self._started_s = -inf
        self._troubles: dict[str, str] = {}
        self.sources: dict[str, str] = {}
        self.outputs: dict[str, str] = {}

    def to_synth(self, data: bytes) -> None:
        if self._synth:
            self._synth.send(data)

    def to_clock(self, data: bytes) -> None:
        if self._clock:
            self._clock.send(data)

    def scan(self, now_s: float) -> None:
        self.sources, self.outputs = midi_ports.ports(outgoing=False), midi_ports.ports(outgoing=True)
        self._troubles.clear()
        self._scan_inputs()
        self._scan_synth(now_s)
        if self._clock and not self._clock.among(self.outputs):
            self._clock.close()
            self._clock = None
        if self._wiring.clock_out and not self._clock:
            self._clock = self._open(next(iter(matching(self._wiring.clock_out, self.outputs)), None))

    def devices(self) -> list[Device]:
        devices = [Device("input", name, True) for name in self._inputs]
        for wanted in self._wiring.ports:
            if not matching(wanted, self._inputs):
                devices.append(Device("input", wanted, False, self._trouble(wanted, self.sources)))
        if self._synth_name not in ("", BUILT_IN) and not isinstance(self._synth, Port):
            devices.append(Device("synth", self._synth_name, False, self._trouble(self._synth_name, self.outputs)))
        if self._synth:
            return [*devices, Device("synth", self._synth.name, True)]
        return [*devices, Device("synth", "built-in synth", False, self._troubles.get(BUILT_IN, ""))]

    def close(self) -> None:
        for device in (*self._inputs.values(), self._synth, self._clock):
            if device:
                device.close()

    def _trouble(self, wanted: str, among: dict[str, str]) -> str:
        return next(
            (self._troubles[name] for name in matching(wanted, among) if name in self._troubles), "not plugged in"
        )

    def _open(self, name: str | None, hear: Callable[[float, bytes], None] | None = None) -> Port | None:
        try:
            return Port(name, hear) if name else None
        except InputError as error:
            self._troubles[str(name)] = str(error)
            return None

    def _scan_inputs(self) -> None:
        for name in [name for name, port in self._inputs.items() if not port.among(self.sources)]:
            self._inputs.pop(name).close()
            self._lost(name)
        patterns = [*self._wiring.ports, *filter(None, [self._wiring.clock_in])]
        wanted = [name for pattern in patterns for name in matching(pattern, self.sources)[:1]]
        if not self._wiring.settings.inputs:
            wanted += [name for name in self.sources if not (self._synth_name and matching(self._synth_name, [name]))]
        for name in wanted:
            if name not in self._inputs and (port := self._open(name, partial(self._hear, name))):
                self._inputs[name] = port

    def _scan_synth(self, now_s: float) -> None:
        if not self._synth_name:
            instruments = {device_of(name) for name in self._inputs}
            instruments |= {device_of(name) for wanted in self._wiring.ports for name in matching(wanted, self.outputs)}
            others = [name for name in self.outputs if device_of(name) not in instruments]
            others = [
                name for name in others if not (self._wiring.clock_out and matching(self._wiring.clock_out, [name]))
            ]
            if len(set(map(device_of, others))) == 1:
                self._synth_name = others[0]
        before = self._synth
        if isinstance(before, Port) and before.among(self.outputs):
            return
        names = matching(self._synth_name, self.outputs) if self._synth_name not in ("", BUILT_IN) else []
        synth = self._open(names[0] if names else None) or self._built_in(now_s)
        if synth is not before:
            if before:
                before.close()
            self._synth = synth
            self._synth_joined()

    def _built_in(self, now_s: float) -> FluidSynth | None:
        card = find_card(self._card_name)
        if isinstance(self._synth, FluidSynth) and self._synth.alive and self._synth.card == card:
            return self._synth
        if not card:
            self._troubles[BUILT_IN] = (
                f'the sound card "{self._card_name}" is not plugged in' if self._card_name else "no sound card"
            )
            return None
        self._card_name = card.name
        self._troubles[BUILT_IN] = f"FluidSynth could not use {card.name}"
        if now_s < self._started_s + RESTART_S:
            return None
        self._started_s = now_s
        try:
            return FluidSynth(card, sound_font())
        except (InputError, OSError) as error:
            self._troubles[BUILT_IN] = str(error) if isinstance(error, InputError) else "FluidSynth is not installed"
            return None
