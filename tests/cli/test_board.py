import json
import os
import select
import subprocess
from contextlib import contextmanager
from itertools import takewhile

import pytest
from msgspec.structs import replace

from sideman.cli.technician import synth_timing
from sideman.files.library.rigs import load_rig, save_rig
from sideman.files.library.settings import load_settings
from sideman.files.midi import MidiTrack, read_midi, write_midi
from sideman.music.notes import Note
from sideman.robot.calibration import with_arm
from sideman.robot.mechanics import SimulatedArm
from sideman.robot.virtual_room import as_built
from tests.jack import SIDEMAN, running
from tests.robot.rooms import worst_error_s
from tests.robot.stand import PAPER


@contextmanager
def terminal(*words):
    """Gives a call that waits for some text and then types."""
    ours, theirs = os.openpty()
    with running([*SIDEMAN, *words], stdin=theirs, stdout=theirs, stderr=subprocess.STDOUT) as process:
        seen = bytearray()

        def after(text, keys=""):
            while text.encode() not in seen:
                assert select.select([ours], [], [], 30)[0], seen.decode()
                seen.extend(os.read(ours, 4096))
            del seen[: seen.index(text.encode()) + len(text)]
            os.write(ours, keys.encode())

        yield after, process
    os.close(ours)
    os.close(theirs)


def test_with_no_board_status_is_the_virtual_rigs_and_says_so(sideman):
    result = sideman("board", "status", "--json")
    status = json.loads(result.stdout)
    assert "virtual rig" in result.stderr
    assert (status["virtual"], status["state"], status["late"], status["last_fault"]) == (True, "disarmed", 0, "")
    assert [arm["name"] for arm in status["arms"]] == ["left", "right"]


def test_flash_never_takes_the_virtual_rig_for_a_missing_board(sideman):
    assert sideman("board", "flash", "--rig", "paper").exit_code == 2
    assert sideman("board", "flash", "--board", "virtual").exit_code == 0


@pytest.mark.parametrize(("rig", "switches", "bars"), [("paper", 3, 12), ("solenoids", 1, 23)])
def test_the_walk_tries_every_switch_and_bar(sideman, rig, switches, bars):
    result = sideman("board", "test", "--offline", "--rig", rig)
    assert (result.exit_code, result.output.count("It works"), result.output.count("mallet hit")) == (0, switches, bars)


def test_the_walk_first_crosses_slowly_and_only_then_at_full_speed(sideman, monkeypatch):
    moves, move = [], SimulatedArm.move

    def noting(arm, now_s, start_s, duration_s, steps):
        if arm.arm.name == "right":
            moves.append((start_s, steps / 20))
        move(arm, now_s, start_s, duration_s, steps)

    monkeypatch.setattr(SimulatedArm, "move", noting)
    assert sideman("board", "test", "--offline", "--rig", "paper").exit_code == 0
    hops = list(takewhile(lambda move: abs(move[1]) <= 2, moves))[-127:]
    assert sum(mm for _, mm in hops) == 254 and hops[-1][0] - hops[0][0] > 5


def test_at_a_terminal_the_walk_asks_and_lists_what_failed(sideman):
    sideman("rig", "new", "--bars", "C5 D5")
    with terminal("board", "test") as (after, process):
        after("Hands clear", "\n")
        after("r: again", "r")
        after("hit C5")
        after("r: again", "\n")
        after("r: again", "n")
        after("Bar D5: Check its driver")
        assert process.wait(30) == 1


def test_jogging_moves_a_bar_and_offers_the_next_one_moved_as_much(sideman, home):
    sideman("rig", "new", "--bars", "C5 D5 E5 F5", "--build", "arms")
    with terminal("board", "calibrate", "--only", "positions", "--arm", "left") as (after, process):
        after("0.0 mm", "a")
        after("-5.0 mm", "d")
        after("-4.5 mm", "\n")
        after("35.5 mm", "ff")
        after("44.0 mm  the end of the travel", "\n")
        assert process.wait(30) == 0
    assert load_rig(home / "virtual-rig.toml").arms[0].positions_mm == (-4.5, 44.0)


def test_no_slide_homes_between_the_steps_until_hands_are_clear(sideman, home):
    sideman("rig", "new", "--bars", "C5 D5 E5 F5", "--build", "arms")
    with terminal("board", "calibrate", "--arm", "left") as (after, process):
        after("0.0 mm", "a")
        after("-5.0 mm", "\n")
        after("35.0 mm", "\n")
        after("Hands clear", "q")
        assert process.wait(30) == 1
    assert load_rig(home / "virtual-rig.toml").arms[0].positions_mm == (-5.0, 35.0)


def test_calibrating_the_virtual_rig_finds_its_delays_and_leaves_the_real_ones_alone(sideman, home, tmp_path):
    real = save_rig(PAPER).read_bytes()
    truth = as_built(PAPER, 77)
    result = sideman("board", "calibrate", "--built", save_rig(truth, tmp_path / "built.toml"))
    assert result.exit_code == 0, result.output
    assert worst_error_s(load_rig(home / "virtual-rig.toml"), truth) < 0.003
    assert ((home / "rig.toml").read_bytes(), load_settings().synth_delay_ms) == (real, 0)


@pytest.mark.parametrize("exists", [True, False])
def test_simulated_delays_cannot_be_sent_to_the_rig_in_use(sideman, home, exists):
    if exists:
        save_rig(PAPER)
    result = sideman("board", "calibrate", "--offline", "--out", home / "rig.toml")
    assert (result.exit_code, (home / "rig.toml").exists()) == (2, exists)


def test_swapped_bars_a_wrong_octave_and_a_missed_bar_are_named(sideman, tmp_path):
    left = replace(PAPER.arms[0], bars=(68, 67, 81, 70, 71), positions_mm=(0.0, 40.0, 80.0, 140.0, 160.0))
    built = save_rig(with_arm(PAPER, 0, left), tmp_path / "built.toml")
    result = sideman("board", "calibrate", "--offline", "--arm", "left", "--only", "delays", "--built", built)
    problems = [line.split(".")[0].strip() for line in result.output.split("To mend:\n")[1].splitlines()]
    assert problems == ["G4 sounds as Ab4", "Ab4 sounds as G4", "A4 sounds as A5", "Bb4 was not heard"]
    assert result.exit_code == 1


def test_a_simulated_synth_is_timed_by_ear(sideman, monkeypatch):
    monkeypatch.setattr(synth_timing, "VIRTUAL_DELAYS_S", (0.033, 0.033))
    said = sideman("board", "calibrate", "--offline", "--only", "synth").output
    assert float(said.split("takes ")[1].split()[0]) == pytest.approx(33.4, abs=0.3)  # With 15 cm of air.


@pytest.fixture
def song(tmp_path):
    tune = [Note(30 + beat / 2, 0.4, pitch) for beat, pitch in enumerate((60, 64, 67, 95))]
    tracks = [
        MidiTrack("Melody", 1, 0, tune),
        MidiTrack("Bass", 2, 32, [Note(30, 2, 36)]),
        MidiTrack("Drums", 10, 0, [Note(30.25, 0.1, 38)]),
    ]
    write_midi(tmp_path / "song.mid", tracks)
    return tmp_path / "song.mid"


@pytest.mark.parametrize(
    ("options", "pitches", "last_s"),
    [
        ([], [72, 76, 67, 71], 1.5),
        (["--track", "melody", "--transpose", 1, "--speed", 0.5], [73, 77, 68, 72], 3.0),
        (["--track", 3], [74], 0.0),
    ],
)
def test_a_midi_file_is_folded_onto_the_bars_from_its_first_note(sideman, song, tmp_path, options, pitches, last_s):
    result = sideman("board", "play", song, "--offline", "--out", tmp_path / "take", *options)
    hits = read_midi(tmp_path / "take/performance.mid").notes
    assert f"Struck {len(pitches)} of {len(pitches)} notes" in result.output
    assert [hit.pitch for hit in hits] == pitches
    assert hits[-1].onset_s == pytest.approx(last_s, abs=0.003)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["play", "SONG", "--offline", "--track", "flute"], "1 'Melody'"),
        (["play", "SONG", "--offline", "--speed", "nan"], "must be a number"),
        (["test", "--arm", "lefft"], 'Did you mean "left"'),
        (["status", "--board", "/no/such/port"], "no such port"),
        (["status", "--board", "/no/such/port", "--offline"], "touches no device"),
        (["calibrate", "--offline", "--built", "solenoids"], "other arms"),
    ],
)
def test_mistakes_are_named(sideman, song, words, reason):
    result = sideman("board", *(song if word == "SONG" else word for word in words))
    assert (result.exit_code, reason in result.stderr) == (2, True), result.output
