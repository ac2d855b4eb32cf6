"""Keeps the state of an instrument's 16 MIDI channels: pedal, bend, breath, and any MPE zone."""

from collections import deque
from dataclasses import dataclass, field
from math import inf

from sideman.music import midi_bytes as midi

USUAL_BEND_SEMITONES, MPE_BEND_SEMITONES = 2, 48
BEND_CENTRE = 0x2000
BEND_RANGE, MPE_ZONE, NO_PARAMETER = (0, 0), (0, 6), (127, 127)  # Registered parameters.
LOWER_MASTER, UPPER_MASTER = 0, 15
ROTATION_NOTES = 8  # More channels than a guitar has strings, and as many as come before the drums'.
ROTATION_S = 0.1  # A band's first chord also has a note on each channel, but all at once.
PREPARED_S = 0.02  # MPE sends a note's bend and brightness just before it.
NO_BREATH = 10
ATTACK_S = 0.1
STALE_BREATH_S = 2.0  # Nobody blows so evenly: this is a knob that was left somewhere.


@dataclass(slots=True)
class MidiChannel:
    pedal: bool = False
    bend: float = 0.0  # From -1 to 1.
    bend_semitones: int | None = None
    parameter: tuple[int, int] = NO_PARAMETER
    levels: dict[int, int] = field(default_factory=lambda: {midi.BREATH: 0})  # By controller.
    breath_control: int | None = None
    note_s: float = -inf
    bend_s: float = -inf
    brightness_s: float = -inf
    breath_s: float = -inf
    rise: tuple[float, int] = (-inf, midi.BREATH)  # When a level last rose from nothing, and which.

    def breath(self, at_s: float) -> int | None:
        """How hard a wind controller is being blown, or None for any other instrument."""
        if self.breath_control is None or at_s - self.breath_s > STALE_BREATH_S:
            return None
        return self.levels[self.breath_control]

    def set_level(self, control: int, value: int, at_s: float) -> None:
        before, self.levels[control] = self.levels.get(control, 127), value
        if before <= NO_BREATH and value > before:
            self.rise = at_s, control
            self.find_breath()
        if control == self.breath_control and value != before:
            self.breath_s = at_s

    def find_breath(self) -> None:
        """Breath is the controller that rises from nothing as a note begins."""
        rise_s, control = self.rise
        if abs(rise_s - self.note_s) < ATTACK_S and self.breath_control != midi.BREATH:
            self.breath_control = control
        if control == self.breath_control:
            self.breath_s = max(self.breath_s, rise_s)


class MidiChannels:
    def __init__(self) -> None:
        self.each = [MidiChannel() for _ in range(16)]
        self.masters: dict[int, int] = {}  # By member of an MPE zone.
        self._declared = False
        self._programs: dict[int, int] = {}
        self._notes: deque[tuple[int, float]] = deque(maxlen=ROTATION_NOTES)  # (channel, seconds)
        self._prepared: set[int] = set()

    def is_drums(self, number: int) -> bool:
        return number == midi.DRUM_CHANNEL - 1 and number not in self.masters

    def is_pedalled(self, number: int) -> bool:
        return self.each[number].pedal or self.each[self.masters.get(number, number)].pedal

    def bend_semitones(self, number: int) -> float:
        channel, master = self.each[number], self.masters.get(number)
        if master is None:
            return channel.bend * (channel.bend_semitones or USUAL_BEND_SEMITONES)
        return channel.bend * (channel.bend_semitones or MPE_BEND_SEMITONES) + self.bend_semitones(master)

    def note_on(self, number: int, at_s: float) -> None:
        channel = self.each[number]
        channel.note_s = at_s
        channel.find_breath()
        if number != LOWER_MASTER and not self.masters and not self._declared:
            self._guess_zone(number, at_s)
        else:
            self._notes.clear()

    def set(self, data: bytes, at_s: float) -> None:
        """Take in any channel message but a note."""
        kind, number = data[0] & 0xF0, data[0] & 0x0F
        channel = self.each[number]
        if kind == midi.PROGRAM:
            self._programs[number] = data[1]
        elif kind == midi.BEND:
            channel.bend, channel.bend_s = (data[2] << 7 | data[1]) / BEND_CENTRE - 1, at_s
        elif kind == midi.CONTROL:
            self._control(number, data[1], data[2], at_s)

    def _control(self, number: int, control: int, value: int, at_s: float) -> None:
        channel = self.each[number]
        match control:
            case midi.SUSTAIN:
                channel.pedal = value >= midi.SWITCH_DOWN
            case midi.BREATH | midi.EXPRESSION | midi.VOLUME:
                channel.set_level(control, value, at_s)
            case midi.BRIGHTNESS:
                channel.brightness_s = at_s
            case midi.RPN_HIGH:
                channel.parameter = value, channel.parameter[1]
            case midi.RPN_LOW:
                channel.parameter = channel.parameter[0], value
            case midi.NRPN_HIGH | midi.NRPN_LOW:
                channel.parameter = NO_PARAMETER
            case midi.RESET_CONTROLLERS:
                channel.pedal, channel.bend, channel.parameter = False, 0.0, NO_PARAMETER
            case midi.DATA_ENTRY if channel.parameter == BEND_RANGE:
                zone = [member for member, master in self.masters.items() if master == self.masters.get(number)]
                for member in zone or [number]:
                    self.each[member].bend_semitones = value
            case midi.DATA_ENTRY if channel.parameter == MPE_ZONE and number in (LOWER_MASTER, UPPER_MASTER):
                self._declared = True
                self._set_zone(number, value)

    def _set_zone(self, master: int, size: int) -> None:
        members = [abs(master - step) for step in range(1, min(size, 15) + 1)]
        kept = {member: other for member, other in self.masters.items() if other != master and other not in members}
        self.masters = kept | dict.fromkeys(members, master)
        if members:
            self.masters.pop(master, None)

    def _guess_zone(self, number: int, at_s: float) -> None:
        """Few instruments say that they are MPE after they are switched on, but they give each note a channel."""
        channel = self.each[number]
        self._notes.append((number, at_s))
        if at_s - min(channel.bend_s, channel.brightness_s) >= PREPARED_S:
            self._prepared.clear()
        elif len(self._notes) == 1 or at_s > self._notes[-2][1]:
            self._prepared.add(number)
        rotates = len(dict(self._notes)) == ROTATION_NOTES and at_s - self._notes[0][1] > ROTATION_S
        if (rotates or len(self._prepared) > 1) and len({*self._programs.values()}) < 2:
            self._set_zone(LOWER_MASTER, 15)
