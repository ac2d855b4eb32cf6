"""Time signatures, and the beat that a player counts in each."""

from dataclasses import dataclass

PHRASE_BARS = 4  # The usual length of a phrase, for heads, solos and fills alike.


@dataclass(frozen=True, slots=True)
class Meter:
    """A beat is what the foot taps and the tempo counts.

    That is a quarter note in 4/4, 3/4 and 2/2, a dotted quarter in 6/8, 9/8 and 12/8, and an eighth in 5/8 and 7/8.
    """

    count: int = 4
    unit: int = 4

    @property
    def compound(self) -> bool:
        """Whether the beat is written in three."""
        return self.unit >= 8 and self.count > 3 and self.count % 3 == 0

    @property
    def quarters_per_beat(self) -> float:
        return (3 if self.compound else 1) * 4 / max(self.unit, 4)

    @property
    def beats(self) -> int:
        return self.count if self.unit == 4 else round(self.count * 4 / self.unit / self.quarters_per_beat)

    def __str__(self) -> str:
        return f"{self.count}/{self.unit}"
