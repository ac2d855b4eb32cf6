"""The paper's first measures: 1/f noise, so mostly small intervals, with many rests and holds."""

from random import Random

from sideman.players.genjam.genes.genome import HOLD, MEASURE_BEATS, REST, STEPS, MeasureGenes

DICE_FACES = (4, 4, 4, 5)  # Together they span the 14 steps.
REST_OR_HOLD_CHANCE = 5 / 24  # Each, against 1 in 16 for random bits.


def fractal_measure(rng: Random) -> MeasureGenes:
    """Voss's method: a note is a sum of dice, and each die is thrown half as often as the one before."""
    dice = [rng.randrange(faces) for faces in DICE_FACES]
    events = []
    for count in range(1, 2 * MEASURE_BEATS + 1):
        die = (count & -count).bit_length() - 1
        dice[die] = (dice[die] + rng.randrange(1, DICE_FACES[die])) % DICE_FACES[die]
        weights = (REST_OR_HOLD_CHANCE, REST_OR_HOLD_CHANCE, 1 - 2 * REST_OR_HOLD_CHANCE)
        events += rng.choices((REST, HOLD, STEPS[0] + sum(dice)), weights)
    return tuple(zip(events[::2], events[1::2], strict=True))
