"""A change of one MIDI controller, such as the pianist's pedal, in seconds and in beats."""

from dataclasses import dataclass

from sideman.music.midi_bytes import CONTROL, SUSTAIN

AT_REST = {SUSTAIN: 0}  # Where every stop leaves a controller that has been moved.


@dataclass(frozen=True, slots=True)
class ControlChange:
    onset_s: float
    controller: int
    value: int

    def message(self, channel: int) -> bytes:
        """For a channel from 0."""
        return bytes((CONTROL | channel, self.controller, self.value))


@dataclass(frozen=True, slots=True)
class BeatControl:
    beat: float
    controller: int
    value: int
