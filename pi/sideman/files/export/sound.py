"""The SoundFont, and a recording as sound."""

import os
import shutil
import subprocess
from pathlib import Path

from sideman.errors import InputError
from sideman.files.storage import store

SOUND = "performance.wav"
RATE_HZ = 44_100
PEAK = 0.89  # 1 dB under full scale.
GAINS = (0.5, 0.1, 0.02)  # FluidSynth's, each tried if the one before clipped. The first is enough for a loud band.
CLIPPED, SILENT = 0.999, 2.5 / 2**15  # Dither alone reaches two steps.
BLOCK_FRAMES = 1 << 16
LONGEST_WAV_S = 6 * 3600  # A WAV file ends at 4 GB. Longer ones are written as RF64, its extension.
# Debian's, the system's own choice first.
SOUND_FONTS = (
    Path("/usr/share/sounds/sf2/default-GM.sf2"),
    Path("/usr/share/sounds/sf2/FluidR3_GM.sf2"),
    Path("/usr/share/sounds/sf2/TimGM6mb.sf2"),
    Path("/usr/share/sounds/sf3/default-GM.sf3"),
)


def sound_font() -> Path:
    """The General MIDI SoundFont that the built-in synth plays."""
    if chosen := os.environ.get("SIDEMAN_SOUNDFONT"):
        font = Path(chosen).expanduser()
        if not font.is_file():
            raise InputError(f"SIDEMAN_SOUNDFONT is {font}, which is not a file. Set it to a General MIDI .sf2 file.")
        with font.open("rb") as file:
            if file.read(12)[8:] != b"sfbk":
                raise InputError(f"SIDEMAN_SOUNDFONT is {font}, which is not a SoundFont. Set it to an .sf2 file.")
        return font
    for font in SOUND_FONTS:
        if font.is_file():
            return font
    raise InputError(
        "No SoundFont is installed. Run `sudo apt install timgm6mb-soundfont`, "
        "or set SIDEMAN_SOUNDFONT to a General MIDI .sf2 file."
    )


def render_sound(folder: Path) -> Path:
    """Play the recording's MIDI file through FluidSynth, as loud as it can be without clipping."""
    from sideman.files.recording import MIDI, finish_recording, read_recording

    program = shutil.which("fluidsynth")
    if not program:
        raise InputError("FluidSynth is not installed, so there is no sound. Run `sudo apt install fluidsynth`.")
    font = sound_font()
    seconds = max((notes[-1].end_s for notes in read_recording(folder).tracks.values()), default=0.0)
    if not (folder / MIDI).exists():
        finish_recording(folder)
    unfinished = folder.absolute() / f".{SOUND}.part"
    # No shell, no MIDI input, and none of the user's own FluidSynth settings.
    command = [program, "-niq", "-f", os.devnull, "-r", str(RATE_HZ), "-F", str(unfinished), "-O", "s16"]
    command += ["-T", "wav" if seconds < LONGEST_WAV_S else "rf64"]
    try:
        for gain in GAINS:
            _synthesize(
                [
                    *command,
                    "-g",
                    str(gain),
                ],
                font,
                folder / MIDI,
            )
            peak, frames = _measure(unfinished)
            if peak < CLIPPED:
                break
        _level(unfinished, PEAK / peak if peak > SILENT else 0.0, frames)
        with unfinished.open("r+b") as file:
            os.fsync(file.fileno())
        store.move(unfinished, folder / SOUND)
    finally:
        unfinished.unlink(missing_ok=True)
    return folder / SOUND


def _synthesize(command: list[str], font: Path, midi: Path) -> None:
    command = [*command, str(font.absolute()), str(midi.absolute())]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    # FluidSynth exits with 0 after most failures, a full disk and a broken SoundFont among them.
    faults = [line for line in done.stderr.splitlines() if "error" in line or "not a SoundFont or MIDI" in line]
    if done.returncode or faults:
        cause = faults[0] if faults else f"it ended with status {done.returncode}"
        raise InputError(
            f"{midi}: FluidSynth could not play this with {font} ({cause.removeprefix('fluidsynth: error: ')})."
        )


def _measure(path: Path) -> tuple[float, int]:
    """The peak, and the length without the silence that FluidSynth leaves at the end."""
    import soundfile

    peak, frames = 0.0, RATE_HZ
    for number, block in enumerate(soundfile.blocks(path, BLOCK_FRAMES, dtype="int16"), start=1):
        loudest = max(int(block.max()), -int(block.min())) / 2**15
        peak = max(peak, loudest)
        frames = number * BLOCK_FRAMES if loudest > SILENT else frames
    return peak, frames


def _level(path: Path, gain: float, frames: int) -> None:
    """In place and a block at a time: three hours are 2 GB."""
    import soundfile

    with soundfile.SoundFile(path, "r+") as sound:
        frames = min(frames, sound.frames)
        for start in range(0, frames, BLOCK_FRAMES):
            sound.seek(start)
            block = sound.read(BLOCK_FRAMES, dtype="int16")
            sound.seek(start)
            sound.write((block.astype("float32") * gain).round().astype("int16"))
        sound.truncate(frames)
