"""Finds a note that clashes with the same chord time after time, where the right one is a semitone away."""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from sideman.music.harmony.meaning import Function, Meaning
from sideman.music.harmony.quality import Quality, quality_of
from sideman.review.take import BLIP_S, Take

FEWEST_TIMES, LEAST_SHARE = 3, 0.6  # Of the times that they played on that chord.
INSTEAD_TIMES = 3
HELD_BEATS, STRESSED_BEATS, ANTICIPATION_BEATS = 1.5, 1.0, 0.5
BLUE_NOTES = (3, 6, 10)  # Above the tonic.
COLOURS = {Quality.DOMINANT: (1, 6, 8), Quality.MAJOR: (6,), Quality.TRIAD: (6, 10), Quality.MINOR: (9, 10, 11)}


class ChordVisit(NamedTuple):
    """The notes on one chord, one time through."""

    bars: tuple[int, ...]
    meaning: Meaning
    wrong: dict[int, list[int]]  # By semitones above the root: the notes that clash.
    steps: set[int]  # All that were played.


class Clash(NamedTuple):
    step: int  # Semitones above the root.
    missed: list[ChordVisit]
    visits: list[ChordVisit]  # All to that chord in those places.

    @property
    def notes(self) -> list[int]:
        return [note for visit in self.missed for note in visit.wrong[self.step]]


def visits_of(take: Take, passed_over: set[int]) -> list[ChordVisit]:
    """A chord that lasts is visited again every two bars. The notes of the bars that are `passed_over` are left."""

    def chord_of(index: int) -> tuple[int, Meaning]:
        note = take.notes[index]
        beat = note.beat + ANTICIPATION_BEATS * (note.beat % 1 >= 0.5 and note.length_beats > ANTICIPATION_BEATS)
        slot = take.slot_at(beat)
        return slot.number - slot.index % 2, take.meaning_at(beat)

    visits = []
    for (top, meaning), grouped in groupby(range(len(take.notes)), chord_of):
        indexes = [index for index in grouped if take.note_bars[index] not in passed_over]
        if indexes and meaning.chord.root is not None:
            sounded = {take.notes[index].pitch % 12 for index in indexes}
            wrong = defaultdict(list)
            for index in indexes:
                if _clashes(take, index, meaning) and wanted(take.notes[index].pitch, meaning) not in sounded:
                    wrong[(take.notes[index].pitch - meaning.chord.root) % 12].append(index)
            bars = tuple(bar for bar in (top, top + 1) if bar < len(take.slots) and meaning in take.slots[bar].meanings)
            steps = {(pitch - meaning.chord.root) % 12 for pitch in sounded}
            visits += [ChordVisit(bars, meaning, dict(wrong), steps)] * bool(take.in_chart(bars))
    return visits


def recurring_clashes(take: Take, visits: list[ChordVisit]) -> list[Clash]:
    """The most frequent first. A chord is judged wherever it comes in the chart, or failing that in each place."""
    by_chord: dict[tuple[object, ...], list[ChordVisit]] = defaultdict(list)
    for visit in visits:
        chord = visit.meaning.chord
        root = ((chord.root or 0) - take.slots[visit.bars[0]].semitones) % 12
        by_chord[root, quality_of(chord)].append(visit)
    found = []
    for alike in by_chord.values():
        for step in sorted({step for visit in alike for step in visit.wrong}):
            places: dict[tuple[int, ...], list[ChordVisit]] = defaultdict(list)
            for visit in alike:
                places[take.in_chart(visit.bars)].append(visit)
            habitual = [visit for place in places.values() if _mostly(place, step) for visit in place]
            if judged := alike if _mostly(alike, step) or _instead(alike, step) else habitual:
                found.append(Clash(step, [visit for visit in judged if step in visit.wrong], judged))
    return sorted(found, key=lambda clash: -len(clash.missed))


def wanted(pitch: int, meaning: Meaning) -> int | None:
    """The note of the chord that lies a semitone away, a guide tone before any other."""
    tones = (*meaning.guide_tones, *meaning.chord_tones)
    return next((tone for tone in tones if (tone - pitch) % 12 in (1, 11)), None)


def _mostly(visits: list[ChordVisit], step: int) -> bool:
    return sum(step in visit.wrong for visit in visits) >= max(FEWEST_TIMES, LEAST_SHARE * len(visits))


def _instead(visits: list[ChordVisit], step: int) -> bool:
    """Whether the note keeps coming and the guide tone beside it hardly ever does, as when one scale serves for all."""
    root = visits[0].meaning.chord.root or 0
    right = wanted((root + step) % 12, visits[0].meaning)
    if right is None or right not in visits[0].meaning.guide_tones:
        return False
    found = sum((right - root) % 12 in visit.steps for visit in visits)
    return sum(step in visit.wrong for visit in visits) >= INSTEAD_TIMES * (1 + found)


def _clashes(take: Take, index: int, meaning: Meaning) -> bool:
    """Passing notes, approaches, blue notes, a dominant's alterations and the chord just before or after do not."""
    note, after = take.notes[index], take.notes[min(index + 1, len(take.notes) - 1)]
    pitch, step = note.pitch % 12, (note.pitch - (meaning.chord.root or 0)) % 12
    held = note.length_beats >= HELD_BEATS
    if pitch in meaning.fits or (pitch in meaning.scale and not held) or wanted(pitch, meaning) is None:
        return False
    if take.by_microphone and note.length_beats * 60 / take.tempo_bpm < 2 * BLIP_S:
        return False
    blue = meaning.function in (Function.BLUES, Function.DOMINANT) and (pitch - meaning.home.tonic) % 12 in BLUE_NOTES
    if blue or step in COLOURS.get(quality_of(meaning.chord), ()):
        return False
    leads_on = after.beat - note.end_beat < 0.5 and abs(after.pitch - note.pitch) == 1
    if leads_on and not held and after.pitch % 12 in take.meaning_at(after.beat).fits:
        return False
    near = (take.meaning_at(max(note.beat + by, 0)) for by in (-ANTICIPATION_BEATS, ANTICIPATION_BEATS))
    if note.length_beats < STRESSED_BEATS and any(pitch in other.fits for other in near):
        return False
    spoils_the_chord = wanted(pitch, meaning) in meaning.guide_tones and quality_of(meaning.chord) != Quality.DIMINISHED
    return note.length_beats >= STRESSED_BEATS or (note.length_beats >= 0.5 and spoils_the_chord and not leads_on)
