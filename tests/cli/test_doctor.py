import json

import pytest

from sideman.files.library.rigs import load_rig
from sideman.robot.builds import solenoid_rig
from sideman.robot.virtual_rig import VirtualRig
from sideman.robot.workbench import SimulatedClock, Workbench
from sideman.stage.doctor import devices, system
from tests.programs import program
from tests.saves import files


@pytest.fixture
def faults(sideman):
    program("fluidsynth")

    def examine(*words):
        result = sideman("doctor", "--json", *words)
        report = json.loads(result.stdout)
        found = {row["check"]: f"{row['detail']} {row['mend']}" for row in report["checks"] if row["status"] == "fault"}
        assert all(row["mend"] for row in report["checks"] if row["status"] != "ok")
        assert (result.exit_code, report["ok"]) == ((1, False) if found else (0, True))
        return found

    return examine


def test_with_no_hardware_there_is_no_fault_and_nothing_is_written(faults, sideman, home):
    assert faults() == {}
    assert "Ready to play" in sideman("doctor").output and not home.exists()


def test_each_damaged_file_is_named_and_left_as_it_is(faults, home):
    damaged = {
        "settings": "settings.toml",
        "rig": "rig.toml",
        "set list": "set-list.toml",
        "secret": "stage-secret.json",
        "tunes": "tunes/mine.toml",
        "soloists": "soloists/bird.json",
        "phrase sets": "phrases/licks.json",
    }
    for name in damaged.values():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("{ torn")
    before, found = files(), faults()
    assert found.keys() == damaged.keys() and all(name in found[check] for check, name in damaged.items())
    assert files() == before


def test_chosen_devices_and_tunes_that_are_missing_are_faults(faults, home, tmp_path):
    home.mkdir()
    (home / "settings.toml").write_text('inputs = ["Nord", "mic:Shure"]\nsynth = "Roland"\naudio_out = "Scarlett"')
    (home / "set-list.toml").write_text('[[number]]\ntune = "Nowhere"')
    found = faults("--board", tmp_path / "ttyACM0")
    assert found.keys() == {"MIDI in", "MIDI out", "sound card", "microphone", "board", "set list"}
    assert "Nord" in found["MIDI in"] and "Nowhere" in found["set list"]


def test_a_weak_supply_a_missing_drive_and_a_dead_service_are_faults(faults, home, tmp_path, monkeypatch):
    (sensor := tmp_path / "hwmon1").mkdir()
    (sensor / "name").write_text("rpi_volt\n")
    (sensor / "in0_lcrit_alarm").write_text("1\n")
    (tmp_path / "fstab").write_text(f"# drives\nUUID=1 {home} ext4 nofail 0 2\n")
    for name, path in {
        "SENSORS": tmp_path,
        "FSTAB": tmp_path / "fstab",
        "BOOTED": tmp_path,
        "UNIT": sensor / "name",
        "GUESTS_UNIT": sensor / "name",
    }.items():
        monkeypatch.setattr(system, name, path)
    monkeypatch.setattr(system, "_systemctl", lambda *_: "failed")
    assert faults().keys() == {"power", "storage", "service", "hotspot"}


@pytest.mark.parametrize(
    ("own_rig", "button", "said"), [(True, False, "MicroPython"), (False, False, "another rig"), (True, True, "button")]
)
def test_the_board_is_questioned_and_no_arm_moves(own_rig, button, said, monkeypatch):
    monkeypatch.setattr(devices, "OLDEST_MICROPYTHON", (0,))
    rig, clock = load_rig(), SimulatedClock()
    virtual = VirtualRig(rig if own_rig else solenoid_rig([60], "toy"), 0.0)
    virtual.board.button_down = button
    parked = virtual.positions_mm(0.0)
    finding = devices.judge_board(Workbench(rig, lambda: virtual, clock), "port")
    assert said in finding.detail and (finding.status == "ok") == (own_rig and not button)
    assert virtual.positions_mm(clock.now_s + 5) == parked
