"""Fits a `Network` by gradient descent, with Adam, dropout and weight decay."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from sideman.players.genjam.interpret.model import WEIGHT_UNIT, Network, log_chances

BATCH = 256
RATE = 0.003
DROPOUT = 0.2


@dataclass(frozen=True)
class Examples:
    """A row for each. `columns[row, choice]` are the outputs whose sum scores that choice; -1 is none."""

    fixed: np.ndarray
    moving: np.ndarray
    values: np.ndarray
    columns: np.ndarray
    chosen: np.ndarray

    @classmethod
    def joined(cls, parts):
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def perplexity(network, examples):
    total = 0.0
    for rows in np.array_split(np.arange(len(examples.chosen)), 1 + len(examples.chosen) // 2048):
        outputs = network.scores(network.setting(examples.fixed[rows], examples.values[rows]), examples.moving[rows])
        total -= _chances(outputs, examples.columns[rows])[0][range(len(rows)), examples.chosen[rows]].sum()
    return np.exp(total / len(examples.chosen))


def fitted(examples, fixed_size, moving_size, widths, outputs, epochs, decay):
    rng = np.random.default_rng(0)
    first, second = widths
    shapes = ((fixed_size + moving_size, first), (examples.values.shape[1], first), widths, (second, outputs))
    weights = [rng.normal(0, 0.06, shape).astype(np.float32) for shape in shapes]
    weights += [np.zeros(second, np.float32), np.zeros(outputs, np.float32)]
    means, squares = ([np.zeros_like(weight) for weight in weights] for _ in range(2))
    codes = np.hstack([examples.fixed, examples.moving + fixed_size])
    count = len(codes) // BATCH
    batches = (rows for _ in range(epochs) for rows in rng.permutation(len(codes))[: count * BATCH].reshape(count, -1))
    for step, rows in enumerate(batches, 1):
        rate = np.float32(RATE * min(step / 200, 1 - step / (count * epochs)))
        slopes = _slopes(
            weights, codes[rows], examples.values[rows], examples.columns[rows], examples.chosen[rows], rng
        )
        for weight, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
            # The small constants keep rows that are never used clear of subnormal numbers, which are slow.
            mean += 0.1 * (slope + 1e-12 - mean)
            square += 0.01 * (slope * slope + 1e-12 - square)
            weight -= rate * (mean / np.sqrt(square) + decay * weight)
    table, values, hidden, out, hidden_bias, out_bias = (np.rint(w / WEIGHT_UNIT) * WEIGHT_UNIT for w in weights)
    return Network(table[:fixed_size], table[fixed_size:], values, hidden, hidden_bias, out, out_bias)


def _chances(outputs, columns):
    """Logarithms, and where each term of each score lies in the padded outputs."""
    padded = np.hstack([np.zeros((len(outputs), 1), outputs.dtype), outputs])
    places = columns + (1 + padded.shape[1] * np.arange(len(outputs)))[:, None, None]
    return log_chances(padded.ravel()[places] @ np.ones(columns.shape[-1], outputs.dtype)), places


def _slopes(weights, codes, values, columns, chosen, rng):
    """Of the mean cross-entropy, for each array of weights."""
    table, dense, hidden, out, hidden_bias, out_bias = weights
    starts = np.arange(0, codes.size + 1, codes.shape[1])
    picked = csr_array((np.ones(codes.size, np.float32), codes.ravel(), starts), (len(codes), len(table)))

    def gate(signals):
        return ((signals > 0) & (rng.random(signals.shape, np.float32) > DROPOUT)) / np.float32(1 - DROPOUT)

    first = picked @ table + values @ dense
    first *= (first_gate := gate(first))
    second = first @ hidden + hidden_bias
    second *= (second_gate := gate(second))
    chances, places = _chances(second @ out + out_bias, columns)
    error = np.exp(chances)
    error[range(len(chosen)), chosen] -= 1
    spread = np.bincount(places.ravel(), np.repeat(error, places.shape[-1]), len(codes) * (len(out_bias) + 1))
    at_out = (spread.reshape(len(codes), -1)[:, 1:] / len(codes)).astype(np.float32)
    at_second = at_out @ out.T * second_gate
    at_first = at_second @ hidden.T * first_gate
    by_layer = (picked.T @ at_first, values.T @ at_first, first.T @ at_second, second.T @ at_out)
    return (*by_layer, at_second.sum(axis=0), at_out.sum(axis=0))
