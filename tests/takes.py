"""Makes input for performances, and reads their recordings with mido and json alone."""

import json
from collections import defaultdict

import mido

from sideman.files.library.rigs import load_rig
from sideman.files.library.settings import Settings
from sideman.perform.programme.casting import cast
from sideman.perform.programme.wiring import Wiring
from sideman.requests.number import typed_number

C_BLUES = "tempo: 120\n| C7 | F7 | C7 | C7 |\n| F7 | F7 | C7 | A7 |\n| Dm7 | G7 | C7 | G7 |\n"


def write_playing(path, notes, others=()):
    """(onset, duration, pitch) each, in seconds. `others` are (seconds, message)."""
    timed = [(t, mido.Message("note_on", note=p, velocity=90)) for t, _, p in notes]
    timed += [(t + d, mido.Message("note_off", note=p)) for t, d, p in notes]
    track, before = mido.MidiTrack(), 0
    for seconds, message in sorted([*timed, *others], key=lambda pair: pair[0]):
        track.append(message.copy(time=round(seconds * 2000) - before))
        before = round(seconds * 2000)
    mido.MidiFile(ticks_per_beat=1000, tracks=[track]).save(path)
    return path


def line(start_s, pitches, step_s=0.25):
    return [(start_s + i * step_s, step_s * 0.9, pitch) for i, pitch in enumerate(pitches)]


def tracks(folder):
    """By name, (seconds, pitch) of each note."""
    file = mido.MidiFile(folder / "performance.mid")
    names = {m.channel: track.name for track in file.tracks for m in track if m.type == "note_on"}
    notes, seconds = defaultdict(list), 0.0
    for message in file:
        seconds += message.time
        if message.type == "note_on":
            notes[names[message.channel]].append((round(seconds + 1e-8, 5), message.note))
    return dict(notes)


def events(folder, kind):
    lines = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    return [event for event in lines if event["kind"] == kind]


def programme(tune="", kind="tune", **settings):
    """As the command line would cast it, with seed 1 unless told otherwise."""
    number = typed_number({"kind": kind, "tune": tune, "seed": 1} | settings)
    return cast(number, Wiring(Settings(), load_rig()))
