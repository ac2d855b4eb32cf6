"""Keys."""

from dataclasses import dataclass

from sideman.arguments import flag, whole_number
from sideman.music.notes import FLAT_NAMES, SHARP_NAMES


@dataclass(frozen=True, slots=True)
class Key:
    tonic: int
    minor: bool = False

    def __post_init__(self) -> None:
        if type(self.tonic) is not int or type(self.minor) is not bool or not 0 <= self.tonic < 12:
            object.__setattr__(self, "tonic", whole_number(self.tonic, "A key's tonic, a pitch class,", 0, 11))
            object.__setattr__(self, "minor", flag(self.minor, "A key's minor"))

    @property
    def fifths(self) -> int:
        """The key signature: sharps if positive, flats if negative."""
        return ((self.tonic + 3 * self.minor) * 7 + 6) % 12 - 6

    @property
    def scale(self) -> tuple[int, ...]:
        steps = (0, 2, 3, 5, 7, 8, 10) if self.minor else (0, 2, 4, 5, 7, 9, 11)
        return tuple((self.tonic + step) % 12 for step in steps)

    def __str__(self) -> str:
        return (SHARP_NAMES if self.fifths > 0 else FLAT_NAMES)[self.tonic] + "m" * self.minor


KEYS = tuple(Key(tonic, minor) for minor in (False, True) for tonic in range(12))
