"""A human, the real ears and Haile, on a simulated clock."""

from dataclasses import dataclass, field, replace
from math import inf

from sideman.listen.ears import Ears, as_messages
from sideman.music.harmony.analysis import last_meaning
from sideman.music.harmony.chord_symbols import parse_chord
from sideman.music.harmony.key import Key
from sideman.music.notes import Note
from sideman.players.actions import Decided, Play, TakeBack
from sideman.robot.arm_planner import ArmPlanner


@dataclass
class Jam:
    haile: object
    notes: list = field(default_factory=list)  # Those that were not taken back.
    plays: list = field(default_factory=list)  # (when it was asked, notes)
    decisions: list = field(default_factory=list)  # (when, kind, details)
    ears: Ears = field(default_factory=Ears)
    now_s: float = 0.0

    def play(self, **parts):
        """Each part is the notes of the input of that name."""
        for at_s, data, source in sorted((*pair, name) for name, notes in parts.items() for pair in as_messages(notes)):
            self.wait(at_s)
            self._hear(self.ears.midi(source, data, at_s))
        return self

    def wait(self, until_s=inf):
        while (due_s := min(self.ears.due_s, self.haile.due_s)) <= until_s and due_s < inf:
            self.now_s = max(self.now_s, due_s)
            self._hear(self.ears.tick(self.now_s))
            self.do(self.haile.tick(self.now_s))
            assert self.haile.due_s > self.now_s
        self.now_s = until_s if until_s < inf else self.now_s
        return self

    def end(self):
        self.wait(self.now_s + 1.5).haile.finish()
        return self.wait()

    def do(self, actions):
        for action in actions:
            if isinstance(action, Play):
                self.notes += action.notes
                self.plays.append((self.now_s, action.notes))
            elif isinstance(action, TakeBack):
                self.notes = [note for note in self.notes if note.onset_s <= self.now_s]
            elif isinstance(action, Decided):
                self.decisions.append((self.now_s, action.kind, action.details))

    def decided(self, kind):
        return [details[kind] for _, said, details in self.decisions if said == kind]

    def _hear(self, events):
        for event in events:
            self.do(self.haile.hear(event, self.now_s))


@dataclass
class Vamp:
    """A band that swings between two distant chords, a bar each."""

    beat_s: float = 0.4
    key = None
    offbeat = 2 / 3

    def beat_at(self, time_s):
        return time_s / self.beat_s

    def seconds_at(self, beat):
        return beat * self.beat_s

    def meaning_at(self, beat):
        return last_meaning(parse_chord("Gb7" if beat // 4 % 2 else "Cmaj7"), Key(0))


def line(pitches, start_s=0.5, step_s=0.25, velocity=80):
    return [Note(start_s + i * step_s, step_s * 0.9, pitch, velocity) for i, pitch in enumerate(pitches)]


def moved(notes, start_s):
    return [replace(note, onset_s=note.onset_s - notes[0].onset_s + start_s) for note in notes]


def drops(rig, notes, now_s):
    """The notes that the real planner cannot play, if it is given them all at `now_s`."""
    planner, waiting, lost = ArmPlanner(rig), list(notes), []
    planner.reset(now_s)
    while waiting:
        seen = [note for note in waiting if note.onset_s <= now_s + planner.lookahead_s]
        plan = planner.plan(seen, now_s)
        lost += plan.drops
        unseen_s = waiting[len(seen)].onset_s - planner.lookahead_s if len(seen) < len(waiting) else inf
        del waiting[: plan.decided]
        now_s = max(now_s + 1e-4, min(plan.next_s, unseen_s))
    return lost
