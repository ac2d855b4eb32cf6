"""The flashed files on a whole emulated RP2040, with the real link and planner. SIDEMAN_UF2 names MicroPython."""

from itertools import pairwise

import pytest

from sideman.music.notes import Note
from sideman.robot.commands import MoveCommand, StrokeCommand
from tests.mcu.whole_chip import needs_image, whole_chip
from tests.robot.stand import PAPER, SOLENOIDS

pytestmark = [needs_image, pytest.mark.xdist_group("chip")]
STEP, ENABLE, STOP_BUTTON = 11, 13, 28  # Of the paper rig's right arm.


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    with whole_chip(PAPER, tmp_path_factory.mktemp("chip")) as stand:
        yield stand


def test_the_solenoids_play_soft_and_loud_chords_whole_at_the_shortest_notice(tmp_path):
    with whole_chip(SOLENOIDS, tmp_path) as stand:
        assert stand.robot.edges == []
        stand.home().notice_s = SOLENOIDS.body().lead_s
        onsets_s = [stand.now_s + 0.1 + 0.13 * chord for chord in range(6)]
        forces = (1, 127) * 3
        chords = zip(onsets_s, forces, strict=True)
        stand.play([Note(at_s, 0.1, pitch, force) for at_s, force in chords for pitch in (67, 71, 74, 89)])
        assert (stand.drops, stand.missed, stand.losses) == ([], [], [])
        for pin in (0, 4, 7, 22):  # The rig file: 5 ms of push sounds after 25, and 12 ms after 15.
            rises, falls = stand.edges(pin, 1), stand.edges(pin, 0)
            assert [at_s - rise for at_s, rise in zip(onsets_s, rises, strict=True)] == pytest.approx(
                [0.025, 0.015] * 3, abs=0.0005
            )
            assert [b - a for a, b in zip(rises, falls, strict=True)] == pytest.approx([0.005, 0.012] * 3, abs=2e-6)


def test_the_sliding_arms_home_and_play_a_passage_over_the_right_bars(paper):
    paper.home().robot.edges.clear()
    assert paper.robot.steps == pytest.approx([87 * 20, 127 * 20], abs=4)  # Half of each travel, at 20 steps a mm.
    offsets, pitches = [at - goal for at, goal in zip(paper.robot.steps, (1_740, 2_540), strict=True)], []
    for place, pitch in enumerate((67, 72, 69, 74, 71, 78, 70, 77, 68, 75, 67, 73)):
        pitches.append(Note(paper.now_s + 0.3 + 0.1 * place, 0.1, pitch, 20 + 9 * place))
    paper.play(pitches)
    assert (paper.drops, paper.missed, len(paper.strikes)) == ([], [], 12)
    assert max(map(abs, paper.lateness_s())) < 0.0005
    # G4 is 10 mm from the left switch, and C#5 is 210 mm from the right one.
    assert paper.robot.steps == [10 * 20 + offsets[0], 210 * 20 + offsets[1]]


def cross_and_stop(stand, stop, after_s):
    """Stop the right slide that long after it is sent across. Returns when, and when each of its steps was."""
    if not stand.link.ready:
        stand.home()
    stand.send(MoveCommand(1, 0))
    stand.run_until(stand.now_s + 0.2)
    stand.robot.edges.clear()
    stop_s = stand.now_s + after_s
    stand.send(MoveCommand(1, 5_080), StrokeCommand(0, 0, stop_s - 0.005, 0, stop_s, 0))
    stand.run_until(stop_s)
    stop(stand)
    stand.robot.run_until(stop_s + 0.16)
    stand.now_s = stand.robot.now_s
    stand.run_until(stand.now_s + 0.02)
    return stop_s, stand.edges(STEP, 1)


@pytest.mark.parametrize(("after_s", "most_steps"), [(0.04, 1_500), (0.097, 4_800), (0.14, 5_080)])
def test_a_software_stop_turns_a_slide_down_its_ramp_and_a_coil_off_at_once(paper, after_s, most_steps):
    def stop(stand):
        stand.link.stop(stand.now_s)
        stand.connection.step(stand.now_s)

    stop_s, steps_s = cross_and_stop(paper, stop, after_s)
    assert paper.edges(3, 0) == [pytest.approx(stop_s + 0.004, abs=0.004)]  # The motor's lift had 35 ms to go.
    speeds_mm_s = [0.05 / (later - earlier) for earlier, later in pairwise(steps_s)]
    assert len(steps_s) <= most_steps and speeds_mm_s[-1] < 60
    assert max(abs(later - earlier) for earlier, later in pairwise(speeds_mm_s)) < 170  # A stair is 104 mm/s.
    assert paper.edges(ENABLE, 1) == [pytest.approx(steps_s[-1] + 0.03, abs=0.02)]


def test_the_stop_button_cuts_everything_and_its_release_starts_nothing(paper):
    stop_s, steps_s = cross_and_stop(paper, lambda stand: stand.robot.set_input(STOP_BUTTON, 1), 0.05)
    paper.robot.set_input(STOP_BUTTON, 0)
    paper.run_until(paper.now_s + 0.7)
    assert steps_s and max(at_s for at_s, _, _ in paper.robot.edges) < stop_s + 0.006
    assert paper.edges(ENABLE, 1) and not paper.link.ready
