"""FluidSynth's settings for a SoundFont, and General MIDI turned into what plays that font best."""

from dataclasses import dataclass
from pathlib import Path

from sideman.music import midi_bytes as midi
from sideman.music.feel import FEELS
from sideman.music.horns import HORNS
from sideman.music.tune import DEFAULT_PARTS

ROOM = {"room-size": 0.42, "damp": 0.45, "width": 0.9, "level": 0.6}
GAIN, MUSESCORE_GAIN = 0.5, 0.6
BREATH_BANK, DRUM_BANK = 17, 128  # In the first, MuseScore's horns take loudness and tone from the breath.
# The larger MuseScore fonts' strings and pad take up to 148 MB each, so their synthetic neighbours stand in.
STAND_INS = {44: 50, 45: 46, 48: 50, 49: 51, 89: 88}


@dataclass(slots=True)
class _Channel:
    bank: int = 0  # For the next program.
    blown: bool = False
    velocity: int = 80
    expression: int = 127
    resting: int = 127  # The expression when no line is being shaped.
    slurring: bool = False


class SynthVoicing:
    """One of these for each run of FluidSynth. Any font but MuseScore General gets the messages as they are."""

    def __init__(self, font: Path) -> None:
        self.font, name = font, font.resolve().stem.lower()
        self._musescore = name.startswith("musescore_general")
        self._stand_ins = {} if name.endswith("_lite") else STAND_INS
        self._channels = [_Channel() for _ in range(16)]
        self.gain = MUSESCORE_GAIN if self._musescore else GAIN

    @property
    def options(self) -> list[str]:
        settings = {"dynamic-sample-loading": int(self._musescore)} | {f"reverb.{k}": v for k, v in ROOM.items()}
        return [f"-osynth.{name}={value}" for name, value in settings.items()]

    @property
    def kept_loaded(self) -> list[tuple[int, int]]:
        """(bank, program) of every part's and feel's instrument. The font loads others only when they are chosen."""
        used = [(name, part.program) for name, part in DEFAULT_PARTS.items()]
        used += [(name, number - 1) for feel in FEELS.values() for name, number in feel.instruments.items()]
        presets = {(DRUM_BANK, program) if name == "drums" else self._preset(0, program) for name, program in used}
        return sorted(presets) if self._musescore else []

    def voiced(self, data: bytes) -> list[bytes]:
        kind, number = data[0] & 0xF0, data[0] & 0x0F
        if not self._musescore or number == midi.DRUM_CHANNEL - 1:
            return [data]
        channel, controls = self._channels[number], {}
        if kind == midi.PROGRAM:
            bank, program = self._preset(channel.bank, data[1])
            channel.bank, channel.blown, channel.resting, channel.slurring = (
                0,
                bank == BREATH_BANK,
                channel.expression,
                False,
            )
            controls = {midi.BANK: bank, midi.LEGATO: 0, midi.EXPRESSION: 127 if channel.blown else channel.expression}
            data = bytes((data[0], program))
        elif kind == midi.CONTROL and data[1] == midi.BANK:
            channel.bank = data[2]
        elif kind == midi.CONTROL and data[1] == midi.EXPRESSION:
            channel.expression = data[2]
            if channel.blown:
                return _messages(number, _blow(channel))
        elif channel.blown and midi.is_note_on(data):
            channel.velocity = data[2]
            controls = _blow(channel)
        return [*_messages(number, controls), data]

    def _preset(self, bank: int, program: int) -> tuple[int, int]:
        if bank:
            return bank, program
        return BREATH_BANK * (program in HORNS), self._stand_ins.get(program, program)


def _blow(channel: _Channel) -> dict[int, int]:
    """While a line is shaped FluidSynth is told to slur: it then moves a held note's pitch, with no new attack."""
    controls = {midi.BREATH: round(channel.velocity * channel.expression / 127)}
    if channel.slurring != (channel.expression != channel.resting):
        channel.slurring = not channel.slurring
        controls[midi.LEGATO] = 127 * channel.slurring
    return controls


def _messages(channel: int, controls: dict[int, int]) -> list[bytes]:
    return [bytes((midi.CONTROL | channel, controller, value)) for controller, value in controls.items()]
