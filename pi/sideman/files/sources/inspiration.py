"""An inspiration for Little Ludwig, out of any file that holds a piece."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from sideman.errors import InputError, choose
from sideman.files.storage import store
from sideman.files.suffixes import JFUGUE_ENDINGS, MIDI_ENDINGS, MUSICXML_ENDINGS
from sideman.listen.ears import phrases_in
from sideman.music.jfugue import TEMPO_BPM
from sideman.music.notes import Note
from sideman.music.tempo import FASTEST_BPM, SLOWEST_BPM
from sideman.music.typed_piece import mostly_notes, read_jfugue, words
from sideman.players.ludwig.composer import check_inspiration
from sideman.players.ludwig.transcription import from_played, from_written, is_written

MELODY_NAMES = ("human", "melody", "lead", "soloist", "solo", "head", "vocal", "voice", "xylophone")
BUSY_SHARE = 0.25  # Of the busiest track's onsets. A track with fewer is no melody, however high it is.


@dataclass(frozen=True, slots=True)
class Inspiration:
    symbols: list[str]
    tempo_bpm: float = TEMPO_BPM
    remark: str = ""  # A choice that was made for the user.


def read_inspiration(path: Path, track: str | None = None, music: bool | None = None) -> Inspiration:
    """`track` names a MIDI track, a recording's part or a JFugue voice.

    Text is JFugue if `music`, words if not, and with None whichever it looks like.
    """
    ending = path.suffix.lower()
    if path.is_dir() or ending == ".jsonl":
        inspiration = _from_recording(path if path.is_dir() else path.parent, track)
    elif ending in MIDI_ENDINGS:
        inspiration = _from_midi(path, track)
    elif ending in MUSICXML_ENDINGS:
        inspiration = _from_musicxml(path)
    else:
        text = store.read_text(path)
        try:
            inspiration = _from_text(text, track, True if music is None and ending in JFUGUE_ENDINGS else music)
        except InputError as error:
            raise InputError(f"{path}{',' if str(error).startswith('line') else ':'} {error}") from error
    check_inspiration(inspiration.symbols, str(path))
    return replace(inspiration, tempo_bpm=min(max(inspiration.tempo_bpm, SLOWEST_BPM), FASTEST_BPM))


def _from_text(text: str, track: str | None, music: bool | None) -> Inspiration:
    plain = words(text)
    if music is False:
        return Inspiration(plain)
    try:
        piece = read_jfugue(text)
    except InputError as error:
        if music:
            raise
        return Inspiration(plain, remark=f"taken as words, because of {error}" if mostly_notes(plain) else "")
    if not piece.voices:
        return Inspiration([] if music else plain)
    name = choose(track, piece.voices, "one of its voices") if track else next(iter(piece.voices))
    return Inspiration(piece.voices[name], piece.tempo_bpm, _chosen(name, piece.voices))


def _from_midi(path: Path, track: str | None) -> Inspiration:
    from sideman.files.midi import read_midi
    from sideman.music.midi_bytes import DRUM_CHANNEL

    midi = read_midi(path)
    pitched = [each for each in midi.tracks if each.channel != DRUM_CHANNEL]
    names = ["".join(filter(str.isprintable, each.name)) or "track" for each in pitched]
    labels = [name if names.count(name) == 1 else f"{name} {number}" for number, name in enumerate(names, 1)]
    tracks = dict(zip(labels, pitched, strict=True))
    name = _melody_track(path, {name: each.notes for name, each in tracks.items()}, track)
    line, remark = _melody(tracks[name].notes), _chosen(name, tracks)
    beats = {(n.onset_s, n.pitch): beat for n, beat in zip(tracks[name].notes, tracks[name].beat_notes, strict=True)}
    written = [beats[note.onset_s, note.pitch] for note in line]
    if is_written(written):
        return Inspiration(from_written(written), midi.tempo_bpm, remark)
    return Inspiration(*from_played(line), remark)


def _from_recording(folder: Path, track: str | None) -> Inspiration:
    from sideman.files.recording import read_recording

    tracks = {name: notes for name, notes in read_recording(folder).tracks.items() if name != "drums"}
    name = _melody_track(folder, tracks, track)
    return Inspiration(*from_played(_melody(tracks[name])), _chosen(name, tracks))


def _from_musicxml(path: Path) -> Inspiration:
    from sideman.files.charts.musicxml import read_melody

    return Inspiration(from_written(read_melody(path)))


def _melody(notes: Sequence[Note]) -> list[Note]:
    return [note for phrase in phrases_in(notes) for note in phrase]


def _melody_track(path: Path, tracks: Mapping[str, Sequence[Note]], wanted: str | None) -> str:
    """The one that was asked for, or that is named like a melody, or else the highest of the busy ones."""
    if not tracks:
        raise InputError(f"{path} has no pitched notes. Choose a piece with a melody.")
    if wanted:
        return choose(wanted, tracks, f"a track of {path}")
    onsets = {name: len({note.onset_s for note in notes}) for name, notes in tracks.items()}
    named = (name for word in MELODY_NAMES for name in tracks if word in name.casefold().split() and onsets[name] > 1)
    busy = [name for name in tracks if onsets[name] >= BUSY_SHARE * max(onsets.values())]
    return next(named, None) or max(busy, key=lambda name: fmean(note.pitch for note in tracks[name]))


def _chosen(name: str, tracks: Mapping[str, object]) -> str:
    return f'the melody is taken from "{name}". --track chooses from: {", ".join(tracks)}.' if len(tracks) > 1 else ""
