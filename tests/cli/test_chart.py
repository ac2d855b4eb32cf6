import json
import subprocess
import sys

from tests.files.test_ireal import link, record

BLUE_ROOM = "title: Blue Room\ntempo: 160\nmeter: 4/4\n| F7 | Bb7 | F7 | Cm7 / / F7 |\n| Bb7 | % | F7 | Am7b5 D7b9 |\n"


def saved(tmp_path, text):
    (tmp_path / "blue-room.txt").write_text(text)
    return tmp_path / "blue-room.txt"


def test_json_gives_each_chord_its_beat_root_and_scale(sideman, tmp_path):
    chart = json.loads(sideman("chart", saved(tmp_path, BLUE_ROOM), "--json").stdout)
    assert (chart["title"], chart["meter"], chart["tempo"], len(chart["bars"])) == ("Blue Room", [4, 4], 160, 8)
    assert chart["bars"][3][1].items() >= {"beat": 3, "symbol": "F7", "root": 5, "scale": [5, 7, 9, 0, 2, 3]}.items()
    assert chart["solo_bars"] is None


def test_json_and_table_give_a_chord_its_meaning(sideman, tmp_path):
    path = saved(tmp_path, "| C | E7 | Am7 | Dm7 G7 |")
    chord = json.loads(sideman("chart", path, "--json").stdout)["bars"][1][0]
    assert (chord["fits"], chord["numeral"], chord["local_key"]) == ([4, 5, 7, 8, 11, 0, 2], "V/vi", "Am")
    rows = [" ".join(line.split()) for line in sideman("chart", path, "--analyse", "--for", "Bb").stdout.splitlines()]
    assert "2 F#7 V/vi secondary dominant phrygian dominant F# G A A# C# D E A# E" in rows


def test_json_counts_beats_in_the_written_unit(sideman, tmp_path):
    chart = json.loads(sideman("chart", saved(tmp_path, "meter: 6/8\n| C N.C. |"), "--json").stdout)
    assert [(chord["beat"], chord["root"]) for chord in chart["bars"][0]] == [(0, 0), (3, None)]


def test_a_horn_reads_the_transposed_chart_in_its_own_key(sideman, tmp_path):
    path = saved(tmp_path, BLUE_ROOM)
    assert "| G7 | C7 | G7 | Dm7 / / G7 |" in sideman("chart", path, "--for", "Bb").stdout
    assert "| G7 | C7 | G7 | Dm7 / / G7 |" in sideman("chart", path, "--key", "Bb", "--for", "alto").stdout


def test_a_mistake_exits_2_with_one_message(sideman, tmp_path):
    result = sideman("chart", path := saved(tmp_path, "| C | Fmja7 |"), "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == f'{path}, bar 2: "Fmja7" is not a chord. Did you mean "Fmaj7"?\n'


def test_a_playlist_gives_a_line_for_each_song_and_one_can_be_picked(sideman):
    playlist = link(record("[? Z", "Bad"), record("[C Z", "Good\x1b[2J"), "Set")
    bad, good = map(json.loads, sideman("chart", playlist, "--json").stdout.splitlines())
    assert (set(bad), good["title"]) == ({"title", "error"}, "Good [2J")
    assert json.loads(sideman("chart", playlist, "--song", "good", "--json").stdout) == good


def test_imported_tunes_are_listed_and_found(sideman, tmp_path):
    result = sideman("tune", "import", saved(tmp_path, BLUE_ROOM), link(record("[? Z", "Bad"), record("[C Z")))
    assert (result.exit_code, "2 imported, 0 kept, 1 refused" in result.stdout, "Bad" in result.stderr) == (
        0,
        True,
        True,
    )
    assert json.loads(sideman("tune", "list", "room", "--json").stdout)["title"] == "Blue Room"
    assert "Am7b5 D7b9" in sideman("chart", "blue room").stdout


def test_showing_a_chart_loads_nothing_heavy(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "sideman", "chart", saved(tmp_path, BLUE_ROOM)]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "click" in imports and not {"numpy", "rich", "mido"} & set(imports)
