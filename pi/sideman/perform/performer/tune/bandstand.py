"""A tune in performance: has each bar made just in time, and keeps the mentor's presses."""

from functools import partial

from sideman.music.chart import Bar
from sideman.music.feel import offbeat_in
from sideman.music.form import form_of
from sideman.music.harmony.key import Key
from sideman.music.harmony.meaning import Meaning
from sideman.music.heard_events import Heard
from sideman.music.meter import PHRASE_BARS
from sideman.music.slot import Slot, Turn
from sideman.music.tempo import TempoMap
from sideman.music.tune import Tune
from sideman.perform.performer.outputs import CUE_LEAD_S, ROBOT, STOCKING_S, Outputs
from sideman.perform.performer.recorder import Recorder
from sideman.perform.performer.tune.agenda import Agenda
from sideman.perform.performer.tune.arrangement import Arrangement
from sideman.perform.performer.tune.backing import Backing
from sideman.perform.performer.tune.front_line import FrontLine
from sideman.perform.performer.tune.time_keeper import TimeKeeper
from sideman.perform.programme.programme import Programme
from sideman.players.demonstration import DEMONSTRATED, Demonstrator
from sideman.players.genjam.player import GenJam
from sideman.players.genjam.training.credit import Lesson, credit, lesson_from
from sideman.players.thinking import Think
from sideman.requests.commands import Handler, Verb

MAKING_LEAD_S = 0.6  # Before a bar's earliest note, which is a beat ahead of its bar line.
UNTIL_STARTED_S = 1e8
IMPROVISED = (Turn.SOLO, Turn.BASS, Turn.PIANO, *DEMONSTRATED)  # Their lines are made a phrase at a time.


class Bandstand:
    """It is also the `Groove` that Haile plays in."""

    def __init__(
        self, programme: Programme, tune: Tune, tempo: TempoMap, outputs: Outputs, recorder: Recorder, think: Think
    ) -> None:
        self.tune, self.tempo, self._outputs, self._recorder = tune, tempo, outputs, recorder
        self.arrangement = Arrangement(tune, programme.number, endless=bool(programme.jam) and not programme.soloist)
        self.agenda = Agenda(tempo)
        self.done = False
        self.presses: list[tuple[float, int]] = []
        self._backing = Backing(programme, tune, tempo, self.arrangement, self.agenda, outputs, recorder)
        self._begin(programme)
        self.time = TimeKeeper(programme, tempo, self.arrangement, self.agenda, outputs, recorder)
        self.front_line = None
        if programme.soloist:
            part, body = (ROBOT, outputs.body) if programme.xylophone and not programme.jam else ("soloist", None)
            given = (tune.feel, tune.lowest, tune.highest, body, tune.chart, programme.parts["soloist"].program)
            genjam = GenJam(programme.soloist, programme.random("genjam"), *given)
            shown = Demonstrator(programme.number.lick, programme.random("lick"), tune.feel)
            self.front_line = FrontLine(genjam, shown, part, tempo, self.arrangement, self.agenda, outputs, think)
        self.agenda.before(-1, MAKING_LEAD_S, partial(self._make, 0))
        self.agenda.before(0, 0.0, partial(self._reach, 0))

    def _begin(self, programme: Programme) -> None:
        tempo_bpm = self.tune.chart.tempo_bpm
        counted = programme.count_in and not programme.clock_in
        beats = round(self._backing.band.count_in_beats(self.current, tempo_bpm)) if counted else 0
        self.tempo.restart(
            tempo_bpm, programme.start_s + (UNTIL_STARTED_S if programme.clock_in else beats * 60 / tempo_bpm)
        )
        if counted:
            parts = self._backing.band.count_in(self.current, tempo_bpm)
            self._outputs.count_in(parts.pop("drums"))
            self._backing.play(parts)
        for beat in range(-beats, 0):
            self.agenda.before(beat, CUE_LEAD_S, partial(self._outputs.cue, beat))

    @property
    def current(self) -> Slot:
        return self.arrangement.slots[self.arrangement.sounding]

    @property
    def ending(self) -> bool:
        """Whether the last chord has been given to the band."""
        return self.arrangement.slots[self.arrangement.fixed - 1].turn == Turn.FINAL and self.arrangement.fixed > 0

    @property
    def bars_in_view(self) -> tuple[Bar, ...]:
        """The intro, chorus, coda or last chord that the current bar is in, in the key being played."""
        chart = self.arrangement.choruses[self.current.chorus].chart
        return (
            (self.current.bar,)
            if self.current.turn == Turn.FINAL
            else getattr(chart, form_of(chart, self.current.turn))
        )

    @property
    def key(self) -> Key | None:
        return self.current.meanings[0].area

    @property
    def offbeat(self) -> float:
        return offbeat_in(
            self.current.bar.meter, self.current.feel or self.tune.feel, self.tempo.bpm_at(self.current.start_beat)
        )

    def beat_at(self, time_s: float) -> float:
        return self.tempo.beat_at(time_s)

    def seconds_at(self, beat: float) -> float:
        return self.tempo.seconds_at(beat)

    def meaning_at(self, beat: float) -> Meaning:
        return self.arrangement.meaning_at(beat)

    def handlers(self, given_s: float) -> dict[Verb, Handler]:
        arrangement = self.arrangement
        return {
            Verb.GOOD: lambda _: self.press(given_s, +1),
            Verb.BAD: lambda _: self.press(given_s, -1),
            Verb.TAP: lambda _: self.time.tap(given_s),
            Verb.TEMPO: self.time.ask,
            Verb.GO: lambda _: arrangement.one_more(),
            Verb.MORE: lambda _: arrangement.one_more(),
            Verb.OUT: lambda _: arrangement.take_out(),
            Verb.KEY: arrangement.change_key,
        }

    def hear(self, event: Heard) -> None:
        self._backing.reactions.human.hear(event)
        if self.front_line:
            self.front_line.hear(event)

    def press(self, at_s: float, value: int) -> None:
        self.presses.append((beat := self.beat_at(at_s), value))
        played = self.front_line.genjam.played if self.front_line else {}
        credited = credit(beat, self.arrangement.slots, played)
        self._recorder.event(at_s, "feedback", value=value, measure=credited.measure, phrase=credited.phrase)

    def lesson(self, until_s: float) -> Lesson:
        played = self.front_line.genjam.played if self.front_line else {}
        return lesson_from(self.presses, self.arrangement.slots, played, self.beat_at(until_s))

    def _make(self, number: int, now_s: float) -> None:
        arrangement = self.arrangement
        slot = arrangement.fix(number)
        lead = self.front_line.prepare(slot, now_s) if self.front_line else []
        following = None if slot.turn == Turn.FINAL else arrangement.slots[number + 1]
        self._backing.make(slot, lead, following, now_s)
        if following:
            if following.turn in IMPROVISED and following.turn_bar % PHRASE_BARS == 0:
                self.agenda.before(slot.end_beat - 1, MAKING_LEAD_S + STOCKING_S, self._outputs.stock_up)
            self.agenda.before(slot.end_beat - 1, MAKING_LEAD_S, partial(self._make, number + 1))

    def _reach(self, number: int, now_s: float) -> None:
        if number == len(self.arrangement.slots):
            self.done = True
            return
        self.arrangement.sounding, slot = number, self.arrangement.slots[number]
        self._record(slot)
        self.agenda.before(slot.end_beat, 0.0, partial(self._reach, number + 1))

    def _record(self, slot: Slot) -> None:
        start_s = self.seconds_at(slot.start_beat)
        place = {"number": slot.number, "chorus": slot.chorus, "turn": slot.turn, "offbeat": self.offbeat}
        duration_s = self.seconds_at(slot.end_beat) - start_s
        self._recorder.event(start_s, "bar", **place, duration_s=duration_s, bar=slot.bar, semitones=slot.semitones)
