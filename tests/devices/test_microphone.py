"""Through real PortAudio, from JACK's metronome: a tone of a known pitch, twice a second."""

import json
import signal
import subprocess
import time
from contextlib import closing
from functools import partial
from itertools import pairwise

import pytest

from sideman.devices.microphone import Microphone, is_microphone, list_microphones
from tests.jack import SIDEMAN, Keyboard, jack_server, running, until
from tests.programs import program


def metronome(name):
    command = [program("jack_metro"), "-n", name, "-b", 120, "-f", 440, "-D", 250, "-A", 0.3]
    return running(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def wait_for(name):
    until(lambda: name in subprocess.run([program("jack_lsp")], capture_output=True, text=True).stdout)


def listen(*words):
    return subprocess.run([*SIDEMAN, "listen", *words], capture_output=True, text=True, timeout=60)


@pytest.fixture(scope="module")
def _horn():
    with jack_server(period=2048), metronome("horn"):
        wait_for("horn")
        yield


def test_what_names_a_microphone():
    assert all(map(is_microphone, ["mic", "Mic", "mic:USB", "mic:USB Audio: - (hw:1,0):2", "mic::2"]))
    assert not any(map(is_microphone, ["microKEY", "mic.wav", "Roland"]))


@pytest.mark.usefixtures("_horn")
def test_live_notes_are_heard_with_their_pitch_and_timing():
    notes = json.loads(listen("mic:HORN:1", "--json", "--seconds", "2.5").stdout)["notes"]
    assert {note["pitch"] for note in notes} == {69}
    assert any(b["onset"] - a["onset"] == pytest.approx(0.5, abs=0.05) for a, b in pairwise(notes))


@pytest.mark.usefixtures("_horn")
def test_a_dead_input_is_reported():
    assert '"system" gives only zeros' in listen("mic:system:2", "--seconds", "3").stderr


@pytest.mark.usefixtures("_horn")
@pytest.mark.parametrize(("spec", "cause"), [("mic:tuba", '"horn"'), ("mic:horn:3", "has no channel 3")])
def test_a_wrong_name_or_channel_says_what_there_is(spec, cause):
    done = listen(spec)
    assert (done.returncode, cause in done.stderr, done.stderr.count("\n")) == (2, True, 1)


@pytest.mark.usefixtures("_horn")
def test_channels_share_a_card_and_a_card_that_is_plugged_in_later_is_found():
    microphone, left, right = Microphone("mic:horn"), Microphone("mic:system:1"), Microphone("mic:system:2")
    with closing(microphone), closing(right), metronome("spare"):
        left.close()
        start_s, samples = until(microphone.read)[-1]
        assert (start_s < time.monotonic(), samples.shape) == (True, (480,))
        assert until(right.read)
        assert (left.alive, right.alive) == (False, True)
        wait_for("spare")
        with closing(Microphone("mic:spare")) as spare:
            assert spare.rate_hz == 48000
        assert {"horn", "system", "spare"} <= set(list_microphones())


@pytest.mark.usefixtures("_horn")
def test_a_jack_client_that_leaves_is_unplugged_and_is_heard_again_when_it_is_back():
    def hears(microphone):
        return any(samples.any() for _, samples in microphone.read())

    for _ in range(2):
        with metronome("clip"):
            wait_for("clip")
            until(partial(hears, microphone := Microphone("mic:clip")))
        with closing(microphone):
            until(lambda: not microphone.alive)


@pytest.mark.usefixtures("_horn")
def test_the_sound_check_hears_a_keyboard_until_ctrl_c():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with Keyboard() as keyboard, running([*SIDEMAN, "listen", "piano"], **pipes) as child:
        assert "Digital Piano" in child.stderr.readline()
        keyboard.play([60, 64], note_s=0.2)
        assert [child.stdout.readline().split()[2] for _ in range(3)] == ["C4", "E4", "end"]
        child.send_signal(signal.SIGINT)
        assert (child.stdout.read(), child.wait()) == ("Heard 2 notes and 1 phrase.\n", 0)
