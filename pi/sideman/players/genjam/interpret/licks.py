"""Finds a place in the coming bars for a lick that the soloist was taught: where its harmony comes, in any key."""

from collections import deque
from collections.abc import Sequence
from itertools import accumulate, groupby
from random import Random

from sideman.players.genjam.interpret import figures
from sideman.players.genjam.interpret.cells import DIVISIONS
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.manner import Manner
from sideman.players.genjam.interpret.sketch import Sketch
from sideman.players.genjam.lick import TICKS, Lick, family_of

FRESH_PHRASES = 24  # No lick comes twice in so many.
REPLACED_SHARE = 0.5
TRIED_LICKS, TRIED_FITS = 80, 20
# How well its notes must suit the chords, if they are its own or if its own are not known.
FIT_OVER_OWN, FIT_OVER_ANY = 0.72, 0.87


class LickBook:
    def __init__(self, licks: Sequence[Lick], compass: Compass, rng: Random) -> None:
        self._licks, self._compass, self._rng = licks, compass, rng
        self._lately: deque[int | None] = deque(maxlen=FRESH_PHRASES)

    def placed(self, sketch: Sketch, changes: Changes, manner: Manner, free_beats: int) -> tuple[int, Sketch] | None:
        """The beat for one lick and its cues, or None if none suits. It ends within the `free_beats`."""
        rng, fresh = self._rng, [index for index in range(len(self._licks)) if index not in self._lately]
        self._lately.append(None)
        harmony = [(meaning.chord.root or 0, family_of(meaning.chord)) for meaning in changes.meanings]
        by_tick = [harmony[span] for span in changes.span.tolist()]
        bars = [0, *accumulate(slot.bar.meter.beats for slot in changes.slots)]
        starts = bars[:-1] + [
            start + 2 for start, slot in zip(bars, changes.slots, strict=False) if slot.bar.meter.beats == 4
        ]
        tried = sorted(
            rng.sample(fresh, min(len(fresh), TRIED_LICKS)), key=lambda index: len(self._licks[index].chords) < 2
        )
        places = (
            (index, start)
            for index in tried
            for start in rng.sample(starts, len(starts) if self._licks[index].chords else min(len(starts), 2))
            if _has_room(self._licks[index], start, free_beats)
            and _has_chords(self._licks[index], start, by_tick)
            and _replaces_a_line(self._licks[index], start, sketch)
        )
        for _, (index, start) in zip(range(TRIED_FITS), places, strict=False):
            lick = self._licks[index]
            motif, beat = figures.motif_of(lick.line), start + lick.notes[0][0] // TICKS
            fits = figures.fit_by_key(motif, beat, changes)
            key = (
                (by_tick[2 * start + 2 * lick.chords[0][0] // TICKS][0] - lick.chords[0][1]) % 12
                if lick.chords
                else fits.argmax()
            )
            moved = figures.in_range(motif, int(key), self._compass, manner.centre)
            cues = figures.quoted(moved)
            playable = all(self._compass.nearest(note.pitch) == note.pitch for note in moved)
            finest = max(min(manner.finest, self._compass.notes_per_s * 60 / manner.tempo_bpm), 2)
            fitting = fits[key] >= (FIT_OVER_OWN if lick.chords else FIT_OVER_ANY)
            if fitting and playable and all(DIVISIONS[cue.cell] <= finest for cue in cues):
                self._lately[-1] = index
                return beat, cues
        return None


def _has_room(lick: Lick, start: int, free_beats: int) -> bool:
    """A phrase's first beat is settled by the phrase before it."""
    return TICKS * start + lick.notes[0][0] >= TICKS and TICKS * start + lick.notes[-1][0] < TICKS * free_beats


def _replaces_a_line(lick: Lick, start: int, sketch: Sketch) -> bool:
    """Licks that filled the rests would make the soloist busier than its teacher."""
    cues = sketch[start + lick.notes[0][0] // TICKS : start + lick.notes[-1][0] // TICKS + 1]
    return sum(len(cue.heights) for cue in cues) >= REPLACED_SHARE * len(lick.notes)


def _has_chords(lick: Lick, start: int, by_tick: Sequence[tuple[int, str]]) -> bool:
    """Whether the same families come at the same times, on roots that move in the same way."""
    if not lick.chords:
        return True
    first, last = (2 * start + 2 * tick // TICKS for tick in (lick.chords[0][0], lick.notes[-1][0]))
    if by_tick[first][1] != lick.chords[0][2]:
        return False
    theirs = [
        (2 * start + 2 * tick // TICKS, (root - lick.chords[0][1]) % 12, family) for tick, root, family in lick.chords
    ]
    ours = [
        (next(ticks), (root - by_tick[first][0]) % 12, family)
        for (root, family), ticks in groupby(range(first, last + 1), by_tick.__getitem__)
    ]
    return ours == theirs
