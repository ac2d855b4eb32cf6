"""The paper's fitness and mutation: the dot product with the inspiration's vector, and blind changes."""

import numpy as np

from sideman.players.ludwig.relations import Pieces, Relations, Scores

MUTATIONS_PER_PIECE = 1.5


class PaperTaste:
    tournament_size, mating_chance = 8, 0.9
    reach: int | None = None

    def __init__(self, relations: Relations) -> None:
        self._relations = relations
        self._symbols = np.unique(np.concatenate(relations.passages))
        # Several inspirations have the sum of their vectors, whose square holds the product of every two.
        among = (Relations(relations.passages, len(passage)) for passage in relations.passages)
        self._own_dot = sum(
            each.dots(each.agreements(passage)).sum() for each, passage in zip(among, relations.passages, strict=True)
        )

    def judge(self, pieces: Pieces) -> Scores:
        fitness: Scores = self._relations.dots(self._relations.agreements(pieces)).sum(axis=0) / self._own_dot
        return fitness

    def mutate(self, pieces: Pieces, progress: float, random: np.random.Generator) -> Scores:
        struck = random.random(pieces.shape) < MUTATIONS_PER_PIECE / len(pieces)
        pieces[struck] = random.choice(self._symbols, np.count_nonzero(struck))
        return self.judge(pieces)
