"""The default fitness: the cosine with the inspiration's vector, within limits on copying and on repeating a symbol."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sideman.players.ludwig.relations import GAP, Counts, Pieces, Relations, Scores, echoes, squared_norm
from sideman.players.ludwig.rules import BREAKS_A_LIMIT, PieceRules

MOST_COPIED = 3  # At no shift may more than one symbol in so many agree with an inspiration.
MOST_REPEATED = 2  # No symbol may be more than so many times as common as the inspirations' commonest.
PLACES_PER_MUTATION = 7  # One place in so many is chosen afresh in each generation.
# These are in units of the agreements that a shift may have, which is about what one good choice gains.
FIRST_HEAT, LAST_HEAT = 0.25, 0.05
NEIGHBOUR_BONUS = 0.1  # For following or leading to a symbol as the inspiration does: it keeps the line singable.
COPYING_COST = 0.2


class Likeness:
    """Mutation is guided: it draws each new symbol by what it would add to the fitness, ever more greedily."""

    tournament_size, mating_chance = 3, 0.3
    reach: int | None = 2  # A good idea spreads slowly, so that rival ones have time to ripen.

    def __init__(self, relations: Relations, most_uses: NDArray[np.int64], rules: PieceRules | None = None) -> None:
        """`most_uses` has a row for each symbol that a piece may hold, and columns as the passages have."""
        self._relations, self._most_uses, self._rules = relations, most_uses, rules
        self._leaders = rules.leaders if rules else np.arange(relations.length)
        self._tied: dict[int, list[int]] = {}
        for place, leader in enumerate(self._leaders.tolist()):
            self._tied.setdefault(leader, []).append(place)
        allowed = [max(min(relations.length, len(passage)) // MOST_COPIED, 1) for passage in relations.passages]
        self._most_agreements = np.repeat(np.array(allowed, np.float32), relations.shift_counts)[:, None]
        self._unit = float(np.mean(allowed))
        self._waiting: list[int] = []

        margin = relations.length - 1
        self._line = relations.line[margin:-margin]
        self._places = np.flatnonzero(self._line[:, 0] != GAP)
        self._heard = self._line[self._places]
        self._neighbours = {side: self._bonuses(relations.line[self._places + margin + side]) for side in (-1, 1)}

    def _bonuses(self, neighbours: Pieces) -> tuple[Pieces, Counts]:
        """The places where the same two symbols meet share one bonus."""
        symbols = len(self._most_uses) + 1
        pairs = (np.arange(neighbours.shape[1]) * symbols + self._heard) * symbols + neighbours
        _, pair, times = np.unique(pairs, return_inverse=True, return_counts=True)
        return neighbours, (NEIGHBOUR_BONUS * self._unit / times[pair.reshape(pairs.shape)]).astype(np.float32)

    def judge(self, pieces: Pieces) -> Scores:
        return self._fitness(pieces, self._relations.agreements(pieces), echoes(pieces))

    def _fitness(self, pieces: Pieces, agreements: Counts, echoes: Counts) -> Scores:
        within = np.minimum(agreements, self._most_agreements)
        excess = (agreements - within).sum(axis=0) + np.maximum(self._tally(pieces) - self._most_uses, 0).sum(axis=0)
        cosine: Scores = self._roots(within).mean(axis=0) ** 2 / np.sqrt(np.maximum(squared_norm(echoes), 1))
        # Under six symbols the limits allow no shared relation at all, and only they rank the pieces.
        fitness: Scores = np.maximum(cosine, 1e-12) / (1 + excess + (self._rules.excess(pieces) if self._rules else 0))
        return fitness

    def _roots(self, agreements: Counts) -> Scores:
        """Square roots are averaged over the inspirations, so that it pays to resemble all of them."""
        roots: Scores = np.sqrt(self._relations.dots(agreements) / self._relations.norms)
        return roots

    def _tally(self, pieces: Pieces, weights: Counts | None = None) -> NDArray[Any]:
        """For each symbol (rows) and piece, its uses, or the sum of the weights at its places."""
        count = (pieces if weights is None else weights).shape[1]
        cells = (pieces * np.intp(count) + np.arange(count)).ravel()
        tally = np.bincount(cells, None if weights is None else weights.ravel(), len(self._most_uses) * count)
        return tally.reshape(-1, count)

    def mutate(self, pieces: Pieces, progress: float, random: np.random.Generator) -> Scores:
        length, count = pieces.shape
        pieces[:] = pieces[self._leaders]  # Mating may have parted a repeat from what it repeats.
        agreements, repeats, uses = self._relations.agreements(pieces), echoes(pieces), self._tally(pieces)
        worth, echo_cost = self._slopes(agreements, repeats)
        heat = self._unit * FIRST_HEAT * (LAST_HEAT / FIRST_HEAT) ** progress
        columns = np.arange(count)

        def count_in(place: int, change: np.ufunc) -> None:
            facing = agreements[self._shifts(place)]
            change(facing, self._line == pieces[place], out=facing)
            same = pieces == pieces[place]
            for side in (same[:place][::-1], same[place + 1 :]):
                change(repeats[1 : len(side) + 1], side, out=repeats[1 : len(side) + 1])
            uses[pieces[place], columns] = change(uses[pieces[place], columns], 1)

        for _ in range(max(len(self._tied) // PLACES_PER_MUTATION, 2)):
            self._waiting = self._waiting or random.permutation(list(self._tied)).tolist()
            places = self._tied[self._waiting.pop()]
            old = pieces[places[0]].copy()
            for place in places:  # One at a time, so that the echo between two of them is counted once.
                count_in(place, np.subtract)
                pieces[place] = GAP
            pieces[places] = old
            gains = np.float32(-BREAKS_A_LIMIT * self._unit) * (uses + len(places) > self._most_uses)
            for place in places:
                gains += self._gains(pieces, place, agreements, worth)
                gains -= echo_cost * self._tally(pieces, repeats[np.abs(np.arange(length) - place)])
                if self._rules:
                    gains -= self._rules.costs(pieces, place) * np.float32(self._unit)
            # The largest of gain plus Gumbel noise is a draw in proportion to exp(gain / heat).
            gains -= heat * np.log(-np.log(random.random(gains.shape, np.float32) + np.float32(1e-30)))
            chosen, pieces[places] = gains.argmax(axis=0), GAP
            for place in places:
                pieces[place] = chosen
                count_in(place, np.add)
        return self._fitness(pieces, agreements, repeats)

    def _shifts(self, place: int) -> slice:
        """The shifts that bring this place of a piece opposite each place of the inspirations."""
        first = self._relations.length - 1 - place
        return slice(first, first + len(self._line))

    def _slopes(self, agreements: Counts, echoes: Counts) -> tuple[Counts, Scores]:
        """What the fitness gains by a relation shared at each shift, and loses by one repeated within the piece."""
        roots, norms = self._roots(agreements) + 0.1, self._relations.norms
        blend = roots.mean(axis=0)
        worth = np.repeat(blend / roots * norms.mean(axis=0) / norms, self._relations.shift_counts, axis=0)
        return worth.astype(np.float32), blend**2 * norms.sum(axis=0) / np.maximum(squared_norm(echoes), 1)

    def _gains(self, pieces: Pieces, place: int, agreements: Counts, worth: Counts) -> Counts:
        """For each symbol (rows) and piece, what it would gain at this empty place."""
        shifts = self._shifts(place)
        room = self._most_agreements[shifts] - agreements[shifts]
        # One more agreement at a shift makes a shared relation with each that is already there.
        by_shift = np.where(room > 0, agreements[shifts] * worth[shifts], (room - 1) * (COPYING_COST * self._unit))
        by_place = by_shift.take(self._places, axis=0)
        for side, (neighbours, bonuses) in self._neighbours.items():
            if 0 <= place + side < len(pieces):
                by_place += bonuses * (neighbours == pieces[place + side])
        return self._tally(self._heard, by_place)
