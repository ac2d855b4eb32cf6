import json
from contextlib import suppress
from urllib.parse import quote

import pytest

from sideman.errors import InputError
from sideman.files.charts.layout import bar_text
from sideman.files.charts.song import Refusal
from sideman.files.library.tunes import each_chart, find_tune
from sideman.music.feel import FEELS
from sideman.music.harmony.chord_symbols import pitch_class


def read_charts(source):
    return list(each_chart(source))


def scramble(music):
    blocks = []
    while len(music) > 51:
        block, music = music[:50], music[50:]
        blocks.append(block[45:][::-1] + block[5:10] + block[26:40][::-1] + block[24:26])
        blocks.append(block[10:24][::-1] + block[40:45] + block[:5][::-1])
    return "1r34LbKcu7" + "".join(blocks) + music


def record(music, title="Song", composer="Doe Jo", key="C", moved_to="", tempo=0):
    packed = music.replace("   ", "XyQ").replace(" |", "LZ")
    return f"{title}={composer}==Ballad={key}={moved_to}={scramble(packed)}=={tempo}=0"


def link(*records):
    return "irealb://" + quote("===".join(records))


def texts(bars):
    return "|".join(map(bar_text, bars))


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        ("{T44C   |N1D   }        |N2E   Z", "C|D|C|E"),
        ("[C7   | x (Gb7) |F   |G   |   r|    Z", "C7|C7|F|G|F|G"),
        ("{C   |<3x>D   }E   Z", "C|D|C|D|C|D|E"),
        ("{C   |D <Fine>  }[E <D.C. al Fine>  |F   Z", "C|D|C|D|E|F|C|D"),
        ("[C   |SD  Q |E<D.S. al Coda>   ]Y[QF   Z", "C|D|E|D|F"),
        ("{C   |N1D   }|N2E   ][F<D.C. al 3rd End.>   ]|N3G   Z", "C|D|C|E|F|C|G"),
        ("[C   |ppG7 |n   |A- W/G |sC,D,lE |    |F   Z", "C|C G7|N.C.|A- A-/G|C D E /|E|F"),
        ("[T34C G |T54C G |T68C G |T12C D E F Z", "C / G|C / / G /|C G|C D E F"),
        ("[Db*m*   |G*x2*   |C*b5*   Z", "Dbm|G|C(b5)"),
        ("[*A    |    ]", "N.C.|N.C."),
    ],
)
def test_signs_are_followed(music, expected):
    assert texts(find_tune(link(record(music))).chart.bars) == expected


def test_an_intro_plays_once_and_an_ending_coda_last():
    chart = find_tune(link(record("{*iG7   }[*AC   |D  Q |E   Z[QF   |C   Z"))).chart
    assert (texts(chart.intro), texts(chart.bars), chart.coda_from, texts(chart.coda)) == ("G7|G7", "C|D|E", 2, "F|C")


@pytest.mark.parametrize(("key", "chord", "moved_to", "expected"), [("C", "C", 2, "D"), ("E-", "E-", 5, "D-")])
def test_the_stored_key_and_tempo_apply(key, chord, moved_to, expected):
    chart = find_tune(link(record(f"[{chord}   Z", key=key, moved_to=moved_to, tempo=93))).chart
    assert (texts(chart.bars), chart.tempo_bpm) == (expected, 93)


@pytest.mark.parametrize("bars", range(8, 40))
def test_scrambled_songs_of_any_length_are_read(bars):
    chords = ["C^7", "D-7", "G7", "A", "Bb13"] * 8
    assert texts(find_tune(link(record("[" + "|".join(chords[:bars]) + "Z"))).chart.bars) == "|".join(chords[:bars])


def test_a_bad_song_does_not_take_its_neighbours_with_it(tmp_path):
    songs = (
        record("[C   Z", "One", composer=""),
        "Cut short",
        record("[C   |?   Z", "Bad"),
        record("[D   Z", "It's & Co"),
    )
    (tmp_path / "set.html").write_text(f'<html><a href="{link(*songs, "My set")}">My set</a></html>')
    one, cut, bad, last = read_charts(tmp_path / "set.html")
    assert (one.title, type(cut), last.title) == ("One", Refusal, "It's & Co")
    assert '"Bad", bar 2:' in bad.error


@pytest.mark.parametrize("songs", [1, 3])
def test_a_link_that_is_cut_anywhere_never_gives_part_of_a_chart(songs):
    music = "{*AC^7   |D-7 G7 |E-7   |A7  Q ]" * 4 + "Z[QF   |C   Z"
    whole = link(*(record(music, f"Song {number}", tempo=200) for number in range(songs)), *["Set"] * (songs > 1))
    charts = read_charts(whole)
    for end in range(len("irealb://"), len(whole)):
        with suppress(InputError):
            assert all(isinstance(read, Refusal) or read in charts for read in read_charts(whole[:end])), end


def test_a_playlist_that_was_cut_short_says_so(tmp_path):
    whole = link(record("[C   Z", "One"), record("[D   |E   |F   Z", "Two"), record("[G   Z", "Three"), "Set")
    for end, titles in (
        (whole.index("%3D%3D0", whole.index("Two")) - 5, ["One", "Two"]),
        (whole.index("Three") + 2, ["One", "Two", "The rest"]),
    ):
        (tmp_path / "set.html").write_text(f'<html><a href="{whole[:end]}')
        read = read_charts(tmp_path / "set.html")
        assert [song.title[:8] for song in read] == titles and "cut short" in read[-1].error
    with pytest.raises(InputError, match="cut short"):
        read_charts("irealbook://One=Doe Jo=Waltz=F=n=[T34F  |C7  |F")


def test_the_older_link_is_read():
    charts = read_charts("irealbook://One=Doe Jo=Waltz=F=n=[T34F  |C7  Z=Two=Doe Jo=Latin=G=n=[G   Z=My set")
    assert [(chart.title, texts(chart.bars)) for chart in charts] == [("One", "F|C7"), ("Two", "G")]


def test_a_link_that_a_mail_program_wrapped_is_read(tmp_path):
    whole = link(record("[C   |D-7 G7 |C   Z"))
    (tmp_path / "mail.txt").write_text(f"Here it is:\r\n{whole[:40]}\r\n{whole[40:]}\r\n\r\nSee you")
    assert read_charts(tmp_path / "mail.txt") == read_charts(whole)


def test_real_blues_charts_have_the_expected_roots(corpus):
    charts = read_charts(corpus / "charts/ireal/blues50.txt")
    lines = (corpus / "charts/ireal/expected/blues50.jsonl").read_text().splitlines()
    for expected in (song for song in map(json.loads, lines) if not song["caution"]):
        chart = charts[expected["index"]]
        roots = [[change.chord.root for change in bar.changes] for bar in (*chart.intro, *chart.bars)]
        assert roots == [[None if root == "N" else pitch_class(root) for root in bar] for bar in expected["roots"]]


@pytest.mark.parametrize(
    ("style", "groove", "feel", "tempo"),
    [
        ("Medium Swing", "Jazz-Gypsy Jazz", "gypsy", FEELS["gypsy"].tempo_bpm),
        ("Medium Blues", "Jazz-Medium Swing", "swing", 130),
        ("93BPM Rock", "Pop-Soul", "funk", 93),
        ("168 Rock", "", "rock", 168),
    ],
)
def test_the_groove_chosen_in_the_app_is_played_imported_and_printed(sideman, tmp_path, style, groove, feel, tempo):
    song = link(f"Mine=Doe Jo=={style}=C=={scramble('[C7 |F7 Z')}={groove}=0=0")
    (tmp_path / "printed.txt").write_text(sideman("chart", song).stdout)
    sideman("tune", "import", song)
    for tune in map(find_tune, (song, "Mine", str(tmp_path / "printed.txt"))):
        assert (tune.feel, tune.chart.tempo_bpm) == (feel, tempo) and tune.chart.style in style


@pytest.mark.parametrize(("title", "bridge"), [("A Night In Tunisia", "swing"), ("Night Bus", "")])
def test_a_latin_standard_that_always_swings_its_bridge_does_so(title, bridge):
    (chart,) = read_charts(f"irealbook://{title}=Doe Jo=Latin=C=n=[*AT44C7  ][*BF7  |G7  ][*AC7  Z")
    assert [bar.feel for bar in chart.bars] == ["", bridge, bridge, ""]
