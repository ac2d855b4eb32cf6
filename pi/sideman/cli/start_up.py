"""Keeps the garbage collector out of a command's start and exit, of which it would take a tenth."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

atexit.register(gc.freeze)


@contextmanager
def loading() -> Iterator[None]:
    """Pauses collection while modules or charts load. They stay to the end, so later collections pass over them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
