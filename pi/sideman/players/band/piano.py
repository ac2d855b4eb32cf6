"""The pianist: states every chord, and comments where the front line leaves room."""

from dataclasses import dataclass
from math import exp
from random import Random

from sideman.music.harmony.chord import NO_CHORD, Chord
from sideman.music.notes import BeatNote
from sideman.players.band.cue import Cue, Span
from sideman.players.band.voicing import Voicing, chord_classes, lead_voices

# An eighth a letter: "x" strikes, "-" holds, "." rests. By beats in the group; one and two take the start of a four.
# A chord struck on the eighth before a change is the new chord, early.
SWING = {
    4: (
        *("x-----..", ".x......", "...x--..", "..x.....", "x..x....", "x--x....", ".x..x...", "...x...x"),
        *("x......x", "..x..x..", ".x---x..", "x-.x--.x", ".x.x...x", "x..x..x."),
    ),
    3: ("x-----", ".x....", "x--x--", ".x..x.", "x..x..", "..x..x", "x-.x.x"),
}
RHYTHMS = {
    "swing": SWING,
    "two-feel": SWING,
    "waltz": SWING,
    "ballad": {4: ("x-------", "x---x---", "x-----x-", "x--x----", "x-x---x-"), 3: ("x-----", "x---x-", "x-x---")},
    "straight": {
        4: ("x-------", "x--x----", "x-----.x", "..x--x--", "x--x--x-", "x-.x-.x-", ".x-x-..x"),
        3: ("x-----", "x--x--", "x-.x-x"),
    },
}
# A bossa's rhythm is two bars long, and locks to the drummer's.
BOSSA = (
    {4: ("x--x--x-", "x-.x-.x.", "x-x--x--", "x--x----"), 3: ("x--x--",)},
    {4: ("..x--x--", "..x-.x.x", ".x-x--x-", "..x--x-x"), 3: ("x-x--x", "x--x--")},
)
VELOCITY, STAB_ACCENT, MAKING_ROOM = 74, 6, 9
LOWEST_TOP, TOP_RISE = 65, 8  # The top voice climbs with the energy.
DWELL_BEATS = 0.7  # A shorter melody note passes too fast to clash.
RELEASE_BEATS = 0.06
FAST_BPM = 220
PATIENCE = (1, 4)  # How many times a voicing is repeated before the pianist wants another.
LATEST_BEATS = 1.5  # How long a new chord may wait to be stated.
SUSTAINED = ("ballad", "bossa", "straight")


@dataclass(frozen=True, slots=True)
class Hit:
    beat: float
    end: float
    span: Span


class Pianist:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._voicing: Voicing = ()
        self._voiced = self._stated = NO_CHORD
        self._repeats, self._plainer = 0, False
        self._free_beat = 0.0  # When the hands come off an early chord that was held over the bar line.
        self._rhythm = ""

    def bar(self, cue: Cue) -> list[BeatNote]:
        notes = []
        for hit in self._hits(cue):
            stab = hit.end - hit.beat <= 0.5
            velocity = VELOCITY + STAB_ACCENT * stab - MAKING_ROOM * cue.busy + self._rng.uniform(-5, 5)
            length = max(hit.end - hit.beat - RELEASE_BEATS, (hit.end - hit.beat) / 2)
            self._voice(cue, hit)
            notes += [cue.note(hit.beat, length, p, velocity + 5 * (p == self._voicing[-1])) for p in self._voicing]
            self._free_beat = cue.slot.start_beat + hit.end
        return notes

    def last_chord(self, cue: Cue) -> list[BeatNote]:
        """The chord, and then the same again, rolled upwards above it."""
        span = cue.spans[0]
        if span.chord.root is None:
            return []
        self._voice(cue, Hit(0, cue.beats, span))
        low = self._voicing
        high = [pitch + octave for octave in (12, 24) for pitch in low if pitch + octave > low[-1]]
        step = cue.beats / 2 / (len(high) + 2)
        starts = [(0.0, pitch) for pitch in low] + [(step * i, pitch) for i, pitch in enumerate(high, start=3)]
        return [cue.even_note(beat, cue.beats - beat, pitch, VELOCITY + (-10 if beat else 8)) for beat, pitch in starts]

    def _voice(self, cue: Cue, hit: Hit) -> None:
        melody = {
            note.pitch
            for note in cue.lead
            if min(note.end_beat, hit.end + 0.25) - max(note.beat, hit.beat) >= DWELL_BEATS
        }
        # On a chord that lasts, the hands move now and then: to another position, or between the ninth and the root.
        restless = self._repeats >= self._rng.randint(*PATIENCE)
        self._plainer = self._plainer != restless if hit.span.chord == self._voiced else False
        dwelt_on = frozenset(pitch % 12 for pitch in melody)
        pitch_classes = chord_classes(hit.span.chord, hit.span.next_chord, dwelt_on, self._plainer)
        top = LOWEST_TOP + TOP_RISE * cue.energy + self._rng.uniform(-3, 3)
        voicing = lead_voices(pitch_classes, self._voicing, top, melody, restless and self._rng.random() < 0.5)
        self._repeats = self._repeats + 1 if voicing == self._voicing else 0
        self._voicing, self._voiced = voicing, hit.span.chord

    def _hits(self, cue: Cue) -> list[Hit]:
        rhythm = "".join(self._choose_rhythm(cue, start, size) for start, size in cue.cells)
        struck = {
            eighth / 2: (len(rhythm) - len(rhythm[eighth + 1 :].lstrip("-"))) / 2
            for eighth, letter in enumerate(rhythm)
            if letter == "x" and cue.slot.start_beat + eighth / 2 >= self._free_beat
        }
        hits: list[Hit] = []
        for span in cue.spans:
            # An early chord is held through the beat that it anticipates, if there is a chord there to anticipate.
            early = span.start - 0.5
            mine = {beat: end for beat, end in struck.items() if early <= beat < span.end - 0.5}
            if span.chord.root is None:
                self._stated = NO_CHORD
                continue
            if early in mine:
                mine[early] = max(mine[early], span.start + 0.5)
            wait = 0 if cue.feel == "ballad" else min(LATEST_BEATS, (span.end - span.start) / 2 - 0.5)
            if span.chord != self._stated and not any(beat <= span.start + max(wait, 0) for beat in mine):
                mine[span.start] = span.end if cue.feel in SUSTAINED else span.start + 1
            elif not mine and cue.feel == "ballad":
                mine[span.start] = span.end
            hits += [Hit(beat, min(end, span.end), span) for beat, end in sorted(mine.items())]
            self._stated = span.chord
        following = cue.slot.next_chord
        if cue.beats - 0.5 in struck and self._may_anticipate(cue, following):
            hits.append(Hit(cue.beats - 0.5, cue.beats + 1, Span(0, 0, following, NO_CHORD)))
            self._stated = following
        nexts = [*(hit.beat for hit in hits[1:]), cue.beats + 1]
        return [
            Hit(hit.beat, min(hit.end, end), hit.span) for hit, end in zip(hits, nexts, strict=False) if end > hit.beat
        ]

    def _may_anticipate(self, cue: Cue, following: Chord) -> bool:
        return following.root is not None and not cue.last and not cue.is_break(cue.beats - 0.5)

    def _choose_rhythm(self, cue: Cue, start: int, size: int) -> str:
        """More chords as the energy rises, fewer under a busy line, and in its gaps where it has any."""
        table = BOSSA[cue.slot.index % 2] if cue.feel == "bossa" else RHYTHMS.get(cue.feel, SWING)
        choices = [rhythm[: 2 * size] for rhythm in table[3 if size == 3 else 4]]
        wanted = (1.0 + 2.2 * cue.energy - 1.2 * cue.busy - 0.4 * (cue.tempo_bpm > FAST_BPM)) * size / 4
        wanted += cue.feel == "bossa"
        crowded = [not cue.is_gap(start + eighth / 2) for eighth in range(2 * size)]

        def weight(rhythm: str) -> float:
            in_the_way = sum(letter == "x" and taken for letter, taken in zip(rhythm, crowded, strict=True))
            return exp(-1.5 * (rhythm.count("x") - wanted) ** 2 - 0.9 * in_the_way - 1.5 * (rhythm == self._rhythm))

        self._rhythm = self._rng.choices(choices, [weight(rhythm) for rhythm in choices])[0]
        return self._rhythm
