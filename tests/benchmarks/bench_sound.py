"""The default mix in every feel, its headroom, the rate on a MIDI cable, and what the default font costs on stage."""

import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import mido
import numpy as np
import psutil

from fitting.mix import BAND, against_the_horn, loudness, lufs, played, take, wanted_lu
from sideman.devices.fluidsynth import FluidSynth
from sideman.devices.sound_cards import SoundCard
from sideman.files.midi import read_midi
from sideman.files.recording import MIDI, read_recording, recordings_folder
from sideman.files.sound_font import FOLDER, SMALL_FONT, sound_font
from sideman.music.feel import FEELS
from sideman.music.midi_bytes import CONTROL, PROGRAM, VOLUME
from sideman.perform.performer.playback import Playback
from tests.benchmarks.bench_soak import meanwhile
from tests.benchmarks.figure import Figure
from tests.jack import SIDEMAN, Keyboard, jack_server, until
from tests.takes import write_playing
from tests.venue import venue

HELD_OUT = ("rhythm", "modal", "bossa", "ballad")  # The levels were fitted on the blues.
DIN_BYTES_PER_S = 3125
NUMBERS = (
    {"tune": "funk", "tempo": 240, "choruses": ["head", "solo:gypsy"]},
    {"kind": "train", "tune": "blues", "tempo": 240, "choruses": ["solo"]},
    {"tune": "blues", "tempo": 240, "choruses": ["solo", "fours:ballad", "bass"], "xylophone": True},
)


def balance(folder):
    for font, feels in ((sound_font(), list(FEELS)), (FOLDER / SMALL_FONT, list(FEELS)[1::3])):
        misses = {}
        for number, feel in enumerate(feels):
            levels = loudness(take(folder / f"{font.stem}-{feel}", HELD_OUT[number % 4], feel, 2), font)
            heard = against_the_horn(levels)
            misses |= {(feel, part): abs(heard[part] - wanted_lu(feel)[part]) for part in BAND}
            if font == sound_font():
                ours = f"head {levels['head']:.1f}, solo {levels['soloist']:.1f} LUFS; "
                yield Figure(feel, ours + ", ".join(f"{part} {lu:+.1f}" for part, lu in heard.items()))
        worst = max(misses, key=misses.get)
        ours = f"median {np.median([*misses.values()]):.1f} LU; worst {misses[worst]:.1f} LU, {' '.join(worst)}"
        yield Figure(f"{font.name}: a part's distance from its wanted level", ours)


def loudest_take(folder, feel, **settings):
    """The band driven on by a player who starts softly and then hammers, with the horn playing too."""
    rng, timed = Random(1), []
    for step in range(480):
        key = {"note": rng.randrange(66, 90) - 12 * (step < 80)}
        timed += [(step / 8, mido.Message("note_on", velocity=45 if step < 80 else 127, **key))]
        timed += [(step / 8 + 0.1, mido.Message("note_off", **key))]
    playback = Playback([write_playing(folder / "loud.mid", [], timed)])
    made = take(folder / f"loud-{feel}", "blues", feel, 3, playback, choruses="together,drums,head", **settings)
    return read_midi(made / MIDI).messages_of(read_recording(made).tracks.keys() - {"human"})


def headroom(folder):
    takes = [loudest_take(folder, feel) for feel in FEELS]
    for font in (sound_font(), FOLDER / SMALL_FONT):
        peaks, levels = zip(
            *((20 * np.log10(abs(s).max()), lufs(s)) for m in takes for s in played([m], font)), strict=True
        )
        worst = int(np.argmax(peaks))
        up = [
            (at_s, data[:2] + b"\x7f" if data[0] & 0xF0 == CONTROL and data[1] == VOLUME else data)
            for at_s, data in takes[worst]
        ]
        full = 20 * np.log10(abs(played([up], font)[0]).max())
        ours = f"{peaks[worst]:.1f} dBFS in {list(FEELS)[worst]}; "
        ours += f"median {np.median(peaks):.1f}, at {np.median(levels):.0f} LUFS"
        yield Figure(
            f"{font.name}: the loudest peak", ours, f"every fader up: {full:.1f} dBFS", "never clips", full < 0
        )


def cable(folder):
    busiest, wait_s = (0, ""), 0.0
    for feel in FEELS:
        for tempo in (FEELS[feel].tempo_bpm, 400):
            messages = [sent for sent in loudest_take(folder, feel, tempo=tempo) if sent[0] > 0]
            times_s, sent = np.array([at_s for at_s, _ in messages]), np.cumsum([0, *(len(d) for _, d in messages)])
            in_a_second = int((sent[np.searchsorted(times_s, times_s + 1)] - sent[:-1]).max())
            busiest, free_s = max(busiest, (in_a_second, f"{feel} at {tempo}")), 0.0
            for at_s, data in messages:
                free_s = max(free_s, at_s) + len(data) / DIN_BYTES_PER_S
                wait_s = max(wait_s, free_s - at_s)
    ours = f"{busiest[0]} bytes, {busiest[1]}; a message waits {1000 * wait_s:.0f} ms at most"
    yield Figure("The busiest second on a cable", ours, "", f"{DIN_BYTES_PER_S} bytes", busiest[0] < DIN_BYTES_PER_S)


def changes():
    """FluidSynth's CPU time to start, and for each change of instrument: its shell answers only when it is done."""
    synth = FluidSynth(SoundCard("JACK", "jack"), sound_font())
    until(lambda: synth.ready)
    started_s, waits_s = sum(psutil.Process(synth._process.pid).cpu_times()[:2]), {}
    schedule = Path(f"/proc/{synth._process.pid}/schedstat")
    for channel, program in [*((3, program) for program in range(128)), (9, 40), (9, 0), (9, 32)]:
        before_ns = int(schedule.read_text().split()[0])
        synth.send(bytes((PROGRAM | channel, program)))
        synth._write("echo done")
        synth._answers.readline()
        waits_s[channel, program] = (int(schedule.read_text().split()[0]) - before_ns) / 1e9
    synth.close()
    of_feels = [waits_s[key] for key in ((3, 0), (3, 4), (3, 25), (3, 32), (3, 33), (9, 40), (9, 0))]
    yield Figure("Loading the default font", f"{started_s:.1f} s")
    ours = f"a feel's: {1000 * max(of_feels):.1f} ms at worst; "
    ours += f"any: median {1000 * np.median([*waits_s.values()]):.0f} ms, worst {1000 * max(waits_s.values()):.0f} ms"
    yield Figure("A change of instrument", ours, "", "0.6 s before a count-in", max(waits_s.values()) < 0.6)


def used_mb(*processes):
    """Summed PSS, and the part of it that is the JACK server's shared memory, which a sound card does not need."""
    maps = []
    for each in [child for process in processes for child in (process, *process.children(recursive=True))]:
        with suppress(psutil.NoSuchProcess):
            maps += each.memory_maps()
    return sum(m.pss for m in maps) / 1e6, sum(m.pss for m in maps if "/dev/shm/jack" in m.path) / 1e6


def memory_figure(what, peaks):
    whole, jack = max(peaks)
    return Figure(what, f"{whole:.0f} MB", f"{whole - jack:.0f} MB without JACK's", "450 MB", whole < 450)


def memory():
    peaks, rng = [], Random(1)
    with Keyboard() as keyboard, venue("--input", "piano") as stage:
        process = psutil.Process(stage.process.pid)
        with (
            meanwhile(lambda: peaks.append(used_mb(process)), 0.25),
            meanwhile(lambda: keyboard.play(rng.sample(range(60, 78), 8)), 2),
        ):
            stage.operator.use(*NUMBERS)
            for _ in NUMBERS:
                stage.operator.command("start")
                stage.operator.wait_until("playing")
                time.sleep(3)
                stage.operator.command("good")
                stage.operator.wait_until("waiting", 120)
        yield memory_figure("The stage's summed PSS at its peak", peaks)
        render = psutil.Popen(
            [*SIDEMAN, "render", min(recordings_folder().iterdir()), "--out", recordings_folder() / "a.mp3"],
            stdout=subprocess.DEVNULL,
        )
        with meanwhile(lambda: peaks.append(used_mb(process, render)), 0.05):
            until(lambda: render.status() == psutil.STATUS_ZOMBIE, 120)
        render.wait()
        yield memory_figure("The same while a take is rendered", peaks)


def run():
    with jack_server(1024):
        yield from changes()
        yield from memory()
    with tempfile.TemporaryDirectory() as folder:
        for measure in (headroom, cable, balance):
            yield from measure(Path(folder))
