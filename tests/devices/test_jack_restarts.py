"""Real MIDI ports and PortAudio, whose JACK server stops and is started again."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from tests.devices.test_microphone import metronome
from tests.jack import SIDEMAN, jack_server, running, until

pytestmark = pytest.mark.xdist_group("jack")
# In a process of their own, as their clients end with the server.
DEVICES = """
from tests.jack import Keyboard, Synth
keyboard, synth = Keyboard(), Synth()
while True:
    keyboard.play([60])
    if synth.notes():
        print("the band plays", flush=True)
"""


@contextmanager
def studio(said):
    with jack_server(period=2048), metronome("horn"), running([sys.executable, "-c", DEVICES], stdout=said):
        yield


def test_the_sound_check_and_a_tune_go_on_after_jack_restarts(tmp_path):
    def said(name):
        return (tmp_path / name).read_text()

    def heard_again(name, note):
        return note in said(name).partition("has gone")[2]

    with ExitStack() as stack:
        files = {name: stack.enter_context((tmp_path / name).open("w")) for name in ("keys", "horn", "first", "second")}
        with studio(files["first"]):
            until(lambda: b"Module" in subprocess.run(["jack_lsp"], capture_output=True).stdout)
            for name, source in (("keys", "piano"), ("horn", "mic:horn")):
                stack.enter_context(running([*SIDEMAN, "listen", source], stdout=files[name], stderr=files[name]))
            play = [
                *SIDEMAN,
                "play",
                "blues",
                "--tempo",
                200,
                "--choruses",
                "solo,solo,solo,solo",
                "--out",
                tmp_path / "take",
            ]
            stack.enter_context(running(play, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
            until(lambda: "C4" in said("keys") and "A4" in said("horn") and said("first"))
        with studio(files["second"]):
            until(lambda: heard_again("keys", "C4") and heard_again("horn", "A4") and said("second"))
            stack.close()
