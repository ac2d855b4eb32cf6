"""The robot's modes, a class each. A new one is made at each change of mode, so none has anything to reset."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from sideman.music.heard_events import ChordStruck, Heard, NoteEnd, NoteStart, Pause, PhraseEnd
from sideman.music.notes import Note
from sideman.music.phrase import Phrase
from sideman.players.actions import Action
from sideman.players.haile.controls import cue_pitches
from sideman.players.haile.improviser import Improviser
from sideman.players.haile.musicians import Musicians
from sideman.players.haile.placing import RING_S, NotePlacer

THINK_S = 0.04  # Set aside for evolving, when the listener has given no notice.
FINISH_S = 0.5  # An answer this near its end is finished, even if the human comes in.
REPEAT_DELAY_S = 0.229  # As long as still feels like doubling, since the planner gains by every note that it sees.
CUE_SPREAD_S = 0.12  # Notes this close to the cue chord are part of it.
PLAYBACK_PAUSE_S = 0.5
MOST_RECORDED_NOTES = 4000
INTERRUPT_AFTER_NOTES = (6, 13)
INTERRUPT_REST_S = 1.0
FEWEST_DRAFTED, MOST_DRAFTS = 8, 4
BREATH_S = (0.15, 0.9)


@dataclass(slots=True)
class ModeContext:
    """What the modes share, and what outlasts a change of mode."""

    placer: NotePlacer
    improviser: Improviser
    musicians: Musicians
    rng: np.random.Generator
    settings: Mapping[str, str]
    finished: bool = False


class Mode:
    """The base class. It plays nothing, so it is also the mode `ignore`."""

    def __init__(self, context: ModeContext, now_s: float) -> None:
        self.context, self.placer, self.since_s = context, context.placer, now_s

    def hear(self, event: Heard, now_s: float) -> list[Action]:
        return []

    def tick(self, now_s: float) -> list[Action]:
        """Called once `due_s` has come."""
        return []

    @property
    def due_s(self) -> float:
        return inf

    def _soonest_s(self, now_s: float) -> float:
        return now_s + THINK_S + self.placer.lead_s

    def _evolve(self, notes: Sequence[Note], start_s: float, now_s: float) -> Phrase:
        deadline_s = max(start_s - self.placer.lead_s, now_s)
        return self.context.improviser.answer(Phrase.from_played(notes), self.context.settings, now_s, deadline_s)


class Answer(Mode):
    """Evolves an answer during the human's pause, and takes the answer back if the pause does not last."""

    def __init__(self, context: ModeContext, now_s: float) -> None:
        super().__init__(context, now_s)
        self._answered: tuple[str, float] | None = None  # Whose phrase, and the onset of its last note.
        self._starts_s = -inf
        self._drafts: list[tuple[tuple[Note, ...], Phrase]] = []  # Openings of the phrase, and answers to them.

    def hear(self, event: Heard, now_s: float) -> list[Action]:
        if isinstance(event, NoteStart) and self._answered:
            self._answered = None
            nearly_done = self._starts_s < now_s and self.placer.last_onset_s < now_s + FINISH_S
            return [] if nearly_done else self.placer.take_back(now_s)
        if not isinstance(event, Pause | PhraseEnd) or not event.notes:
            return []
        if self._answered == (call := (event.source, event.notes[-1].onset_s)):
            return []
        # When two people stop together, the later one is answered.
        actions = self.placer.take_back(now_s) if self._starts_s > now_s else []
        start_s = event.ends_at_s if isinstance(event, Pause) else max(event.at_s, self._soonest_s(now_s))
        play = self.placer.play(self._draft(event.notes, start_s, now_s), start_s, now_s)
        self._answered, self._starts_s = call, play.notes[0].onset_s
        return [*actions, play]

    def _draft(self, notes: tuple[Note, ...], start_s: float, now_s: float) -> Phrase:
        """Evolves the answer, reusing what was evolved at a long phrase's earlier pauses."""
        self._drafts = [
            (opening, answer)
            for opening, answer in self._drafts[-MOST_DRAFTS:]
            if FEWEST_DRAFTED <= len(opening) <= len(notes) - FEWEST_DRAFTED and opening == notes[: len(opening)]
        ]
        opening, answer = self._drafts[-1] if self._drafts else ((), None)
        rest = self._evolve(notes[len(opening) :], start_s, now_s)
        self._drafts.append((notes, answer + rest if answer else rest))
        return self._drafts[-1][1]


class Repeat(Mode):
    """Plays each of the human's notes straight after it."""

    def hear(self, event: Heard, now_s: float) -> list[Action]:
        if not isinstance(event, NoteStart):
            return []
        onset_s = event.onset_s + max(REPEAT_DELAY_S, self.placer.lead_s)
        return self.placer.echo(event.pitch, event.velocity, onset_s, now_s)


class Canon(Mode):
    """Plays each of the human's notes after the `delay`."""

    def hear(self, event: Heard, now_s: float) -> list[Action]:
        if not isinstance(event, NoteStart):
            return []
        onset_s = event.onset_s + float(self.context.settings["delay"])
        if groove := self.placer.groove:
            beat = groove.beat_at(event.onset_s)
            beats = groove.beat_at(onset_s) - beat
            # An even number of beats keeps the accents where they were.
            onset_s = groove.seconds_at(beat + max(2 * round(beats / 2), 1))
        return self.placer.echo_in_time(event.pitch, event.velocity, onset_s, now_s)


class PlayingBack(Mode):
    """Records between two cue chords, then plays that back with added notes."""

    _recording: list[Note] | None = None
    _cue_s = -inf

    def hear(self, event: Heard, now_s: float) -> list[Action]:
        if isinstance(event, NoteStart) and self._recording is not None and len(self._recording) < MOST_RECORDED_NOTES:
            self._recording.append(Note(event.onset_s, RING_S, event.pitch, event.velocity))
        if not isinstance(event, ChordStruck) or not self._is_cue(event):
            return []
        after_s, before_s = self._cue_s + CUE_SPREAD_S, event.onset_s - CUE_SPREAD_S
        notes = [note for note in self._recording or () if after_s < note.onset_s < before_s]
        self._recording, self._cue_s = [] if self._recording is None else None, event.onset_s
        if not notes:
            return []
        phrase = self.context.improviser.ornament(Phrase.from_played(notes))
        return [self.placer.play(phrase, event.onset_s + PLAYBACK_PAUSE_S, now_s)]

    def _is_cue(self, chord: ChordStruck) -> bool:
        cue, anywhere = cue_pitches(self.context.settings["cue"])
        struck = {pitch % 12 if anywhere else pitch for pitch in chord.pitches}
        return struck == cue and chord.onset_s > self._cue_s + CUE_SPREAD_S


class Independent(Mode):
    """Evolves an answer to every phrase but keeps it, and brings earlier ones out in its own time."""

    _patience = 1.0
    _owes = False
    _last: Phrase | None = None

    def hear(self, event: Heard, now_s: float) -> list[Action]:
        if isinstance(event, PhraseEnd) and event.notes:
            self._evolve(event.notes, self._soonest_s(now_s), now_s)
            self._owes = True
        return []

    def tick(self, now_s: float) -> list[Action]:
        phrase = self.context.improviser.recall()
        if phrase is None or phrase is self._last:
            phrase = self.context.improviser.invent(phrase, self.context.settings, now_s, now_s + THINK_S)
        self._last, self._patience, self._owes = phrase, self.context.rng.uniform(0.7, 1.4), False
        return [self.placer.play(phrase, self._soonest_s(now_s), now_s)]

    @property
    def due_s(self) -> float:
        if self.context.finished and not self._owes:
            return inf
        return max(self.placer.busy_until_s, self.since_s) + self._patience * float(self.context.settings["wait"])


class Solo(Mode):
    """Plays phrase after phrase in a silence, until somebody comes in."""

    _last: Phrase | None = None

    def hear(self, event: Heard, now_s: float) -> list[Action]:
        if not isinstance(event, NoteStart | ChordStruck):
            return []
        self._last = None
        return self.placer.take_back(now_s)

    def tick(self, now_s: float) -> list[Action]:
        self._last = self.context.improviser.invent(self._last, self.context.settings, now_s, now_s + THINK_S)
        breath_s = self.context.rng.uniform(*BREATH_S)
        return [self.placer.play(self._last, self._soonest_s(now_s) + breath_s, now_s)]

    @property
    def due_s(self) -> float:
        if self.context.finished:
            return inf
        return max(
            self.context.musicians.silent_from_s + float(self.context.settings["silence"]), self.placer.busy_until_s
        )


class Interrupt(Mode):
    """Answers the last few notes while the human is still playing, and does not give way."""

    def __init__(self, context: ModeContext, now_s: float) -> None:
        super().__init__(context, now_s)
        self._heard: deque[Note] = deque(maxlen=INTERRUPT_AFTER_NOTES[0])

    def hear(self, event: Heard, now_s: float) -> list[Action]:
        if isinstance(event, NoteEnd):
            self._heard.append(event.note)
        rested = now_s > self.placer.busy_until_s + INTERRUPT_REST_S
        if not (isinstance(event, NoteStart) and rested and len(self._heard) == self._heard.maxlen):
            return []
        start_s = self._soonest_s(now_s)
        phrase = self._evolve(self._heard, start_s, now_s)
        self._heard = deque(maxlen=int(self.context.rng.integers(*INTERRUPT_AFTER_NOTES)))
        return [self.placer.play(phrase, start_s, now_s)]


MODE_CLASSES: dict[str, type[Mode]] = {
    "answer": Answer,
    "repeat": Repeat,
    "playback": PlayingBack,
    "canon": Canon,
    "independent": Independent,
    "solo": Solo,
    "interrupt": Interrupt,
    "ignore": Mode,
}
