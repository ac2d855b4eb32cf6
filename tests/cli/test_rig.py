import pytest

from sideman.files.library.rigs import load_rig
from sideman.music.notes import Note
from tests.robot.stand import Stand


@pytest.mark.parametrize("build", ["solenoids", "arms"])
def test_a_toy_with_eight_white_bars_plays_and_a_missing_pitch_fits_the_harmony(sideman, build):
    assert sideman("rig", "new", "--bars", "c5 - C6", "--white", "--build", build).exit_code == 0
    rig = load_rig()
    assert rig.bars == (72, 74, 76, 77, 79, 81, 83, 84)
    b_flat = rig.body().fold(70, scale=(5, 7, 9, 10, 0, 2))
    assert [hit.pitch for hit in Stand(rig).play([Note(1, 0.1, b_flat)]).hits] == [81]


def test_a_rig_that_is_there_is_not_written_over_unasked(sideman):
    sideman("rig", "use", "paper")
    assert sideman("rig", "new", "--bars", "C4 E4").exit_code == 2
    assert "G4 Ab4" in sideman("rig", "show").output
    sideman("rig", "new", "--bars", "C4,E4", "--replace")
    assert load_rig().bars == (60, 64)


@pytest.mark.parametrize(
    ("options", "reason"),
    [(["C3-C7"], "23 solenoids"), (["X9"], "not a pitch"), ([" "], "no bar"), (["C4-C5", "--coils", 9], "only 8")],
)
def test_impossible_bars_are_refused(sideman, home, options, reason):
    result = sideman("rig", "new", "--bars", *options)
    assert (result.exit_code, reason in result.stderr, home.exists()) == (2, True, False)
