"""A planner, a link and a virtual rig on a simulated clock, with a cable between them that can be made bad."""

from bisect import bisect_left
from collections import deque
from math import inf
from random import Random
from types import SimpleNamespace

from sideman.music.notes import Note
from sideman.robot.arm_planner import ArmPlanner
from sideman.robot.builds import solenoid_rig, two_arm_rig
from sideman.robot.connection import Connection
from sideman.robot.link import Link
from sideman.robot.reports import Lost, Missed, Ready
from sideman.robot.virtual_rig import VirtualRig

PAPER = two_arm_rig(range(67, 79), "Paper")
SOLENOIDS = solenoid_rig(range(67, 90), "Solenoids")


class Cable:
    """USB with 0.1 to 1.1 ms of delay each way, which drops, doubles or corrupts a share of the frames."""

    def __init__(self, robot, seed, spoil=0.0, collections_per_s=0.0):
        self.robot, self.random, self.spoil = robot, Random(seed), spoil
        self.collections_per_s, self.collection_s = collections_per_s, -inf
        self.down, self.up = deque(), deque()
        self.plugged = True

    @property
    def due_s(self):
        return min([self.robot.due_s] + [queue[0][0] for queue in (self.down, self.up) if queue])

    def open(self):
        if not self.plugged:
            raise OSError("no board")
        return self

    def write(self, data, now_s):
        self.open()._carry(self.down, data, now_s)

    def read(self, now_s):
        self.open()
        while (at_s := min(self.down[0][0] if self.down else inf, self.robot.due_s)) <= now_s:
            self._collect(at_s)
            if self.down and self.down[0][0] <= at_s:
                self.robot.write(self.down.popleft()[1], at_s)
            self._carry(self.up, self.robot.read(at_s), at_s)
        self._collect(now_s)
        data = b""
        while self.up and self.up[0][0] <= now_s:
            data += self.up.popleft()[1]
        return data

    def fileno(self):
        return None

    def close(self):
        self.down.clear()
        self.up.clear()
        self.robot.close()

    def _collect(self, now_s):
        while self.collections_per_s and self.collection_s <= now_s:
            start_s = min(max(self.collection_s, self.robot.board.now_s), now_s)
            self.robot.stall(0.004, start_s)
            self.collection_s = start_s + 0.005 + self.random.expovariate(self.collections_per_s)

    def _carry(self, queue, data, now_s):
        if data:
            data = b"".join(map(self._spoilt, data.splitlines(keepends=True)))
            queue.append((max(now_s + self.random.uniform(0.0001, 0.0011), queue[-1][0] if queue else -inf), data))

    def _spoilt(self, frame):
        if self.random.random() >= self.spoil:
            return frame
        corrupt = bytearray(frame)
        corrupt[self.random.randrange(len(frame))] = self.random.randrange(256)
        return self.random.choice([b"", frame * 2, bytes(corrupt)])


class Stand:
    def __init__(self, rig=PAPER, cable=None, arm=True, asks_again=False, **board):
        """With `asks_again`, somebody has the arms home whenever they are found stopped."""
        self.asks_again = asks_again
        self.rig, self.now_s = rig, -rig.homing_s
        self.robot = VirtualRig(rig, self.now_s, **board)
        self.board = self.robot.board
        self.board.pulses = []
        self.cable = Cable(self.robot, **cable) if cable else None
        self._connect(self.cable.open if cable else lambda: self.robot)
        if arm:
            self.link.home(self.now_s)
        self.run_until(0.0)

    def _connect(self, open_port):
        self.link, self.planner = Link(self.rig), ArmPlanner(self.rig)
        self.connection = Connection(self.link, open_port)
        self.notes = deque()
        self.commands, self.strikes, self.drops, self.hits, self.reports = [], [], [], [], []
        self.notice_s = self.planner.lookahead_s

    @property
    def missed(self):
        return [report for report in self.reports if isinstance(report, Missed)]

    @property
    def losses(self):
        return [report.why for report in self.reports if isinstance(report, Lost)]

    def play(self, notes):
        self.notes += notes
        self.run_until(self.notes[-1].onset_s + 0.5)
        return self

    def send(self, *commands):
        self.link.send(commands, self.now_s)

    def run_until(self, end_s):
        plan_s = self.now_s
        while True:
            if self.now_s >= plan_s:
                plan_s = self._plan()
            self.connection.step(self.now_s)
            for report in self.link.reports():
                self.reports.append(report)
                if isinstance(report, Ready):
                    self.planner.reset(self.now_s)
                    plan_s = self.now_s
            if self.asks_again and self.link.identity and self.link._last_loss:
                self.link.home(self.now_s)
            if self.now_s >= end_s:
                break
            self._wait(min(plan_s, self.connection.due_s, end_s))
        self.hits += self.robot.hits(self.now_s)

    def _wait(self, until_s):
        self.now_s = max(self.now_s, until_s)

    def _plan(self):
        """Each note becomes known `notice_s` before it should sound."""
        upcoming, known_s = [], inf
        for note in self.notes:
            if note.onset_s - self.notice_s > self.now_s:
                known_s = note.onset_s - self.notice_s
                break
            upcoming.append(note)
        plan = self.planner.plan(upcoming, self.now_s)
        for _ in range(plan.decided):
            self.notes.popleft()
        self.send(*plan.commands)
        self.commands += plan.commands
        self.strikes += plan.strikes
        self.drops += plan.drops
        assert plan.next_s > self.now_s
        return min(plan.next_s, known_s)


def folded(notes, rig, start_s, random=None):
    """A solo on the rig's bars, from `start_s`, with random dynamics if there is a generator."""
    bars = {pitch: rig.body().fold(pitch) for pitch in {note.pitch for note in notes}}
    return [
        Note(
            note.onset_s - notes[0].onset_s + start_s,
            note.duration_s,
            bars[note.pitch],
            random.randint(1, 127) if random else note.velocity,
        )
        for note in notes
    ]


def audit(stand):
    """Planned strikes against what sounded: how far off each was, those that vanished, and sounds never planned."""
    sounded = {}
    for hit in stand.hits:
        sounded.setdefault((hit.pitch, hit.velocity), []).append(hit.onset_s)
    reported = {(miss.at_s, miss.pitch) for miss in stand.missed}
    errors_s, unreported = [], 0
    for strike in stand.strikes:
        times_s = sounded.get((strike.pitch, strike.velocity), [])
        at = bisect_left(times_s, strike.at_s - 0.003)
        if at < len(times_s) and times_s[at] <= strike.at_s + 0.003:
            errors_s.append(abs(times_s.pop(at) - strike.at_s))
        else:
            unreported += (strike.at_s, strike.pitch) not in reported
    return SimpleNamespace(errors_s=errors_s, unreported=unreported, uncalled_for=len(stand.hits) - len(errors_s))
