"""Describes the robot: its arms, its supply and its stop button."""

from typing import Annotated

from msgspec import Meta

from sideman.music.body import Body
from sideman.robot import reach
from sideman.robot.arm import Arm, RigTable


class Rig(RigTable, frozen=True):
    arms: tuple[Arm, ...]
    name: Annotated[str, Meta(max_length=80)] = "Xylophone"
    coils_together: Annotated[int, Meta(ge=1)] = 1
    clearance_mm: Annotated[float, Meta(ge=0, le=1000)] = 30.0  # How near two sliding mallets may come.
    stop_pin: int | None = None
    stop_normally_closed: bool = True

    @property
    def bars(self) -> tuple[int, ...]:
        return tuple(sorted(pitch for arm in self.arms for pitch in arm.bars))

    @property
    def homing_s(self) -> float:
        """The longest from asking the arms to home to their being ready."""
        return reach.homing_s(self.arms)

    @property
    def parking_s(self) -> float:
        """The same for arms that are homed already, and only go back to the middle."""
        return reach.parking_s(self.arms)

    def body(self) -> Body:
        return reach.body(self.arms, self.coils_together)
