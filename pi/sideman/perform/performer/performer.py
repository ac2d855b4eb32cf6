"""The performer owns the music. It is a function of the messages that it is given and of their times.

Its own work happens at the moments at which that work was due, however late it is woken, so a replay decides alike.
"""

from math import inf
from pathlib import Path

from sideman.errors import InputError
from sideman.music.heard_events import Heard, NoteEnd, PhraseEnd
from sideman.music.midi_bytes import NOTE_ON, STOP, TICK
from sideman.music.notes import Note
from sideman.music.tempo import TempoMap
from sideman.perform import messages
from sideman.perform.performer.commands import obey
from sideman.perform.performer.deadlines import Deadlines
from sideman.perform.performer.human_input import HumanInput
from sideman.perform.performer.outputs import ROBOT, Outputs
from sideman.perform.performer.recorder import Recorder
from sideman.perform.performer.tune.bandstand import Bandstand
from sideman.perform.programme.programme import Programme
from sideman.robot.reports import Missed

TAIL_S = 0.5  # For the last note to die away and be reported.
STOPPING_S = 0.1
LOOK_AGAIN_S = 0.1


class Performer:
    def __init__(self, programme: Programme, folder: Path, deadlines: Deadlines) -> None:
        self.programme, self.parts, self._deadlines = programme, programme.parts, deadlines
        self.now_s = programme.ready_s
        self.ends_s = inf  # Known once the last note has been sent.
        self.stopped_s: float | None = None  # Set if it was cut short.
        self.refusal = ""  # Why the last command was not obeyed.
        self.sounding: list[tuple[str, Note]] = []  # For microphones' ears, which empty it.
        self._winding_down_s = inf
        self._limit_s = inf if programme.seconds is None else programme.start_s + programme.seconds
        self.recorder = Recorder(folder, programme)
        self.human = HumanInput(self.recorder, self._struck)
        tempo = TempoMap(60, programme.start_s)  # In free play a beat is a second.
        self.outputs = Outputs(programme, tempo, self.recorder, self._sent)
        self.stand = self.robot = None
        if programme.tune:
            self.stand = Bandstand(programme, programme.tune, tempo, self.outputs, self.recorder, deadlines.think)
        if jam := programme.jam:
            from sideman.perform.performer.robot_player import RobotPlayer  # Brings NumPy with it.

            self.robot = RobotPlayer(programme, jam, tempo, self.stand, self.outputs, self.recorder, deadlines.think)
            if self.stand:
                self.stand.endless = not programme.soloist
        for number, voice in enumerate(programme.voices):
            part = ROBOT if programme.xylophone else ("soloist", "piano")[number > 0]
            self.outputs.play(part, map(TempoMap(60).in_beats, voice))
        self.due_s = self._next_due_s()

    @property
    def finished(self) -> bool:
        return self.now_s >= self.ends_s

    def take_orders(self) -> list[messages.Order]:
        orders, self.outputs.orders = self.outputs.orders, []
        return orders

    def advance(self, now_s: float) -> None:
        while self.due_s <= now_s:
            self.now_s = max(self.due_s, self.now_s)
            self._step(self.now_s)
            self.due_s = self._next_due_s()
        while self._deadlines.cuts:
            self.recorder.received(self._deadlines.cuts.pop(), now_s)

    def receive(self, message: messages.Input, now_s: float) -> None:
        self.advance(now_s)
        if self.stopped_s is not None or self.finished:
            return
        self.now_s = now_s = max(now_s, self.now_s)
        self.recorder.received(message, now_s)
        self._react(message, now_s)
        self.due_s = self._next_due_s()
        self.advance(now_s)

    def stop(self, now_s: float) -> None:
        self.stopped_s, self.ends_s = now_s, now_s + STOPPING_S
        self.outputs.stop(now_s)
        self.recorder.event(now_s, "stop")

    def wind_down(self) -> None:
        """End a jam once the human's last phrase has had its answer."""
        self._winding_down_s = self.now_s

    def close(self) -> None:
        for source in self.human.sources:
            self.human.lost(source, self.now_s)
        self.recorder.close()

    def _react(self, message: messages.Input, now_s: float) -> None:
        match message:
            case messages.MidiIn(at_s, source, data) if data[0] >= TICK:
                if self.stand and source == self.programme.clock_in:
                    self.stand.time.pulse(data[0], at_s)
                    if data[0] == STOP and not self.stand.time.waiting:
                        self.stop(now_s)
            case messages.MidiIn() | messages.AudioStart() | messages.AudioEnd():
                self._tell(self.human.hear(message, now_s), now_s)
            case messages.InputLost(source):
                self._tell(self.human.lost(source, now_s), now_s)
            case messages.InputEnded() if self.programme.seconds is None:
                self.wind_down()
            case messages.RobotState():
                self.outputs.robot_is(message, now_s)
            case Missed(at_s, pitch, why):
                self.recorder.event(at_s, "drop", pitch=pitch, why=why)
            case messages.Command():
                try:
                    self.refusal = ""
                    obey(self, message, now_s)
                except InputError as error:
                    self.refusal = str(error)

    def _next_due_s(self) -> float:
        if self.finished:
            return inf
        if self.stopped_s is not None:
            return self.ends_s
        due_s = min(self.human.ears.due_s, self.outputs.due_s, self._limit_s, self.ends_s)
        if self.stand:
            due_s = min(due_s, self.stand.agenda.due_s)
        if self.robot:
            due_s = min(due_s, self.robot.due_s, self._winding_down_s)
        return due_s

    def _step(self, now_s: float) -> None:
        if self.stopped_s is not None or self.finished:
            return
        if self._limit_s <= now_s:
            self.stop(now_s)
            return
        self._tell(self.human.ears.tick(now_s), now_s)
        if self.stand:
            self.stand.agenda.step(now_s)
        self.outputs.step(now_s)
        if self.robot:
            self.robot.step(now_s)
        if self._all_said(now_s) and self.outputs.due_s == inf and self.ends_s == inf:
            self.ends_s = max(self.outputs.quiet_s, now_s) + TAIL_S

    def _all_said(self, now_s: float) -> bool:
        """Whether no player has anything more to add."""
        said = not self.robot
        if self.robot and self._winding_down_s < inf:
            if self._winding_down_s <= now_s:
                self._winding_down_s = now_s + LOOK_AGAIN_S
            said = self.human.ears.due_s == inf and self.robot.finish(now_s)
        if not self.stand:
            return said
        if said and self.stand.endless:
            obey(self, messages.Command(now_s, "out"), now_s)
        if self.robot and self.stand.ending:
            self.robot.finish(now_s)
        return self.stand.done

    def _tell(self, heard: list[Heard], now_s: float) -> None:
        for event in heard:
            if isinstance(event, NoteEnd):
                self.human.melody.append(event.note)
            elif isinstance(event, PhraseEnd):
                self.recorder.event(event.at_s, "phrase_end")
            if self.stand and self.stand.front_line:
                self.stand.front_line.hear(event)
            if self.robot:
                self.robot.hear(event, now_s)

    def _struck(self, onset_s: float, velocity: int, pitch: int) -> None:
        if self.stand:
            self.stand.time.struck(onset_s, velocity, pitch)

    def _sent(self, part: str, note: Note, through_synth: bool) -> None:
        if through_synth:
            message = bytes((NOTE_ON | self.parts[part].channel - 1, note.pitch, note.velocity))
            self.human.ears.sent(message, note.onset_s - self.programme.synth_delay_s)
        self.sounding.append((part, note))
