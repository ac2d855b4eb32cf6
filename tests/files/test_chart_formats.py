"""ChordPro, Impro-Visor and spreadsheets, and the formats that are refused by name."""

import io
import zipfile

import pytest

from sideman.errors import InputError
from sideman.files.charts.formats import open_book
from sideman.files.charts.layout import bar_text
from sideman.music.notes import BeatNote

LEAD_SHEET = """(title Small Hours)
(composer Jo Doe)
(meter 4 4)
(key -1)
(tempo 132.0)
(style swing
    (swing 0.67)
)
(part
    (type chords)
    (title )
)
(section (style latin))
FM7 | / | Gm7 / / C7alt |
(section (style swing))
NC F6 |
(part
    (type melody)
)
 r2 c+4. bb8 a1+4 f#-8/3 g8/3 r8/3
(part (type melody))
 c1
"""


@pytest.fixture
def read(tmp_path):
    def read(content, name="chart.txt"):
        (tmp_path / "upload").write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(open_book(tmp_path / "upload", name).read_all())

    return read


def texts(chart):
    return "|".join(map(bar_text, chart.bars))


def zipped(*names):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "<score-partwise/>")
    return data.getvalue()


@pytest.mark.parametrize(
    ("grid", "expected"),
    [
        ("|| Dm . . . | G7 . C . |.", "Dm|G7 C"),
        ("| C . | D . | %% . | . . | % . |", "C|D|C|D|D"),
        ("|: C . . . |1 D . . . :|2> E . . . |.", "C|D|C|E"),
        ("A |: C . / . :| repeat 3 times\n| D . . . | (softly)", "C|C|C|D"),
        ("| C~D . E ~F |\n|s dn~up dn up dn |", "C D / / E / / F"),
        ("| [C] . [G] | [D] . . |", "C / G|D"),
    ],
)
def test_a_chordpro_grid_is_read(read, grid, expected):
    [chart] = read(f'{{title: Grid}}\n{{start_of_grid shape="1+4x4+1"}}\n{grid}\n{{end_of_grid}}')
    assert (chart.title, texts(chart)) == ("Grid", expected)


def test_a_chordpro_book_has_its_headers_sections_and_capo(read):
    one = "{t:One}\n{artist: Jo}\n{key: G}\n{capo: 3}\n{tempo: 90}\n{sog: 4x3 Intro}\n| D . . |\n{eog}\n"
    one += "{soc}\nLa la la\n{sog}\n| G . . |\n{eog}\n{eoc}\n{c: Bridge}\n{sog}\n| C . . |\n{eog}\n{chorus}\n"
    first, second = read(one + "{new_song}\n{title: Two}\n{sog}\n| Q7 |\n{eog}")
    assert (first.composer, str(first.key), first.tempo_bpm, str(first.bars[0].meter)) == ("Jo", "Bb", 90, "3/4")
    assert (bar_text(first.intro[0]), texts(first)) == ("F", "Bb|Eb|Bb")
    assert second.error.startswith('chart.txt, "Two", bar 1: "Q7"')


def test_an_improvisor_lead_sheet_has_its_chords_feels_and_first_melody(read):
    [chart] = read(LEAD_SHEET.encode("utf-16"))
    assert (chart.title, chart.composer, str(chart.key), chart.tempo_bpm) == ("Small Hours", "Jo Doe", "F", 132)
    assert (texts(chart), chart.style, chart.bars[3].feel) == ("FM7|FM7|Gm7 / / C7alt|N.C. F6", "latin", "swing")
    assert chart.melody[:3] == (BeatNote(2, 1.5, 72), BeatNote(3.5, 0.5, 70), BeatNote(4, 5, 69))
    assert [(round(note.beat, 3), note.pitch) for note in chart.melody[3:]] == [(9, 54), (9.333, 67)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Title,Small Hours,,\nKey,F,Tempo,90\n,,,\nF7,Gm7 C7,,%\n"),
        ("a.csv", "Small Hours;;;\nKey of F;90 bpm;;\nA;F7;Gm7 C7\n;C7;C7\n"),
        ("a.txt", "Small Hours\t\t\t\nKey:\tF\nTempo:\t90\nF7\tGm7 C7\t\tC7\n".encode("utf-16")),
        ("a.csv", 'Small Hours\n"key of F, 90 bpm"\n| F7 | Gm7 C7 | | % |\n'),
        ("a.md", "# Small Hours\n**Key:** F, **Tempo:** 90\n\n## A\n| | | | |\n|-|-|-|-|\n| F7 | Gm7 C7 | | % |\n"),
    ],
)
def test_a_chart_from_a_spreadsheet_or_in_markdown_is_read(read, name, content):
    [chart] = read(content, name)
    assert (chart.title, str(chart.key), chart.tempo_bpm, texts(chart)) == ("Small Hours", "F", 90, "F7|Gm7 C7|C7|C7")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.cho", "{title: A}\n[C]Row your [G]boat", "line 2: these are ChordPro lyrics.*grid"),
        ("a.cho", "{sog}\n| C |\n{eog}\n[C]Row", "line 4: these are ChordPro lyrics"),
        ("a.txt", "[C]Row your [G]boat", "ChordPro lyrics"),
        ("a.txt", "C        G7\nRow, row your boat", "chords over lyrics"),
        ("a.txt", 'X:1\nT:Air\nM:4/4\nK:C\n"C"C D | "G"E F |', "ABC notation.*MusicXML"),
        ("a.mma", "Tempo 120\nGroove Swing\n1 C\n2 G7", "an MMA file"),
        ("a.ly", '\\version "2.24"\n{ c4 | d }', "LilyPond"),
        ("My Song.SGU", b"\x44\x07My Song\0\0", "a Band-in-a-Box song.*MusicXML"),
        ("IMG 1.jpeg", b"\xff\xd8\xff\xe0\0", "a photo"),
        ("IMG 2", b"\0\0\0\x18ftypheic", "a photo"),
        ("a.txt", b"%PDF-1.7", "a PDF"),
        ("a.mid", b"MThd\0\0", "a MIDI file"),
        ("a.zip", zipped("a.musicxml", "b.mxl"), "a zip of 2 scores. Unpack"),
        ("a", zipped("word/document.xml"), "a Word document.*plain text"),
        ("a", zipped("xl/workbook.xml"), "a spreadsheet.*CSV"),
        ("a.mscz", zipped("META-INF/container.xml", "a.mscx"), "a MuseScore file.*MusicXML"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_another_format_is_refused_by_its_own_name_and_the_user_s(read, name, content, message):
    with pytest.raises(InputError, match=f"^{name}[:,] .*{message}"):
        read(content, name)
