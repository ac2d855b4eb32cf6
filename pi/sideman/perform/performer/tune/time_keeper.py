"""Sets the tempo beat by beat: as asked, as tapped, after the human, or by a MIDI clock, which it can also send."""

from functools import partial

from sideman.errors import InputError
from sideman.listen.midi_clock import TICKS_A_QUARTER, MidiClock
from sideman.listen.tap import Taps
from sideman.music.midi_bytes import START, STOP, TICK
from sideman.music.slot import Slot, Turn
from sideman.music.tempo import TempoMap
from sideman.perform.messages import ClockPulse
from sideman.perform.performer.outputs import ROBOT, Outputs
from sideman.perform.performer.recorder import Recorder
from sideman.perform.performer.tune.agenda import Agenda
from sideman.perform.performer.tune.arrangement import Arrangement
from sideman.perform.performer.tune.following import Following
from sideman.perform.programme.programme import Programme

STEER_LEAD_S = 0.13  # Just before the beat's notes are committed to the synth.
START_LEAD_S = 0.002
RITARD_BARS, RITARD_TO = 2, 0.62  # To this share of the tempo.


class TimeKeeper:
    def __init__(
        self,
        programme: Programme,
        tempo: TempoMap,
        arrangement: Arrangement,
        agenda: Agenda,
        outputs: Outputs,
        recorder: Recorder,
    ) -> None:
        self._programme, self._tempo, self._arrangement = programme, tempo, arrangement
        self._agenda, self._outputs = agenda, outputs
        self._lead_s = max(STEER_LEAD_S + programme.synth_delay_s, outputs.notice_s(ROBOT) * programme.xylophone)
        self._taps = Taps()
        self._wanted_bpm: float | None = None
        self._follow = partial(Following, tempo=tempo, meaning_at=arrangement.meaning_at, recorder=recorder)
        self.following = self._follow(tempo.bpm_at(0)) if programme.number.follow else None
        self._clock = MidiClock(arrangement.slots[0].bar.meter.quarters_per_beat) if programme.clock_in else None
        self._held_back = 1.0  # The share of the tempo that a ritard has left.
        self._started = False  # By the other machine, whose next tick is then beat 0.
        self._tempo_at_start_bpm = tempo.bpm_at(0)
        self.waiting = bool(programme.clock_in)
        agenda.before(0, self._lead_s, partial(self._beat, 0))

    def ask(self, tempo_bpm: float) -> None:
        if self._clock:
            raise InputError("The tempo is the MIDI clock's.")
        self._wanted_bpm = tempo_bpm

    def tap(self, at_s: float) -> None:
        if tempo_bpm := self._taps.tap(at_s):
            self.ask(tempo_bpm)

    def pulse(self, status: int, at_s: float) -> None:
        if not self._clock:
            return
        if status == START and self.waiting:
            self._started, self._tempo_at_start_bpm = True, self._clock.tempo_bpm or self._tempo_at_start_bpm
            self._clock.start()
        elif status == TICK:
            self._clock.tick(at_s)
            if self._started and self.waiting:
                self.waiting = False
                self._tempo.restart(self._tempo_at_start_bpm, at_s)
                self._agenda.retime()

    def _beat(self, beat: int, now_s: float) -> None:
        slot = self._arrangement.slot_at(beat)
        step_bpm = self._programme.number.tempo_step
        if (
            step_bpm
            and slot.chorus
            and beat == slot.start_beat
            and self._arrangement.slots[slot.number - 1].chorus != slot.chorus
        ):
            self._wanted_bpm = self._tempo.bpm_at(beat) + step_bpm
        wanted_bpm = None
        if self._outputs.stocked_until_s <= self._tempo.seconds_at(beat):  # Or a jump would leave notes behind.
            wanted_bpm, self._wanted_bpm = self._wanted_bpm, None
        if wanted_bpm and self.following:
            self.following = self._follow(wanted_bpm)
        leader = self._clock or self.following
        held_back, self._held_back = self._held_back, 1.0 if self._clock else self._ritard(slot, beat)
        slowed_bpm = self._held_back != held_back and self._tempo.bpm_at(beat) * self._held_back / held_back
        if tempo_bpm := wanted_bpm or slowed_bpm or (leader and leader.steer(self._tempo, beat)):
            self._tempo.change(beat, tempo_bpm)
            self._outputs.replan()
        last = slot.turn == Turn.FINAL and beat + 1 == slot.end_beat
        if self._programme.clock_out:
            self._send_clock(beat, round(TICKS_A_QUARTER * slot.bar.meter.quarters_per_beat), last)
        if not last:
            self._agenda.before(beat + 1, self._lead_s, partial(self._beat, beat + 1))

    def _ritard(self, slot: Slot, beat: int) -> float:
        """It grows over the last bars, and is given up if the leader asks for one more chorus."""
        last = self._arrangement.slots[slot.number : slot.number + RITARD_BARS + 1][-1]
        if last.turn != Turn.FINAL or last.ending != "ritard":
            return 1.0
        to_go = max(last.start_beat - beat - 1, 0) / (RITARD_BARS * last.bar.meter.beats)
        return 1 - (1 - RITARD_TO) * max(1 - to_go, 0) ** 2

    def _send_clock(self, beat: int, ticks: int, last: bool) -> None:
        orders, seconds_at = self._outputs.orders, self._tempo.seconds_at
        if beat == 0:
            orders.append(ClockPulse(seconds_at(0) - START_LEAD_S, START))
        orders.extend(ClockPulse(seconds_at(beat + tick / ticks), TICK) for tick in range(ticks))
        if last:
            orders.append(ClockPulse(seconds_at(beat + 1), STOP))
