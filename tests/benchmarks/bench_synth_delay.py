"""`sideman board calibrate --only synth` on FluidSynth behind a known delay, through real MIDI and sound ports."""

import os
import subprocess
import tempfile
import threading
import time
from unittest.mock import patch

import rtmidi

from sideman.files.library.settings import load_settings
from sideman.files.sound_font import sound_font
from tests.benchmarks.figure import Figure
from tests.jack import SIDEMAN, jack_server, running, until

SLOW_MS = 120


def run():
    command = ["fluidsynth", "-q", "-a", "jack", "-m", "jack", sound_font()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, SIDEMAN_HOME=home),
        jack_server(period=256),
        running(command, stdin=subprocess.PIPE, **quiet),
    ):
        into, out = rtmidi.MidiIn(rtmidi.API_UNIX_JACK, "Slow Module"), rtmidi.MidiOut(rtmidi.API_UNIX_JACK, "relay")
        names = until(lambda: [name for name in out.get_ports() if "fluidsynth" in name])
        out.open_virtual_port("out")
        # The port is listed a moment before it can be connected.
        until(lambda: not subprocess.run(["jack_connect", "relay:out", names[0]], check=False, **quiet).returncode)
        into.set_callback(lambda event, _: threading.Timer(SLOW_MS / 1000, out.send_message, [event[0]]).start())
        into.open_virtual_port("in")
        words = ["board", "calibrate", "--only", "synth", "--input", "mic:fluidsynth", "--synth", "Slow"]
        subprocess.run([*SIDEMAN, *words], stdin=subprocess.DEVNULL, check=False, **quiet)
        into.delete()
        time.sleep(2 * SLOW_MS / 1000)  # The last messages are still on their way to the port.
        out.delete()
        found_ms = load_settings().synth_delay_ms
    yield Figure("The synth's delay, by ear", f"{found_ms:g} ms", f"{SLOW_MS} ms were added, and JACK's periods")
