"""The choruses of a tune in performance, which the leader may still change."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from sideman.errors import InputError
from sideman.music.choruses import kind_of
from sideman.music.form import Chorus, Plan, slots_of
from sideman.music.harmony.cadence import final_chord
from sideman.music.harmony.home_key import key_of
from sideman.music.harmony.meaning import Meaning
from sideman.music.harmony.transpose import semitones_to, transpose_chart
from sideman.music.intros_and_endings import VAMP_BARS, usual_ending, with_intro, with_vamp
from sideman.music.loop import looped
from sideman.music.slot import Slot, Turn
from sideman.music.tune import Tune
from sideman.requests.commands import Outcome
from sideman.requests.number import Number

LOOK_AHEAD_BARS = 40  # Laid out beyond those that are fixed.
ENDLESS_CHORUSES = 16  # Added at a time.
TOO_LATE = "Too late: the ending has begun."


class Arrangement:
    """A request applies to the chorus of the last bar that the players have been given."""

    def __init__(self, tune: Tune, number: Number, endless: bool = False) -> None:
        chart, loop = tune.chart, None
        if number.loop:
            chart, loop = looped(chart, number.loop, tune.choruses)
        self._key_step, self.endless = number.key_step or 0, endless
        played = replace(chart, bars=tuple(chart.bars[place] for place in loop)) if loop else chart
        self._home_in = cache(
            lambda semitones: final_chord(transpose_chart(played, semitones) if semitones else played)
        )
        home = self._home_in(0)
        ending = number.ending or ("hold" if loop else usual_ending(tune, home))
        self._vamping = ending == "vamp"  # Until the cue.
        framed = with_intro(with_vamp(played, home) if self._vamping else played, number.intro, home)
        chart = replace(framed, bars=chart.bars)
        self._chart_in = cache(lambda semitones: transpose_chart(chart, semitones) if semitones else chart)
        self._key = 0, 0  # From this chorus on, so many semitones from the chart.
        self.plan = Plan([], home, tune.first, loop, "hold" if self._vamping else ending, vamps=int(self._vamping))
        self.slots: list[Slot] = []
        self.fixed = 0  # Bars that the players have already been given.
        self.sounding = 0
        self._adopt(0, tune.choruses)

    @property
    def choruses(self) -> Sequence[Chorus]:
        return self.plan.choruses

    def slot_at(self, beat: float) -> Slot:
        return self.slots[max(bisect_right(self.slots, beat, key=lambda slot: slot.start_beat) - 1, 0)]

    def meaning_at(self, beat: float) -> Meaning:
        slot = self.slot_at(beat + 1e-6)
        return slot.meaning_at(beat - slot.start_beat)

    def countdown(self) -> tuple[int, Turn | None]:
        """The bars left in the sounding turn, this one too, and whose turn comes then, if that is near and settled."""
        slot = self.slots[self.sounding]
        left = slot.turn_bars - slot.turn_bar
        open_ended = self.endless or (self._vamping and slot.turn == Turn.CODA)
        return left, None if open_ended or slot.number + left >= len(self.slots) else self.slots[
            slot.number + left
        ].turn

    def fix(self, number: int) -> Slot:
        """Give this bar to the players."""
        self.fixed = max(self.fixed, number + 1)
        slot = self.slots[number]
        if self.endless and slot.chorus == len(self.choruses) - 1:
            self._adopt(slot.chorus + 1, [self.choruses[-1].name] * ENDLESS_CHORUSES)
        elif self._vamping and slot.turn == Turn.CODA and slot.turn_bars - slot.turn_bar <= VAMP_BARS:
            self._adopt(len(self.choruses), [], self.plan.vamps + 1)
        self.slots += islice(self._rest, max(self.fixed + LOOK_AHEAD_BARS - len(self.slots), 0))
        return self.slots[number]

    def one_more(self) -> Outcome:
        """Play this chorus's kind again."""
        if self.endless:
            return Outcome(text="The band goes round until you take it out.")
        begun, late = self._begun, self._late
        names = [chorus.name for chorus in self.choruses[begun - 1 :]]
        if not self._adopt(begun, names):
            raise InputError(TOO_LATE)
        return self._from_chorus(begun, f"{late}One more chorus, {names[0]},")

    def take_out(self) -> Outcome:
        """Go to the last head after this chorus, or end with this one. In a closing vamp it is the cue."""
        begun, late, last = self._begun, self._late, self.slots[max(self.fixed - 1, 0)]
        if self._vamping and last.turn == Turn.CODA:
            self._cue_ending()
        self.endless, ahead = False, [chorus.name for chorus in self.choruses[begun:]]
        head = [name for name in ahead[-1:] if kind_of(name) == "head"]
        if ahead and not self._adopt(begun, head):
            self._adopt(begun, ahead[:1])
            late = "Too late for the ending this time round. "
        if head:
            return self._from_chorus(begun, f"{late}The last head")
        self.slots += self._rest
        if self._vamping:
            coda = next(slot for slot in self.slots[self.sounding :] if slot.turn == Turn.CODA)
            return Outcome("later", f"{late}The coda from bar {coda.number + 1}. Cue its end.", coda.number + 1)
        return Outcome("later", f"{late}The last chord at bar {len(self.slots)}.", len(self.slots))

    def end_unasked(self) -> None:
        """End whatever would go round until a cue."""
        if self.endless:
            self.take_out()
        self._vamping = False

    def _cue_ending(self) -> None:
        """A closing vamp ends after the time round that has begun."""
        self._vamping = False
        while self.plan.vamps > 1 and self._adopt(len(self.choruses), [], self.plan.vamps - 1):
            pass

    def change_key(self, key_text: str) -> Outcome:
        """From the next chorus on, even one that is only asked for afterwards."""
        begun, late = self._begun, self._late
        if self.slots[max(self.fixed - 1, 0)].turn in (Turn.CODA, Turn.FINAL):
            raise InputError(TOO_LATE)
        self._key = begun, semitones_to(self._chart_in(0), key_text)
        self._adopt(begun, [chorus.name for chorus in self.choruses[begun:]])
        what = f"{late}In {key_of(self._chorus(begun, '').chart)}"
        if begun < len(self.choruses):
            return self._from_chorus(begun, what)
        again = slots_of(replace(self.plan, choruses=[*self.choruses, self.choruses[-1]]), *self._top_of(begun - 1))
        bar = next(slot.number for slot in again if slot.chorus == begun) + 1
        return Outcome("later", f"This is the last chorus. {what} from bar {bar} if you ask for one more.", bar)

    @property
    def _begun(self) -> int:
        return self.slots[max(self.fixed - 1, 0)].chorus + 1

    @property
    def _late(self) -> str:
        return "Too late for this chorus. " * (self._begun > self.slots[self.sounding].chorus + 1)

    def _from_chorus(self, chorus: int, what: str) -> Outcome:
        while self.slots[-1].chorus < chorus:
            self.slots.append(next(self._rest))
        bar = self._top_of(chorus)[1] + 1
        return Outcome("later", f"{what} from bar {bar} (chorus {chorus + 1}).", bar)

    def _top_of(self, chorus: int) -> tuple[int, int, float]:
        number = bisect_left(self.slots, chorus, key=lambda slot: slot.chorus)
        return chorus, number, self.slots[number].start_beat if self.slots else 0

    def _chorus(self, place: int, name: str) -> Chorus:
        since, semitones = self._key
        nearest = (semitones + (place - since) * self._key_step + 6) % 12 - 6
        return Chorus(name, self._chart_in(nearest), nearest)

    def _adopt(self, kept: int, names: Sequence[str], vamps: int | None = None) -> bool:
        """Follow the first `kept` choruses with these, unless that would change a bar that is already fixed."""
        choruses = [*self.choruses[:kept], *(self._chorus(place, name) for place, name in enumerate(names, kept))]
        vamps = self.plan.vamps if vamps is None else vamps
        plan = replace(self.plan, choruses=choruses, final_chord=self._home_in(choruses[-1].semitones), vamps=vamps)
        # The sounding chorus is laid out again too, since its turn may have grown or shrunk.
        top = self._top_of(self.slots[self.sounding].chorus if self.slots else 0)
        rest, fixed = slots_of(plan, *top), self.slots[top[1] : self.fixed]
        slots = list(islice(rest, len(fixed) + LOOK_AHEAD_BARS))
        if [*map(_place, slots[: len(fixed)])] != [*map(_place, fixed)]:
            return False
        self.plan, self._rest, self.slots[top[1] :] = plan, rest, slots
        return True


def _place(slot: Slot) -> tuple[int, int, Turn]:
    return slot.chorus, slot.index, slot.turn
