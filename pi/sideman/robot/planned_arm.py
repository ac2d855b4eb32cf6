"""Keeps one arm's bookings, and works out when it could play each of the coming notes."""

from collections.abc import Sequence

from sideman.robot.arm import Arm
from sideman.robot.board_time import MOVE_US
from sideman.robot.lookahead import SHIFT_US, Wish, best_line
from sideman.robot.reach import DELIVERY_US, MARGIN_US, STROKE_NOTICE_US, slide_gap_us
from sideman.robot.stored_arm import delays_us
from sideman_shared.limits import LOUDEST, MOVE_SETUP_US, ArmLimits

NOTES_WEIGHED = 12  # For each arm, so that a cluster cannot stall the music.
SPARE_US = 6_000  # Moves go out this much before they must, which leaves time to send one again.
SOON_US = 1_000  # What is due within this is done now, to save waking twice.
HEAT_MARGIN_US = 50_000  # The two clocks drift apart over the long time that a coil takes to cool.
NEVER_BUSY = -(1 << 62)


class PlannedArm:
    """Throughout, `free_us` is when the board can take a command."""

    def __init__(self, index: int, arm: Arm, limits: ArmLimits) -> None:
        self.index = index
        self.name = arm.name
        self.limits = limits
        self.delays_us = delays_us(arm)
        self.steps = {pitch: arm.steps_to(pitch) for pitch in arm.bars}
        stops = [limits.position, *self.steps.values()]
        self._slide_gaps_us = {abs(a - b): slide_gap_us(limits, abs(a - b)) for a in stops for b in stops}
        self._recoveries_us = [limits.recovery_us(velocity) + MARGIN_US for velocity in range(LOUDEST + 1)]
        limits.cold_at = limits.arrives_at = limits.slide_free_at = limits.striker_free_at = NEVER_BUSY

    def gap_us(self, before: Wish, after: Wish) -> int:
        striker_us = self._recoveries_us[before.velocity] - before.delay_us + after.delay_us
        return max(striker_us, self._slide_gaps_us[abs(after.steps - before.steps)])

    def earliest_start_us(self, velocity: int, free_us: int) -> int:
        limits = self.limits
        cool_us = limits.cool_enough_at(velocity) + HEAT_MARGIN_US
        return max(free_us + STROKE_NOTICE_US, limits.steady_at(velocity) + MARGIN_US, cool_us)

    @property
    def standing_us(self) -> int:
        """When the last move has ended, on either clock. The link holds the next one back until then."""
        return self.limits.arrives_at + MARGIN_US

    def departure_us(self, free_us: int) -> int:
        """The latest that the slide would set off."""
        return max(self.limits.slide_free_at, max(free_us, self.standing_us) + DELIVERY_US + MOVE_SETUP_US)

    def approach_us(self, wish: Wish) -> int:
        """From setting off to the contact."""
        return self._slide_gaps_us[abs(wish.steps - self.limits.position)] - self.limits.still_us

    def line(self, wishes: Sequence[Wish], free_us: int) -> list[Wish]:
        wishes = wishes[:NOTES_WEIGHED]
        for wish in wishes:
            moves = wish.steps != self.limits.position
            read_us = max(free_us, self.standing_us) + MOVE_US if moves else free_us
            wish.earliest_us = self.earliest_start_us(wish.velocity, read_us) + wish.delay_us
            if moves:
                wish.earliest_us = max(wish.earliest_us, self.departure_us(free_us) + self.approach_us(wish))
        return best_line(wishes, self.gap_us)

    def move_due_us(self, wish: Wish) -> int:
        """When to send the slide off, so that the note could still be played early."""
        leave_us = max(wish.at_us - SHIFT_US - self.approach_us(wish), self.limits.slide_free_at)
        return max(leave_us - DELIVERY_US - MOVE_SETUP_US - SPARE_US, self.standing_us + SOON_US)

    def why_not(self, wish: Wish, free_us: int) -> str:
        latest_start_us = wish.at_us + SHIFT_US - wish.delay_us
        if latest_start_us < free_us + STROKE_NOTICE_US:
            return "too little notice"
        if latest_start_us < self.limits.cool_enough_at(wish.velocity) + HEAT_MARGIN_US:
            return "the coil must cool"
        return "too fast for the striker" if len(self.steps) == 1 else "too fast for the arm"
