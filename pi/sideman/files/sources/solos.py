"""Solos to teach a soloist with, out of MIDI files and recordings."""

from bisect import bisect_right
from cmath import exp, pi
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from sideman.errors import InputError
from sideman.files.midi import read_midi
from sideman.files.recording import EVENTS, MIDI, RecordedBar, read_recording
from sideman.files.sources.melody_track import melody_phrases, melody_track, pitched_tracks
from sideman.listen.ears import phrases_in
from sideman.music.free_time import find_tempo, written_line
from sideman.music.notes import BeatNote, Note
from sideman.music.quantise import EARLY_BEATS
from sideman.players.genjam.genes.genome import PHRASE_BARS
from sideman.players.genjam.training.teaching import SoloPassage, passages_of

ON_GRID = 0.3  # How closely onsets must gather at some division of the beat: 0 is not at all, 1 exactly.
FEWEST_NOTES = 3


def read_solo(path: Path, track: str | None = None) -> tuple[str, list[SoloPassage]]:
    """The name of the track that was taken for the solo, and its melody line."""
    if path.name in (MIDI, EVENTS) and path.with_name(EVENTS).exists():
        path = path.parent  # The recording also knows the chords.
    name, passages = _from_recording(path, track) if path.is_dir() else _from_midi(path, track)
    if sum(len(passage.notes) for passage in passages) < FEWEST_NOTES:
        raise InputError(f'{path}: "{name}" has no melody to learn from. Give a solo, or choose a part with --track.')
    return name, passages


def _from_recording(folder: Path, track: str | None) -> tuple[str, list[SoloPassage]]:
    recording = read_recording(folder)
    name = melody_track(folder, recording.tracks, track) if track and recording.tracks else "human"
    phrases = phrases_in(recording.tracks.get(name, []))
    return name, list(_over_bars(phrases, recording.bars) if recording.bars else _in_free_time(phrases))


def _from_midi(path: Path, track: str | None) -> tuple[str, list[SoloPassage]]:
    tracks = pitched_tracks(midi := read_midi(path))
    name = melody_track(path, tracks, track)
    phrases = melody_phrases(tracks[name])
    line = [midi.in_quarters(note) for phrase in phrases for note in phrase]
    return name, list(passages_of(line, _offbeat(line)) if _on_the_grid(line) else _in_free_time(phrases))


def _on_the_grid(line: Sequence[BeatNote]) -> bool:
    """Whether the file's beats are the player's. They are not if it was played without a click."""
    pulls = (abs(sum(exp(2j * pi * division * note.beat) for note in line)) for division in (1, 2, 3, 4))
    by_chance = min(2.5 * len(line) ** 0.5, 0.95 * len(line))
    return max(pulls) > max(ON_GRID * len(line), by_chance)


def _offbeat(line: Sequence[BeatNote]) -> float:
    return median([note.beat % 1 for note in line if 0.45 < note.beat % 1 < 0.72] or [0.5])


def _in_free_time(phrases: Sequence[Sequence[Note]]) -> Iterator[SoloPassage]:
    """With no beat to go by, the usual note is an eighth and each phrase starts a bar."""
    tempo_bpm = find_tempo(phrases)
    for notes in phrases:
        yield from passages_of(written_line(notes, tempo_bpm))


def _over_bars(phrases: Sequence[Sequence[Note]], bars: Sequence[RecordedBar]) -> Iterator[SoloPassage]:
    """Four bars at a time, with the chords that the band played. A head is the tune, not the player's own."""
    starts_s = [bar.start_s - EARLY_BEATS * bar.duration_s / bar.bar.meter.beats for bar in bars]
    fours = defaultdict(list)
    for note in (note for phrase in phrases for note in phrase):
        number = bisect_right(starts_s, note.onset_s) - 1
        if number >= 0 and (bar := bars[number]).turn != "head":
            first = number - number % PHRASE_BARS
            per_s = bar.bar.meter.beats / bar.duration_s
            beat = sum(earlier.bar.meter.beats for earlier in bars[first:number]) + (note.onset_s - bar.start_s) * per_s
            fours[first].append(BeatNote(beat, note.duration_s * per_s, note.pitch))
    for first, line in fours.items():
        yield SoloPassage(tuple(line), tuple(bar.bar for bar in bars[first : first + PHRASE_BARS]), bars[first].offbeat)
