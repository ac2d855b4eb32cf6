import pytest

from sideman.errors import InputError
from sideman.robot.builds import solenoid_rig
from sideman.robot.calibration import sample_curve, with_delays
from sideman.robot.virtual_rig import VirtualRig
from sideman.robot.virtual_room import as_built
from sideman.robot.workbench import SimulatedClock, Workbench
from tests.robot.rooms import calibrated, with_striker, worst_error_s
from tests.robot.stand import PAPER

ONE_BAR = solenoid_rig([72], "")


@pytest.mark.parametrize(
    "delays_ms",
    [
        ((1, 60.0), (20, 25.0), (127, 14.0)),
        ((1, 40.0), (40, 39.0), (56, 24.0), (127, 23.0)),
        ((1, 20.0), (75, 30.0), (127, 20.0)),
        ((1, 150.0), (127, 90.0)),
    ],
    ids=["knee", "step", "hump", "slow"],
)
def test_strikes_land_within_3_ms_at_every_force_whatever_the_curve(delays_ms):
    truth = with_striker(ONE_BAR, 0, delays_ms=delays_ms)
    assert worst_error_s(ONE_BAR, truth) > 0.01
    assert worst_error_s(calibrated(ONE_BAR, truth), truth) < 0.003


@pytest.mark.parametrize("bar", [48, 67, 96])
def test_low_and_high_bars_are_timed_in_a_room_as_loud_as_the_softest_stroke(bar):
    rig = solenoid_rig([bar], "")
    truth = as_built(rig, bar)
    assert worst_error_s(calibrated(rig, truth, noise=0.015), truth) < 0.003


def test_forces_too_soft_to_hear_are_found_and_carry_on_the_slope():
    curve = sample_curve(lambda velocity: 0.04 - velocity / 10_000 if velocity >= 21 else None)
    assert min(curve) == 21
    assert with_delays(ONE_BAR.arms[0], curve).striker.delay_s(1) == pytest.approx(0.0399, abs=0.0001)


def test_silence_or_a_sound_during_the_wind_up_gives_no_delays():
    assert with_delays(ONE_BAR.arms[0], sample_curve(lambda velocity: None)) is None
    assert with_delays(PAPER.arms[0], {1: 0.03, 127: 0.004}) is None


def bench_and_robot():
    robot = VirtualRig(PAPER, 0.0)
    bench = Workbench(PAPER, lambda: robot, SimulatedClock())
    bench.home()
    return bench, robot


def test_after_a_reset_the_bench_gives_up_until_it_is_asked_to_home():
    bench, robot = bench_and_robot()
    bench.slide(0, PAPER.arms[0].steps_to(71))
    robot.reset(bench.clock.now_s)
    with pytest.raises(InputError, match="was reset"):
        bench.strike(0, PAPER.arms[0].steps_to(71), 50)
    bench.wait(5)
    assert not robot.board.powered
    bench.home()
    bench.strike(0, PAPER.arms[0].steps_to(71), 50)
    assert [hit.pitch for hit in robot.hits(bench.clock.now_s)] == [71]


def test_the_stop_button_ends_the_work():
    bench, robot = bench_and_robot()
    robot.press_stop(True, bench.clock.now_s)
    with pytest.raises(InputError, match="stop button"):
        bench.strike(0, PAPER.arms[0].steps_to(67), 50)
    assert (robot.board.powered, robot.hits(bench.clock.now_s + 1)) == (False, [])
