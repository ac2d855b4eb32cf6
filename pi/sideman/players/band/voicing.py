"""Piano voicings: the third, the seventh and two colours, led smoothly and kept clear of the front line."""

from collections.abc import Collection
from functools import lru_cache
from itertools import combinations, pairwise

from sideman.music.harmony.chord import SCALES, Chord
from sideman.players.band.spelling import SEVENTHS, classes, degree, fifth, third

LOWEST, HIGHEST = 48, 79
LOWEST_SECOND = 53  # Below F3, notes a step apart are mud.
VOICES = 4
# What a pianist adds to each type of chord, best first. Types that are not here take a fifth and a root.
COLOURS = {
    "maj7": (2, 7, 9),
    "maj7#11": (2, 9),
    "7": (2, 9, 7),
    "7#11": (2, 9),
    "7sus": (2, 9, 7),
    "7alt": (3, 8, 1),
    "7#9": (7,),
    "7#5": (2,),
    "m7": (2, 7),
    "m6": (2, 7),
    "mMaj7": (2, 7),
}
CROWDING, RUBBING, DOUBLING, DRIFT = 0.8, 5.0, 1.5, 0.9

Voicing = tuple[int, ...]


@lru_cache(maxsize=4096)
def chord_classes(
    chord: Chord, next_chord: Chord, melody: frozenset[int] = frozenset(), plainer: bool = False
) -> frozenset[int]:
    """The pitch classes to play. A colour gives way where it would rub against a class that the melody dwells on."""
    if chord.root is None:
        return frozenset()
    seventh = degree(chord, SEVENTHS)
    guides = [step for step in (third(chord), seventh) if step is not None]
    named = [step for step in chord.tones if step not in (0, 7, *guides)]
    # Alterations before plain extensions, and the ninth, which an 11 or 13 only implies, last.
    named.sort(key=lambda step: (step == 2, step in (5, 9)))
    if chord.kind == "7alt":
        named.sort(key=lambda step: step not in COLOURS["7alt"][:2])
    to_minor = next_chord.root == (chord.root + 5) % 12 and third(next_chord) == 3 and chord.kind == "7"
    plain = seventh is None and (chord.bass is not None or third(chord) != 4 or chord.kind != "maj7" or named == [2])
    added = () if to_minor or plain else COLOURS.get(chord.kind, ())[plainer:]
    above = {(pitch_class - chord.root) % 12 for pitch_class in melody}
    outside = above.difference(SCALES[chord.kind], chord.tones)

    def rubs(step: int) -> bool:
        return (step + 1) % 12 in above - set(guides) or (step - 1) % 12 in outside

    colours = [step for step in (*added, fifth(chord), 0) if not rubs(step)]
    steps = list(dict.fromkeys([*guides, *named, *colours]))[:VOICES]
    return classes(chord, *steps, *((0, fifth(chord)) if len(steps) < 3 and seventh is None else ()))


@lru_cache(maxsize=1024)
def voicings(pitch_classes: frozenset[int]) -> list[Voicing]:
    """Every close and drop-two position of these classes that sounds clear."""
    ladder = [pitch for pitch in range(LOWEST, HIGHEST + 1) if pitch % 12 in pitch_classes]
    size = len(pitch_classes)
    close = [tuple(ladder[i : i + size]) for i in range(len(ladder) - size + 1)]
    dropped = [(notes[-2] - 12, *notes[:-2], notes[-1]) for notes in close if size > 2 and notes[-2] - 12 >= LOWEST]
    return [notes for notes in close + dropped if _is_clear(notes)] or close


def _is_clear(notes: Voicing) -> bool:
    steps = [upper - lower for lower, upper in pairwise(notes)]
    return not (
        steps[-1:] == [1]
        or (steps[:1] in ([1], [2]) and notes[0] < LOWEST_SECOND - (steps[0] == 1))
        or any(first + second <= 3 for first, second in pairwise(steps))
        or any(upper - lower == 13 for lower, upper in combinations(notes, 2))
    )


def lead_voices(
    pitch_classes: frozenset[int], before: Voicing, top: float, melody: Collection[int], restless: bool = False
) -> Voicing:
    """The voicing that moves least from the one before, with its top note near `top` and under the melody.

    A `restless` pianist has played the one before often enough, and takes the next best.
    """
    floor = min(melody, default=HIGHEST + 1)

    def cost(notes: Voicing) -> float:
        motion = sum(abs(new - old) for new, old in zip(notes[::-1], before[::-1], strict=False))
        rubs = sum(note + 1 in melody or note - 1 in melody for note in notes)
        return (
            motion * VOICES / len(notes) / 2
            + DRIFT * max(abs(notes[-1] - top) - 3, 0)
            + CROWDING * min(max(notes[-1] + 1 - floor, 0), 8)
            + RUBBING * rubs
            + DOUBLING * (notes[-1] in melody)
        )

    return min(voicings(pitch_classes), key=lambda notes: (restless and notes == before, cost(notes)))
