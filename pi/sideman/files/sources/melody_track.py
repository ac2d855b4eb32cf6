"""Chooses which track of a MIDI file, or part of a recording, holds the melody."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median

from sideman.errors import InputError, choose
from sideman.files.midi import Midi, MidiTrack
from sideman.listen.ears import phrases_in
from sideman.music.midi_bytes import DRUM_CHANNEL
from sideman.music.notes import Note

# Words in a track's name, the surest first.
MELODY_WORDS = ("human", "melody", "melodie", "melodia", "theme", "lead", "vocal", "vocals", "vox", "voice")
SOLO_WORDS = ("soloist", "solo", "head", "xylophone")
BACKING = re.compile(r"\b(bass|harmony|backing|bgv?|background|chords?|comp|comping|rhythm|pads?|left|lh|drums?)\b")
HORN = re.compile(r"sax|trumpet|trombone|horn|cornet|clarinet|flute|violin|\b(tenor|alto|soprano)\b")
# General MIDI programs.
BASSES, HORNS = range(32, 40), {21, 22, 40, 53, 54, 56, 57, 59, 60, *range(64, 88)}
LOWEST_MELODY_PITCH = 50
BUSY_SHARE = 0.25  # Of the busiest track's onsets. With fewer, a track is only fills or held notes.
CHORD_SPREAD_S = 0.03
# Each is worth this many semitones of height.
SINGLE_LINE_SEMITONES, HORN_SEMITONES, FIRST_TRACK_SEMITONES = 24, 12, 4


def pitched_tracks(midi: Midi) -> dict[str, MidiTrack]:
    """By the name that `--track` takes."""
    pitched = [track for track in midi.tracks if track.channel != DRUM_CHANNEL]
    names = ["".join(filter(str.isprintable, track.name)) or "track" for track in pitched]
    labels = (name if names.count(name) == 1 and name != "track" else f"{name} {n}" for n, name in enumerate(names, 1))
    return dict(zip(labels, pitched, strict=True))


def melody_track(path: Path, tracks: Mapping[str, MidiTrack | Sequence[Note]], wanted: str | None = None) -> str:
    """The one asked for; else one named as a melody; else the highest single line of the busy ones above the bass."""
    if not tracks:
        raise InputError(f"{path} has no pitched notes. Choose a piece with a melody.")
    if wanted:
        return _asked_for(path, tracks, wanted)
    notes = {name: track.notes if isinstance(track, MidiTrack) else track for name, track in tracks.items()}
    programs = {name: track.program for name, track in tracks.items() if isinstance(track, MidiTrack)}
    onsets = {name: _onsets(played) for name, played in notes.items()}
    front = [name for name in tracks if not BACKING.search(_words(name)) and len(onsets[name]) > 1]
    for word in (*MELODY_WORDS, *SOLO_WORDS):
        if named := [name for name in front if word in _words(name).split()]:
            front = named
            break
    height = {name: median(top for top, _ in played) for name, played in onsets.items()}
    above = [name for name in front if programs.get(name) not in BASSES and height[name] >= LOWEST_MELODY_PITCH]
    choices = above or front or list(tracks)
    busiest = max(len(onsets[name]) for name in choices)

    def likeness(name: str) -> float:
        horn = programs.get(name) in HORNS or bool(HORN.search(_words(name)))
        busy = min(len(onsets[name]) / (BUSY_SHARE * busiest), 1) ** (0.5 if horn else 1)
        alone = sum(alone for _, alone in onsets[name]) / len(onsets[name])
        first = name == choices[0]
        return busy * (
            height[name] + SINGLE_LINE_SEMITONES * alone + HORN_SEMITONES * horn + FIRST_TRACK_SEMITONES * first
        )

    return max(choices, key=likeness)


def melody_phrases(track: MidiTrack | Sequence[Note]) -> list[tuple[Note, ...]]:
    """What the ears would hear if the track were played live."""
    return phrases_in(track.messages if isinstance(track, MidiTrack) else track)


def melody_line(track: MidiTrack | Sequence[Note]) -> list[Note]:
    return [note for phrase in melody_phrases(track) for note in phrase]


def _asked_for(path: Path, tracks: Mapping[str, object], wanted: str) -> str:
    """A track that shares its name, or has none, answers to either half of its label."""
    short = (name for name in tracks if name[-1].isdigit() and wanted.casefold() in name.casefold().rsplit(" ", 1))
    try:
        return choose(wanted, tracks, "one of its tracks")
    except InputError as error:
        if name := next(short, None):
            return name
        raise InputError(f"{path}: {error} Name one with --track.") from error


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", name.casefold()))


def _onsets(notes: Sequence[Note]) -> list[tuple[int, bool]]:
    """For each note or chord: its highest pitch, and whether it sounds alone."""
    chords: list[list[Note]] = []
    for note in notes:
        if not chords or note.onset_s - chords[-1][0].onset_s > CHORD_SPREAD_S:
            chords.append([])
        chords[-1].append(note)
    return [
        (max(note.pitch for note in chord), len(chord) == 1 and (not after or chord[0].end_s < _middle_s(after[0])))
        for chord, after in pairwise([*chords, []])
    ]


def _middle_s(note: Note) -> float:
    return note.onset_s + note.duration_s / 2
