from random import Random

import pytest
from msgspec.structs import replace

from sideman.music.notes import Note
from sideman.robot.connection import Connection
from sideman.robot.link import Link
from sideman.robot.outbox import frame
from sideman.robot.reports import FAULTS, ArmStatus, Lost
from sideman.robot.virtual_rig import VirtualRig
from sideman_shared import protocol
from sideman_shared.protocol import TICKS_MASK
from tests.robot.fuzz import broken_limits
from tests.robot.stand import PAPER, SOLENOIDS, Stand, audit


def tune(start_s, count, seed=1):
    random = Random(seed)
    return [Note(start_s + 0.15 * place, 0.1, random.randint(67, 78), random.randint(1, 127)) for place in range(count)]


def test_strikes_keep_time_through_drift_jitter_collections_and_the_wrap():
    stand = Stand(cable={"seed": 1, "collections_per_s": 5}, drift_ppm=100, start_ticks=TICKS_MASK - 20_000_000)
    found = audit(stand.play(tune(0.5, 300)))
    assert (found.unreported, found.uncalled_for, stand.missed) == (0, 0, [])
    assert len(found.errors_s) > 250 and max(found.errors_s) < 0.00025


def test_on_a_bad_cable_nothing_strikes_twice_and_every_missing_note_is_reported():
    stand = Stand(cable={"seed": 2, "spoil": 0.15}, asks_again=True).play(tune(0.5, 400))
    found = audit(stand)
    assert (found.unreported, found.uncalled_for, broken_limits(PAPER, stand.board)) == (0, 0, [])
    assert stand.missed and len(stand.hits) > 200


def unplug(stand):
    stand.cable.plugged = False
    stand.run_until(stand.now_s + 1)
    stand.robot.reset(stand.now_s)
    stand.cable.plugged = True


def stall(stand):
    stand.now_s += 0.4


@pytest.mark.parametrize(
    ("mishap", "why"),
    [
        (unplug, "the board is unplugged"),
        (stall, FAULTS[protocol.SILENCE]),
        (lambda stand: stand.robot.reset(stand.now_s), "the board was reset"),
        (lambda stand: stand.robot.write(b"\x03", stand.now_s), FAULTS[protocol.INTERRUPTED]),
        (lambda stand: stand.robot.stall(60, stand.now_s), "the board stopped answering"),
    ],
)
def test_after_a_mishap_nothing_moves_until_it_is_asked_to(mishap, why):
    stand = Stand(cable={"seed": 3})
    stand.notes += tune(0.5, 30)
    stand.run_until(2.0)
    mishap(stand)
    stand.run_until(stand.now_s + 1.1)
    where, struck = stand.robot.positions_mm(stand.now_s), len(stand.hits)
    stand.run_until(10.0)
    assert (stand.robot.positions_mm(10.0), len(stand.hits), stand.board.powered) == (where, struck, False)
    assert stand.link.trouble == ("" if mishap is unplug else why)
    stand.link.home(10.0)
    stand.run_until(14.0)
    found = audit(stand.play(tune(14.5, 5)))
    assert (stand.losses[0], found.unreported, found.uncalled_for, stand.link.trouble) == (why, 0, 0, "")
    assert stand.hits[-1].onset_s == pytest.approx(14.5 + 4 * 0.15, abs=0.021)


def test_a_request_made_with_no_board_does_not_wait_for_one():
    stand = Stand(cable={"seed": 3}, arm=False)
    stand.cable.plugged = False
    stand.run_until(1.0)
    stand.link.home(1.0)
    stand.run_until(1.5)
    stand.cable.plugged = True
    stand.run_until(6.0)
    assert stand.link.identity and not stand.board.watchdog_running


def test_a_board_that_a_killed_program_left_armed_is_stopped_by_the_next():
    stand = Stand()
    connection = Connection(Link(PAPER), lambda: stand.robot)
    for tick in range(100):
        connection.step(tick / 1000)
    assert not stand.board.powered


def test_a_board_at_the_prompt_is_restarted():
    stand = Stand(arm=False)
    stand.robot.write(b"\x03", 0.0)
    stand.link.home(0.0)
    stand.run_until(4.0)
    assert stand.link.ready


def test_after_stop_it_stays_off_until_asked():
    stand = Stand(cable={"seed": 4, "spoil": 0.02})
    stand.link.stop(0.0)
    stand.run_until(0.05)
    assert not stand.board.powered
    stand.run_until(5.0)
    assert not stand.board.powered and not stand.link.ready
    stand.link.home(5.0)
    stand.run_until(9.0)
    assert stand.link.ready


def test_closing_disarms_at_once():
    stand = Stand()
    stand.connection.close(0.0)
    stand.robot.hits(0.006)
    assert not stand.board.powered


def test_letting_go_of_the_stop_button_does_not_restart_the_arms():
    stand = Stand()
    stand.robot.press_stop(True, 0.0)
    stand.robot.press_stop(False, 0.02)
    stand.run_until(5.0)
    assert (stand.losses, stand.board.powered) == ([FAULTS[protocol.BUTTON]], False)


@pytest.mark.parametrize("asked", [False, True])
def test_a_button_that_is_down_at_the_start_is_named_and_its_release_starts_nothing(asked):
    stand = Stand(arm=False)
    stand.robot.press_stop(True, 0.0)
    if asked:
        stand.link.home(0.0)
    stand.run_until(0.2)
    assert stand.link.trouble == FAULTS[protocol.BUTTON]
    stand.robot.press_stop(False, 0.2)
    stand.run_until(7.0)
    assert not stand.board.watchdog_running and bool(stand.link.trouble) == asked


def test_a_board_that_holds_another_rig_is_not_armed():
    arm = SOLENOIDS.arms[0]
    inverted = replace(
        SOLENOIDS, arms=(replace(arm, striker=replace(arm.striker, active_low=True)), *SOLENOIDS.arms[1:])
    )
    robot, link = VirtualRig(inverted, 0.0), Link(SOLENOIDS)
    connection = Connection(link, lambda: robot)
    link.home(0.0)
    for tick in range(100):
        connection.step(tick / 100)
    assert [report.why for report in link.reports()] == [FAULTS[protocol.WRONG_RIG]]
    assert not robot.board.watchdog_running and not link.identity.same_rig


def test_another_protocol_version_is_named():
    link = Link(PAPER)
    link.connected(0.0)
    link.receive(bytes(frame(protocol.IDENTITY, 1, 1, 0, 0, 0)), 0.0)
    assert link.reports() == [Lost(0.0, "the board speaks protocol 1, not 2. Run: sideman board flash")]
    assert link.tick(1.0) == frame(protocol.HELLO)


def test_status_shows_heat_switches_drift_and_the_last_fault():
    stand = Stand(drift_ppm=-80)
    stand.robot.stall(60, 0.0)
    stand.run_until(2.0)
    stand.link.home(2.0)
    stand.run_until(5.0)
    stand.notes += [Note(5.5 + place / 10, 0.1, 67, 127) for place in range(150)]
    stand.run_until(20.4)
    stand.link.ask_status(20.4)
    stand.run_until(20.45)
    status = stand.link.status
    # 150 strokes of 48.2 ms, less 40% of 15 s, is 1.23 s of the 3 s allowed.
    assert status.arms == (ArmStatus("left", pytest.approx(41, abs=1), False), ArmStatus("right", 0, False))
    assert (status.state, status.late, status.refused, status.last_fault) == ("ready", 0, 0, FAULTS[protocol.WATCHDOG])
    assert status.drift_ppm == pytest.approx(-80, abs=2)
