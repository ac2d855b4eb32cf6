"""Sideman, a jazz partner in a box."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sideman.errors import InputError as InputError
    from sideman.files.library.phrase_sets import load_phrases as load_phrases
    from sideman.music.harmony.key import Key as Key
    from sideman.music.phrase import Phrase as Phrase
    from sideman.players.haile.costs import Weights as Weights
    from sideman.players.haile.distance import distances as distances
    from sideman.players.haile.evolution import Generation as Generation
    from sideman.players.haile.evolution import evolve_answer as evolve_answer
    from sideman.players.haile.population import Population as Population
    from sideman.players.ludwig.composer import compose as compose

# Loaded on first use, so that the command line and the sender start without NumPy.
_HOMES = {
    "InputError": "errors",
    "Generation": "players.haile.evolution",
    "Key": "music.harmony.key",
    "Weights": "players.haile.costs",
    "load_phrases": "files.library.phrase_sets",
    "Phrase": "music.phrase",
    "Population": "players.haile.population",
    "compose": "players.ludwig.composer",
    "distances": "players.haile.distance",
    "evolve_answer": "players.haile.evolution",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sideman' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"sideman.{_HOMES[name]}"), name)
    return globals()[name]
