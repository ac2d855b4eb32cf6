"""A performance on a simulated clock: the same performer and sender, called in time order, touching no device."""

from collections import deque
from collections.abc import Callable, Iterable
from math import inf
from pathlib import Path

from msgspec.structs import replace

from sideman.files.recording import EVENTS, read_lines
from sideman.perform.messages import Command, Controller, Home, Hurried, Input, MidiIn, Sounded
from sideman.perform.performer.deadlines import Deadlines
from sideman.perform.performer.performer import Performer
from sideman.perform.performer.playback import Playback
from sideman.perform.performer.recorder import read_inputs
from sideman.perform.programme.programme import Programme, load_programme
from sideman.perform.sender.arms import RobotOutput
from sideman.perform.sender.sender import Sender
from sideman.requests.commands import Verb

SETTLING_S = 1.0  # Before second 0, to make the first bar and move the arms to it.
AFTER_LAST_EVENT_S = 15.0


def perform_offline(
    programme: Programme,
    folder: Path,
    playback: Playback | None = None,
    controllers: dict[int, str] | None = None,
    interrupted: Callable[[], bool] = bool,
) -> Performer:
    programme = replace(programme, ready_s=-SETTLING_S - programme.rig.homing_s, start_s=0.0, count_in=False)
    playback = playback or Playback()
    playback.start(0.0)
    return _run(Performer(programme, folder, Deadlines()), playback, controllers or {}, None, interrupted)


def replay(original: Path, folder: Path) -> Performer:
    """Give a new performer what the recorded one was given, at the same moments."""
    programme = load_programme(original)
    log = list(read_inputs(original))
    deadlines = Deadlines(hurried=(message for _, message in log if isinstance(message, Hurried)))
    inputs = [(at_s, message) for at_s, message in log if not isinstance(message, Hurried)]
    # A night that ended with the plug being pulled has no stop in its log.
    last_s = programme.start_s + max(event["t"] for event in read_lines(original / EVENTS, dict)) + AFTER_LAST_EVENT_S
    performer = Performer(programme, folder, deadlines)
    return _run(performer, Playback(), {}, inputs, lambda: performer.now_s > max(last_s, log[-1][0] if log else last_s))


def _run(
    performer: Performer,
    playback: Playback,
    controllers: dict[int, str],
    recorded: Iterable[tuple[float, Input]] | None,
    interrupted: Callable[[], bool],
) -> Performer:
    programme = performer.programme
    sender = Sender(_nowhere, _nowhere, controllers, programme.synth_delay_s)
    now_s = min(programme.ready_s, programme.start_s - SETTLING_S) - programme.rig.homing_s * (recorded is not None)
    if programme.xylophone:
        sender.arms = RobotOutput(programme.rig, sender.reports.append, None, now_s)
        sender.obey(Home(), now_s)
    log = deque(recorded or ())
    try:
        while not performer.finished:
            others_s = min(performer.due_s, playback.due_s, log[0][0] if log else inf)
            now_s = max(now_s, min(others_s, sender.due_s))
            if now_s < others_s and not performer.outputs.orders and not interrupted():
                # Most moments are the sender's alone: it polls the board, or a note begins or ends.
                sender.step(now_s)
                if sender.reports:
                    _exchange(performer, sender, now_s, replaying=recorded is not None)
                continue
            performer.advance(now_s)
            while log and log[0][0] <= now_s:
                performer.receive(log.popleft()[1], now_s)
            if interrupted():
                performer.receive(Command(now_s, Verb.STOP), now_s)
            playback.hearing.played(performer.sounding)
            for message in playback.take(now_s):
                if isinstance(message, MidiIn):
                    sender.midi(message.at_s, message.source, message.data)
                else:
                    sender.reports.append(message)
            _exchange(performer, sender, now_s, replaying=recorded is not None)
    finally:
        performer.close()
        performer.recorder.wait()
    return performer


def _exchange(performer: Performer, sender: Sender, now_s: float, replaying: bool) -> None:
    while True:
        for order in performer.take_orders():
            sender.obey(order, now_s)
        sender.step(now_s)
        if not sender.reports:
            return
        for report in sender.take_reports():
            if isinstance(report, Sounded):
                performer.recorder.note(report.part, report.note)
            elif isinstance(report, Controller):
                performer.recorder.control(report.part, report.change)
            elif not replaying and isinstance(report, Input):
                performer.receive(report, now_s)


def _nowhere(data: bytes) -> None:
    """Offline, what the synth is sent is only recorded."""
