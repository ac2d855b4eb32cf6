"""Which port becomes the synth, and what is heard of each, with ports named as ALSA names them."""

import pytest

from sideman.devices import midi_ports
from sideman.devices.sound_cards import SoundCard
from sideman.files.library.rigs import load_rig
from sideman.files.library.settings import Settings
from sideman.perform.programme.wiring import Wiring
from sideman.perform.sender import patch_bay, synth_choice

PIANO, FOOT, DIN = "Digital Piano:Digital Piano MIDI 1", "SINCO:SINCO MIDI 1", "Scarlett 4i4 USB:Scarlett MIDI 1"
MODULE, CANVAS, WORKSTATION = "Wavetable:Wavetable MIDI 1", "SC-8820:SC-8820 Part A", "JD Synth:JD Synth MIDI 1"
SERVICE = "FLUID Synth (812):Synth input port (812:0)"
GOOD, NOTE, MODULATION = bytes((0xB0, 80, 127)), bytes((0x90, 60, 90)), bytes((0xB0, 1, 5))


@pytest.fixture(autouse=True)
def _interface(monkeypatch):
    monkeypatch.setattr(synth_choice, "sound_cards", lambda: [SoundCard("Scarlett 4i4 USB", "alsa")])


@pytest.mark.parametrize("inputs", [(), (PIANO,), ("mic",)])
@pytest.mark.parametrize(
    ("both_ways", "only_receive", "synth"),
    [
        ([FOOT], [], ""),
        ([DIN], [], ""),
        ([], [DIN], ""),
        ([], [SERVICE], ""),
        ([FOOT, DIN], [SERVICE, MODULE], MODULE),
        ([FOOT, CANVAS], [], CANVAS),
        ([CANVAS], [MODULE], ""),
    ],
)
def test_only_a_synth_is_taken_for_the_synth(inputs, both_ways, only_receive, synth):
    wiring, sources = Wiring(Settings(inputs=inputs), load_rig()), [PIANO, *both_ways]
    assert synth_choice.guess_synth(wiring, sources, sources + only_receive) == synth


@pytest.mark.parametrize(("inputs", "synth"), [((), ""), ((WORKSTATION,), ""), ((PIANO,), WORKSTATION)])
def test_a_synth_with_keys_voices_the_band_only_if_another_instrument_is_named(inputs, synth):
    ports = [PIANO, WORKSTATION]
    assert synth_choice.guess_synth(Wiring(Settings(inputs=inputs), load_rig()), ports, ports) == synth


@pytest.mark.parametrize("inputs", [("piano",), ("mic",)])
def test_a_foot_controller_is_heard_though_another_input_is_named(monkeypatch, inputs):
    callbacks, heard = {}, []

    class Port:
        def __init__(self, name, hear=None):
            self.name, self.send = name, lambda _: None
            callbacks.setdefault(name, hear)

    monkeypatch.setattr(midi_ports, "ports", lambda outgoing: {name: name for name in (PIANO, FOOT, DIN)})
    monkeypatch.setattr(patch_bay, "Port", Port)
    wiring = Wiring(Settings(inputs=inputs, synth="scarlett", controllers={80: "good", 7: "mode"}), load_rig())
    bay = patch_bay.PatchBay(wiring, lambda name, _, data: heard.append((name, data)), print, lambda: None)
    bay.scan(0)
    bay.to_synth(volume := bytes((0xB0, 7, 100)))
    for name, data in [(FOOT, GOOD), (FOOT, NOTE), (FOOT, MODULATION), (DIN, GOOD), (DIN, volume), (PIANO, NOTE)]:
        callbacks[name](0, data)
    assert heard == [(FOOT, GOOD), (DIN, GOOD)] + [(PIANO, NOTE)] * ("piano" in inputs)
    assert [device.name for device in bay.devices() if device.role == "input"] == [PIANO] * ("piano" in inputs)
