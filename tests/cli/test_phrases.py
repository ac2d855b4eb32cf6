import json
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path

import pytest

from sideman import Key, Phrase, load_phrases
from sideman.files.library.phrase_sets import add_phrases
from sideman.files.midi import MidiTrack, write_midi
from sideman.listen.ears import as_messages
from tests.players.haile.jamming import line

PLAYING = line([60, 62, 64]) + line([70], 4) + line([67, 65, 64, 62], 8)
PHRASES = [(60, 62, 64), (67, 65, 64, 62)]


@pytest.fixture
def solo(tmp_path):
    write_midi(tmp_path / "solo.mid", [MidiTrack("Sax", 1, 66, PLAYING), MidiTrack("Kit", 10, 0, line([80] * 40))])
    return tmp_path / "solo.mid"


def pitches(name):
    return [phrase.pitches for phrase in load_phrases(name)]


def test_the_starter_phrases_are_varied_and_labelled(sideman):
    rows = json.loads(sideman("phrases", "list", "starter", "--json").stdout)
    assert len({row["notes"] for row in rows}) >= 40
    assert len({len(row["pitches"]) for row in rows}) >= 20
    assert all(row["origin"].startswith(("Public-domain excerpt", "Model-written lick")) for row in rows)


def test_import_cuts_at_the_pauses_and_adds_nothing_twice(sideman, solo):
    assert "Added 2 phrases" in sideman("phrases", "import", "My Licks", solo).stdout
    assert "2 were there already" in sideman("phrases", "import", "my licks", solo, "--track", "sax").stdout
    assert pitches("my-licks") == PHRASES
    assert "my-licks: 2 phrases" in sideman("phrases", "list").stdout


@pytest.mark.parametrize("inside", ["", "performance.mid"])
def test_import_takes_the_human_out_of_a_recording_and_the_robot_can_use_it(sideman, solo, tmp_path, inside):
    write_midi(solo, [MidiTrack("Sax", 1, 66, PLAYING)])
    sideman("jam", "--offline", "--mode", "answer", "--input", solo, "--out", tmp_path / "night")
    sideman("phrases", "import", "mine", tmp_path / "night" / inside)
    assert pitches("mine") == PHRASES
    assert sideman("jam", "--offline", "--input", solo, "--phrases", "mine").exit_code == 0


def test_record_keeps_the_phrase_that_ctrl_c_cut_short(sideman, monkeypatch):
    def played():
        yield from as_messages(PLAYING)[:-1]
        signal.raise_signal(signal.SIGINT)
        yield from repeat((as_messages(PLAYING)[-1][0], None))

    monkeypatch.setattr("sideman.devices.midi_ports.listen_to", contextmanager(lambda _: (yield "Piano", played())))
    assert sideman("phrases", "record", "mine").exit_code == 0
    assert pitches("mine") == PHRASES


@pytest.mark.parametrize("limit", [("--count", 1), ("--seconds", 3)])
def test_record_stops_at_its_limit(sideman, solo, limit):
    sideman("phrases", "record", "mine", "--input", solo, *limit)
    assert pitches("mine") == PHRASES[:1]


def test_every_removed_set_can_be_brought_back(sideman):
    for pitch in 60, 61:
        add_phrases("mine", [Phrase.from_notes([pitch], [1])])
        sideman("phrases", "remove", "mine")
    assert "mine: removed" in sideman("phrases", "list").stdout
    for _ in range(2):
        sideman("phrases", "restore", "mine")
    assert pitches("mine") == [(60,), (61,)]


def test_writers_at_the_same_time_lose_nothing():
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda pitch: add_phrases("mine", [Phrase.from_notes([pitch], [1])]), range(8)))
    assert sorted(pitches("mine")) == [(pitch,) for pitch in range(8)]


def test_a_stored_set_of_version_one_is_read(home):
    (home / "phrases").mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "samples" / "phrase-set-1.json", home / "phrases" / "old.json")
    assert load_phrases("old") == [Phrase((67, 69, 72), (0.2, 0.2, 0.6), (70, 80, 90), Key(0), "Sample", "Imported")]


def test_a_damaged_set_is_reported_and_never_overwritten(sideman, solo, home):
    (home / "phrases").mkdir(parents=True)
    (home / "phrases" / "torn.json").write_text('{"phrases": [')
    assert sideman("phrases", "import", "torn", solo).exit_code == 2
    assert (home / "phrases" / "torn.json").read_text() == '{"phrases": ['
    assert "torn.json" in sideman("phrases", "list").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("list", "strater"), 'Did you mean "starter"'),
        (("remove", "starter"), "cannot be changed"),
        (("restore", "mine"), "was removed"),
        (("import", "mine", __file__), "not a MIDI file"),
        (("import", "mine", Path(__file__).parent), "not a recording"),
    ],
)
def test_mistakes_get_one_message(sideman, words, message):
    result = sideman("phrases", *words)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr
