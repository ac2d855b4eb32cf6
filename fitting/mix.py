"""Measures each part's loudness in each feel, and writes the `levels` that balance them into the feel's file.

    python -m fitting.mix

Loudness is ITU-R BS.1770's, by pyloudnorm, of the default font as the built-in synth plays it.
"""

import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyloudnorm
import soundfile

from sideman.files.library.rigs import load_rig
from sideman.files.library.settings import Settings
from sideman.files.midi import read_midi, write_messages
from sideman.files.recording import MIDI
from sideman.files.sound_font import sound_font
from sideman.music.feel import FEELS, FOLDER
from sideman.music.midi_bytes import ALL_SOUND_OFF, CONTROL
from sideman.music.synth_voicing import SynthVoicing
from sideman.perform.offline import perform_offline
from sideman.perform.programme.casting import cast
from sideman.perform.programme.wiring import Wiring
from sideman.requests.number import typed_number

RATE_HZ, GAP_S = 44_100, 3.0
BAND = ("bass", "piano", "drums")
# Each part's loudness against the horn's. Where people dance the drums come forward, and brushes stay behind.
USUAL_LU = {"bass": -4.0, "piano": -6.0, "drums": -8.0}
DANCING = ("funk", "rock", "samba", "calypso", "mambo", "afro", "second-line", "shuffle")
DRUMS_LU = dict.fromkeys(DANCING, -6.0) | {"ballad": -12.0, "gypsy": -12.0, "bolero": -10.0}


def wanted_lu(feel):
    return USUAL_LU | {"drums": DRUMS_LU.get(feel, USUAL_LU["drums"])}


def take(folder, tune, feel, seed, playback=None, **settings):
    """A head and a solo at the feel's own tempo."""
    asked = {"kind": "tune", "tune": tune, "feel": feel, "tempo": FEELS[feel].tempo_bpm, "choruses": "head,solo"}
    programme = cast(typed_number(asked | {"seed": seed} | settings), Wiring(Settings(), load_rig()))
    return perform_offline(programme, Path(folder), playback).recorder.folder


def played(stretches, font=None):
    """The sound of each list of timed messages, at the live gain and with nothing clipped. One run plays them all."""
    voicing, timed, starts_s = SynthVoicing(font or sound_font()), [], [0.0]
    for messages in stretches:
        timed += [(starts_s[-1] + at_s, voiced) for at_s, data in messages for voiced in voicing.voiced(data)]
        starts_s.append(timed[-1][0] + GAP_S)
        timed += [(starts_s[-1] - GAP_S / 2, bytes((CONTROL | channel, ALL_SOUND_OFF, 0))) for channel in range(16)]
    with tempfile.TemporaryDirectory() as folder:
        write_messages(midi := Path(folder, "in.mid"), timed)
        options = ["-niq", "-z1024", "-Ofloat", f"-r{RATE_HZ}", f"-g{voicing.gain}", *voicing.options]
        subprocess.run(["fluidsynth", *options, "-F", wave := Path(folder, "out.wav"), voicing.font, midi], check=True)
        sound = soundfile.read(wave, dtype="float32")[0]
    return np.split(sound, [round(at_s * RATE_HZ) for at_s in starts_s[1:-1]])


def lufs(sound):
    return pyloudnorm.Meter(RATE_HZ).integrated_loudness(sound)


def loudness(folder, font=None):
    """Of each part of a take, in LUFS."""
    midi, parts = read_midi(folder / MIDI), ("head", "soloist", *BAND)
    return dict(zip(parts, map(lufs, played([midi.messages_of([part]) for part in parts], font)), strict=True))


def against_the_horn(levels):
    return {part: levels[part] - (levels["head"] + levels["soloist"]) / 2 for part in BAND}


def main():
    for name, feel in FEELS.items():
        with tempfile.TemporaryDirectory() as folder:
            measured = against_the_horn(loudness(take(folder, "blues", name, seed=1)))
        # General MIDI's expression is 40 dB to a factor of ten.
        levels = {p: feel.levels.get(p, 127) * 10 ** ((wanted_lu(name)[p] - measured[p]) / 40) for p in BAND}
        print(name, {part: round(level) for part, level in levels.items()}, flush=True)
        line = ", ".join(f"{part} = {min(round(level), 127)}" for part, level in levels.items())
        line = f"levels = {{ {line} }}  # Written by `python -m fitting.mix`.\n"
        text = re.sub(r"(?m)^levels = .*\n", "", (path := FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
        path.write_text(re.sub(r"(?m)^(?=styles = )", line, text, count=1), encoding="utf-8")


if __name__ == "__main__":
    main()
