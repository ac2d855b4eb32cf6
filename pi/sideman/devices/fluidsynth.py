"""Runs FluidSynth, the built-in synth, in a process of its own, which falls silent when its pipe closes."""

import os
import select
import subprocess
from pathlib import Path

from sideman.devices.sound_cards import SoundCard
from sideman.music.midi_bytes import BEND, CONTROL, NOTE_OFF, NOTE_ON, PROGRAM
from sideman.music.synth_voicing import SynthVoicing

WORDS = {
    NOTE_OFF: "noteoff {0} {1}",
    NOTE_ON: "noteon {0} {1} {2}",
    CONTROL: "cc {0} {1} {2}",
    PROGRAM: "prog {0} {1}",
    BEND: "pitch_bend {0} {both}",
}
OPTIONS = ("audio.period-size=256", "audio.periods=3", "audio.jack.autoconnect=1", "synth.midi-channels=48")
SPARE_CHANNEL = 16  # From here on each holds a preset, so that changing to it loads nothing.
LOADED = b"all-loaded"


class FluidSynth:
    def __init__(self, card: SoundCard, font: Path) -> None:
        self.card = card
        self.name = f"built-in synth on {card.name}"
        self._voicing = voicing = SynthVoicing(font)
        options = [*OPTIONS, f"synth.gain={voicing.gain}", *([f"audio.alsa.device={card.device}"] * bool(card.device))]
        self._process = subprocess.Popen(
            ["fluidsynth", "-nq", "-a", card.driver, *voicing.options, *(f"-o{option}" for option in options), font],
            env=os.environ | {"JACK_NO_START_SERVER": "1"},  # Or it would take the place of one that is restarting.
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdin and self._process.stdout
        self._orders, self._answers = self._process.stdin, self._process.stdout
        os.set_blocking(self._orders.fileno(), False)  # A hung synth must not hold up the arms.
        self._said = b""
        # Read as a script, the commands are neither echoed nor kept in a history that would grow all night.
        self._write("source /dev/stdin")
        for channel, (bank, program) in enumerate(voicing.kept_loaded, SPARE_CHANNEL):
            self._write(f"select {channel} 1 {bank} {program}")
        self._write(f"echo {LOADED.decode()}")

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def ready(self) -> bool:
        """Whether it has loaded its sounds. Until then notes are dropped, or they would all come at once."""
        if LOADED not in self._said and select.select([self._answers], [], [], 0)[0]:
            self._said += self._answers.read(4096)
        return LOADED in self._said

    def send(self, data: bytes) -> None:
        if data[0] & 0xF0 not in WORDS or (data[0] & 0xF0 in (NOTE_ON, NOTE_OFF) and not self.ready):
            return
        voiced = self._voicing.voiced(data)
        self._write("\n".join(WORDS[m[0] & 0xF0].format(m[0] & 0x0F, *m[1:], both=m[-1] << 7 | m[1]) for m in voiced))

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _write(self, lines: str) -> None:
        try:
            os.write(self._orders.fileno(), f"{lines}\n".encode())
        except OSError:
            self._process.kill()  # The next scan starts another.
