"""Renders a recording as a WAV, MP3 or Opus file, through FluidSynth."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path
from tempfile import NamedTemporaryFile

from sideman.errors import InputError
from sideman.files.export.sound_files import FORMATS, is_clipped, write_levelled
from sideman.files.midi import read_midi, write_messages
from sideman.files.recording import MIDI, Recording, finish_recording, read_recording
from sideman.files.sound_font import sound_font
from sideman.files.storage import store
from sideman.music.midi_bytes import ALL_SOUND_OFF, CONTROL, is_note_on
from sideman.music.synth_voicing import SynthVoicing

QUIETER = (1.0, 0.2, 0.04)  # Shares of the live gain, each tried if the one before clipped.
RUN_UP_S = 8.0  # An excerpt is played from this much earlier, for the notes that are held into it.
LIMIT_BYTES = 200 * store.MEGABYTE


@dataclass(frozen=True, slots=True)
class Wanted:
    """What of a recording is to be heard, and in what kind of file."""

    format: str = "wav"
    only: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    start_s: float = 0.0
    end_s: float = inf
    small: bool = False  # At 64 kbit/s.

    @property
    def file_name(self) -> str:
        words = ["performance" if (self.start_s, self.end_s) == (0, inf) else "excerpt"]
        for word, parts in (("only", self.only), ("without", self.without)):
            words += [word, *sorted(set(parts))] if parts else []
        return f"{'-'.join(words)}.{self.format}"


WHOLE = Wanted()


def render_sound(folder: Path, wanted: Wanted = WHOLE, path: Path | None = None) -> Path:
    """Play the recording's MIDI file as the built-in synth would, as loud as it can be without clipping."""
    if not (program := shutil.which("fluidsynth")):
        raise InputError("FluidSynth is not installed, so there is no sound. Run `sudo apt install fluidsynth`.")
    voicing, path = SynthVoicing(sound_font()), path or folder / wanted.file_name
    parts = _parts(folder, read_recording(folder), wanted)
    if not (folder / MIDI).exists():
        finish_recording(folder)
    from_s, rate_hz = max(wanted.start_s - RUN_UP_S, 0.0), FORMATS[wanted.format].rate_hz
    # Beside the recording, since a Pi's temporary folder may be in memory and an hour is 635 MB.
    # If this process is killed, the next save there removes files of such a name.
    scratch = partial(NamedTemporaryFile, prefix=f".sideman-{os.getpid()}-", suffix=".part", dir=folder.absolute())
    with scratch() as midi_file, scratch() as raw_file:
        midi, raw = Path(midi_file.name), Path(raw_file.name)
        write_messages(midi, _voiced(folder, parts, from_s, wanted.end_s, voicing))
        # No shell, no MIDI input, and none of the user's own FluidSynth settings.
        command = [program, "-niq", "-f", os.devnull, "-z", "1024", "-r", str(rate_hz), "-O", "s16", "-T", "rf64"]
        command += ["-osynth.default-soundfont="]  # Or a broken font would be replaced by the system's, loaded whole.
        for share in QUIETER:
            options = [*voicing.options, "-g", str(voicing.gain * share), "-F", str(raw)]
            if fault := _fault_of([*command, *options, str(voicing.font.absolute()), str(midi)]):
                raise InputError(f"{folder / MIDI}: FluidSynth could not play this with {voicing.font} ({fault}).")
            if not is_clipped(raw):
                break
        write_levelled(raw, path, wanted.format, wanted.start_s - from_s, wanted.end_s - from_s, wanted.small)
    return path


def render_mp3(folder: Path) -> Path:
    return render_sound(folder, Wanted("mp3"))


def _parts(folder: Path, recording: Recording, wanted: Wanted) -> set[str]:
    played = f"These played: {', '.join(recording.tracks) or 'none'}."
    if silent := sorted({*wanted.only, *wanted.without} - recording.tracks.keys()):
        raise InputError(f"{folder}: the {silent[0]} did not play in this recording. {played}")
    parts = set(wanted.only or recording.tracks) - set(wanted.without)
    if recording.tracks and not parts:
        raise InputError(f"{folder}: that leaves no part to hear. {played}")
    if wanted.start_s and all(note.end_s <= wanted.start_s for part in parts for note in recording.tracks[part]):
        raise InputError(f"{folder}: nothing is played after {wanted.start_s:g} s. Give an earlier --from.")
    return parts


def _voiced(
    folder: Path, parts: set[str], from_s: float, end_s: float, voicing: SynthVoicing
) -> Iterator[tuple[float, bytes]]:
    """Settings from before `from_s` are all sent at the start."""
    for at_s, data in read_midi(folder / MIDI, LIMIT_BYTES).messages_of(parts):
        if at_s >= end_s:  # FluidSynth plays on for as long as any note is held.
            yield from ((end_s - from_s, bytes((CONTROL | channel, ALL_SOUND_OFF, 0))) for channel in range(16))
            return
        if at_s >= from_s or not is_note_on(data):
            yield from ((at_s - from_s, voiced) for voiced in voicing.voiced(data))


def _fault_of(command: list[str]) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    # FluidSynth exits with 0 after most failures, a full disk and a broken SoundFont among them.
    faults = [line for line in done.stderr.splitlines() if "error" in line or "not a SoundFont or MIDI" in line]
    if faults:
        return faults[0].removeprefix("fluidsynth: error: ")
    return f"it ended with status {done.returncode}" if done.returncode else ""
