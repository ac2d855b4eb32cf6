from math import inf

import numpy as np
import pytest

from sideman import InputError, Phrase, load_phrases
from sideman.players.haile.controls import CONTROLS, PRESETS, checked, value_at
from sideman.players.haile.improviser import KEPT_PHRASES, Improviser
from sideman.players.haile.placing import NotePlacer
from sideman.players.haile.player import Haile
from sideman.players.thinking import unhurried
from tests.players.haile.jamming import Jam, line
from tests.players.haile.likeness import unlikeness

STARTER = load_phrases(None)
LICK = [60, 62, 64, 67, 65, 62]


def quick(deadline_s, steps):
    return range(1)


def calls(pitches, step_s, every_s, from_s=0.5, until_s=50):
    return [note for at_s in np.arange(from_s, until_s, every_s) for note in line(pitches, float(at_s), step_s)]


@pytest.mark.parametrize(
    ("playing", "departure"),
    [
        (calls(LICK, 0.3, 5), "canon"),
        (calls(LICK * 2, 0.2, 3.5), "independent"),
        (line(LICK * 30, step_s=0.15), "interrupt"),
        (line([pitch + 18 for pitch in LICK * 30], step_s=0.15), "ignore"),
    ],
)
def test_auto_leaves_answering_in_a_way_that_suits_the_playing(playing, departure):
    jam = Jam(Haile(STARTER, 1, think=quick)).play(horn=playing).end()
    assert jam.decided("mode")[:2] == ["answer", departure]
    assert all(details["why"] for _, _, details in jam.decisions)


def test_auto_moves_the_ga_but_leaves_the_operators_settings():
    jam = Jam(Haile(STARTER, 1, think=quick))
    jam.haile.set("mutation share", "30%", 0)
    alone = jam.wait(10).haile.settings()
    assert (alone["mode"], alone["mode-now"], alone["preset-now"], alone["generations"]) == (
        "auto",
        "solo",
        "loose",
        "6",
    )
    joined = jam.play(horn=line(LICK, 10)).haile.settings()
    assert (joined["mode-now"], joined["preset-now"], joined["mutation-share"]) == ("answer", "close", "0.3")


def test_the_human_has_time_to_reply_before_a_solo():
    jam = Jam(Haile(STARTER, 1)).play(horn=line(LICK * 5)).wait(40)
    assert jam.plays[1][1][0].onset_s > jam.plays[0][1][-1].end_s + 6


def test_it_follows_whoever_is_playing():
    jam = Jam(Haile(STARTER, 1, mode="answer")).play(horn=line(LICK) + line(LICK, 16), piano=line(LICK, 8)).end()
    assert jam.decided("input") == ["horn", "piano", "horn"]
    assert len(jam.plays) == 3


def test_comping_does_not_cut_an_answer_short():
    jam = Jam(Haile(STARTER, 1, mode="answer"))
    jam.play(horn=line(LICK * 3), piano=line([48, 50], 4.0, 2.0)).wait(8.1)
    assert jam.notes == list(jam.plays[0][1])


@pytest.mark.parametrize("choice", ["PIA", "2"])
def test_the_operator_can_choose_the_input(choice):
    jam = Jam(Haile(STARTER, 1, mode="repeat", sources=["horn", "piano"]))
    jam.haile.set("input", choice, 0)
    assert {note.pitch for note in jam.play(horn=line([70] * 3), piano=line([50] * 3)).notes} == {50}
    with pytest.raises(InputError, match="horn, piano"):
        jam.haile.set("input", "tuba", 0)


def test_a_change_of_mode_stops_what_was_planned():
    jam = Jam(Haile(STARTER, 1, mode="canon")).play(horn=line(LICK))
    jam.do(jam.haile.set("mode", "Ignore", jam.now_s))
    assert (jam.notes, jam.decided("mode"), jam.haile.due_s) == ([], ["canon", "ignore"], inf)


def test_a_preset_replaces_earlier_settings():
    haile = Haile(STARTER, 1)
    haile.set("generations", "7", 0)
    haile.set("preset", "Far fetched", 0)
    assert PRESETS["far-fetched"].items() <= haile.settings().items()


def test_presets_run_from_imitation_to_far_fetched():
    def apart(preset):
        jams = [Jam(Haile(STARTER[20:], 1, mode="answer", preset=preset)) for _ in range(14)]
        answers = [jam.play(horn=call.to_notes()).end().plays[-1][1] for jam, call in zip(jams, STARTER, strict=False)]
        return np.mean(list(map(unlikeness, map(Phrase.from_played, answers), STARTER)))

    assert apart("mirror") < apart("conversation") < apart("far-fetched")


def test_the_store_of_evolved_phrases_is_bounded():
    ideas = Improviser(STARTER, np.random.default_rng(1), NotePlacer(None, None), unhurried)
    settings = Haile(STARTER, 1).settings() | {"generations": "0"}
    answers = [ideas.answer(call, settings, 0, 1) for call in STARTER * 2]
    assert list(ideas.kept) == answers[-KEPT_PHRASES:]


@pytest.mark.parametrize("position", [0, 0.4, 1])
def test_it_answers_with_every_knob_of_the_ga_anywhere(position):
    jam = Jam(Haile(STARTER, 1, mode="answer"))
    for name in CONTROLS.keys() - {"mode", "input", "cue", "preset"}:
        value = value_at(name, position)
        assert checked(name, value) == (name, value)
        jam.haile.set(name, value, 0)
    assert jam.play(horn=line(LICK)).end().notes


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("generation", "5", 'Did you mean "generations"'),
        ("generations", "2.5", "whole number from 0 to 200"),
        ("likeness", "nan", "from 0 to 1"),
        ("mode", "cannon", 'Did you mean "canon"'),
        ("cue", "C3 E3", "three notes"),
        ("cue", "C3 E3 H3", "not a pitch"),
    ],
)
def test_a_bad_setting_is_explained(name, value, message):
    with pytest.raises(InputError, match=message):
        checked(name, value)
