"""Chooses a player's next pattern: by the energy, and kept for as long as the feel likes."""

from collections.abc import Callable
from random import Random
from typing import Generic

from sideman.players.band.cue import BarCue, Cell
from sideman.players.band.patterns import Pattern, Patterns

LEVELS_FROM = (0.36, 0.7)  # The energies at which a player moves up a level.
AGAIN = 0.3  # The weight of the last pattern, for a player who has chosen not to keep it.
RELUCTANCE = 0.03  # So that an energy on the edge does not flip the level back and forth.


class PatternChooser(Generic[Pattern]):
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._level = 0
        self._last: Pattern | None = None

    def choose(
        self, cue: BarCue, patterns: Patterns[Pattern], cell: Cell, weight: Callable[[Pattern], float] = lambda _: 1.0
    ) -> Pattern:
        opens_pair = cue.top or (cell.bar % 2 == 0 and not cell.skipped)
        if opens_pair or self._last is None:
            edges = (edge + RELUCTANCE * (-1 if self._level > i else 1) for i, edge in enumerate(LEVELS_FROM))
            self._level = sum(cue.energy >= edge for edge in edges)
        levels = patterns.of(cell.size) or patterns.four
        choices = levels[min(self._level, len(levels) - 1)]
        unfinished = not opens_pair and (cell.skipped or "|" in str(self._last))
        kept = unfinished or (not cue.top and self._rng.random() < cue.groove.band.repeats)
        if self._last is None or not (kept and self._last in choices):
            self._last = self._rng.choices(choices, [weight(c) * (AGAIN if c == self._last else 1) for c in choices])[0]
        return self._last
