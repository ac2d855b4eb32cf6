"""The one error that users see."""

from collections.abc import Iterable
from math import inf


class InputError(ValueError):
    """A mistake in what the user gave. The message names the place, the cause and the way out."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, with a leading space, or nothing if none is near."""
    from difflib import get_close_matches

    spellings = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(word.casefold(), spellings, n=1)
    return f' Did you mean "{spellings[near[0]]}"?' if near else ""


def choose(word: str, choices: Iterable[str], what: str) -> str:
    """The choice that a user typed, in any case and with any separator between its words."""
    if word in (choices := tuple(choices)):
        return choices[choices.index(word)]  # The choice may be a member of a StrEnum.
    known = {_plain(choice): choice for choice in choices}
    if _plain(word) not in known:
        hint = did_you_mean(word, known.values())
        raise InputError(f'"{word}" is not {what}.{hint} Choose from: {", ".join(known.values())}.')
    return known[_plain(word)]


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def number_within(typed: object, lowest: float = -inf, highest: float = inf, what: str = "a number") -> float:
    """The number that a user typed, with a point or a comma."""
    try:
        value = float(str(typed).replace(",", "."))
    except ValueError:
        value = inf
    if abs(value) == inf or not lowest <= value <= highest:
        span = f" Give a number from {lowest:g} to {highest:g}." if highest < inf else ""
        raise InputError(f'"{str(typed).removesuffix(".0")}" is not {what}.{span}')
    return value
