"""The built-in synth: FluidSynth in a process of its own, which falls silent when its pipe closes."""

import os
import subprocess
from pathlib import Path

from sideman.devices.sound_cards import SoundCard
from sideman.music.midi_bytes import CONTROL, NOTE_OFF, NOTE_ON, PROGRAM

WORDS = {NOTE_OFF: "noteoff {0} {1}", NOTE_ON: "noteon {0} {1} {2}", CONTROL: "cc {0} {1} {2}", PROGRAM: "prog {0} {1}"}
OPTIONS = ("synth.gain=0.6", "audio.period-size=256", "audio.periods=3", "audio.jack.autoconnect=1")


class FluidSynth:
    def __init__(self, card: SoundCard, font: Path) -> None:
        self.card = card
        self.name = f"built-in synth on {card.name}"
        options = [*OPTIONS, *([f"audio.alsa.device={card.device}"] if card.device else [])]
        reading, self._pipe = os.pipe()
        os.set_blocking(self._pipe, False)  # A hung synth must not hold up the arms.
        try:
            self._process = subprocess.Popen(
                ["fluidsynth", "-nq", "-a", card.driver, *(f"-o{option}" for option in options), font],
                env=os.environ | {"JACK_NO_START_SERVER": "1"},  # Or it would take the place of one that is restarting.
                stdin=reading,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        except OSError:
            os.close(self._pipe)
            raise
        finally:
            os.close(reading)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, data: bytes) -> None:
        if words := WORDS.get(data[0] & 0xF0):
            try:
                os.write(self._pipe, f"{words.format(data[0] & 0x0F, *data[1:])}\n".encode())
            except OSError:
                self._process.kill()  # The next scan starts another.

    def close(self) -> None:
        os.close(self._pipe)
        self._process.kill()
        self._process.wait()
