"""A change of one MIDI controller, the pitch bend or the instrument, in seconds and in beats."""

from dataclasses import dataclass

from sideman.music.midi_bytes import BEND, CONTROL, EXPRESSION, PROGRAM, SUSTAIN

PITCH_BEND, INSTRUMENT = 128, 129  # Numbered after MIDI's own controllers.
UNBENT, BEND_SEMITONES = 0x2000, 2  # General MIDI's.
AT_REST = {SUSTAIN: 0, EXPRESSION: 127, PITCH_BEND: UNBENT}  # Where every stop leaves those that have been moved.


@dataclass(frozen=True, slots=True)
class ControlChange:
    onset_s: float
    controller: int
    value: int

    def message(self, channel: int) -> bytes:
        """For a channel from 0."""
        if self.controller == PITCH_BEND:
            return bytes((BEND | channel, self.value & 0x7F, self.value >> 7))
        if self.controller == INSTRUMENT:
            return bytes((PROGRAM | channel, self.value))
        return bytes((CONTROL | channel, self.controller, self.value))


@dataclass(frozen=True, slots=True)
class BeatControl:
    beat: float
    controller: int
    value: int
