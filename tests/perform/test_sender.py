import subprocess
import sys

from sideman.music.notes import Note
from sideman.music.tune import Part
from sideman.perform.messages import Command, Mix, Sound, Stop
from sideman.perform.sender.sender import Sender


def sender_and_wire(delay_s=0.0):
    wire = []
    return Sender(
        lambda data: wire.append(list(data)), lambda _: None, {80: "good", 83: "stop", 102: "mode"}, delay_s
    ), wire


def test_a_note_struck_again_is_not_cut_off_by_the_first_one_s_release():
    sender, wire = sender_and_wire()
    sender.obey(Sound("soloist", Note(0, 1, 60, 90)), 0)
    sender.obey(Sound("soloist", Note(0.5, 1, 60, 70)), 0)
    for now_s in (0, 0.5, 1.0):
        sender.step(now_s)
    assert wire == [[0x90, 60, 90], [0x80, 60, 0], [0x90, 60, 70]]
    assert sender.due_s == 1.5


def test_notes_leave_early_by_the_synth_s_delay_and_stale_ones_not_at_all():
    sender, wire = sender_and_wire(delay_s=0.25)
    sender.obey(Sound("bass", Note(1, 1, 40)), 0)
    assert sender.due_s == 0.75
    sender.step(3)
    assert wire == []


def test_a_stop_by_foot_silences_at_once_and_refuses_notes_still_on_their_way():
    sender, wire = sender_and_wire()
    for i in range(10_000):
        sender.obey(Sound("piano", Note(i, 5, 60)), 0)
    sender.step(0)
    sender.midi(0.5, "feet", bytes((0xB0, 83, 127)))
    assert wire[1] == [0x83, 60, 0] and [0xB3, 64, 0] in wire
    sender.obey(Sound("piano", Note(0.6, 1, 62)), 0.5)
    assert sender.due_s == float("inf")
    sender.obey(Stop(), 0.6)
    sender.obey(Sound("piano", Note(0.7, 1, 62)), 0.6)
    assert sender.due_s == 0.7


def test_the_bank_goes_before_the_program():
    sender, wire = sender_and_wire()
    sender.obey(Mix({"bass": Part(2, 33, 90, 20, bank=8, controllers={91: 40})}), 0)
    assert wire == [[0xB1, 0, 8], [0xB1, 7, 90], [0xB1, 10, 20], [0xB1, 91, 40], [0xC1, 33]]


def test_controllers_are_pedals_and_knobs():
    sender, _ = sender_and_wire()
    for at_s, control, value in [(1, 80, 127), (2, 80, 127), (3, 80, 0), (4, 80, 70), (4.1, 80, 100), (5, 102, 127)]:
        sender.midi(at_s, "feet", bytes((0xB0, control, value)))
    assert sender.take_reports() == [*(Command(t, "good") for t in (1, 2, 4)), Command(5, "turn", "mode=1.0")]


def test_the_sender_imports_no_numpy():
    check = "import sys, sideman.perform.sender.process; print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout == "False\n"
