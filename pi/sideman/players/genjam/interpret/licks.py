"""Finds a place in the coming bars for a lick that the soloist was taught: where its harmony comes, in any key."""

from collections import deque
from collections.abc import Sequence
from itertools import groupby
from random import Random

from sideman.players.genjam.interpret import figures
from sideman.players.genjam.interpret.cells import DIVISIONS
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.manner import Manner
from sideman.players.genjam.interpret.sketch import Sketch
from sideman.players.genjam.lick import TICKS, Lick, family_of

FRESH_TRIES = 24  # No lick comes twice in so many, which is about 64 bars.
REPLACED_SHARE = 0.5
TRIED_LICKS, TRIED_FITS = 120, 16
# How well its notes must suit the chords: if they are its own, or if only the first is or its own are not known.
FIT_OVER_OWN, FIT_OVER_OTHERS = 0.72, 0.86


class LickBook:
    def __init__(self, licks: Sequence[Lick], compass: Compass, rng: Random) -> None:
        self._licks, self._compass, self._rng = licks, compass, rng
        self._lately: deque[int | None] = deque(maxlen=FRESH_TRIES)

    def placed(self, sketch: Sketch, changes: Changes, manner: Manner, free_beats: int) -> tuple[int, Sketch] | None:
        """The beat for one lick and its cues, or None if none suits. It ends within the `free_beats`."""
        compass = self._compass
        finest = max(min(manner.finest, compass.notes_per_s * 60 / manner.tempo_bpm), 2)
        places = self._places(sketch, changes, free_beats)
        self._lately.append(None)
        for index, start, semitones, own in sorted(places, key=lambda place: not place[-1])[:TRIED_FITS]:
            lick = self._licks[index]
            motif, beat = figures.motif_of(lick.line), start + lick.notes[0][0] // TICKS
            fits = figures.fit_by_key(motif, beat, changes)
            key = semitones if lick.chords else int(fits.argmax())
            if fits[key] >= (FIT_OVER_OWN if own else FIT_OVER_OTHERS):
                moved = figures.in_range(motif, key, compass, manner.centre)
                cues = figures.quoted(moved)
                playable = all(compass.nearest(note.pitch) == note.pitch for note in moved)
                if playable and all(DIVISIONS[cue.cell] <= finest for cue in cues):
                    self._lately[-1] = index
                    return beat, cues
        return None

    def _places(self, sketch: Sketch, changes: Changes, free_beats: int) -> list[tuple[int, int, int, bool]]:
        """Where a lick would start on its own kind of chord, in its own part of a bar or half bar.

        Each is the lick, its bar line's beat, the semitones that it moves, and whether all the chords are its own.
        """
        harmony = [(meaning.chord.root or 0, family_of(meaning.chord)) for meaning in changes.meanings]
        by_half = [harmony[span] for span in changes.span.tolist()]
        bars = [(round(slot.start_beat - changes.start_beat), slot.bar.meter.beats) for slot in changes.slots]
        starts = [start + half for start, beats in bars for half in (0, -2)[: 1 + (beats == 4)]]
        fresh = [index for index in range(len(self._licks)) if index not in self._lately]
        places = []
        for index in self._rng.sample(fresh, min(len(fresh), TRIED_LICKS)):
            lick = self._licks[index]
            for start in starts:
                if _has_room(lick, start, free_beats):
                    root, family = by_half[2 * start + 2 * lick.notes[0][0] // TICKS]
                    _, its_root, its_family = lick.chords[0] if lick.chords else (0, root, family)
                    if family == its_family and _replaces_a_line(lick, start, sketch):
                        semitones = (root - its_root) % 12
                        places.append((index, start, semitones, _has_chords(lick, start, semitones, by_half)))
            if len(places) > 4 * TRIED_FITS:
                break
        return self._rng.sample(places, len(places))


def _has_room(lick: Lick, start: int, free_beats: int) -> bool:
    """A phrase's first beat is settled by the phrase before it."""
    return TICKS * start + lick.notes[0][0] >= TICKS and TICKS * start + lick.notes[-1][0] < TICKS * free_beats


def _replaces_a_line(lick: Lick, start: int, sketch: Sketch) -> bool:
    """Licks that filled the rests would make the soloist busier than its teacher."""
    cues = sketch[start + lick.notes[0][0] // TICKS : start + lick.notes[-1][0] // TICKS + 1]
    return sum(len(cue.heights) for cue in cues) >= REPLACED_SHARE * len(lick.notes)


def _has_chords(lick: Lick, start: int, semitones: int, by_half: Sequence[tuple[int, str]]) -> bool:
    """Whether the same families come at the same times, on roots that move in the same way."""
    halves = range(2 * start + 2 * lick.notes[0][0] // TICKS, 2 * start + 2 * lick.notes[-1][0] // TICKS + 1)
    theirs = [(2 * start + 2 * tick // TICKS, ((root + semitones) % 12, family)) for tick, root, family in lick.chords]
    return theirs == [(next(run), chord) for chord, run in groupby(halves, by_half.__getitem__)]
