"""Runs `board play`: plays a MIDI file on the rig, and counts the notes that it could play."""

from collections import Counter
from math import isnan
from pathlib import Path
from typing import Any

import click

from sideman.cli.performing import play_piece
from sideman.errors import InputError
from sideman.files.library.rigs import load_rig
from sideman.files.midi import MidiTrack, read_midi
from sideman.files.recording import EVENTS, read_lines
from sideman.music.body import Body
from sideman.music.midi_bytes import DRUM_CHANNEL
from sideman.music.notes import Note

TOGETHER_S = 0.02
SCALE_NOTES = 7
LONGEST_S = 6 * 3600


def play_file(path: Path, names: tuple[str, ...], transpose: int, speed: float, asked: dict[str, Any]) -> None:
    if isnan(speed):
        raise InputError("--speed must be a number from 0.1 to 4.")
    written = [note for track in _tracks(path, names) for note in track.notes]
    first_s = min(note.onset_s for note in written)
    moved = [
        Note((note.onset_s - first_s) / speed, note.duration_s / speed, note.pitch + transpose, note.velocity)
        for note in written
    ]
    if max(note.end_s for note in moved) > LONGEST_S:
        raise InputError(f"{path}: it would last over {LONGEST_S // 3600} hours. Export a shorter part of it.")
    notes = on_the_bars(moved, load_rig(asked["rig"]).body())
    folder = play_piece(path.stem, [notes], xylophone=True, **asked)
    events = list(read_lines(folder / EVENTS, dict))
    kinds = Counter(event["kind"] for event in events)
    click.echo(f"Struck {kinds['strike'] - kinds['cancel']} of {len(notes)} notes.")
    for why, count in Counter(event["why"] for event in events if event["kind"] == "drop").most_common():
        click.echo(f"  {count} left out: {why}.")


def on_the_bars(notes: list[Note], body: Body) -> list[Note]:
    """A missing pitch goes to a bar that the piece uses much. Doublings that meet on one bar become one stroke."""
    scale = [name for name, _ in Counter(note.pitch % 12 for note in notes).most_common(SCALE_NOTES)]
    bars = {pitch: body.fold(pitch, scale) for pitch in {note.pitch for note in notes}}
    kept: list[Note] = []
    last_s: dict[int, float] = {}
    for note in sorted(notes, key=lambda note: (note.onset_s, -note.velocity)):
        bar = bars[note.pitch]
        if bar not in last_s or note.onset_s - last_s[bar] > TOGETHER_S:
            last_s[bar] = note.onset_s
            kept.append(Note(note.onset_s, note.duration_s, bar, note.velocity))
    return kept


def _tracks(path: Path, names: tuple[str, ...]) -> list[MidiTrack]:
    tracks = [track for track in read_midi(path).tracks if track.notes]
    if not tracks:
        raise InputError(f"{path}: this MIDI file has no notes.")
    listed = ", ".join(f"{number} {track.name!r}" for number, track in enumerate(tracks, 1))
    chosen = [] if names else [track for track in tracks if track.channel != DRUM_CHANNEL]
    for name in map(str.strip, names):
        found = [track for number, track in enumerate(tracks, 1) if name == str(number)]
        found = found or [track for track in tracks if name.casefold() in track.name.casefold()]
        if not found:
            raise InputError(f'{path}: no track matches "{name}". It has: {listed}.')
        chosen += found
    if not chosen:
        raise InputError(f"{path}: it has only drums: {listed}. To play them anyway, add --track 1.")
    return chosen
