"""Sketches a full soloist's turn in a trade: it takes up a figure of the call, develops it, and goes its own way."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log
from random import Random

from sideman.music.notes import BeatNote
from sideman.players.genjam.interpret import figures
from sideman.players.genjam.interpret.cells import LINE_BREAK_BEATS, SILENT
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.compass import Compass
from sideman.players.genjam.interpret.figures import Motif, beats_in
from sideman.players.genjam.interpret.model import line_model
from sideman.players.genjam.interpret.pitch_inputs import WIDEST
from sideman.players.genjam.interpret.sketch import FIRM, Cue, Sketch, overlaid

FIGURE_NOTES, FEWEST_NOTES = 7, 4
FIGURE_BEATS = 5
LAST_FIGURE_CHANCE = 0.6  # Or else the most striking.
RECURRENCE_WORTH = 1.0  # Against the surprise of an interval, in nats.
ENTRANCES = (0, 0, 0, 0, 0, 1, 1, 2)  # Beats.
DOWNBEAT_CHANCE = 0.6  # That a figure which starts off the first beat gets a note on it.
LEAD_IN_CHANCE = 0.2  # That a bar of its own comes before the figure.
CONTRAST_CHANCE, CONTRAST = 0.25, 3.0
USUAL_NOTES_PER_BEAT, SPREAD_NOTES_PER_BEAT = 1.3, 0.5
OWN_ENDING_BEATS = 5  # What is left for its own ideas and the last breath, at the least.
GOOD_FIT = 0.8  # From which a figure is played again with the very same intervals.
SAME_KEY_WORTH, SEQUENCE_WORTH = 0.04, 0.06


def contrast_of(call: Sequence[BeatNote], beats: float, rng: Random) -> float:
    """How busy the answer should be, in standard deviations: as the call was or, now and then, the opposite."""
    theirs = (len(call) / beats - USUAL_NOTES_PER_BEAT) / SPREAD_NOTES_PER_BEAT if call else 0.0
    if rng.random() < CONTRAST_CHANCE and call:
        return -CONTRAST if theirs > 0 else CONTRAST
    return min(max(theirs, -1.0), 1.5)


def answer_sketch(
    call: Sequence[BeatNote], own: Sketch, busy: float, changes: Changes, compass: Compass, centre: float, rng: Random
) -> Sketch:
    """`call` is written, and `own` is the soloist's ideas for the same bars."""
    roll, entrance, develop = rng.random(), rng.choice(ENTRANCES), rng.choice(figures.DEVELOPMENTS)
    leads_in, beats, bar_beats = rng.random() < LEAD_IN_CHANCE, changes.beats, changes.slots[0].bar.meter.beats
    if not call:
        return own
    last, striking = _last_figure(call), _striking_figure(call)
    motif, other = (last, striking) if roll < LAST_FIGURE_CHANCE else (striking, last)
    if busy <= -CONTRAST and 2 * beats_in(motif) <= beats / 2:
        motif = figures.stretched(motif)
    roomy = beats - OWN_ENDING_BEATS - beats_in(motif)
    beat = bar_beats if leads_in and roomy >= 2 * bar_beats else min(entrance, max(roomy // 2, 0))
    sketch = own if beat == bar_beats else overlaid(own, [Cue(SILENT, firmness=FIRM)] * beat, 0)

    fits = figures.fit_by_key(motif, beat, changes)
    fits[0] += SAME_KEY_WORTH
    stated = figures.in_range(motif, int(fits.argmax()), compass, centre)
    downbeat = not beat and stated[0].beat and rng.random() < DOWNBEAT_CHANCE
    lead = [BeatNote(0, stated[0].beat, stated[1 % len(stated)].pitch)] if downbeat else []
    sketch = overlaid(sketch, figures.quoted(lead + stated), beat)

    # It comes again in the same part of a bar or half bar, and the soloist's own line runs on from there.
    wait = beats_in(motif) + beats_in(motif) % 2 if bar_beats % 2 == 0 else beats_in(motif)
    for again, later in ((develop(stated), beat + wait), (other, beats // 2)):
        if later >= beat + wait and later + beats_in(again) <= beats - OWN_ENDING_BEATS + (busy <= 0):
            breath = [Cue(SILENT, firmness=FIRM)] * (wait - beats_in(motif)) * (later == beat + wait)
            sketch = overlaid(sketch, [*breath, *_sequenced(again, later, changes, compass)], later - len(breath))
            beat, wait = later, beats_in(again) + 2
    return sketch


def _sequenced(motif: Motif, beat: int, changes: Changes, compass: Compass) -> Sketch:
    """A step or a third away if it fits there, or else bent to the chords."""
    fits = figures.fit_by_key(motif, beat, changes)
    fits[[1, 2, 3, -3, -2, -1]] += SEQUENCE_WORTH
    near = sum(note.pitch for note in motif) / len(motif)
    if fits.max() < GOOD_FIT:
        return figures.shaped(motif, round(near - compass.middle))
    return figures.quoted(figures.in_range(motif, int(fits.argmax()), compass, near))


def _last_figure(call: Sequence[BeatNote]) -> Motif:
    """A stray note or two at the very end are passed over."""
    endings = (_figure_ending(call, end) for end in range(len(call), max(len(call) - 3, 0), -1))
    return next((motif for motif in endings if len(motif) >= FEWEST_NOTES), None) or _figure_ending(call, len(call))


def _striking_figure(call: Sequence[BeatNote]) -> Motif:
    """The one with the rarest intervals, or that the human played most often."""
    steps = [min(max(b.pitch - a.pitch, -WIDEST), WIDEST) for a, b in pairwise(call)]
    runs, shares = Counter(zip(steps, steps[1:], steps[2:], strict=False)), line_model().interval_shares.tolist()

    def interest(end: int) -> float:
        own = steps[_figure_start(call, end) : end - 1]
        recurring = sum(runs[run] > 1 for run in zip(own, own[1:], own[2:], strict=False))
        return sum(min(-log(shares[step + WIDEST]), 4.0) for step in own) + RECURRENCE_WORTH * recurring

    return _figure_ending(call, max(range(1, len(call) + 1), key=interest))


def _figure_ending(call: Sequence[BeatNote], end: int) -> Motif:
    return figures.motif_of(call[_figure_start(call, end) : end])


def _figure_start(call: Sequence[BeatNote], end: int) -> int:
    """A figure reaches back to a breath, unless that leaves too little of it."""
    start = end - 1
    while start and end - start < FIGURE_NOTES and call[end - 1].beat - call[start - 1].beat < FIGURE_BEATS:
        if call[start].beat - call[start - 1].end_beat >= LINE_BREAK_BEATS and end - start >= FEWEST_NOTES:
            break
        start -= 1
    return start
