import re
import zipfile

import pytest

from sideman.errors import InputError
from sideman.files.charts.layout import bar_text
from sideman.files.charts.musicxml import read_melody, read_musicxml
from sideman.files.inspiration import read_inspiration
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
    assert read_melody(tmp_path / "jig.xml")[0][1] == BeatNote(1.5, 1.5, 74)
    assert read_inspiration(tmp_path / "jig.xml").tempo_bpm == 90


def test_a_sheet_with_no_time_signature_takes_its_meter_from_its_bars():
    assert str(read_musicxml(score(*[chord("C") + note("C", 3)] * 4, meter=None), "").bars[0].meter) == "3/4"


def test_a_score_without_chords_has_a_melody_but_no_chart(tmp_path):
    (tmp_path / "air.xml").write_bytes(score(note()))
    assert read_melody(tmp_path / "air.xml") == ((BeatNote(0, 4, 72),), None)
    with pytest.raises(InputError, match="no chord symbols"):
        find_tune(str(tmp_path / "air.xml"))


def parts(**scores):
    """Several scores as the parts of one, each under its name."""
    names = "".join(f'<score-part id="{name}"><part-name>{name}</part-name></score-part>' for name in scores)
    bodies = (re.search("<part .*</part>", one.decode())[0].replace("P1", name) for name, one in scores.items())
    return f"<score-partwise><part-list>{names}</part-list>{''.join(bodies)}</score-partwise>".encode()


def style(inner):
    return f"<attributes><measure-style>{inner}</measure-style></attributes>"


def test_chords_and_signs_are_taken_from_every_part_and_the_head_from_the_horn():
    piano = score(note("E") + direction("", 'fine="yes"'), chord("G") + note("E") + direction("", 'dacapo="yes"'))
    data = parts(Piano=piano, Flute=score(chord("D") + note("A"), note("B")))
    assert (played(data), [tone.pitch for tone in read_musicxml(data, "").melody]) == ("D|G|D", [81, 83, 81])


def test_bar_repeats_repeat_the_chords_and_the_melody():
    sign = '<harmony><root><root-step>C</root-step></root><kind text="%">none</kind></harmony>'
    assert played(score(chord("E") + note("C", 2) + chord("A") + note("C", 2), sign + note())) == "E A|E A"
    start, stop = (style(f'<measure-repeat type="{kind}">2</measure-repeat>') for kind in ("start", "stop"))
    data = score(chord("E") + note("E"), chord("A") + note("A"), start + note(""), note(""), stop + note("D"))
    assert (played(data), [tone.pitch for tone in read_musicxml(data, "").melody]) == (
        "E|A|E|A|A",
        [76, 81, 76, 81, 74],
    )


def test_each_jump_goes_to_its_own_segno_and_coda():
    signs = ['segno="x"', 'segno="y" tocoda="p"', 'tocoda="q"', 'dalsegno="x"', 'coda="p" dalsegno="y"', 'coda="q"']
    bars = [chord(step) + note() + direction("", sound) for step, sound in zip("CDEFGA", signs, strict=True)]
    bars[4] = chord("G") + direction("", 'coda="p"') + note() + direction("", 'dalsegno="y"')
    assert played(score(*bars)) == "C|D|E|F|C|D|G|D|E|A"


def test_a_repeat_is_taken_after_a_jump_if_it_says_so():
    again = BACK.replace("/>", ' after-jump="yes"/>')
    bars = chord("E") + note() + again, chord("F") + note() + direction("", 'fine="yes"')
    assert played(score(*bars, chord("G") + note() + direction("", 'dacapo="yes"'))) == "E|E|F|G|E|E|F"


def test_a_run_of_short_bars_is_not_glued_in_pairs():
    assert played(score(*(chord(step) + note("C", 2) for step in "DEFG"), meter=(2, 2))) == "D|E|F|G"


def test_the_tempo_and_style_are_those_of_the_chorus():
    intro = direction("<words>Slow ballad</words>", 'tempo="50"') + direction("<words>Intro</words>")
    chorus = direction("<rehearsal>A</rehearsal><words>Samba</words>", 'tempo="190"')
    chart = read_musicxml(score(intro + chord("G") + note(), chorus + chord("C") + note()), "")
    assert (chart.tempo_bpm, chart.style, chart.intro[0].feel) == (190, "Samba", "ballad")


def test_the_head_is_on_the_top_staff_even_if_the_left_hand_starts():
    left = "<backup><duration>8</duration></backup>" + note("D", 4, "<voice>5</voice><staff>2</staff>")
    chart = read_musicxml(score(chord("C") + note("") + left, note("G") + left), "")
    assert chart.melody == (BeatNote(4, 4, 79),)


def test_rhythm_slashes_are_kicks_and_beat_slashes_are_not():
    slash, tied = "<notehead>slash</notehead>", '<tie type="stop"/><notehead>slash</notehead>'
    hits = chord("C") + note("B", 1.5, slash) + note("", 2) + note("B", 0.5, slash)
    drawn = style('<slash type="start" use-stems="yes"/>') + note("", 1) + note("B", 3)
    beats = style('<slash type="stop"/>') + note("B", 2, f"<stem>none</stem>{slash}") * 2
    chart = read_musicxml(score(hits, note("B", 4, tied), drawn, note(""), beats, note("B", 1, slash) * 4), "")
    assert [bar.kicks for bar in chart.bars] == [(0, 3.5), (), (1,), (), (), ()]
    assert ([bar.silent for bar in chart.bars], chart.melody) == ([False, True, False, True, False, False], ())


def arranged_score():
    def part(label, step, *more):
        return direction(f"<rehearsal>{label}</rehearsal>") + chord(step) + "".join(more or [note(step)])

    intro = part("Intro", "G", note("G", 2), note("", 1), note("B", 1))
    head = part("A", "C", direction("<words>To Coda</words>"), note("C"))
    return score(intro, head, part("Interlude", "D"), part("Solos", "E"), part("Coda", "F", note("", 1), note("F", 3)))


def test_each_part_of_an_arrangement_keeps_its_melody():
    chart = read_musicxml(arranged_score(), "")
    assert [bar_text(run[0]) for run in (chart.intro, chart.bars, chart.interlude, chart.solo_bars)] == list("GCDE")
    assert (chart.intro_melody, chart.melody) == ((BeatNote(0, 2, 79),), (BeatNote(-1, 1, 83), BeatNote(0, 4, 72)))
    assert (chart.interlude_melody, chart.coda_melody) == ((BeatNote(0, 4, 74),), (BeatNote(1, 3, 77),))


@pytest.mark.parametrize(("declared", "saved"), [("UTF-16", "utf-8"), ("UTF-8", "cp1252"), ("UTF-8", "utf-16")])
def test_a_score_that_is_not_in_the_encoding_it_declares_is_read(declared, saved):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + score(chord("C") + note()).decode()
    assert read_musicxml(text.replace("Sheet", "Café").encode(saved), "").title == "Café"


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
