"""Levels a rendered sound and writes it as WAV, MP3 or Opus, a block at a time: three hours are 2 GB."""

from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

from sideman.errors import InputError
from sideman.files.storage import store

CLIPPED, SILENT = 0.999, 2.5 / 2**15  # Dither alone reaches two steps.
BLOCK_FRAMES = 1 << 16
LONGEST_WAV_S = 6 * 3600  # A WAV file ends at 4 GB. Longer ones are written as RF64, its extension.
FADE_IN_S, FADE_OUT_S = 0.02, 0.5  # Where an excerpt cuts the sound.


@dataclass(frozen=True, slots=True)
class SoundFormat:
    container: str  # As libsndfile names them.
    codec: str
    rate_hz: int
    peak: float  # Lossy coding overshoots, so it is given more room than the 1 dB of a WAV file.
    compression: tuple[float, float] | None = None  # From 0 to 1: the usual, and the small, of 64 kbit/s.


FORMATS = {
    "wav": SoundFormat("WAV", "PCM_16", 44_100, 0.89),
    "mp3": SoundFormat("MP3", "MPEG_LAYER_III", 44_100, 0.79, (0.66, 0.885)),
    "opus": SoundFormat("OGG", "OPUS", 48_000, 0.79, (0.85, 0.9)),
}


def is_clipped(path: Path) -> bool:
    return _measure(path, 0, None)[0] >= CLIPPED


def write_levelled(raw: Path, path: Path, format_name: str, start_s: float, end_s: float, small: bool) -> None:
    import numpy as np
    import soundfile

    kind = FORMATS[format_name]
    if kind.codec not in soundfile.available_subtypes():
        raise InputError(f"This machine's libsndfile cannot write {format_name}. Choose another --format.")
    first, last = round(start_s * kind.rate_hz), round(end_s * kind.rate_hz) if end_s < inf else None
    peak, frames = _measure(raw, first, last)
    gain, frames = kind.peak / peak if peak > SILENT else 0.0, max(frames, 1)
    container = "RF64" if kind.container == "WAV" and frames > LONGEST_WAV_S * kind.rate_hz else kind.container
    coding: dict[str, Any] = {"compression_level": kind.compression[small]} if kind.compression else {}
    if format_name == "mp3":  # At a variable rate, a small one would lose the cymbals.
        coding["bitrate_mode"] = "CONSTANT"
    try:
        with (
            store.saving(path) as file,
            soundfile.SoundFile(
                file.fileno(), "w", kind.rate_hz, 2, kind.codec, None, container, False, **coding
            ) as out,
        ):
            for number, block in enumerate(
                soundfile.blocks(raw, BLOCK_FRAMES, start=first, frames=frames, dtype="float32")
            ):
                if first or last:
                    places = np.arange(len(block)) + number * BLOCK_FRAMES
                    fade = np.minimum(places / FADE_IN_S if first else inf, (frames - places) / FADE_OUT_S)
                    block *= np.minimum(fade / kind.rate_hz, 1.0)[:, None]
                out.write(block * gain)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path}: the sound could not be written ({error.error_string}). Is the disk full?") from error


def _measure(path: Path, first: int, last: int | None) -> tuple[float, int]:
    """The peak of these frames, and their number without the silence that FluidSynth leaves at the end."""
    import soundfile

    peak, frames, heard = 0.0, 0, 0
    for block in soundfile.blocks(path, BLOCK_FRAMES, start=first, stop=last, dtype="int16"):
        loudest = max(int(block.max()), -int(block.min())) / 2**15
        peak, frames = max(peak, loudest), frames + len(block)
        heard = frames if loudest > SILENT or not heard else heard
    return peak, heard
