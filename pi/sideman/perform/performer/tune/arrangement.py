"""The choruses of a tune in performance, which the leader may still change."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from sideman.music.form import Chorus, lay_out
from sideman.music.harmony.cadence import final_chord
from sideman.music.harmony.chord import Chord
from sideman.music.harmony.transpose import transpose_chart
from sideman.music.slot import Slot
from sideman.music.tune import Tune
from sideman.perform.programme.programme import Practice


class Arrangement:
    def __init__(self, tune: Tune, practice: Practice) -> None:
        self._tune, self._practice = tune, practice
        self._loop = range(practice.loop[0] - 1, practice.loop[1]) if practice.loop else None
        self.choruses = [self._chorus(kind, i * practice.key_step) for i, kind in enumerate(tune.choruses)]
        self.slots = self._laid_out(self.choruses)
        self.fixed = 0  # Bars that the players have already been given.

    def slot_at(self, beat: float) -> Slot:
        return self.slots[max(bisect_right(self.slots, beat, key=lambda slot: slot.start_beat) - 1, 0)]

    def chord_at(self, beat: float) -> Chord:
        slot = self.slot_at(beat + 1e-6)
        return slot.bar.chord_at(beat - slot.start_beat)

    def one_more(self) -> None:
        """Play this chorus's kind again."""
        done, ahead = self._split()
        step = self._practice.key_step
        self._adopt([*done, *(self._chorus(chorus.kind, chorus.semitones + step) for chorus in [done[-1], *ahead])])

    def take_out(self) -> None:
        """Go to the last head after this chorus, or end with this one."""
        done, ahead = self._split()
        last = [chorus for chorus in ahead[-1:] if chorus.kind == "head"]
        if not self._adopt(done + last):
            self._adopt(done + ahead[:1])  # Too late for the coda: take it next time round.

    def change_key(self, semitones: int) -> None:
        """From the next chorus on, this far from the chart."""
        done, ahead = self._split()
        step = self._practice.key_step
        self._adopt(done + [self._chorus(chorus.kind, semitones + i * step) for i, chorus in enumerate(ahead)])

    def _split(self) -> tuple[list[Chorus], list[Chorus]]:
        begun = self.slots[max(self.fixed - 1, 0)].chorus + 1
        return self.choruses[:begun], self.choruses[begun:]

    def _chorus(self, kind: str, semitones: int) -> Chorus:
        nearest = (semitones + 6) % 12 - 6
        return Chorus(kind, transpose_chart(self._tune.chart, nearest) if nearest else self._tune.chart, nearest)

    def _laid_out(self, choruses: Sequence[Chorus]) -> list[Slot]:
        chart = choruses[-1].chart
        if self._loop:
            chart = replace(chart, bars=chart.bars[self._loop.start : self._loop.stop], coda=(), coda_from=None)
        return lay_out(choruses, final_chord(chart), self._tune.first, self._loop)

    def _adopt(self, choruses: list[Chorus]) -> bool:
        """Take the new plan unless it would change a bar that is already fixed."""
        slots = self._laid_out(choruses)
        if self.fixed:
            old, new = self.slots[self.fixed - 1], slots[min(self.fixed, len(slots)) - 1]
            if (old.number, old.index, old.turn) != (new.number, new.index, new.turn):
                return False
        self.choruses, self.slots = choruses, self.slots[: self.fixed] + slots[self.fixed :]
        return True
