"""Measures each of the critic's qualities in a bar."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby, pairwise
from math import floor

from sideman.music.harmony.chord import SCALES
from sideman.music.notes import BeatNote
from sideman.music.quantise import EARLY_BEATS
from sideman.music.slot import Slot
from sideman.players.genjam.critic.qualities import (
    DEGREES,
    FIGURES,
    INTERVALS,
    LENGTH_LIMITS_BEATS,
    LENGTHS,
    MOVES,
    PLACES,
)

MIDDLE_PITCH = 64
USUAL_NOTES_PER_BEAT = 1.25
LATE_BEATS = 0.28  # A note this little after a beat was meant for it.
LEAP_SEMITONES = 5


def bar_features(notes: Sequence[BeatNote], slot: Slot, before: Sequence[BeatNote] = ()) -> list[float]:
    """One number for each of FEATURES. `notes` start in this bar, `before` in the one before it."""
    notes = as_written(notes)
    pitches = [note.pitch for note in notes]
    steps, classes = [second - first for first, second in pairwise(pitches)], [pitch % 12 for pitch in pitches]
    return [
        *_contour(pitches, steps),
        *_intervals(steps),
        *_figures(steps, slot.bar.meter.beats),
        *_register(pitches, steps, slot.bar.meter.beats),
        *_lengths(notes, slot.bar.meter.beats),
        *_placing(notes, slot),
        *(harmony := _harmony(notes, slot)),
        *_join(as_written(before), notes, slot.bar.meter.beats),
        *_shape(notes, pitches, steps, slot),
        *_timing(notes, slot),
        sum(harmony[degree - len(DEGREES)] for degree in (3, 4, 10, 11)),
        *[classes.count(pitch_class) / (len(notes) + 1) for pitch_class in range(12)],
    ]


def as_written(notes: Sequence[BeatNote]) -> list[BeatNote]:
    """Without swing, lateness or articulation, so that a bar that was played and a bar of genes compare alike."""
    beats: list[float] = []
    for whole, group in groupby([note.beat for note in notes], lambda beat: floor(beat + EARLY_BEATS)):
        halves = [0.5 * (beat - whole > LATE_BEATS) for beat in group]
        eighths = len(halves) == 1 or halves == [0.0, 0.5]
        parts = halves if eighths else [index / len(halves) for index in range(len(halves))]
        beats += [whole + part for part in parts]
    written = []
    for index, (note, beat) in enumerate(zip(notes, beats, strict=True)):
        slurred = index + 1 < len(notes) and notes[index + 1].beat - note.end_beat < LATE_BEATS
        length = beats[index + 1] - beat if slurred else max(round(2 * note.length_beats), 1) / 2
        written.append(BeatNote(beat, length, note.pitch))
    return written


def move_of(interval: int) -> int:
    """A key of MOVES, or 0."""
    return (interval > 0) - (interval < 0) + (interval > 2) - (interval < -2)


def _join(before: Sequence[BeatNote], notes: Sequence[BeatNote], beats: int) -> tuple[float, float]:
    """How a bar follows on from another."""
    if not before or not notes:
        return 0.0, 0.0
    earlier, later = ({round(2 * note.beat) % (2 * beats) for note in bar} for bar in (before, notes))
    return min(abs(notes[0].pitch - before[-1].pitch), 12) / 12, len(earlier & later) / len(earlier | later)


def _contour(pitches: list[int], steps: list[int]) -> list[float]:
    if not steps:
        return [0.0] * 5
    ways = [1 if step > 0 else -1 for step in steps if step]
    return [
        sum(ways) / (len(steps) + 1),
        (pitches[-1] - pitches[0]) / 12,
        (sum(pitches) / len(pitches) - (pitches[0] + pitches[-1]) / 2) / 6,
        sum([first != second for first, second in pairwise(ways)]) / len(steps),
        (max(pitches) - min(pitches)) / 12,
    ]


def _intervals(steps: list[int]) -> list[float]:
    # One more than the count, here and below, so that a bar of two notes is not the perfect example of anything.
    share = 1 / (len(steps) + 1)
    shares = [0.0] * len(INTERVALS)
    for step in steps:
        shares[min(abs(step), len(INTERVALS) - 1)] += share
    return [share * sum(map(abs, steps)) / 6, shares[1] + shares[2], sum(shares[LEAP_SEMITONES:]), *shares]


def _figures(steps: list[int], beats: int) -> list[float]:
    """How often in a beat. A figure and its mirror image are the same."""
    moves = list(map(move_of, steps))
    pairs = [(first, second) if first > 0 else (-first, -second) for first, second in pairwise(moves)]
    return [moves.count(move) / beats for move in MOVES] + [pairs.count(figure) / beats for figure in FIGURES]


def _register(pitches: list[int], steps: list[int], beats: int) -> list[float]:
    if not pitches:
        return [0.0] * 6
    octaves = (sum(pitches) / len(pitches) - MIDDLE_PITCH) / 12
    figures = [(first > 0, first < 0, abs(first) > 2, second > 0, abs(second) > 2) for first, second in pairwise(steps)]
    return [
        octaves,
        octaves**2,
        (max(pitches) - MIDDLE_PITCH) / 12,
        1 - len(set(pitches)) / len(pitches),
        (len(figures) - len(set(figures))) / len(pitches),
        octaves * (len(pitches) / beats - USUAL_NOTES_PER_BEAT),
    ]


def _lengths(notes: Sequence[BeatNote], beats: int) -> list[float]:
    shares = [0.0] * len(LENGTHS)
    sounding = 0.0
    for note in notes:
        shares[bisect_left(LENGTH_LIMITS_BEATS, note.length_beats)] += 1 / (len(notes) + 1)
        sounding += note.length_beats
    density = len(notes) / beats
    return [
        density,
        (density - USUAL_NOTES_PER_BEAT) ** 2,
        float(not notes),
        max(1 - sounding / beats, 0.0),
        sounding / (len(notes) + 1),
        sum(map(bool, shares)) / len(shares),
        *shares,
    ]


def _placing(notes: Sequence[BeatNote], slot: Slot) -> list[float]:
    share = 1 / (len(notes) + 1)
    places = [0.0] * len(PLACES)
    offbeats = syncopations = triplets = sixteenths = 0.0
    previous = -1.0
    for note in notes:
        beat = note.beat - slot.start_beat
        eighth, twelfths = divmod(round(12 * beat), 6)
        if twelfths == 3:
            sixteenths += share
        elif twelfths:
            triplets += share
        else:
            places[eighth % len(PLACES)] = 1.0
            offbeats += share * (eighth % 2)
            # An offbeat stands out when the beat before it or the beat after it is not struck.
            syncopations += share * (eighth % 2) * (beat - previous > 0.6 or note.length_beats > 0.6)
        previous = beat
    breath = min(max(slot.end_beat - notes[-1].end_beat, 0.0), 2.0) / 2 if notes else 1.0
    return [offbeats, syncopations, triplets, sixteenths, breath, *places]


def _harmony(notes: Sequence[BeatNote], slot: Slot) -> list[float]:
    share = 1 / (len(notes) + 1)
    degrees = [0.0] * len(DEGREES)
    tones = on_the_beat = outside = 0.0
    in_chord = False
    bar = slot.bar
    for note in notes:
        chord = bar.chord_at(note.beat - slot.start_beat) if len(bar.changes) > 1 else bar.changes[0].chord
        if chord.root is not None:
            degree = (note.pitch - chord.root) % 12
            degrees[degree] += share
            if in_chord := degree in chord.tones:
                tones += share
                on_the_beat += share * (note.beat % 1 == 0)
            else:
                outside += share * (degree not in SCALES[chord.kind])
    return [outside, tones, on_the_beat, float(in_chord), *degrees]


def _shape(notes: Sequence[BeatNote], pitches: list[int], steps: list[int], slot: Slot) -> list[float]:
    if not steps:
        return [0.0, 0.0, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    peak, dip = (
        (notes[pitches.index(pitch)].beat - slot.start_beat) / slot.bar.meter.beats - 0.45
        for pitch in (max(pitches), min(pitches))
    )
    return [
        max(0.5 - abs(pitches[-1] - pitches[0]) / 12, -0.5) * (len(steps) > 1),
        *(peak, 0.5 - abs(peak), dip, (pitches[0] - MIDDLE_PITCH) / 12, max(map(abs, steps)) / 12),
        max(len(list(run)) for _, run in groupby(steps, lambda step: step > 0)) / 4,
        (steps[-1] > 0) - (steps[-1] < 0),
        (MIDDLE_PITCH - min(pitches)) / 12,
    ]


def _timing(notes: Sequence[BeatNote], slot: Slot) -> list[float]:
    beats = slot.bar.meter.beats
    onsets = [note.beat - slot.start_beat for note in notes]
    eighths = {int(2 * onset + 0.01) for onset in onsets}
    gaps = [round(second - first, 2) for first, second in pairwise(onsets)]
    return [
        sum([(eighth in eighths) == (eighth + beats in eighths) for eighth in range(beats)]) / beats,
        onsets[0] / beats if notes else 1.0,
        sum([1 if 2 * onset >= beats else -1 for onset in onsets]) / beats,
        min(notes[-1].length_beats, 2) / 2 if notes else 0.0,
        sum([first == second for first, second in pairwise(gaps)]) / (len(gaps) or 1),
        sum([onset % 1 == 0 for onset in onsets]) / beats,
    ]
