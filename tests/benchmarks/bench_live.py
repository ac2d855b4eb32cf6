"""Real time: how late notes leave, how fast a stop is, and what unplugging costs. Wants an otherwise idle machine."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from multiprocessing import Pipe
from pathlib import Path

import numpy as np
import psutil

from fitting.corpus import solos
from sideman import Phrase, Population, evolve_answer
from sideman.devices import midi_ports
from sideman.files.library.rigs import load_rig
from sideman.files.library.settings import Settings
from sideman.music.notes import Note
from sideman.perform.messages import Sound
from sideman.perform.programme.wiring import Wiring
from sideman.perform.sender.sender import Sender
from tests.benchmarks.figure import Figure
from tests.jack import SIDEMAN, Keyboard, Synth, jack_server, running, until
from tests.takes import events

NOTES, EVERY_S = 1000, 0.013
# The real sender, which also notes the moment at which each note-on has been handed to the port.
TIMED_SENDER = """
import os, time
from sideman.devices.midi_ports import Port
from sideman.perform.sender.process import main
sent, send = [], Port.send
def timed(port, data):
    send(port, data)
    if data[0] & 0xF0 == 0x90:
        sent.append(time.monotonic())
Port.send = timed
try:
    main()
finally:
    print(*sent)
"""


def evolve_until(done):
    phrases = [Phrase.from_played(notes[:30]) for solo in solos()[:60] for notes in solo.phrases if len(notes) > 3]
    pool = Population(phrases[:40])

    def run():
        for seed in range(10**9):
            if done():
                return
            evolve_answer(phrases[40 + seed % 500], pool, generations=20, seed=seed)

    return run


def p99_ms(sent, planned):
    assert len(sent) == len(planned)
    return 1000 * np.percentile(np.subtract(sent, planned), 99)


def sender_lateness():
    ours, theirs = Pipe()
    command = [sys.executable, "-c", TIMED_SENDER, str(theirs.fileno())]
    sender = subprocess.Popen(command, pass_fds=[theirs.fileno()], stdout=subprocess.PIPE, text=True)
    ours.send(Wiring(Settings(synth="module"), load_rig()))
    ours.recv()
    work = evolve_until(lambda: time.monotonic() > planned[-1] + 0.1)
    planned = [time.monotonic() + 0.5 + EVERY_S * i for i in range(NOTES)]
    ours.send([Sound("soloist", Note(at_s, 0.005, 60)) for at_s in planned])
    work()
    ours.close()
    return p99_ms(list(map(float, sender.communicate()[0].split())), planned)


def thread_lateness():
    port, sent = midi_ports.Port(midi_ports.find_port("module", True, "")), []

    def timer():
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(60))  # As the sender has.
        for at_s in planned:
            time.sleep(max(at_s - time.monotonic(), 0))
            port.send(bytes((0x90, 60, 80)))
            sent.append(time.monotonic())

    work = evolve_until(lambda: len(sent) == NOTES)
    planned = [time.monotonic() + 0.5 + EVERY_S * i for i in range(NOTES)]
    threading.Thread(target=timer).start()
    work()
    port.close()
    return p99_ms(sent, planned)


def stop_time():
    sent = []
    sender = Sender(lambda _: sent.append(time.perf_counter()), lambda _: None, {83: "stop"})
    for i in range(100_000):
        sender.obey(Sound("piano", Note(i // 50, 5, 30 + i % 50)), 0)
    sender.step(0)
    began = time.perf_counter()
    sender.midi(0.5, "feet", bytes((0xB0, 83, 127)))
    silent = sender.due_s == float("inf")
    return Figure(
        "Stop pedal to the last message, 100,000 notes queued",
        f"{1000 * (sent[-1] - began):.2f} ms, in the same pass",
        "",
        "one pass",
        silent,
    )


def replugging():
    with tempfile.TemporaryDirectory() as folder:
        folder, synth, keyboard = Path(folder), Synth(), Keyboard()
        words = [
            "play",
            "blues",
            "--tempo",
            240,
            "--choruses",
            "rest," * 9,
            "--input",
            "piano",
            "--synth",
            "module",
            "--out",
            folder,
        ]
        with running([*SIDEMAN, *words], stdout=subprocess.DEVNULL) as play:
            until(synth.notes)
            backs = []
            for _ in range(5):
                synth.__exit__(), keyboard.__exit__()
                time.sleep(1.3)
                synth, keyboard, plugged_s = Synth(), Keyboard(), time.monotonic()
                until(synth.notes)
                until(
                    lambda: (
                        "Digital Piano:keys\n   "
                        in subprocess.run(["jack_lsp", "-c"], capture_output=True, text=True).stdout
                    )
                )
                backs.append(time.monotonic() - plugged_s)
            play.terminate()
            play.wait()
        time.sleep(0.2)
        bars = np.diff([bar["t"] for bar in events(folder, "bar")])
        steady, held = np.allclose(bars, 1), len(synth.held)
        synth.__exit__(), keyboard.__exit__()
    ours = f"back in {max(backs):.2f} s at worst; {held} notes hung; the band {'kept time' if steady else 'stumbled'}"
    return Figure(
        "Keyboard and synth unplugged mid-tune, five times", ours, "", "2 s", max(backs) < 2 and steady and not held
    )


def scanning():
    def counts():
        return psutil.Process().num_fds(), psutil.Process().num_threads()

    midi_ports.ports(True), midi_ports.ports(False)
    before = counts()
    for scan in range(10_000):
        midi_ports.ports(scan % 2 == 0)
    return Figure(
        "10,000 scans of the ports",
        "{} more descriptors, {} more threads".format(*np.subtract(counts(), before)),
        "",
        "no client leaked",
        counts() == before,
    )


def run():
    with jack_server():
        with Synth():
            ours, theirs = sender_lateness(), thread_lateness()
        what = "Lateness of MIDI out at p99, the GA flat out"
        yield Figure(
            what, f"{ours:.3f} ms", f"timer thread: {theirs:.2f} ms ({theirs / ours:.0f}×)", "20×", theirs / ours >= 20
        )
        yield replugging()
        yield scanning()
    yield stop_time()
