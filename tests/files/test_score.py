import subprocess
from dataclasses import replace
from fractions import Fraction
from random import Random
from shutil import which
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from music21 import converter

from sideman.files.export.score.sheet import render_score
from sideman.music.harmony.key import Key
from sideman.music.notes import BeatNote
from tests.bandstand import chart_of, record, slots_of

# (played beat, played length, pitch): swung eighths, a triplet, sixteenths, and an anticipation over the bar line.
LICK = [
    *[(0, 0.6, 65), (0.667, 0.25, 68), (1, 0.3, 69), (1.333, 0.3, 72), (1.667, 0.3, 75)],
    *[(2, 0.2, 74), (2.25, 0.2, 72), (2.5, 0.2, 70), (2.75, 0.2, 69), (3.667, 2.2, 68)],
]
WRITTEN_BEATS = [0, 0.5, 1, Fraction(4, 3), Fraction(5, 3), 2, 2.25, 2.5, 2.75, 3.5]


def write(folder, line=LICK, bars="F7 | Bb7 Bdim7", meter=(4, 4), horn="C", **options):
    slots = slots_of(chart_of(bars, meter))
    parts = {"soloist": [BeatNote(*note) for note in line]}
    return render_score(record(folder, slots, parts, offbeat=2 / 3, key=Key(5), **options), horn=horn)


def read(path):
    return converter.parse(path, forceSource=True)


def notes_of(score):
    return list(score.stripTies().flatten().getElementsByClass("Note"))


def test_music21_reads_the_written_rhythm_spelling_and_chords(tmp_path):
    score = read(write(tmp_path))
    notes = notes_of(score)
    assert [note.offset for note in notes] == WRITTEN_BEATS
    assert " ".join(note.nameWithOctave for note in notes) == "F4 G#4 A4 C5 E-5 D5 C5 B-4 A4 A-4"
    assert notes[-1].quarterLength == 2.5
    chords = score.flatten().getElementsByClass("ChordSymbol")
    assert [(chord.offset, chord.figure) for chord in chords] == [(0, "F7"), (4, "B-7"), (6, "Bo7")]


def test_laid_back_and_uneven_playing_is_written_on_the_beat(tmp_path):
    rng = Random(1)
    line = [(beat + 0.11 + rng.uniform(-0.03, 0.03), length, pitch) for beat, length, pitch in LICK]
    assert [note.offset for note in notes_of(read(write(tmp_path, line)))] == WRITTEN_BEATS


def test_horn_part_is_written_up_and_sounds_as_played(tmp_path):
    score = read(write(tmp_path, horn="Bb"))
    assert notes_of(score)[0].nameWithOctave == "G4"
    assert score.flatten().getElementsByClass("ChordSymbol")[0].figure == "G7"
    assert score.flatten().getElementsByClass("KeySignature")[0].sharps == 1
    assert [note.pitch.midi for note in notes_of(score.toSoundingPitch())] == [pitch for *_, pitch in LICK]


def test_altered_and_slash_chords_keep_their_notes(tmp_path):
    score = read(write(tmp_path, [(0, 15, 60)], "C7b9 | C7b5 | Cm11 | C7sus4 C/E"))
    chords = [
        {pitch.pitchClass for pitch in chord.pitches} for chord in score.flatten().getElementsByClass("ChordSymbol")
    ]
    assert chords == [{0, 1, 4, 7, 10}, {0, 4, 6, 10}, {0, 2, 3, 5, 7, 10}, {0, 5, 7, 10}, {0, 4, 7}]


@pytest.mark.skipif(not which("mscore3"), reason="needs MuseScore 3")
def test_musescore_reads_the_chords_as_they_were_typed(tmp_path):
    qualities = ["7sus4", "7alt", "13", "m11", "7#5", "7b13", "m7b5"]
    score = write(tmp_path, [(0, 27, 60)], " | ".join(f"G{quality}" for quality in qualities))
    subprocess.run(["mscore3", "-o", tmp_path / "read.mscx", score], check=True, env={"QT_QPA_PLATFORM": "offscreen"})
    assert [name.text for name in ElementTree.parse(tmp_path / "read.mscx").iterfind(".//Harmony/name")] == qualities


def test_notes_are_spelt_in_the_key_of_the_passage(tmp_path):
    line = [(0, 1, 63), (1, 1, 66), (4, 1, 63), (8, 1, 61), (9, 1, 68)]
    notes = notes_of(read(write(tmp_path, line, "C#m7 | F#7 | Bmaj7 | C7")))
    assert [note.name for note in notes] == ["D#", "F#", "D#", "C#", "G#"]


def test_title_stays_text(tmp_path):
    title = ElementTree.parse(write(tmp_path, title="<b>R&B</b>\x00é")).findtext("work/work-title")
    assert title == "<b>R&B</b> é"


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.floats(-1, 12), st.floats(0.01, 6), st.integers(30, 100)), min_size=1, max_size=40),
    st.sampled_from([(4, 4), (3, 4), (5, 4), (6, 8), (12, 8), (7, 8), (2, 2), (5, 16)]),
)
def test_every_bar_adds_up_and_every_tie_and_triplet_closes(tmp_path_factory, line, meter):
    line = [(max(beat, 0), length, pitch) for beat, length, pitch in line]
    tree = ElementTree.parse(write(tmp_path_factory.mktemp("take"), line, meter=meter))
    quarter = int(tree.findtext(".//divisions"))
    lengths = {
        "whole": 4,
        "half": 2,
        "quarter": 1,
        "eighth": 1 / 2,
        "16th": 1 / 4,
        "32nd": 1 / 8,
        "64th": 1 / 16,
        "128th": 1 / 32,
    }
    for measure in tree.iter("measure"):
        assert sum(int(note.findtext("duration")) for note in measure.iter("note")) == quarter * 4 * meter[0] / meter[1]
    for note in tree.iterfind(".//note[type]"):
        scale = (1.5 if note.findall("dot") else 1) * (2 / 3 if note.findall("time-modification") else 1)
        assert int(note.findtext("duration")) == round(quarter * lengths[note.findtext("type")] * scale)
    for tag in ("tie", "tuplet"):
        ends = [mark.get("type") for mark in tree.iter(tag)]
        assert ends == ["start", "stop"] * (len(ends) // 2)


def test_solo_changes_keep_the_key_signature_and_a_key_step_moves_it(sideman, tmp_path):
    (chart := tmp_path / "tune.txt").write_text("key: F\n[Head]\n| Gm7 | C7 | F6 |\n[Solos]\n| F7 | Bb7 | F7 | C7 |")

    def signatures(*options):
        sideman("play", chart, "--offline", "--choruses", "head,solo,solo", "--out", tmp_path / "take", *options)
        return [int(each.text) for each in ElementTree.parse(render_score(tmp_path / "take")).iter("fifths")]

    assert (signatures(), signatures("--key-step", 5)) == ([-1], [-2, -3])


def test_a_horn_s_chords_are_spelt_as_its_key_is(tmp_path):
    slots = slots_of(chart_of("E7 | F#m7 | B7 | C#m7"))
    take = record(tmp_path, slots, {"soloist": [BeatNote(0, 16, 64)]}, key=Key(4))
    chords = read(render_score(take, horn="Bb")).flatten().getElementsByClass("ChordSymbol")
    assert [chord.root().name for chord in chords] in (["F#", "G#", "C#", "D#"], ["G-", "A-", "D-", "E-"])


def test_a_pickup_inside_the_count_in_is_written(tmp_path):
    slots = [replace(slot, start_beat=slot.start_beat + 4) for slot in slots_of(chart_of("F7 | Bb7"))]
    take = record(tmp_path, slots, {"head": [BeatNote(3, 1, 60), BeatNote(4, 4, 65)]}, key=Key(5))
    assert [(note.offset, note.pitch.midi) for note in notes_of(read(render_score(take)))] == [(3, 60), (4, 65)]


def test_a_change_of_feel_is_marked(sideman, tmp_path):
    (chart := tmp_path / "tune.txt").write_text("style: Bossa\n[A]\n| C6 | G7 |\n[B] swing\n| F7 | G7 |\n[A]")
    sideman("play", chart, "--offline", "--seed", 1, "--choruses", "solo", "--out", tmp_path / "take")
    bars = ElementTree.parse(render_score(tmp_path / "take")).iter("measure")
    marks = [(bar.get("number"), words.text) for bar in bars for words in bar.iter("words")]
    assert marks == [("1", "Sideman"), ("3", "Swing"), ("5", "Straight")]
