import os

import numpy as np
import pytest

from fitting.mix import RATE_HZ, against_the_horn, loudness, played, take, wanted_lu
from sideman.files import sound_font as fonts
from sideman.music.synth_voicing import SynthVoicing
from tests.programs import program

LITE, FULL = "sf3/MuseScore_General_Lite.sf3", "sf3/MuseScore_General_Full.sf3"


@pytest.mark.parametrize(
    ("installed", "megabytes", "chosen"),
    [
        ([LITE, FULL, "sf2/default-GM.sf2", "sf2/TimGM6mb.sf2"], 900, LITE),
        ([FULL, "sf2/FluidR3_GM.sf2"], 4000, FULL),
        ([LITE, "sf2/default-GM.sf2", "sf2/TimGM6mb.sf2"], 430, "sf2/TimGM6mb.sf2"),
    ],
)
def test_musescore_general_is_the_default_where_it_fits(tmp_path, monkeypatch, installed, megabytes, chosen):
    for name in installed:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.delenv("SIDEMAN_SOUNDFONT", raising=False)
    monkeypatch.setattr(fonts, "FOLDER", tmp_path)
    monkeypatch.setattr(os, "sysconf", {"SC_PHYS_PAGES": megabytes * 250, "SC_PAGE_SIZE": 4000}.get)
    assert fonts.sound_font() == tmp_path / chosen


def test_every_feel_s_instruments_stay_loaded_but_not_the_huge_strings(tmp_path):
    assert {(0, 0), (0, 4), (0, 33), (17, 66), (128, 40), (0, 48)} <= set(SynthVoicing(tmp_path / LITE).kept_loaded)
    assert (0, 48) not in SynthVoicing(tmp_path / FULL).kept_loaded
    assert SynthVoicing(tmp_path / FULL).voiced(bytes((0xC6, 48)))[-1] == bytes((0xC6, 50))


def test_another_font_gets_general_midi_as_it_is(tmp_path):
    sent = [bytes(data) for data in ((0xC0, 66), (0xB0, 7, 100), (0xB0, 11, 90), (0x90, 60, 80))]
    assert [SynthVoicing(tmp_path / "mine.sf2").voiced(data) for data in sent] == [[data] for data in sent]


@pytest.fixture
def musescore():
    program("fluidsynth")
    return fonts.FOLDER / LITE if (fonts.FOLDER / LITE).exists() else pytest.skip("MuseScore General is not installed")


def test_less_breath_makes_the_tenor_softer_and_darker_and_a_bend_lowers_it(musescore):
    def note(*first):
        return [*((0, bytes(data)) for data in ((0xC0, 66), *first, (0x90, 57, 100))), (1, bytes((0x80, 57, 0)))]

    sounds = played([note(), note((0xB0, 11, 64)), note((0xB0, 11, 127), (0xE0, 0, 0))], musescore)
    full, soft, bent = (abs(np.fft.rfft(sound[:RATE_HZ, 0])) for sound in sounds)
    assert 8 < 20 * np.log10(np.linalg.norm(full) / np.linalg.norm(soft)) < 16
    assert soft[2000:].sum() / soft.sum() < 0.8 * full[2000:].sum() / full.sum()
    assert (full[:300].argmax(), bent[:300].argmax()) == pytest.approx((220, 196), abs=3)


def test_the_band_is_balanced_against_the_horn_in_a_take_that_was_not_fitted(tmp_path, musescore):
    heard = against_the_horn(loudness(take(tmp_path / "take", "blues", "shuffle", 9, tempo=200), musescore))
    assert heard == pytest.approx(wanted_lu("shuffle"), abs=2.5)
