import pytest

from sideman.stage.audience import GREEN, NEUTRAL, RED, Presses, RoomVotes
from sideman.stage.messages import VoteTally


def test_a_phone_counts_by_how_long_it_holds_not_how_often_it_taps():
    room = RoomVotes()
    room.show("steady", 0, RED, 0.0)
    for tap in range(200):
        room.show("tapper", 1, GREEN, tap / 100)
        room.show("tapper", 1, NEUTRAL, tap / 100 + 0.005)
    assert room.tally(2.0).lean_s == pytest.approx((1 - 2) / 2)


def test_many_pages_at_one_address_are_one_voice():
    room = RoomVotes()
    for page in range(50):
        room.show("crowd", page, GREEN, 0.0)
    room.show("other", 99, RED, 0.0)
    assert room.tally(1.0) == VoteTally(green=1, red=1, phones=2, lean_s=0.0)


def test_an_idle_or_closed_second_page_does_not_lower_the_paddle():
    room, held, idle = RoomVotes(), object(), object()
    room.show("phone", held, GREEN, 0.0)
    room.show("phone", idle, NEUTRAL, 0.2)
    room.leave("phone", idle, 0.4)
    assert room.tally(1.0) == VoteTally(1, 0, 1, 1.0)


def test_a_phone_that_lets_go_leaves_or_falls_silent_is_neutral():
    room = RoomVotes()
    for address in ("lets go", "leaves", "silent"):
        room.show(address, address, GREEN, 0.0)
    room.show("lets go", "lets go", NEUTRAL, 1.0)
    room.leave("leaves", "leaves", 1.0)
    assert room.tally(2.0).green == 1
    room.tally(3.0)
    assert room.tally(4.0) == VoteTally()


@pytest.mark.parametrize(("green", "red", "pressed"), [(4, 0, ["good"] * 8), (1, 3, ["bad"] * 4), (2, 2, [])])
def test_the_balance_of_the_room_over_eight_beats(green, red, pressed):
    room, presses, made = RoomVotes(), Presses(), []
    for tenth in range(41):
        for phone, side in enumerate([GREEN] * green + [RED] * red):
            room.show(str(phone), phone, side, tenth / 10)
        made += presses.take(room.tally(tenth / 10), 120)
    assert made == pressed
