"""Turns the coming notes into moves and strokes, each decided as late as the arm allows."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from sideman.music.notes import Note
from sideman.robot.arm import Arm
from sideman.robot.commands import ArmCommand, CancelCommand, MoveCommand, StrokeCommand
from sideman.robot.lookahead import SHIFT_US, Wish, best_line, opening_time_us
from sideman.robot.reach import DELIVERY_US, MARGIN_US, RETRY_US, slide_gap_us
from sideman.robot.rig import Rig
from sideman.robot.stored_arm import arm_limits, delays_us
from sideman_shared.limits import CUE, LOAD_US, LOUDEST, MOVE_SETUP_US, ArmLimits
from sideman_shared.protocol import HORIZON_US, WINDOW

FORESIGHT_S = 0.25  # Beyond the notice that a note needs. Seeing further saves no more notes.
LOOK_AGAIN_US = 200_000
NOTES_WEIGHED = 12  # For each arm, so that a cluster cannot stall the music.
SPARE_US = 6_000  # Moves go out this much before they must, which leaves time to send one again.
SOON_US = 1_000  # What is due within this is done now, to save waking twice.
HEAT_MARGIN_US = 50_000  # The two clocks drift apart over the long time that a coil takes to cool.
NEVER_BUSY = -(1 << 62)


@dataclass(frozen=True, slots=True)
class Strike:
    at_s: float
    pitch: int
    velocity: int
    arm: str


@dataclass(frozen=True, slots=True)
class Drop:
    note: Note
    why: str


@dataclass(frozen=True, slots=True)
class Plan:
    decided: int  # That many of the upcoming notes, from the first, are now struck or dropped.
    commands: list[ArmCommand]
    strikes: list[Strike]
    drops: list[Drop]
    next_s: float  # When to plan again, if the notes do not change before.


class _PlannedArm:
    """One arm's bookings, and its line through the coming notes."""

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

    def earliest_start_us(self, velocity: int, now_us: int) -> int:
        limits = self.limits
        cool_us = limits.cool_enough_at(velocity) + HEAT_MARGIN_US
        return max(now_us + DELIVERY_US, limits.steady_at(velocity) + MARGIN_US, cool_us)

    def departure_us(self, wish: Wish, now_us: int) -> int:
        """The latest that the slide would set off. A move sent before the last has ended has to be sent again."""
        sent_us = max(now_us, self.limits.arrives_at + MARGIN_US)
        if sent_us > now_us and wish.pressing:
            sent_us += RETRY_US
        return max(self.limits.slide_free_at, sent_us + DELIVERY_US + MOVE_SETUP_US)

    def approach_us(self, wish: Wish) -> int:
        """From setting off to the contact."""
        return self._slide_gaps_us[abs(wish.steps - self.limits.position)] - self.limits.still_us

    def line(self, wishes: Sequence[Wish], now_us: int) -> list[Wish]:
        wishes = wishes[:NOTES_WEIGHED]
        for wish in wishes:
            wish.earliest_us = self.earliest_start_us(wish.velocity, now_us) + wish.delay_us
            if wish.steps != self.limits.position:
                wish.earliest_us = max(wish.earliest_us, self.departure_us(wish, now_us) + self.approach_us(wish))
        return best_line(wishes, self.gap_us)

    def move_due_us(self, wish: Wish) -> int:
        """When to send the slide off, so that the note could still be played early."""
        leave_us = max(wish.at_us - SHIFT_US - self.approach_us(wish), self.limits.slide_free_at)
        return max(leave_us - DELIVERY_US - MOVE_SETUP_US - SPARE_US, self.limits.arrives_at + MARGIN_US + SOON_US)

    def move(self, wish: Wish, now_us: int) -> MoveCommand:
        self.limits.book_move(self.departure_us(wish, now_us), wish.steps)
        return MoveCommand(self.index, wish.steps)

    def why_not(self, wish: Wish, now_us: int) -> str:
        latest_start_us = wish.at_us + SHIFT_US - wish.delay_us
        if latest_start_us < now_us + DELIVERY_US:
            return "too little notice"
        if latest_start_us < self.limits.cool_enough_at(wish.velocity) + HEAT_MARGIN_US:
            return "the coil must cool"
        return "too fast for the striker" if len(self.steps) == 1 else "too fast for the arm"


class ArmPlanner:
    def __init__(self, rig: Rig) -> None:
        self._arms = [
            _PlannedArm(index, *both) for index, both in enumerate(zip(rig.arms, arm_limits(rig.arms), strict=True))
        ]
        self._owners = {pitch: arm for arm in self._arms for pitch in arm.steps}
        self._voices_free_us = [NEVER_BUSY] * rig.coils_together
        # Where arms compete for the supply, the notes of a chord are decided together, so that the best are kept.
        self._chord_us = SHIFT_US if rig.coils_together < len(rig.arms) else 0
        self._sent: deque[tuple[int, Strike]] = deque(maxlen=2 * WINDOW)
        self._waiting: dict[_PlannedArm, list[Wish]] = {}
        self.lookahead_s = rig.body().lead_s + FORESIGHT_S

    def plan(self, upcoming: Sequence[Note], now_s: float) -> Plan:
        """Decide what cannot wait. `upcoming` are the undecided notes within `lookahead_s`, in time order."""
        now_us = round(now_s * 1e6)
        waiting, decided, drops = self._sort_out(upcoming, now_us)
        commands: list[ArmCommand] = []
        strikes: list[Strike] = []
        # Notes that come into view meanwhile must be seen before their arm has to leave.
        next_us = now_us + LOOK_AGAIN_US if decided < len(upcoming) else inf
        for arm, wishes in sorted(waiting.items(), key=lambda item: -item[1][0].worth):
            while wishes and wishes[0].place < decided:
                wishes[0].pressing = True
                line = arm.line(wishes, now_us)
                wish = wishes.pop(0)
                if not line or line[0] is not wish:
                    drops.append(Drop(wish.note, arm.why_not(wish, now_us)))
                elif strike := self._strike(arm, wish, opening_time_us(line, arm.gap_us), now_us, commands):
                    strikes.append(strike)
                else:
                    drops.append(Drop(wish.note, "too many coils at once"))
            for wish in wishes:
                next_us = min(next_us, _stroke_due_us(wish))
            line = arm.line(wishes, now_us) if wishes and arm.limits.travel else []
            if line and line[0].steps != arm.limits.position:
                due_us = arm.move_due_us(line[0])
                if due_us <= now_us + SOON_US:
                    commands.append(arm.move(line[0], now_us))
                else:
                    next_us = min(next_us, due_us)
        self._waiting = waiting
        strikes.sort(key=lambda strike: strike.at_s)
        return Plan(decided, commands, strikes, drops, next_us / 1e6)

    def cancel(self, now_s: float) -> tuple[list[ArmCommand], list[Strike]]:
        """Take back every stroke, and every cue, that the board can still be told about in time."""
        since_us = round(now_s * 1e6) + DELIVERY_US
        taken = [strike for start_us, strike in self._sent if start_us >= since_us]
        self._sent.clear()
        return [CancelCommand(since_us / 1e6)], taken

    def cue(self, at_s: float, now_s: float) -> list[ArmCommand]:
        """Lift the big arm in silence, to its highest at `at_s`. Never at the cost of a note that is in view."""
        now_us = round(now_s * 1e6)
        arm = max(self._arms, key=lambda arm: arm.limits.windup_us)
        start_us = round(at_s * 1e6) - arm.limits.lift_us(CUE)
        voice = self._voice(start_us)
        in_time = arm.earliest_start_us(CUE, now_us) <= start_us < now_us + HORIZON_US
        free_us = start_us + arm.limits.recovery_us(CUE) + MARGIN_US
        busy = any(now_us < wish.at_us < free_us + wish.delay_us for wish in self._waiting.get(arm, ()))
        if not arm.limits.windup_us or busy or not in_time or self._voices_free_us[voice] > start_us:
            return []
        self._book(arm, start_us, CUE, voice)
        return [StrokeCommand(arm.index, 0, start_us / 1e6, CUE, at_s, 0, voice)]

    def reset(self, now_s: float) -> None:
        """The board has homed or stopped: nothing is booked, and the arms are parked."""
        for arm in self._arms:
            arm.limits.park(round(now_s * 1e6))
        self._voices_free_us = [round(now_s * 1e6)] * len(self._voices_free_us)
        self._sent.clear()

    def _sort_out(self, upcoming: Sequence[Note], now_us: int) -> tuple[dict[_PlannedArm, list[Wish]], int, list[Drop]]:
        """Each arm's notes, how many of all must be decided now, and those among them that no arm has."""
        waiting: dict[_PlannedArm, list[Wish]] = {}
        decided, chord_end_us, strays = 0, -inf, []
        for place, note in enumerate(upcoming):
            arm = self._owners.get(note.pitch)
            if arm is None:
                strays.append(place)
                decided += decided == place
                continue
            velocity = min(max(note.velocity, 1), LOUDEST)
            at_us = round(note.onset_s * 1e6)
            wish = Wish(note, place, at_us, arm.steps[note.pitch], velocity, arm.delays_us[velocity])
            waiting.setdefault(arm, []).append(wish)
            if _stroke_due_us(wish) <= now_us + SOON_US:
                decided, chord_end_us = place + 1, at_us + self._chord_us
            elif at_us < chord_end_us:
                decided = place + 1
        return waiting, decided, [Drop(upcoming[place], "no such bar") for place in strays if place < decided]

    def _strike(
        self, arm: _PlannedArm, wish: Wish, at_us: int, now_us: int, commands: list[ArmCommand]
    ) -> Strike | None:
        voice = self._voice(at_us - wish.delay_us)
        start_us = max(at_us - wish.delay_us, self._voices_free_us[voice])
        if start_us + wish.delay_us > wish.at_us + SHIFT_US:
            return None
        if wish.steps != arm.limits.position:
            commands.append(arm.move(wish, now_us))
        self._book(arm, start_us, wish.velocity, voice)
        strike = Strike((start_us + wish.delay_us) / 1e6, wish.note.pitch, wish.velocity, arm.name)
        commands.append(
            StrokeCommand(arm.index, wish.steps, start_us / 1e6, wish.velocity, strike.at_s, strike.pitch, voice)
        )
        self._sent.append((start_us, strike))
        return strike

    def _voice(self, start_us: int) -> int:
        """The voice that is free last before then, which keeps the others for earlier strokes; else the first free."""
        free_us = self._voices_free_us
        return min(range(len(free_us)), key=lambda voice: (free_us[voice] > start_us, abs(start_us - free_us[voice])))

    def _book(self, arm: _PlannedArm, start_us: int, velocity: int, voice: int) -> None:
        arm.limits.book_stroke(start_us, velocity)
        self._voices_free_us[voice] = start_us + arm.limits.stroke_us(velocity) + LOAD_US + MARGIN_US


def _stroke_due_us(wish: Wish) -> int:
    return wish.at_us - SHIFT_US - wish.delay_us - DELIVERY_US - SOON_US
