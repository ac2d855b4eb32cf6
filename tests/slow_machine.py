"""A performer whose work moves a simulated clock on, as on a slow machine."""

from collections import defaultdict

from msgspec.structs import replace

from sideman.perform.messages import MidiIn, RobotState, Sound
from sideman.perform.performer.deadlines import Deadlines
from sideman.perform.performer.performer import Performer

READY_S = -2.0


def time_to_spare(programme, playback, folder, worked_s):
    """By part, how long before each note was due the sender had it. `worked_s()` counts the performer's work."""
    woke = [READY_S, worked_s()]

    def clock():
        return woke[0] + (worked_s() - woke[1])

    performer = Performer(replace(programme, ready_s=READY_S, count_in=False), folder, Deadlines(clock))
    performer.receive(RobotState(ready=True), READY_S)
    playback.start(0.0)
    spare = defaultdict(list)
    while not performer.finished:
        woke[:] = max(clock(), min(performer.due_s, playback.due_s)), worked_s()
        for message in playback.take(woke[0]):
            if isinstance(message, MidiIn):
                performer.receive(message, clock())
        performer.advance(clock())
        sent_s = clock()
        for order in performer.take_orders():
            if isinstance(order, Sound):
                spare[order.part].append(order.note.onset_s - sent_s)
            for stroke in getattr(order, "commands", ()):
                if hasattr(stroke, "pitch"):
                    spare["xylophone"].append(stroke.start_s - sent_s)
    performer.close()
    performer.recorder.wait()
    return dict(spare)
