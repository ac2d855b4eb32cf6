"""`python -m fitting.lines` refits the soloist's model of jazz lines, to all but the held-out performers."""

from dataclasses import asdict
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fitting import corrections
from fitting.network import Examples, fitted, perplexity
from fitting.transcriptions import FEWEST_PLAYERS, figures_in, is_common, notes_of, players_by_figure, transcriptions
from sideman.players.genjam.interpret import habits, pitch_inputs, rhythm_inputs
from sideman.players.genjam.interpret.cells import ONSETS
from sideman.players.genjam.interpret.changes import Changes
from sideman.players.genjam.interpret.likelihood import inputs_of
from sideman.players.genjam.interpret.model import WEIGHTS, line_model
from sideman.players.genjam.interpret.pitch_inputs import DEGREE_COLUMNS, INTERVALS, OUTPUTS, POINTERS, WIDEST

PASSAGE_BEATS = 64  # Habits are measured over about this long.
# Widths of the layers, outputs, epochs and weight decay. All were chosen without the held-out performers.
PITCH_SHAPE = ((192, 128), OUTPUTS, 18, 0.9)
RHYTHM_SHAPE = ((64, 48), len(ONSETS), 12, 0.3)


class Studied:
    """A solo as cells and as the notes that they stand for, with the habits of each of its passages."""

    def __init__(self, take, players):
        self.take, self.changes = take, Changes(take.slots)
        self.cells, pitches = take.cells()
        self.notes = notes_of(self.cells, pitches)
        count = max(round(len(self.cells) / PASSAGE_BEATS), 1)
        self.edges = np.linspace(0, len(self.cells), count + 1).astype(int)
        self.roots = np.sqrt([self._shares(start, end, players) for start, end in pairwise(self.edges)])
        self.powers = np.tile(habits.pace(take.tempo_bpm) ** np.arange(3), (count, 1))

    def _shares(self, start, end, players):
        figures = figures_in(phrase for phrase in self.take.phrases() if start <= phrase[0].beat < end)
        common = sum(is_common(figure, players, self.take.performer) for figure in figures) / max(len(figures), 1)
        notes = [note for note in self.notes if start <= note.beat < end]
        return [*habits.rhythm_shares(self.cells[start:end]), *habits.pitch_shares(notes, self.changes), common]

    def told(self, beats, curves, spreads):
        values = habits.told((self.roots - self.powers @ curves) / spreads, self.take.tempo_bpm)
        return values[np.searchsorted(self.edges, beats, "right") - 1].astype(np.float32)


def pitch_examples(solo, *usual):
    fixed, values, moving, pointers, degrees, steps = inputs_of(solo.notes, solo.changes)
    columns = np.empty((len(steps), len(INTERVALS), 2 + POINTERS), np.int8)
    columns[..., 0] = range(len(INTERVALS))
    columns[..., 1] = DEGREE_COLUMNS[degrees]
    columns[..., 2:] = np.where(pointers[:, None] == INTERVALS[:, None], np.arange(OUTPUTS - POINTERS, OUTPUTS), -1)
    values = np.hstack([values, solo.told([note.beat for note in solo.notes], *usual)])
    return Examples(*(rows[abs(steps) <= WIDEST] for rows in (fixed, moving, values, columns, steps + WIDEST)))


def rhythm_examples(solo, *usual):
    cells = np.array(solo.cells)
    even = any(word in solo.take.feel for word in ("LATIN", "FUNK"))
    recent = sliding_window_view(np.r_[rhythm_inputs.recent_cells([]), cells[:-1]], rhythm_inputs.REMEMBERED)
    columns = np.broadcast_to(np.arange(len(ONSETS), dtype=np.int8)[:, None], (len(cells), len(ONSETS), 1))
    fixed, values = rhythm_inputs.fixed_inputs(solo.changes, even), solo.told(range(len(cells)), *usual)
    every = (fixed[: len(cells)], rhythm_inputs.moving_inputs(recent), values, columns, cells)
    return Examples(*(rows[: int(solo.notes[-1].end_beat) + 1] for rows in every))


def main():
    players = players_by_figure(take for take in transcriptions() if not take.held_out)
    solos = [Studied(take, players) for take in transcriptions()]
    learnt, unseen = ([solo for solo in solos if solo.take.held_out == side] for side in (False, True))
    roots, powers = (np.vstack([getattr(solo, key) for solo in learnt]) for key in ("roots", "powers"))
    curves = np.linalg.lstsq(powers, roots)[0]
    spreads = (roots - powers @ curves).std(axis=0)
    mixing = np.linalg.cholesky(np.corrcoef((roots - powers @ curves).T))
    stored = {"habit_curves": curves, "habit_spreads": spreads, "habit_mixing": mixing}
    for name, choice, examples_of, inputs, shape in (
        ("pitch", "interval", pitch_examples, pitch_inputs, PITCH_SHAPE),
        ("rhythm", "cell", rhythm_examples, rhythm_inputs, RHYTHM_SHAPE),
    ):
        sides = [Examples.joined([examples_of(solo, curves, spreads) for solo in side]) for side in (learnt, unseen)]
        network = fitted(sides[0], sum(inputs.FIXED_SIZES), sum(inputs.MOVING_SIZES), *shape)
        print(f"{name}: perplexity {perplexity(network, sides[0]):.2f}, held out {perplexity(network, sides[1]):.2f}")
        stored |= {f"{name}_{key}": weights.astype(np.float16) for key, weights in asdict(network).items()}
        stored[f"{choice}_shares"] = np.bincount(sides[0].chosen) / len(sides[0].chosen)
    common = [(*figure, len(known)) for figure, known in players.items() if len(known) >= FEWEST_PLAYERS]
    np.savez(WEIGHTS, **stored, **corrections.NONE, figures=np.array(sorted(common), np.int8))
    np.savez(WEIGHTS, **stored, **corrections.fitted(), figures=line_model().figures)


if __name__ == "__main__":
    main()
