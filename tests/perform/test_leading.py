"""What the leader can change while a tune plays."""

from itertools import pairwise

import pytest

from sideman.files.library.rigs import load_rig
from sideman.files.library.tunes import find_tune
from sideman.perform.messages import Command, RobotState
from sideman.perform.offline import perform_offline
from sideman.perform.performer.deadlines import Deadlines
from sideman.perform.performer.playback import Playback
from sideman.perform.programme.casting import arranged, cast_tune
from tests.takes import C_BLUES, events, tracks


@pytest.fixture
def lead(tmp_path):
    def play(choruses, *script, xylophone=False):
        (tmp_path / "blues.txt").write_text(C_BLUES)
        tune = arranged(find_tune(str(tmp_path / "blues.txt")), choruses=choruses.split())
        perform_offline(cast_tune(tune, load_rig(), seed=1, xylophone=xylophone), tmp_path, Playback(commands=script))
        return events(tmp_path, "bar")

    return play


def test_one_more_chorus_and_taking_it_out(lead):
    assert [bar["turn"] for bar in lead("solo head", Command(5, "more"))[::12]] == ["solo", "solo", "head", "final"]
    assert [bar["turn"] for bar in lead("solo rest rest head", Command(5, "out"))[::12]] == ["solo", "head", "final"]


def test_a_new_key_starts_with_the_next_chorus(lead):
    assert [
        bar["bar"]["changes"][0]["chord"]["symbol"] for bar in lead("solo solo", Command(5, "key", "Eb"))[:24:12]
    ] == ["C7", "Eb7"]


def test_taps_set_the_tempo_without_losing_a_beat(lead, tmp_path):
    bars = lead("rest", *(Command(3 + i * 0.4, "tap") for i in range(4)))
    assert [b["t"] - a["t"] for a, b in pairwise(bars)][-8:] == pytest.approx([1.6] * 8, abs=1e-4)
    assert bars[1]["t"] == 2
    assert max(b - a for (a, _), (b, _) in pairwise(tracks(tmp_path)["drums"][:-20])) < 1.1


def test_nothing_sounds_after_stop(lead, tmp_path):
    lead("solo", Command(7.3, "stop"), xylophone=True)
    assert max(notes[-1][0] for notes in tracks(tmp_path).values()) < 7.35


def test_the_synth_takes_the_robot_s_part_while_the_board_is_away(lead, tmp_path):
    playback = Playback()
    playback.take = lambda now_s: [RobotState(ready=False)] if now_s > 5 else []
    tune = arranged(find_tune("blues"), choruses=["solo"])
    perform_offline(cast_tune(tune, load_rig(), seed=1, xylophone=True), tmp_path, playback)
    assert max(event["t"] for event in events(tmp_path, "strike")) < 5.5 < 12 < tracks(tmp_path)["xylophone"][-1][0]


def test_thinking_stops_at_its_deadline_and_a_replay_thinks_just_as_long():
    clock = iter(range(100))
    live = Deadlines(lambda: next(clock))
    taken = [list(live.think(6.5, 20)), list(live.think(1000, 3))]
    assert taken == [[0, 1, 2, 3, 4], [0, 1, 2]]
    again = Deadlines(hurried=live.cuts)
    assert [list(again.think(0, 20)), list(again.think(0, 3))] == taken
