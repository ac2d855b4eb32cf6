"""Turns the coming notes into moves and strokes, each decided as late as the arm allows."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from sideman.music.notes import Note
from sideman.robot.board_time import CANCEL_US, MOVE_US, POLL_US, STROKE_US
from sideman.robot.commands import ArmCommand, CancelCommand, MoveCommand, StrokeCommand
from sideman.robot.lookahead import SHIFT_US, Wish, opening_time_us
from sideman.robot.planned_arm import NEVER_BUSY, SOON_US, PlannedArm
from sideman.robot.reach import DELIVERY_US, MARGIN_US, STROKE_NOTICE_US, crowding_us
from sideman.robot.rig import Rig
from sideman.robot.stored_arm import arm_limits
from sideman_shared.limits import CUE, LOAD_US, LOUDEST
from sideman_shared.protocol import HORIZON_US, WINDOW

FORESIGHT_S = 0.25  # Beyond the notice that a note needs. Seeing further saves no more notes.
LOOK_AGAIN_US = 200_000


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
class ArmPlan:
    decided: int  # That many of the upcoming notes, from the first, are now struck or dropped.
    commands: list[ArmCommand]
    strikes: list[Strike]
    drops: list[Drop]
    next_s: float  # When to plan again, if the notes do not change before.


class ArmPlanner:
    def __init__(self, rig: Rig, early_s: float = 0.0) -> None:
        """With `early_s`, it decides so much sooner than it must, for a caller who may be that late."""
        self._early_us = round(early_s * 1e6)
        self._arms = [
            PlannedArm(index, *both) for index, both in enumerate(zip(rig.arms, arm_limits(rig.arms), strict=True))
        ]
        self._owners = {pitch: arm for arm in self._arms for pitch in arm.steps}
        self._voices_free_us = [NEVER_BUSY] * rig.coils_together
        # Where arms compete for the supply, the notes of a chord are decided together, so that the best are kept.
        self._chord_us = SHIFT_US if rig.coils_together < len(rig.arms) else 0
        # A note is decided in time to be played early, and for the rest of a chord to be read before it.
        self._spare_us = max(SHIFT_US, crowding_us(rig.arms, rig.coils_together))
        self._board_free_us = NEVER_BUSY  # When the board will have worked through all that has been sent.
        self._sent: deque[tuple[int, Strike]] = deque(maxlen=2 * WINDOW)
        self._waiting: dict[PlannedArm, list[Wish]] = {}
        self.lookahead_s = rig.body().lead_s + FORESIGHT_S + early_s

    def plan(self, upcoming: Sequence[Note], now_s: float, away_s: float = 0.0) -> ArmPlan:
        """Decide what cannot wait. `upcoming` are the undecided notes within `lookahead_s`, in time order.

        With `away_s`, it also decides what would fall due in so long a time.
        """
        now_us, back_us = round(now_s * 1e6), round((now_s + away_s) * 1e6)
        waiting, decided, drops = self._sort_out(upcoming, back_us)
        commands: list[ArmCommand] = []
        strikes: list[Strike] = []
        self._board_free_us = max(self._board_free_us, now_us)
        # Notes that come into view meanwhile must be seen before their arm has to leave.
        next_us = now_us + LOOK_AGAIN_US if decided < len(upcoming) else inf
        for arm, wishes in sorted(waiting.items(), key=lambda item: -item[1][0].worth):
            while wishes and wishes[0].place < decided:
                line = arm.line(wishes, self._board_free_us)
                wish = wishes.pop(0)
                if not line or line[0] is not wish:
                    drops.append(Drop(wish.note, arm.why_not(wish, self._board_free_us)))
                elif strike := self._strike(arm, wish, opening_time_us(line, arm.gap_us), commands):
                    strikes.append(strike)
                else:
                    drops.append(Drop(wish.note, "too many coils at once"))
            for wish in wishes:
                next_us = min(next_us, self._stroke_due_us(wish))
            line = arm.line(wishes, self._board_free_us) if wishes and arm.limits.travel else []
            if line and line[0].steps != arm.limits.position:
                due_us = arm.move_due_us(line[0]) - self._early_us
                if due_us <= back_us + SOON_US:
                    commands.append(self._move(arm, line[0]))
                else:
                    next_us = min(next_us, due_us)
        self._waiting = waiting
        self._board_free_us += POLL_US * bool(commands)
        strikes.sort(key=lambda strike: strike.at_s)
        return ArmPlan(decided, commands, strikes, drops, next_us / 1e6)

    def cancel(self, now_s: float) -> tuple[list[ArmCommand], list[Strike]]:
        """Take back every stroke, and every cue, that the board can still be told about in time."""
        free_us = max(self._board_free_us, round(now_s * 1e6))
        since_us, self._board_free_us = free_us + DELIVERY_US, free_us + CANCEL_US + POLL_US
        taken = [strike for start_us, strike in self._sent if start_us >= since_us]
        self._sent.clear()
        return [CancelCommand(since_us / 1e6)], taken

    def cue(self, at_s: float, now_s: float) -> list[ArmCommand]:
        """Lift the big arm in silence, to its highest at `at_s`. Never at the cost of a note that is in view."""
        now_us = round(now_s * 1e6)
        arm = max(self._arms, key=lambda arm: arm.limits.windup_us)
        start_us = round(at_s * 1e6) - arm.limits.lift_us(CUE)
        voice = self._voice(start_us)
        self._board_free_us = max(self._board_free_us, now_us)
        in_time = arm.earliest_start_us(CUE, self._board_free_us) <= start_us < now_us + HORIZON_US
        free_us = start_us + arm.limits.recovery_us(CUE) + MARGIN_US
        busy = any(now_us < wish.at_us < free_us + wish.delay_us for wish in self._waiting.get(arm, ()))
        if not arm.limits.windup_us or busy or not in_time or self._voices_free_us[voice] > start_us:
            return []
        self._book(arm, start_us, CUE, voice)
        self._board_free_us += POLL_US
        return [StrokeCommand(arm.index, 0, start_us / 1e6, CUE, at_s, 0, voice)]

    def reset(self, now_s: float) -> None:
        """The board has homed or stopped: nothing is booked, and the arms are parked."""
        for arm in self._arms:
            arm.limits.park(round(now_s * 1e6))
        self._voices_free_us = [round(now_s * 1e6)] * len(self._voices_free_us)
        self._sent.clear()

    def _sort_out(self, upcoming: Sequence[Note], now_us: int) -> tuple[dict[PlannedArm, list[Wish]], int, list[Drop]]:
        """Each arm's notes, how many of all must be decided now, and those among them that no arm has."""
        waiting: dict[PlannedArm, list[Wish]] = {}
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
            if self._stroke_due_us(wish) <= now_us + SOON_US:
                decided, chord_end_us = place + 1, at_us + self._chord_us
            elif at_us < chord_end_us:
                decided = place + 1
        return waiting, decided, [Drop(upcoming[place], "no such bar") for place in strays if place < decided]

    def _stroke_due_us(self, wish: Wish) -> int:
        return wish.at_us - self._spare_us - wish.delay_us - STROKE_NOTICE_US - SOON_US - self._early_us

    def _move(self, arm: PlannedArm, wish: Wish) -> MoveCommand:
        """The board takes commands in order, so all that follow wait for this one."""
        after_us = arm.standing_us
        arm.limits.book_move(arm.departure_us(self._board_free_us), wish.steps)
        self._board_free_us = max(self._board_free_us, after_us) + MOVE_US
        return MoveCommand(arm.index, wish.steps, after_us / 1e6)

    def _strike(self, arm: PlannedArm, wish: Wish, at_us: int, commands: list[ArmCommand]) -> Strike | None:
        voice = self._voice(at_us - wish.delay_us)
        start_us = max(at_us - wish.delay_us, self._voices_free_us[voice])
        if start_us + wish.delay_us > wish.at_us + SHIFT_US:
            return None
        if wish.steps != arm.limits.position:
            commands.append(self._move(arm, wish))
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

    def _book(self, arm: PlannedArm, start_us: int, velocity: int, voice: int) -> None:
        arm.limits.book_stroke(start_us, velocity)
        self._board_free_us += STROKE_US
        self._voices_free_us[voice] = start_us + arm.limits.stroke_us(velocity) + LOAD_US + MARGIN_US
