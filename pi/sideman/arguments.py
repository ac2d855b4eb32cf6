"""Checks of what a program passes to the Python API. Each returns the value, or raises InputError."""

import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from math import inf
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

from sideman.errors import InputError

Item = TypeVar("Item")


def refusal(name: str, wanted: str, value: object) -> InputError:
    return InputError(f"{name} must be {wanted}, not {reprlib.repr(value)}.")


def number(value: Any, name: str, least: float = 0, most: float = inf, what: str = "a number") -> float:
    is_number = isinstance(value, (float, int, Real))  # The first two are quicker to test.
    if not (is_number and least <= value <= most and abs(value) != inf):
        span = f" from {least:,} to {most:,}" if most < inf else f", {least:,} or more" if least > -inf else ""
        raise refusal(name, what + span, value)
    return value  # type: ignore[no-any-return]


def whole_number(value: Any, name: str, least: int = 0, most: float = inf) -> int:
    if number(value, name, least, most, "a whole number") % 1:
        raise refusal(name, "a whole number", value)
    return int(value)


def flag(value: object, name: str) -> bool:
    if value not in (False, True):
        raise refusal(name, "True or False", value)
    return bool(value)


def instance(value: object, name: str, kind: type[Item], wanted: str) -> Item:
    if not isinstance(value, kind):
        raise refusal(name, wanted, value)
    return value


def listed(values: Iterable[Item], name: str, wanted: str) -> tuple[Item, ...]:
    """The items in order. Text, a dictionary and a set can be iterated too, but would give nonsense."""
    if type(values) in (list, tuple):
        return tuple(values)
    try:
        items = None if isinstance(values, str | Mapping | Set) else iter(values)
    except TypeError:
        items = None
    if items is None:
        raise refusal(name, wanted, values)
    return tuple(items)


def function(value: Callable[..., Item], name: str, *parameters: str) -> Callable[..., Item]:
    """A function that can be called with these arguments."""
    from inspect import signature

    try:
        signature(value).bind(*parameters)
    except TypeError:
        raise refusal(name, f"a function of ({', '.join(parameters)})", value) from None
    except ValueError:
        pass  # Some built-in functions do not say what they take.
    return value


def file_path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or not str(value) or "\0" in str(value):
        raise refusal("path", "a file's path", value)
    return Path(os.path.expanduser(value))  # noqa: PTH111  Path's raises for a name such as ~notes.txt.
