"""Keeps the wanted microphones open while they come and go."""

from concurrent.futures import Future, ThreadPoolExecutor
from math import inf
from typing import Any

from sideman.devices.microphone import REOPEN_S, Microphone
from sideman.errors import InputError
from sideman.perform.messages import Device, Input
from sideman.perform.performer.audio_input import AudioInput
from sideman.perform.programme.wiring import Wiring

READ_EVERY_S = 0.015


class Microphones:
    def __init__(self, wiring: Wiring) -> None:
        self.hearing = AudioInput()
        self.tapes: dict[str, list[tuple[float, Any]]] = {}  # The sound check has these microphones' blocks kept.
        self._wanted = wiring.microphones
        self._delay_s = wiring.settings.input_delay_ms / 1000
        self.wait_s = READ_EVERY_S if self._wanted else inf
        self._open: dict[str, Microphone] = {}
        self._troubles: dict[str, str] = {}
        # PortAudio takes a good part of a second to list the cards, which the band cannot wait for.
        self._opener = ThreadPoolExecutor(1)
        self._opening: dict[str, Future[Microphone]] = {}
        self._retry_s = -inf

    @property
    def settled(self) -> bool:
        """Whether each has been tried once."""
        return all(spec in self._open or spec in self._troubles for spec in self._wanted)

    def devices(self) -> list[Device]:
        faults = {spec: ear.fault or "" for spec, ear in self.hearing.ears.items()}
        faults = {spec: faults.get(spec, self._troubles.get(spec, "opening")) for spec in self._wanted}
        return [Device("input", spec, not fault, fault) for spec, fault in faults.items()]

    def take(self, now_s: float) -> list[Input]:
        heard: list[Input] = []
        for spec in self._wanted:
            if not (microphone := self._open.get(spec)):
                self._reopen(spec, now_s)
                continue
            for start_s, samples in microphone.read():
                if spec in self.tapes:
                    self.tapes[spec].append((start_s, samples))
                heard += self.hearing.hear(spec, samples, start_s - self._delay_s)
            if not microphone.alive:
                self._troubles[spec] = "not plugged in"
                self._opener.submit(self._open.pop(spec).close)
                heard += self.hearing.close(spec)
        return heard

    def close(self) -> None:
        self._opener.shutdown()
        for microphone in [*self._open.values(), *(f.result() for f in self._opening.values() if not f.exception())]:
            microphone.close()

    def _reopen(self, spec: str, now_s: float) -> None:
        opening = self._opening.get(spec)
        if opening is None and (now_s >= self._retry_s or spec not in self._troubles):
            self._opening[spec] = self._opener.submit(Microphone, spec)
        elif opening and opening.done():
            try:
                self._open[spec] = self._opening.pop(spec).result()
                self.hearing.open(spec, self._open[spec].rate_hz)
            except InputError as error:
                self._troubles[spec], self._retry_s = str(error), now_s + REOPEN_S
