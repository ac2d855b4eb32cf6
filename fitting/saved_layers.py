"""Saves a fitted scikit-learn network where the ears load it."""

import json
from pathlib import Path

import numpy as np

from sideman import listen


def layers_of(model):
    layers = zip(model.coefs_, model.intercepts_, strict=True)
    return [np.c_[weights.T, biases].astype(float).round(3).tolist() for weights, biases in layers]


def save_layers(name, layers, credit):
    text = json.dumps({"version": 1, "credit": credit, "layers": layers}, separators=(",", ":"))
    (Path(listen.__file__).parent / "weights" / f"{name}.json").write_text(text.replace("],", "],\n") + "\n")
