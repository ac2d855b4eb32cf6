"""Penalises the notes that would sound wrong after a call, when there are no chords to go by."""

from collections.abc import Callable

import numpy as np

from sideman.music.phrase import Phrase
from sideman.players.haile.distance import Distances
from sideman.players.haile.genes import BEFORE, Genes

PENTATONIC = (0, 2, 4, 7, 9)  # Still right if a short call's key is really a fifth from what it seems.
WRONG_COST, WRONG_LAST_COST = 2.0, 4.0  # In the units of the distance.


def wrong_note_penalty(call: Phrase) -> Callable[[Genes], Distances]:
    """A note is right if it is the call's, is in its key's pentatonic scale, or leads on by a semitone."""
    major = call.key.tonic + 3 * call.key.minor
    right = [*(pitch % 12 for pitch in call.pitches), *((major + step) % 12 for step in PENTATONIC)]
    foreign = ~np.isin(np.arange(12), right)

    def penalty(genes: Genes) -> Distances:
        pitches = genes.pitches.astype(np.intp)
        wrong = foreign.take(pitches % 12)
        unresolved = wrong[:, :-1] & (np.abs(np.diff(pitches)) != 1) & BEFORE.take(genes.lengths, 0)[:, 1:]
        last = wrong[np.arange(len(genes)), genes.lengths - 1]
        total: Distances = WRONG_COST * unresolved.sum(axis=1) + WRONG_LAST_COST * last
        return total

    return penalty
