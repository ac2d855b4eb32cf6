"""Sound files, read a block at a time so that an hour takes no more memory than a second."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from sideman.errors import InputError

LOWEST_RATE_HZ, HIGHEST_RATE_HZ = 8_000, 384_000


class AudioFile:
    """A WAV, FLAC, Ogg, AIFF or MP3 file, with its channels mixed into one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as sound:
            self.rate_hz: int = sound.samplerate
            self.duration_s: float = sound.frames / sound.samplerate
        if not LOWEST_RATE_HZ <= self.rate_hz <= HIGHEST_RATE_HZ:
            raise InputError(
                f"{path}: a rate of {self.rate_hz} Hz is outside {LOWEST_RATE_HZ} to {HIGHEST_RATE_HZ} Hz."
                " Export it at 44100 Hz."
            )

    def blocks(self, block_s: float = 0.02) -> Iterator[tuple[float, NDArray[np.float32]]]:
        """Each block's start in seconds, and its samples."""
        size, done = max(round(block_s * self.rate_hz), 1), 0
        with self._open() as sound:
            mix = np.full(sound.channels, 1 / sound.channels, np.float32)
            try:
                # Decoding costs mostly by the call, so read about a second at once.
                while len(read := sound.read(size * max(self.rate_hz // size, 1), "float32", always_2d=True)):
                    samples = read[:, 0] if sound.channels == 1 else read @ mix
                    for first in range(0, len(samples), size):
                        yield (done + first) / self.rate_hz, samples[first : first + size]
                    done += len(samples)
            except soundfile.LibsndfileError as error:
                place = f"{self.path}, after {done / self.rate_hz:.0f} s"
                raise InputError(f"{place}: the sound is damaged or cut short. Export it again.") from error

    def _open(self) -> soundfile.SoundFile:
        try:
            self.path.open("rb").close()  # libsndfile says only "System error" of a missing file.
            return soundfile.SoundFile(self.path)
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}.") from error
        except (soundfile.LibsndfileError, TypeError) as error:
            raise InputError(f"{self.path}: not a sound file that can be read. Export it as WAV or FLAC.") from error
