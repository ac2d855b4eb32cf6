from pathlib import Path

import msgspec
import pytest

from sideman.errors import InputError
from sideman.files.library.rigs import load_rig, save_rig
from sideman.robot.builds import solenoid_rig, two_arm_rig
from sideman.robot.rig import Rig

SAMPLE = Path(__file__).parent.parent / "samples" / "rig-1.toml"


def edited(tmp_path, old, new):
    assert old in SAMPLE.read_text()
    path = tmp_path / "mine.toml"
    path.write_text(SAMPLE.read_text().replace(old, new, 1))
    return path


def test_the_default_is_the_papers_robot_and_the_stored_sample_still_reads():
    rig = load_rig()
    assert rig == load_rig(SAMPLE) == two_arm_rig(range(67, 79), rig.name)
    assert [(arm.striker.kind, len(arm.bars)) for arm in rig.arms] == [("motor", 5), ("solenoid", 7)]
    assert msgspec.json.decode(msgspec.json.encode(rig), type=Rig) == rig
    assert len(load_rig(Path("solenoids")).arms) == 23


def test_a_saved_rig_becomes_the_current_one_and_the_one_before_is_kept(home):
    first, second = solenoid_rig([60, 62], 'A "toy"\\ é\x7f'), solenoid_rig([72], "Another")
    save_rig(first)
    save_rig(second)
    assert (load_rig(home / "rig.1.toml"), load_rig()) == (first, second)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('["G4", "Ab4", "A4", "Bb4", "B4"]', '"g4, g#4 A4; A♯4 71"'),
        ("step_pin = 4", '"Step Pin" = "GP4"'),
        ("pins = [10]", "pins = 10"),
        ('kind = "motor"', 'KIND = " Motor"'),
        ("loud_ms = 18.0", 'loud-ms = "18"'),
        ("version = 1\n", "\ufeff# My rig\r\n"),
    ],
)
def test_other_ways_of_typing_it_read_the_same(tmp_path, old, new):
    assert load_rig(edited(tmp_path, old, new)) == load_rig(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("pins = [10]", "pins = [4]", 'GP4 is both the step of arm "left" and the solenoid of arm "right"'),
        ("pins = [10]", "pins = [25]", "does not bring out"),
        ("pins = [2, 3]", "pins = [2, 8]", "neighbouring pins"),
        ("active_low = false", "activ_low = true", 'Did you mean "active_low"'),
        ("active_low = false\n", "", "active_low"),
        ("loud_ms = 18.0", "loud_ms = 180", "<= 50"),
        ("loud_ms = 18.0", "loud_ms = nan", "loud_ms"),
        ("strikes_per_s = 11.0", "strikes_per_s = 30", "do not fit in a second"),
        ("end_mm = 164.0", "end_mm = 190", "could collide"),
        ("end_mm = 164.0", "end_mm = 150", "B4 is beyond its travel"),
        ("home_mm = -10.0\nend_mm = 164.0", "home_mm = 164\nend_mm = -10", "homes towards the other arm"),
        ("steps_per_mm = 20.0", "steps_per_mm = 80", "steps a second"),
        ("coils_together = 2", "coils_together = 7", "only 6"),
        ('"B4"]', '"C5"]', "C5 is listed twice"),
        ('"B4"]', '"H4"]', '"H4" is not a pitch'),
        (", 160.0]", "]", "5 bars and 4 positions_mm"),
        ("[[1, 55.0], [64, 45.0], [127, 40.0]]", "[]", "delays_ms"),
        ("version = 1", "version = 2", "version 2"),
    ],
)
def test_an_impossible_rig_is_refused_with_the_reason(tmp_path, old, new, reason):
    with pytest.raises(InputError, match=r"mine\.toml") as refusal:
        load_rig(edited(tmp_path, old, new))
    assert reason in str(refusal.value)
