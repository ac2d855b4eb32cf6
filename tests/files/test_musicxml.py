import zipfile

import pytest

from sideman.errors import InputError
from sideman.files.charts.layout import bar_text
from sideman.files.charts.musicxml import read_melody, read_musicxml
from sideman.files.library.tunes import find_tune
from sideman.music.notes import BeatNote

FORWARD = '<barline location="left"><repeat direction="forward"/></barline>'
BACK = '<barline location="right"><repeat direction="backward"/></barline>'


def note(step="C", quarters=4, more=""):
    sound = f"<pitch><step>{step}</step><octave>5</octave></pitch>" if step else "<rest/>"
    return f"<note>{sound}<duration>{quarters * 2:g}</duration>{more}</note>"


def chord(step, kind="major", more=""):
    return f"<harmony><root><root-step>{step}</root-step></root><kind>{kind}</kind>{more}</harmony>"


def degree(how, value, alter):
    inner = f"<degree-value>{value}</degree-value><degree-alter>{alter}</degree-alter><degree-type>{how}</degree-type>"
    return f"<degree>{inner}</degree>"


def direction(inner, sound=""):
    return f"<direction><direction-type>{inner}</direction-type><sound {sound}/></direction>"


def ending(number):
    return f'<barline location="left"><ending number="{number}" type="start"/></barline>'


def score(*measures, meter=(4, 4), more=""):
    time = "<time><beats>{}</beats><beat-type>{}</beat-type></time>".format(*meter) if meter else ""
    measures = (f"<attributes><divisions>2</divisions>{time}{more}</attributes>{measures[0]}", *measures[1:])
    body = "".join(f'<measure number="{number}">{inner}</measure>' for number, inner in enumerate(measures, 1))
    return (
        f'<score-partwise><movement-title>Sheet</movement-title><part id="P1">{body}</part></score-partwise>'.encode()
    )


def played(data):
    return "|".join(map(bar_text, read_musicxml(data, "").bars))


def test_a_b_flat_part_sounds_a_tone_lower():
    horn = "<key><fifths>1</fifths></key><transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"
    chart = read_musicxml(score(chord("D", "dominant") + note("D"), more=horn), "")
    assert (bar_text(chart.bars[0]), chart.melody[0].pitch, str(chart.key)) == ("C7", 72, "F")


@pytest.mark.parametrize("pickup", [note("G", 1), chord("G") + note("G", 1), note("", 3) + note("G", 1)])
def test_a_pickup_and_eight_bars_is_an_eight_bar_chorus(pickup):
    chart = read_musicxml(score(pickup, *[chord("C") + note()] * 8), "")
    assert (len(chart.bars), chart.melody[:2]) == (8, (BeatNote(-1, 1, 79), BeatNote(0, 4, 72)))


def test_a_pickup_fills_the_short_bar_that_repeats_back_to_it():
    chart = read_musicxml(score(note("G", 1), chord("C") + note(), note("D", 3) + BACK), "")
    assert (len(chart.bars), [tone.beat for tone in chart.melody]) == (4, [-1, 0, 4, 7, 8, 12])


def test_an_offset_places_a_chord_inside_a_whole_note():
    assert played(score(chord("C") + chord("G", more="<offset>6</offset>") + note())) == "C / / G"
    assert played(score(chord("C") + chord("G", more="<offset>4</offset>") + note())) == "C G"


@pytest.mark.parametrize(
    ("kind", "degrees", "symbol"),
    [
        ("dominant", degree("add", 9, -1), "C7b9"),
        ("suspended-fourth", degree("add", 7, 0) + degree("add", 9, 0), "C9sus4"),
        ("major", degree("alter", 5, -1), "C(b5)"),
        ("minor-sixth", degree("add", 9, 0), "Cm69"),
        ("none", "", "N.C."),
    ],
)
def test_degrees_change_the_chord(kind, degrees, symbol):
    assert played(score(chord("C", kind, degrees) + note())) == symbol


def test_repeats_endings_and_jumps_are_unrolled():
    c, d, e, f, g = (chord(step) + note() for step in "CDEFG")
    assert played(score(FORWARD + c, ending(1) + d + BACK, ending(2) + e)) == "C|D|C|E"
    segno, coda = direction("<segno/>"), direction("<coda/>")
    assert played(score(c, segno + d + coda, f + direction("<words>D.S. al Coda</words>"), coda + g)) == "C|D|F|D|G"
    assert played(score(c + direction("", 'fine="yes"'), d + direction("", 'dacapo="yes"'))) == "C|D|C"


def test_the_head_is_the_top_of_the_first_voice_with_its_ties_joined():
    stacked = note("E", 4, "<chord/>")
    below = "<backup><duration>8</duration></backup>" + note("D", 4, "<voice>2</voice>")
    data = score(chord("C") + note() + stacked + below, note("E", 2, '<tie type="stop"/>') + note("", 2))
    assert read_musicxml(data, "").melody == (BeatNote(0, 6, 76),)


def test_six_eight_counts_dotted_quarters(tmp_path):
    data = score(direction("", 'tempo="90"') + chord("C") + note("C", 1.5) + note("D", 1.5), meter=(6, 8))
    chart = read_musicxml(data, "")
    assert (chart.tempo_bpm, chart.melody[1]) == (60, BeatNote(1, 1, 74))
    (tmp_path / "jig.xml").write_bytes(data)
    assert read_melody(tmp_path / "jig.xml")[1] == BeatNote(1.5, 1.5, 74)


def test_a_sheet_with_no_time_signature_takes_its_meter_from_its_bars():
    assert str(read_musicxml(score(*[chord("C") + note("C", 3)] * 4, meter=None), "").bars[0].meter) == "3/4"


def test_a_score_without_chords_has_a_melody_but_no_chart(tmp_path):
    (tmp_path / "air.xml").write_bytes(score(note()))
    assert read_melody(tmp_path / "air.xml") == (BeatNote(0, 4, 72),)
    with pytest.raises(InputError, match="no chord symbols"):
        find_tune(str(tmp_path / "air.xml"))


def pack(path, data):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/container.xml", "<container><rootfile full-path='It's mine.xml'/></container>")
        archive.writestr("another.xml", "<opus/>")
        archive.writestr("It's mine.xml", data)
    return str(path)


def test_an_ill_formed_container_does_not_hide_its_score(tmp_path):
    assert find_tune(pack(tmp_path / "a.mxl", score(chord("C") + note()))).chart.title == "Sheet"


def test_a_score_in_utf_16_is_read(tmp_path):
    text = '<?xml version="1.0" encoding="UTF-16"?>' + score(chord("C") + note()).decode()
    (tmp_path / "a.musicxml").write_bytes(text.encode("utf-16"))
    assert find_tune(str(tmp_path / "a.musicxml")).chart.title == "Sheet"


def test_a_score_that_unpacks_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="limit of 10 MB"):
        find_tune(pack(tmp_path / "a.mxl", b" " * 11_000_000))
    with pytest.raises(InputError, match="entities"):
        read_musicxml(b'<!DOCTYPE a [<!ENTITY b "c">]>' + score(chord("C") + note()), "")
