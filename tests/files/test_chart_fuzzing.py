"""Seeded damage to every format: the result is a sound chart or an InputError."""

import os
import random
import re
from pathlib import Path

import pytest

from sideman.errors import InputError
from sideman.files.charts.chordpro import chordpro_songs
from sideman.files.charts.improvisor import read_improvisor
from sideman.files.charts.layout import chart_text
from sideman.files.charts.musicxml import read_musicxml
from sideman.files.charts.typed import read_typed
from sideman.files.library.tunes import find_tune
from sideman.music.chart import BAR_FIELDS
from sideman.music.harmony.transpose import transpose_chart
from tests.files.test_ireal import link, record
from tests.files.test_musicxml import BACK, FORWARD, chord, degree, direction, ending, note, pack, score
from tests.files.test_tunes import SAMPLE

ROUNDS = int(os.environ.get("SIDEMAN_FUZZ_ROUNDS", "200"))
TYPED = """title: A\ntempo: 90\nkey: F\n[Intro]\n| N.C. | G7(b9) |\n[A]
|: Segno Cm7 / / F7/A | % To Coda |1. D E Fine :| x3
|2. 3/4 Bbø | %% || 6/8 C6/9 (Gb7) D.S. al Coda |\n[Coda]\n| EΔ D.C. al 2nd ending |"""
ARRANGED = """My Tune\nJazz waltz, ♩ = 90, key of F\nForm: AABA\nHeads in two\n[Intro] | C |\n[A] latin
1 | C! / D! | E (hits 2&) |\nBridge x2\n| (stop time) F | G (rest) |\n[Break] | A | % |\nSolos on BA\n[Solos]\n[A]\n[B]
Out head\n| C | D |\n[Coda] | F7 (Gb7) |"""
GRID = "{title: A}\n{time: 3/4}\n{sog: 1+4x3 Intro}\nA |: C . D~E | % . . | %% . . | . . . |"
GRID += "1 F . . :|2> G . . |. x2\n{eog}"
LEAD_SHEET = "(title A)\n(meter 3 4)\n(key -1)\n(section (style waltz)) C / D | / |"
LEAD_SHEET += " (section (style latin)) NC | c+4. r8/3 bb-2+8"
IREAL = (
    "{*iT44n   }{*ASC^7 sD,lE*m* |N1 x (F) Q}  |N2W/G <Fine><Solos>pp|T68   r|    ][F<3x><D.S. al Coda>   }Y[QG7b9/B  Z"
)
SHEET = [
    note("G", 1),
    FORWARD + direction("<segno/>", 'tempo="90"') + chord("C", "dominant", degree("add", 9, -1)) + note("C", 2),
    note("D", 2, '<tie type="stop"/>') + direction("<coda/>"),
    ending(1) + chord("F", more="<offset>3</offset>") + note() + BACK,
    ending(2) + note() + direction("<words>D.S. al Coda</words>"),
    direction("<coda/><rehearsal>2</rehearsal>") + chord("G") + note(),
]
ODDITIES = ["0", "-1", "99999999999", "1e999", "nan", "²", "٣", "\0", "\\", '"', "(", "[", "]", "|", "\n", " ", "é", ""]


def damage(text, rng, pattern=r"\w+|.|\n"):
    pieces = re.findall(pattern, text)
    for _ in range(rng.randint(1, 6)):
        at, other = rng.randrange(len(pieces)), rng.randrange(len(pieces))
        new = rng.choice([[], [rng.choice(ODDITIES)], pieces[other : other + rng.randint(1, 6)]])
        pieces[at : at + rng.randint(0, 2)] = new
    return "".join(pieces)


def damaged_sheet(rng, _):
    elements = r"<(?:note|harmony|barline|direction)\b.*?</(?:note|harmony|barline|direction)>"
    text = score(*(damage(bar * 20, rng, elements) if rng.random() < 0.1 else bar for bar in rng.choices(SHEET, k=7)))
    values = re.sub(
        r'(?<=[>"])[\w-]+(?=[<"])',
        lambda value: rng.choice(ODDITIES) if rng.random() < 0.01 else value[0],
        text.decode(),
    )
    return read_musicxml(values.encode(), "")


def damaged_archive(rng, folder):
    data = bytearray(Path(pack(folder / "a.mxl", score(*SHEET))).read_bytes())
    data[rng.randrange(len(data))] = rng.randrange(256)
    (folder / "a.mxl").write_bytes(data)
    return find_tune(str(folder / "a.mxl")).chart


def damaged_tune(rng, folder):
    (folder / "a.toml").write_text(damage(SAMPLE.read_text(), rng) if rng.random() < 0.5 else _one_value(rng))
    return find_tune(str(folder / "a.toml")).chart


def _one_value(rng):
    lines = SAMPLE.read_text().split("\n")
    at = rng.choice([number for number, line in enumerate(lines) if " = " in line and '"""' not in line])
    value = rng.choice(["[]", "{}", "[[1]]", "true", "nan", "-1", "1e99", "1979-05-27", '"²"', '""', "{ a = 1 }"])
    return "\n".join([*lines[:at], f"{lines[at].partition(' = ')[0]} = {value}", *lines[at + 1 :]])


FORMATS = {
    "chord": lambda rng, _: read_typed(
        f"| {damage('Bbm7(b5,add11)/F#sus4maj13#9', rng, '.')[: rng.randint(1, 9)]} |", ""
    ),
    "typed": lambda rng, _: read_typed(damage(TYPED, rng), ""),
    "arranged": lambda rng, _: read_typed(damage(ARRANGED, rng), ""),
    "chordpro": lambda rng, _: chordpro_songs(damage(GRID, rng), "")[0].read(),
    "improvisor": lambda rng, _: read_improvisor(damage(LEAD_SHEET, rng), ""),
    "ireal": lambda rng, _: find_tune(link(record(damage(IREAL, rng, r"<.*?>|[*TN].|.")))).chart,
    "link": lambda rng, _: find_tune("irealb://" + damage(record(IREAL, moved_to=3, tempo=90), rng)).chart,
    "musicxml": damaged_sheet,
    "mxl": damaged_archive,
    "tune": damaged_tune,
}


@pytest.mark.parametrize("name", FORMATS)
def test_damaged_input_is_a_sound_chart_or_a_message(name, tmp_path):
    opened = 0
    for seed in range(ROUNDS):
        try:
            chart = FORMATS[name](random.Random(seed), tmp_path)
        except InputError:
            continue
        opened += 1
        for bar in (bar for run in BAR_FIELDS for bar in getattr(transpose_chart(chart, seed % 12), run)):
            beats = [change.beat for change in bar.changes]
            assert beats[0] == 0 and beats == sorted(set(beats)) and beats[-1] < bar.meter.beats, seed
        assert all(tone.length_beats > 0 for tone in chart.melody), seed
        again = read_typed(chart_text(chart), "", {"meter": str(chart.bars[0].meter)})
        for run in BAR_FIELDS:
            ours, theirs = ([(bar.feel, bar.kicks, bar.silent) for bar in getattr(one, run)] for one in (chart, again))
            assert ours == theirs, seed
    assert ROUNDS / 50 < opened < ROUNDS
