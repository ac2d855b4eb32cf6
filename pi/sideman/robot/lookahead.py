"""Chooses which of the coming notes one arm plays, and how far to shift the first for the others' sake."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sideman.music.notes import Note

SHIFT_US = 20_000
HEAD_START_US = 10_000  # A passage that is already tight is likely to go on so, in notes not yet known.
LONG_NOTE_S = 0.5
WORTH_PER_US = 2e-7  # Of lines of nearly equal worth, the one that ends sooner leaves more room for what comes.


@dataclass(slots=True)
class Wish:
    """A note as an arm sees it."""

    note: Note
    place: int  # Among the upcoming notes.
    at_us: int
    steps: int
    velocity: int
    delay_us: int
    earliest_us: int = 0  # If the arm were to play nothing before it.

    @property
    def worth(self) -> float:
        """Long, loud and high notes matter more, but any two outweigh one."""
        note = self.note
        return 1 + 0.25 * min(note.duration_s / LONG_NOTE_S, 1) + 0.25 * self.velocity / 127 + note.pitch / 10_000


def best_line(wishes: Sequence[Wish], gap_us: Callable[[Wish, Wish], int]) -> list[Wish]:
    """The playable notes of most worth. Of lines that end on one note, only those best or soonest are pursued."""
    lines: list[tuple[float, int, list[Wish]]] = []
    for wish in wishes:
        soonest_us = max(wish.at_us - SHIFT_US, wish.earliest_us)
        options: list[tuple[float, int, list[Wish]]] = [(0.0, soonest_us, [])]
        options += [(worth, max(soonest_us, end_us + gap_us(line[-1], wish)), line) for worth, end_us, line in lines]
        options.sort(key=lambda option: (-option[0], option[1]))
        latest_us = wish.at_us + SHIFT_US
        for worth, at_us, line in options:
            if at_us <= latest_us:
                lines.append((worth + wish.worth, at_us, [*line, wish]))
                latest_us = at_us - 1
    return max(lines, key=lambda line: line[0] - line[1] * WORTH_PER_US)[2] if lines else []


def opening_time_us(line: Sequence[Wish], gap_us: Callable[[Wish, Wish], int]) -> int:
    """When to sound a line's first note: on time, unless the next ones need it early."""
    first = line[0]
    at_us, needed_us = first.at_us, 0
    for index in range(1, len(line)):
        needed_us += gap_us(line[index - 1], line[index])
        if line[index].at_us - needed_us < first.at_us:
            at_us = min(at_us, line[index].at_us - needed_us - HEAD_START_US)
    return max(at_us, first.at_us - SHIFT_US, first.earliest_us)
