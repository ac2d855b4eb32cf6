"""Keeps the place in the set list, and knows which number is next."""

from typing import Any

from msgspec.structs import replace

from sideman.errors import InputError
from sideman.files.library.set_lists import SetList
from sideman.requests.number import Number, checked

EMPTY = "The set list is empty."


class RunningOrder:
    def __init__(self, set_list: SetList) -> None:
        self.set_list = set_list
        self.place = 0  # The set's number that is playing, or is next.
        self.called: Number | None = None  # It comes before that one, and is not in the set list.
        self.over = False  # The last number has been played, and the place is back at the top.
        self.starting = False  # The upcoming number has been asked for.
        self._begun = False  # The upcoming number is the one that is playing.
        self._calls = 0
        self._changes: dict[str, Any] = {}  # To the upcoming number, for this once.

    @property
    def upcoming(self) -> Number | None:
        number = self.called or (self.set_list.number[self.place] if self.set_list.number else None)
        return number and replace(number, **self._changes)

    @property
    def upcoming_id(self) -> str:
        return f"call {self._calls}" if self.called else self.place_id

    @property
    def place_id(self) -> str:
        return self.set_list.ids[self.place] if self.set_list.ids else ""

    def select(self, place: int) -> None:
        self.place, self.called, self._changes = place % max(len(self.set_list.number), 1), None, {}
        self.over = self.starting = self._begun = False

    def select_by_id(self, number_id: str) -> None:
        if number_id not in self.set_list.ids:
            raise InputError("That number has been taken out of the set list.")
        self.select(self.set_list.ids.index(number_id))

    def walk(self, steps: int) -> None:
        """A step either way from a called number goes back to the set."""
        self.select(self.place + (0 if self.called else steps))

    def call(self, number: Number) -> None:
        if self._begun:
            self._move_on()
        self.called, self._calls, self._changes, self.starting = number, self._calls + 1, {}, False

    def change(self, name: str, value: object) -> None:
        if not (number := self.upcoming):
            raise InputError(EMPTY)
        checked(replace(number, **{name: value}))
        self._changes[name] = value

    def ask_to_start(self, number_id: str = "") -> None:
        if not self.upcoming:
            raise InputError(EMPTY)
        if number_id not in ("", self.upcoming_id):
            raise InputError("Another number has just been made ready. Look, and tap Start again.")
        self.starting = True

    def begin(self) -> None:
        self.starting, self._begun, self.over = False, True, self.over and bool(self.called)

    def finish(self, whole: bool) -> None:
        """After a false start, the same number is wanted again."""
        if whole and self._begun:
            self._move_on()
        self._begun = False

    def use(self, set_list: SetList) -> None:
        """Take an edited set list, and keep the place in it."""
        before, self.set_list = self.set_list, set_list
        places = {its: place for place, its in enumerate(set_list.ids)}
        if set_list.title != before.title or not before.ids:
            self._go_to(0)
        elif self.over and set_list.ids[:-1] == before.ids:  # An encore.
            self._go_to(len(before.ids))
        elif (place := places.get(before.ids[self.place])) is not None:
            if set_list.number[place] != before.number[self.place] and not self.called:
                self._changes = {}
            self.place = place
        elif len(set_list.ids) == len(before.ids):  # Its lines were changed by hand.
            self._changes = {}
        else:  # It was taken out, so the one that followed it is next.
            following = (places[its] for its in before.ids[self.place :] if its in places)
            self._go_to(next(following, max(min(self.place, len(set_list.ids) - 1), 0)))

    def _go_to(self, place: int) -> None:
        """An edit of the set leaves a called number as it is."""
        if self.called:
            self.place, self.over = place, False
        else:
            self.select(place)

    def _move_on(self) -> None:
        over = self.over if self.called else self.place == len(self.set_list.number) - 1
        self.walk(+1)
        self.over = over
