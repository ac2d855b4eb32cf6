"""Runs a small neural network whose weights ship with Sideman."""

import json
from functools import cache
from importlib.resources import files

Layer = list[list[float]]  # For each output, its weights and then its bias.


@cache
def load_layers(name: str) -> list[Layer]:
    """The layers in `weights/NAME.json`, which `python -m fitting.NAME` writes. All but the last are rectified."""
    layers: list[Layer] = json.loads((files(__package__) / "weights" / f"{name}.json").read_bytes())["layers"]
    return layers
