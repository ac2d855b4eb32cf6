import json
from itertools import pairwise
from random import Random

import pytest

from sideman.files.library import soloists
from sideman.files.midi import MidiTrack, write_midi
from sideman.music.notes import Note
from sideman.players.genjam.birth import new_soloist
from tests import mentors
from tests.mentors import TUNES, Mentor, lesson_by, perform


def test_new_copy_remove_and_undo(sideman):
    def own():
        return [row["name"] for row in json.loads(sideman("soloist", "list", "--json").stdout) if not row["shipped"]]

    assert sideman("soloist", "new", "Dexter", "--classic", "--seed", 4).exit_code == 0
    assert soloists.load_soloist("dexter") == new_soloist("Dexter", Random(4), classic=True)
    sideman("soloist", "copy", "dexter", "../Long Tall")
    sideman("soloist", "remove", "DEXTER")
    assert own() == ["../Long Tall"]
    assert "Dexter is back" in sideman("soloist", "undo", "dexter").stdout
    assert own() == ["Dexter", "../Long Tall"]
    assert "Dexter" in sideman("soloist", "list").stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["new", "dexter"], "already"),
        (["copy", "default", "Dexter"], "already"),
        (["new", "..."], "cannot be a name"),
        (["new", "Sonny", "--character", "bepop"], 'Did you mean "bebop"'),
        (["show", "Dextre"], 'Did you mean "dexter"'),
        (["show", "Dexter", "--picture", "x.txt"], ".png"),
        (["remove", "default"], "comes with Sideman"),
        (["undo", "Dexter"], "no training"),
        (["teach", "Dexter", "missing.mid"], "missing.mid"),
    ],
)
def test_mistakes_get_one_message(sideman, words, cause):
    sideman("soloist", "new", "Dexter", "--classic")
    result = sideman("soloist", *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_show_says_what_the_mentor_likes_and_draws_it(sideman, tmp_path):
    soloist = new_soloist("$\\Bird$", Random(1))
    soloists.train(soloist, lesson_by(Mentor(mentors.busy, Random(1)), soloist, TUNES[0], 1), 0)
    words = sideman("soloist", "show", "bird", "--picture", tmp_path / "bird.png").stdout
    assert "Generation 1" in words
    assert "busy bars" in next(line for line in words.splitlines() if "mentor likes" in line)
    assert (tmp_path / "bird.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(sideman("soloist", "show", "bird", "--json").stdout)["tunes"][0]["bars"] == 96


@pytest.mark.parametrize("options", [[], ["--classic"]])
def test_a_soloist_taught_falling_quarter_notes_plays_them(sideman, tmp_path, options):
    def falling_quarters():
        # Several solos, because a busy mood splits quarter notes.
        bars = [bar for seed in range(6) for bar in perform(soloists.load_soloist("Dexter"), TUNES[0], seed).values()]
        pairs = [pair for bar in bars for pair in pairwise(bar.notes)]
        return sum(b.pitch < a.pitch and 0.8 < b.beat - a.beat < 1.2 for a, b in pairs) / len(pairs)

    rng, scale = Random(1), [pitch for pitch in range(55, 80) if pitch % 12 in (0, 2, 4, 7, 9)]
    pitches = [pitch for _ in range(96) for pitch in sorted(rng.sample(scale, 4), reverse=True)]
    write_midi(tmp_path / "solo.mid", [MidiTrack("", 1, 0, [Note(i / 2, 0.45, p) for i, p in enumerate(pitches)])])
    sideman("soloist", "new", "Dexter", "--seed", 1, *options)
    untaught = falling_quarters()
    assert "384 notes" in sideman("soloist", "teach", "Dexter", tmp_path / "solo.mid", "--seed", 1).stdout
    assert falling_quarters() > max(3 * untaught, 0.3)
    sideman("soloist", "undo", "Dexter")
    assert falling_quarters() == untaught
