import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from sideman.devices.pedals import Pedals
from sideman.perform.sender.pedal_gestures import Feet


def commands(edges, until_s=20):
    feet = Feet()
    made = [command for edge in sorted(edges) for command in feet.moved(*edge)]
    return [(round(c.at_s, 2), c.name, *([c.value] if c.value else [])) for c in made + feet.step(until_s)]


def taps(pedal, times, held_s=0.08):
    return [edge for at_s in times for edge in ((at_s, pedal, True), (at_s + held_s, pedal, False))]


def test_a_bouncing_switch_held_down_counts_once():
    bounces = [
        (start + ms / 1000, "good", (ms % 8 == 0) == down)
        for start, down in ((1, True), (4, False))
        for ms in range(0, 20, 4)
    ]
    assert commands(bounces) == [(1, "good")]


def test_fast_voting_is_all_votes_and_never_a_command():
    made = commands(taps("good", [i / 12 for i in range(60)], 0.04) + taps("bad", [i / 12 for i in range(60)], 0.04))
    assert sorted(name for _, name in made) == ["bad"] * 60 + ["good"] * 60


@pytest.mark.parametrize(
    ("edges", "meant"),
    [
        (taps("lead", [1]), [(2.25, "go")]),
        (taps("lead", [1, 1.3]), [(2.55, "out")]),
        (taps("lead", [1, 1.5, 2]), []),
        (taps("lead", [1, 1.5, 2, 2.5]), [(2.5, "tempo", "120.0")]),
        (taps("lead", [1], held_s=2), [(1.8, "stop")]),
        (taps("lead", [1], held_s=6), [(1.8, "stop"), (6, "pair")]),
    ],
)
def test_the_lead_pedal_s_gestures(edges, meant):
    assert commands(edges) == meant


def test_normally_open_and_normally_closed_pedals_both_press(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", factory := MockFactory())
    open_pin, closed_pin = factory.pin(17), factory.pin(27)
    monkeypatch.setattr(closed_pin, "_set_pull", lambda _: None)  # Its switch holds it to ground.
    edges = []
    pedals = Pedals({"good": 17, "bad": 27}, lambda _, name, down: edges.append((name, down)))
    for move in (open_pin.drive_low, open_pin.drive_high, closed_pin.drive_high, closed_pin.drive_low):
        move()
    pedals.close()
    assert edges == [("good", True), ("good", False), ("bad", True), ("bad", False)]
