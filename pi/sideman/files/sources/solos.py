"""Solos to teach a soloist with, out of MIDI files and recordings."""

from bisect import bisect_right
from cmath import exp, pi
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median

from sideman.errors import InputError, choose
from sideman.files.midi import MidiTrack, read_midi
from sideman.files.recording import EVENTS, MIDI, RecordedBar, read_recording
from sideman.listen.ears import phrases_in
from sideman.music.midi_bytes import DRUM_CHANNEL
from sideman.music.notes import BeatNote, Note
from sideman.players.genjam.encoding import EARLY_BEATS
from sideman.players.genjam.genome import PHRASE_BARS
from sideman.players.genjam.training.teaching import Passage, passages_of

SOLO_WORDS = ("human", "solo", "lead", "melody")
LOWEST_LEAD_PITCH = 55
ON_GRID = 0.3  # How closely onsets must gather at some division of the beat: 0 is not at all, 1 exactly.
FEWEST_NOTES = 3


def read_solo(path: Path, track: str | None = None) -> tuple[str, list[Passage]]:
    """The name of the track that was taken for the solo, and its melody line."""
    if path.name in (MIDI, EVENTS) and path.with_name(EVENTS).exists():
        path = path.parent  # The recording also knows the chords.
    name, passages = _from_recording(path, track) if path.is_dir() else _from_midi(path, track)
    if sum(len(passage.notes) for passage in passages) < FEWEST_NOTES:
        raise InputError(f'{path}: "{name}" has no melody to learn from. Give a solo, or choose a part with --track.')
    return name, passages


def _from_recording(folder: Path, track: str | None) -> tuple[str, list[Passage]]:
    recording = read_recording(folder)
    name = _named(folder, track, recording.tracks) if track and recording.tracks else "human"
    phrases = phrases_in(recording.tracks.get(name, []))
    return name, list(_over_bars(phrases, recording.bars) if recording.bars else _in_free_time(phrases))


def _from_midi(path: Path, track: str | None) -> tuple[str, list[Passage]]:
    tracks: dict[str, MidiTrack] = {}
    for number, part in enumerate(read_midi(path).tracks, start=1):
        if part.channel != DRUM_CHANNEL:
            label = "".join(filter(str.isprintable, part.name)) or "track"
            tracks[f"{label} {number}" if label in (*tracks, "track") else label] = part
    if not tracks:
        raise InputError(f"{path}: there are no pitched notes to learn from. Give a file with a solo in it.")
    name = _named(path, track, tracks) if track else max(tracks, key=lambda name: _likeness_to_a_solo(tracks[name]))
    part = tracks[name]
    phrases = phrases_in(part.notes)
    # Ears do not change onsets, so each note of the line can be found again in the file's own beats.
    written = {(note.onset_s, note.pitch): (note, at) for note, at in zip(part.notes, part.beat_notes, strict=True)}
    line = []
    for note in (note for phrase in phrases for note in phrase):
        whole, at = written[note.onset_s, note.pitch]
        line.append(BeatNote(at.beat, at.length_beats * note.duration_s / (whole.duration_s or 1), note.pitch))
    return name, list(passages_of(line, _offbeat(line)) if _on_the_grid(line) else _in_free_time(phrases))


def _named(path: Path, wanted: str, tracks: Mapping[str, object]) -> str:
    try:
        return choose(wanted, tracks, "one of its tracks")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _likeness_to_a_solo(track: MidiTrack) -> tuple[list[bool], int]:
    """Its name first, then how many single notes it has above the bass."""
    alone = sum(
        after.onset_s > (note.onset_s + note.end_s) / 2 and note.onset_s > before.onset_s + note.duration_s / 8
        for before, note, after in zip(track.notes, track.notes[1:], track.notes[2:], strict=False)
        if note.pitch >= LOWEST_LEAD_PITCH
    )
    return [word in track.name.casefold() for word in SOLO_WORDS], alone


def _on_the_grid(line: Sequence[BeatNote]) -> bool:
    """Whether the file's beats are the player's. They are not if it was played without a click."""
    pulls = (abs(sum(exp(2j * pi * division * note.beat) for note in line)) for division in (1, 2, 3, 4))
    by_chance = min(2.5 * len(line) ** 0.5, 0.95 * len(line))
    return max(pulls) > max(ON_GRID * len(line), by_chance)


def _offbeat(line: Sequence[BeatNote]) -> float:
    return median([note.beat % 1 for note in line if 0.45 < note.beat % 1 < 0.72] or [0.5])


def _in_free_time(phrases: Sequence[Sequence[Note]]) -> Iterator[Passage]:
    """With no beat to go by, the usual note is an eighth and each phrase starts a bar."""
    # Pairs, so that the long and the short of swing add up to a beat.
    pairs_s = [
        third.onset_s - first.onset_s for notes in phrases for first, third in zip(notes, notes[2:], strict=False)
    ]
    beat_s = median(pairs_s or [0.5])
    for notes in phrases:
        beat, line = 0.0, []
        for note, following in pairwise([*notes, notes[-1]]):
            line.append(BeatNote(beat, note.duration_s / beat_s, note.pitch))
            gap = (following.onset_s - note.onset_s) / beat_s
            beat += 0.25 if gap < 0.3 else round(2 * gap) / 2
        yield from passages_of(line)


def _over_bars(phrases: Sequence[Sequence[Note]], bars: Sequence[RecordedBar]) -> Iterator[Passage]:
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
        yield Passage(tuple(line), tuple(bar.bar for bar in bars[first : first + PHRASE_BARS]), bars[first].offbeat)
