from contextlib import suppress
from itertools import count, pairwise

import pytest
from msgspec.structs import replace

from sideman.robot.builds import solenoid_rig, two_arm_rig
from sideman.robot.stored_arm import arm_limits
from sideman_shared import protocol
from tests.mcu.pico import NOW, assemble, edges, pico
from tests.robot.stand import PAPER, SOLENOIDS

OFF, DOWN, UP = 0b00, 0b01, 0b10


@pytest.mark.parametrize("pulse_us", [500, 5_001, 12_000, 50_000])
def test_a_solenoid_pulse_is_exact_and_ends_with_the_processor_stopped(pulse_us):
    with pico(SOLENOIDS) as it:
        it.board.stroke(3, 22, NOW + 7_000, 0, pulse_us, 0)
        assert it.started[0].pin == 22
        assert edges(it.started[0])[0] == [(7_001, 1), (7_001 + pulse_us, 0)]


def test_an_active_low_coil_rests_high_from_boot():
    with pico(solenoid_rig([60], "", active_low=True)) as it:
        assert (it.machine.levels[0], it.machine.owners[0]) == (1, "cpu")
        it.board.stroke(0, 0, NOW + 100, 0, 5_000, 0)
        assert edges(it.started[0])[0] == [(101, 0), (5_101, 1)]


def test_the_motor_winds_up_strikes_and_returns_with_the_bridge_off_between():
    with pico(PAPER) as it:
        it.board.stroke(0, 0, NOW + 999, 20_000, 18_000, 10_000)
        times_us, levels = zip(*edges(it.started[0])[0], strict=True)
    assert levels == (UP, OFF, DOWN, OFF, UP, OFF)
    assert times_us == (1_000, 21_000, 21_100, 39_100, 39_200, 49_200)


def test_a_cue_only_lifts_and_swapped_pins_swap_the_direction():
    left, right = PAPER.arms
    with pico(replace(PAPER, arms=(replace(left, striker=replace(left.striker, pins=(3, 2))), right))) as it:
        it.board.stroke(0, 0, NOW + 999, 40_000, 0, 0)
        assert (it.started[0].pin, edges(it.started[0])[0]) == (2, [(1_000, 0b01), (41_000, 0)])


def test_a_stroke_whose_start_has_passed_is_not_started():
    with pico(PAPER) as it:
        assert not it.board.stroke(0, 1, NOW - 1, 0, 5_000, 0)
        assert it.started == []


def test_a_voice_that_goes_to_another_arm_leaves_no_coil_on():
    with pico(SOLENOIDS) as it:
        it.board.stroke(0, 5, NOW + 100, 0, 12_000, 0)
        it.machine.levels[5] = 1  # It started late, and is still in its pulse.
        it.board.stroke(0, 6, NOW + 12_000, 0, 12_000, 0)
        assert (it.machine.owners[5], it.machine.levels[5]) == ("cpu", 0)
        it.board.stroke(1, 6, NOW + 90_000, 0, 12_000, 0)
        it.board.stroke(0, 7, NOW + 90_000, 0, 12_000, 0)
        assert it.machine.owners[6] == "pio"  # Another voice has that one by now.


@pytest.mark.parametrize("steps", [1, 2, 3, 40, -801, 4_200])
def test_a_move_makes_exactly_its_steps_in_the_time_that_the_planner_allows(steps):
    with pico(PAPER) as it:
        it.board.move(1, NOW + 2_000, steps)
        changes, end_us = edges(it.started[0])
        assert it.machine.levels[12] == (steps > 0)
    rises, falls = [at for at, _ in changes[0::2]], [at for at, _ in changes[1::2]]
    assert len(rises) == len(falls) == abs(steps)
    assert all(fall - rise == pytest.approx(2.6) for rise, fall in zip(rises, falls, strict=True))
    assert end_us - 2_000 == pytest.approx(arm_limits(PAPER.arms)[1].ramp.duration_us(abs(steps)), abs=1.5)
    assert all(later - earlier >= 19.99 for earlier, later in pairwise(rises))  # 2.5 m/s at 20 steps a millimetre.
    assert all(made <= 600_000 * ((at - 2_000) / 1e6) ** 2 / 2 + 1 for made, at in enumerate(rises))  # 30 m/s².


def test_voices_keep_off_the_slides_machines_and_all_programs_fit_a_block():
    with pico(replace(two_arm_rig(range(60, 72), ""), coils_together=6)) as it:
        for voice in range(6):
            it.board.stroke(voice, 1, NOW + 100, 0, 5_000, 0)
        it.board.move(0, NOW, 1)
        it.board.move(1, NOW, 1)
        assert [machine.number for machine in it.started] == [1, 2, 3, 5, 6, 7, 0, 4]
        stroke, step = (len(assemble(it.started[place].program).assembled) for place in (0, -1))
    assert 4 * stroke + step <= 32


@pytest.mark.parametrize(
    ("error", "fault"), [(KeyboardInterrupt, protocol.INTERRUPTED), (MemoryError, protocol.CRASHED)]
)
def test_any_way_out_in_mid_stroke_takes_the_pins_back_and_resets(error, fault, monkeypatch, tmp_path):
    def serve(board, firmware):
        board.power(True)
        board.stroke(0, 0, NOW + 10, 20_000, 18_000, 10_000)
        board.move(1, NOW, 500)
        monkeypatch.setattr("sideman_mcu.pico.drivers.ticks_us", count(NOW, 1_000).__next__)
        raise error

    with pico(PAPER) as it:
        monkeypatch.setattr(it.run, "serve", serve)
        monkeypatch.setattr(it.run, "Pico", lambda rig: it.board)
        monkeypatch.chdir(tmp_path)
        assert it.machine.events["watchdog_ms"] == 0
        with suppress(MemoryError):
            it.run.run()
        assert [(it.machine.owners[pin], it.machine.levels[pin]) for pin in (2, 3, 10, 11)] == [("cpu", 0)] * 4
        assert it.machine.levels[6] == it.machine.levels[13] == 1  # The slides' drivers are enabled by a low.
        assert not any(machine.running for machine in it.rp2.machines.values())
        assert (it.machine.events["resets"], it.machine.mem32[0x4005800C]) == (1, fault)
