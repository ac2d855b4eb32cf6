"""Whether a key belongs to the tune or to its accompaniment, by register and by touch."""

from dataclasses import dataclass
from math import exp

from sideman.listen.midi_instrument import PlayedKey

# A logistic regression, a weight for each clue. Fitted to the Vienna 4x22 Piano Corpus (Werner Goebl, JKU Linz,
# CC BY 4.0) and to solos from the Weimar Jazz Database (Jazzomat Research Project, ODbL 1.0) over a simulated left
# hand, by `python -m fitting.voicing`.
WEIGHTS = {
    "always": 0.85,
    "under a held key": -1.12,
    "under the held tune": -1.62,
    "just after the tune": -1.8,
    "drop from the tune": -3.62,
    "below the tune's register": -0.07,
    "above the accompaniment": 2.4,
    "softer than the tune": -0.55,
    "louder than the accompaniment": 1.17,
    "part of a chord": -0.59,
}
MEMORY_S = 3.0
SAME_CHORD_S = 0.08
NEWEST_WEIGHT = 0.3
OCTAVE = 12
DYNAMIC_STEP = 20


@dataclass(slots=True)
class _Voice:
    """Where and how hard one layer of the music has lately been played."""

    last: PlayedKey
    pitch: float
    velocity: float


def _joined(voice: _Voice | None, key: PlayedKey) -> _Voice:
    if voice is None or key.onset_s - voice.last.onset_s > 2 * MEMORY_S:
        return _Voice(key, key.pitch, key.velocity)
    pitch = voice.pitch + NEWEST_WEIGHT * (key.pitch - voice.pitch)
    return _Voice(key, pitch, voice.velocity + NEWEST_WEIGHT * (key.velocity - voice.velocity))


def _within(value: float, lowest: float, highest: float) -> float:
    return min(max(value, lowest), highest)


class Voicing:
    def __init__(self) -> None:
        self._tune: _Voice | None = None
        self._accompaniment: _Voice | None = None

    def sings(self, key: PlayedKey) -> None:
        self._tune = _joined(self._tune, key)

    def accompanies(self, key: PlayedKey) -> None:
        self._accompaniment = _joined(self._accompaniment, key)

    def is_melody(self, key: PlayedKey, held: list[PlayedKey]) -> bool:
        return sum(WEIGHTS[name] * clue for name, clue in self.clues(key, held).items()) > 0

    def clues(self, key: PlayedKey, held: list[PlayedKey]) -> dict[str, float]:
        """What speaks for or against `key`, given the other keys that are down."""
        clues = {
            "always": 1.0,
            "under a held key": any(other.pitch > key.pitch for other in held),
            "part of a chord": any(abs(key.onset_s - other.onset_s) < SAME_CHORD_S for other in held),
        }
        if tune := self._tune:
            since_s = key.onset_s - tune.last.onset_s
            fresh = exp(-since_s / MEMORY_S)
            drop = tune.last.pitch - key.pitch
            clues["under the held tune"] = tune.last in held and drop > 2
            clues["just after the tune"] = since_s < SAME_CHORD_S and drop > 0
            clues["drop from the tune"] = fresh * _within(drop / OCTAVE, 0, 2)
            clues["below the tune's register"] = fresh * _within((tune.pitch - key.pitch) / OCTAVE, -0.5, 2)
            clues["softer than the tune"] = fresh * _within((tune.velocity - key.velocity) / DYNAMIC_STEP, -1, 2)
        if under := self._accompaniment:
            clues["above the accompaniment"] = _within((key.pitch - under.pitch) / OCTAVE, -1, 1.5)
            clues["louder than the accompaniment"] = _within((key.velocity - under.velocity) / DYNAMIC_STEP, -1, 1.5)
        return clues
