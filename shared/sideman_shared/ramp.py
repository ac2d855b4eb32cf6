"""Times a slide's move on a staircase of speeds, the same up as down."""

CYCLES_PER_US = 5  # The step machine's clock. It divides both a Pico's 125 MHz and a Pico 2's 150 MHz.
SEGMENT_CYCLES = 3  # The machine's time to take up each segment.


class Ramp:
    def __init__(self, counts: "list[int]", periods: "list[int]") -> None:
        """Each stair's number of steps and cycles a step. The one period more is that of top speed."""
        self.counts = counts
        self.periods = periods
        self._steps = [0]
        self._cycles = [0]
        for count, period in zip(counts, periods):
            self._steps.append(self._steps[-1] + 2 * count)
            self._cycles.append(self._cycles[-1] + 2 * (count * period + SEGMENT_CYCLES))

    def stairs(self, steps: int) -> int:
        """How many whole stairs a move climbs. At least one step is left for the top."""
        low = 0
        high = len(self.counts)
        while low < high:
            middle = (low + high + 1) >> 1
            if self._steps[middle] < steps:
                low = middle
            else:
                high = middle - 1
        return low

    def steps_on_top(self, steps: int, stairs: int) -> int:
        return steps - self._steps[stairs]

    def duration_us(self, steps: int) -> int:
        if not steps:
            return 0
        stairs = self.stairs(steps)
        top = self.steps_on_top(steps, stairs) * self.periods[stairs] + SEGMENT_CYCLES
        return (self._cycles[stairs] + top) // CYCLES_PER_US + 1
