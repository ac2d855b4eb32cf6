"""Works out how long the arms need between two notes, before one, and to get ready."""

from functools import lru_cache

from sideman.music.body import Body
from sideman.robot.arm import Arm
from sideman.robot.board_time import BYTE_US, LOADING_US, MOVE_US, STROKE_US
from sideman.robot.stored_arm import arm_limits, delays_us, hop_steps
from sideman_mcu.firmware import CHUNK
from sideman_mcu.homing import CREEPS_PER_HOP, SPARE_HOPS
from sideman_shared.limits import LOUDEST, MOVE_SETUP_US, ArmLimits

DELIVERY_US = 10_000  # From the planner, through the pipe and USB and behind a heartbeat, until one command is read.
STROKE_NOTICE_US = DELIVERY_US + CHUNK * BYTE_US + LOADING_US  # The board reads on a little before it obeys.
MARGIN_US = 400  # The estimate of the board's clock may move this much between two commands.
GREETING_S = 0.5


def slide_gap_us(arm: ArmLimits, steps: int) -> int:
    """From one contact to the next, that many steps away."""
    return arm.ramp.duration_us(steps) + 2 * arm.still_us + MARGIN_US if steps else 0


def crowding_us(arms: tuple[Arm, ...], coils_together: int) -> int:
    """How long the board works on the rest of the biggest chord before it comes to its last note."""
    together = min(coils_together, len(arms))
    return (together - 1) * STROKE_US + min(together, sum(bool(arm.slide) for arm in arms)) * MOVE_US


@lru_cache(maxsize=4)
def body(arms: tuple[Arm, ...], coils_together: int) -> Body:
    limits = arm_limits(arms)
    places = sorted((pitch, index, arm.steps_to(pitch)) for index, arm in enumerate(arms) for pitch in arm.bars)

    def gap_us(index: int, steps: int) -> int:
        return max(limits[index].recovery_us(LOUDEST) + MARGIN_US, slide_gap_us(limits[index], steps))

    def notice_us(index: int) -> int:
        arm = limits[index]
        stops = [arm.position, *(steps for _, owner, steps in places if owner == index)]
        crossing_us = arm.ramp.duration_us(max(stops) - min(stops)) + MOVE_SETUP_US + arm.still_us
        return STROKE_NOTICE_US + MARGIN_US + max(crossing_us, *delays_us(arms[index]))

    return Body(
        bars=tuple(pitch for pitch, _, _ in places),
        arms=tuple(index for _, index, _ in places),
        gaps_s=tuple(
            tuple(gap_us(index, abs(there - here)) / 1e6 if other == index else 0.0 for _, other, there in places)
            for _, index, here in places
        ),
        lead_s=(max(map(notice_us, range(len(limits)))) + crowding_us(arms, coils_together)) / 1e6,
    )


def parking_s(arms: tuple[Arm, ...]) -> float:
    """A slide may first have to finish a crossing."""
    return max(2 * limits.ramp.duration_us(limits.travel) for limits in arm_limits(arms)) / 1e6


def homing_s(arms: tuple[Arm, ...]) -> float:
    longest_us = 0
    for arm, limits in zip(arms, arm_limits(arms), strict=True):
        if arm.slide:
            hop = hop_steps(arm.slide)
            hops = limits.travel // hop + SPARE_HOPS
            moves = [hop] * hops + [max(1, hop // CREEPS_PER_HOP)] * 2 * CREEPS_PER_HOP + [limits.position]
            moving_us = sum(limits.ramp.duration_us(steps) + MOVE_SETUP_US for steps in moves)
            longest_us = max(longest_us, max(limits.contact_us) + limits.still_us + moving_us)
    return GREETING_S + longest_us / 1e6
