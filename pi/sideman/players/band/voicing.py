"""Piano and guitar voicings: which notes a chord gets in its place, and the ways to lay them out."""

from collections.abc import Collection
from functools import lru_cache
from itertools import combinations, pairwise, product

from sideman.music.harmony.meaning import Meaning
from sideman.music.harmony.quality import Quality, quality_of
from sideman.players.band.spelling import bass_class

LOWEST, HIGHEST = 48, 84
HIGHEST_LEFT_HAND, HAND_SPAN = 65, 12
GUITAR_BASS, GUITAR_CHORD = range(41, 53), range(52, 72)
LOWEST_SECOND = 53  # Below F3, notes a step apart are mud.
VOICES = 4
# What a pianist likes to add, best first. The analysis says which of them a chord may have in its place.
COLOURS = {
    Quality.MAJOR: (2, 7, 9, 0),
    Quality.TRIAD: (2, 7, 9, 0),
    Quality.DOMINANT: (2, 1, 9, 8, 7, 3, 0),
    Quality.SUSPENDED: (2, 9, 7, 1, 0),
    Quality.MINOR_SEVENTH: (2, 7, 5, 0),
    Quality.MINOR: (2, 7, 0),
    Quality.HALF_DIMINISHED: (0, 5),
    Quality.DIMINISHED: (0,),
}
PLAIN_COLOURS = {"plain": (7, 0), "guitar": (9, 7, 0)}

Voicing = tuple[int, ...]


@lru_cache(maxsize=2048)
def chord_classes(meaning: Meaning, style: str, melody: frozenset[int], passed_over: int) -> tuple[int, ...]:
    """The pitch classes to play, guide tones first. None is a half step under a class that the melody holds.

    For variety, the colour whose place in the order of liking is `passed_over` is left out.
    """
    chord = meaning.chord
    root, tones = chord.root or 0, meaning.chord_tones
    named = [pitch for pitch in tones if (pitch - root) % 12 not in (0, 7) and pitch not in meaning.guide_tones]
    # Alterations before plain extensions, and the ninth, which an 11 or 13 only implies, last.
    order = (3, 8) if chord.kind == "7alt" else (1, 3, 6, 8, 9, 5)
    named.sort(key=lambda pitch: order.index(step) if (step := (pitch - root) % 12) in order else len(order))
    quality = quality_of(chord)
    bare = len(meaning.guide_tones) < 2 and (chord.bass is not None or named or not meaning.guide_tones)
    liked = PLAIN_COLOURS.get("plain" if bare or (style == "guitar" and 10 in chord.tones) else style, COLOURS[quality])
    colours = [pitch for step in liked if (pitch := (root + step) % 12) in (*meaning.tensions, *tones)]
    if len(colours) > 2 and passed_over < 2:
        colours.append(colours.pop(passed_over))
    chosen = [pitch for pitch in (*meaning.guide_tones, *named) if (pitch + 1) % 12 not in melody]
    for pitch in colours:
        beside = {(pitch - 1) % 12, (pitch + 1) % 12}
        clashes = beside & (set(chosen) - set(meaning.guide_tones)) or (pitch == root and (root - 1) % 12 in chosen)
        if not clashes and (pitch + 1) % 12 not in melody and (pitch - 1) % 12 not in melody.difference(tones):
            chosen.append(pitch)
    return tuple(dict.fromkeys(chosen))[:VOICES]


@lru_cache(maxsize=1024)
def piano_voicings(pitch_classes: tuple[int, ...]) -> list[Voicing]:
    """For one hand, close; and for two, dropped or with the first two classes in the left and the rest above."""
    close = _close(pitch_classes, len(pitch_classes), range(LOWEST, HIGHEST + 1))
    dropped = [
        (notes[-2] - 12, *notes[:-2], notes[-1]) for notes in close if len(notes) > 2 and notes[-2] >= LOWEST + 12
    ]
    lefts = _close(pitch_classes[:2], 2, range(LOWEST, HIGHEST_LEFT_HAND + 1))
    uppers = {tuple({*pitch_classes[2:], doubled}) for doubled in pitch_classes[:2]} | {pitch_classes[1:]}
    rights = [
        hand
        for upper in sorted(uppers)
        for size in (3, 4)
        for hand in _close(upper, size, range(LOWEST + 12, HIGHEST + 1))
        if hand[-1] - hand[0] <= HAND_SPAN
    ]
    spread = [(*left, *right) for left, right in product(lefts, rights) if 2 <= right[0] - left[-1] <= 7]
    return [notes for notes in dict.fromkeys(close + dropped + spread) if _is_clear(notes)] or close


@lru_cache(maxsize=256)
def guitar_voicings(pitch_classes: tuple[int, ...], meaning: Meaning) -> list[Voicing]:
    """The bass note on a low string, under three others."""
    (bass,) = [pitch for pitch in GUITAR_BASS if pitch % 12 == bass_class(meaning.chord)]
    upper = pitch_classes[:3]
    chords = [(bass, *notes) for notes in _close(upper, len(upper), GUITAR_CHORD) if notes[0] - bass >= 3]
    return [notes for notes in chords if _is_clear(notes)] or chords


@lru_cache(maxsize=256)
def fourths(meaning: Meaning) -> list[Voicing]:
    """Stacks of fourths on each note of a mode, with and without a third on top."""
    ladder = [pitch for pitch in range(LOWEST, HIGHEST + 1) if pitch % 12 in meaning.scale]
    shapes = ((0, 3, 6, 9), (0, 3, 6, 9, 11))
    stacks = [tuple(ladder[i + k] for k in shape) for shape in shapes for i in range(len(ladder) - shape[-1])]
    allowed = {*meaning.tensions, *meaning.chord_tones}
    return [notes for notes in stacks if all(pitch % 12 in allowed for pitch in notes) and _is_clear(notes)]


def rubs(pitch: int, melody: Collection[int]) -> bool:
    """Whether this note is a half step or a minor ninth from one that the melody holds."""
    return any(abs(pitch - held) % 12 == 1 for held in melody)


def _close(pitch_classes: tuple[int, ...], size: int, compass: range) -> list[Voicing]:
    ladder = [pitch for pitch in compass if pitch % 12 in pitch_classes]
    return [tuple(ladder[i : i + size]) for i in range(len(ladder) - size + 1)] if size else []


def _is_clear(notes: Voicing) -> bool:
    steps = [upper - lower for lower, upper in pairwise(notes)]
    return not (
        steps[-1:] == [1]
        or (steps[:1] in ([1], [2]) and notes[0] < LOWEST_SECOND - (steps[0] == 1))
        or any(first + second <= 3 for first, second in pairwise(steps))
        or any(upper - lower == 13 for lower, upper in combinations(notes, 2))
    )
