"""Numbers a session's commands, sends them until they are acknowledged, and keeps them until their fate is known."""

from collections import deque
from collections.abc import Iterator
from math import inf

from sideman.robot.clock_sync import BoardClock
from sideman.robot.commands import ArmCommand, CancelCommand, MoveCommand, StrokeCommand
from sideman_shared import protocol
from sideman_shared.frames import LONGEST, encode
from sideman_shared.limits import CUE
from sideman_shared.protocol import COUNTER_MASK, WINDOW


def frame(kind: int, *values: int) -> bytearray:
    data = bytearray(LONGEST)
    return data[: encode(kind, values, data)]


class Outbox:
    def __init__(self, clock: BoardClock) -> None:
        self._clock = clock
        self._waiting: deque[ArmCommand] = deque()  # Not acknowledged yet.
        self._first = 0  # The number of the first of those.
        self._written = 0
        self._stalled = False
        self._unheard: dict[int, StrokeCommand] = {}  # Strikes not yet known to have sounded, by number.
        self.misses_heard = 0

    @property
    def has_news(self) -> bool:
        return self._written < len(self._waiting) and self._written < WINDOW

    @property
    def held_until_s(self) -> float:
        """When the first of the news may be written."""
        command = self._waiting[self._written]
        return command.after_s if isinstance(command, MoveCommand) else -inf

    def add(self, command: ArmCommand) -> None:
        if isinstance(command, StrokeCommand) and command.velocity != CUE:
            self._unheard[self._first + len(self._waiting)] = command
        elif isinstance(command, CancelCommand):
            self._unheard = {n: stroke for n, stroke in self._unheard.items() if stroke.start_s < command.since_s}
        self._waiting.append(command)

    def frames(self, now_s: float) -> Iterator[bytearray]:
        while self.has_news and self.held_until_s <= now_s:
            yield self._frame((self._first + self._written) & COUNTER_MASK, self._waiting[self._written])
            self._written += 1

    def rewind(self) -> None:
        self._written = 0

    def acknowledge(self, next_sequence: int, asked_s: float) -> bool:
        """The board, asked at that time, was armed and has reported all its misses. True if it is stuck."""
        if not (self._waiting or self._unheard or self._stalled):
            return False
        taken = (next_sequence - self._first) & COUNTER_MASK
        if taken <= len(self._waiting):
            for _ in range(taken):
                self._waiting.popleft()
            self._first += taken
            self._written = max(0, self._written - taken)
        for number in [n for n, stroke in self._unheard.items() if n < self._first and stroke.at_s < asked_s]:
            del self._unheard[number]
        # One loss is mended at once. A slide that is still on its way is not pestered.
        stuck, self._stalled = self._stalled and not taken, self._written > 0
        return stuck

    def miss(self, miss_number: int, sequence: int) -> StrokeCommand | None:
        """The strike that a miss is about, the first time that it is heard of."""
        if miss_number != self.misses_heard:
            return None
        self.misses_heard = (miss_number + 1) & COUNTER_MASK
        number = next((number for number in self._unheard if number & COUNTER_MASK == sequence), None)
        return None if number is None else self._unheard.pop(number)

    def unheard(self) -> list[StrokeCommand]:
        return list(self._unheard.values())

    def _frame(self, sequence: int, command: ArmCommand) -> bytearray:
        if isinstance(command, CancelCommand):
            return frame(protocol.CANCEL, sequence, self._clock.ticks_at(command.since_s))
        # A position that does not fit its field must not wrap round to one that the board would accept.
        steps = command.steps if 0 <= command.steps <= protocol.MOST_STEPS else protocol.MOST_STEPS
        if isinstance(command, MoveCommand):
            return frame(protocol.MOVE, sequence, command.arm, steps)
        start = self._clock.ticks_at(command.start_s)
        return frame(protocol.STRIKE, sequence, command.arm, steps, start, command.velocity, command.voice)
