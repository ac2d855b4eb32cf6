"""An inspiration for Little Ludwig, out of any file that holds a piece."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from sideman.arguments import file_path, flag, instance
from sideman.errors import InputError, choose
from sideman.files.storage import store
from sideman.files.suffixes import JFUGUE_ENDINGS, MIDI_ENDINGS, MUSICXML_ENDINGS
from sideman.music.jfugue import TEMPO_BPM
from sideman.music.tempo import FASTEST_BPM, SLOWEST_BPM
from sideman.music.typed_piece import mostly_notes, read_jfugue, words
from sideman.players.ludwig.composer import check_inspiration
from sideman.players.ludwig.transcription import from_played, from_written, is_written


@dataclass(frozen=True, slots=True)
class Inspiration:
    symbols: list[str]
    tempo_bpm: float = TEMPO_BPM
    remark: str = ""  # A choice that was made for the user.


def read_inspiration(path: Path | str, track: str | None = None, music: bool | None = None) -> Inspiration:
    """`track` names a MIDI track, a recording's part or a JFugue voice.

    Text is JFugue if `music`, words if not, and with None whichever it looks like.
    """
    path, music = file_path(path), None if music is None else flag(music, "music")
    track = None if track is None else instance(track, "track", str, "a track's name")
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
    from sideman.files.sources.melody_track import melody_line, melody_track, pitched_tracks

    tracks = pitched_tracks(midi := read_midi(path))
    name = melody_track(path, tracks, track)
    line, remark = melody_line(tracks[name]), _chosen(name, tracks)
    written = [midi.in_quarters(note) for note in line]
    if is_written(written):
        return Inspiration(from_written(written), midi.tempo_bpm, remark)
    return Inspiration(*from_played(line), remark)


def _from_recording(folder: Path, track: str | None) -> Inspiration:
    from sideman.files.recording import read_recording
    from sideman.files.sources.melody_track import melody_line, melody_track

    tracks = {name: notes for name, notes in read_recording(folder).tracks.items() if name != "drums"}
    name = melody_track(folder, tracks, track)
    return Inspiration(*from_played(melody_line(tracks[name])), _chosen(name, tracks))


def _from_musicxml(path: Path) -> Inspiration:
    from sideman.files.charts.musicxml import read_melody

    melody, tempo_bpm = read_melody(path)
    return Inspiration(from_written(melody), tempo_bpm or TEMPO_BPM)


def _chosen(name: str, tracks: Mapping[str, object]) -> str:
    return f'the melody is taken from "{name}". --track chooses from: {", ".join(tracks)}.' if len(tracks) > 1 else ""
