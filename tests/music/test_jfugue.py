import csv
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideman.errors import InputError
from sideman.music.jfugue import backwards, beat_notes, quarters, spell, without_loose_ties
from sideman.music.typed_piece import read_jfugue, symbols

TUNE = ["C5q", "Bb5i", "F#5h.", "Rq", "Cmajw", "G5q", "A5q", "G5h"]


def heard(text):
    return [(note.beat, note.length_beats, note.pitch) for note in beat_notes(text.split())]


@pytest.mark.parametrize(
    ("token", "pitches", "length"),
    [
        ("C5q", [60], 1), ("Cw", [60], 4), ("BB5I", [70], 0.5), ("bb", [70], 1), ("B", [71], 1), ("Bbb4s", [57], 0.25),
        ("C#6h.", [73], 3), ("E♭5q..", [63], 1.75), ("Cb5t", [59], 0.125), ("Fn5hi", [65], 2.5), ("G10w2", [127], 8),
        ("C5/0.375", [60], 1.5), ("[61]x", [61], 1 / 16), ("62o", [62], 1 / 32), ("Rq", [], 1), ("R", [], 1),
        ("C5i*", [60], 1 / 3), ("C5s*5:4", [60], 0.2), ("C5qa100d20", [60], 1), ("Cmaj", [48, 52, 55], 1),
        ("D5min7h", [62, 65, 69, 72], 2), ("C5maj^q", [64, 67, 72], 1), ("C5maj^Gq", [67, 72, 76], 1),
        ("Gdom7susw", [55, 60, 62, 65], 4), ("Adim", [57, 60, 63], 1), ("C5q+E5q+G5q", [60, 64, 67], 1),
    ],
)  # fmt: skip
def test_token_has_its_pitches_and_length(token, pitches, length):
    assert [note.pitch for note in beat_notes([token])] == pitches
    assert quarters([token]) == pytest.approx(length)


def test_crab_canon_reads_as_its_table_says(corpus):
    with (corpus / "ludwig" / "crab-canon.notes.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["pitch"]]
    expected = [(float(row["onset_beats"]), float(row["duration_beats"]), int(row["pitch"])) for row in rows]
    assert heard((corpus / "ludwig" / "crab-canon.txt").read_text()) == expected


def test_underscore_plays_one_note_after_another_under_a_held_one():
    assert heard("C5h+E5q_G5q D5q") == [(0, 2, 60), (0, 1, 64), (1, 1, 67), (2, 1, 62)]


def test_tie_joins_notes_only_where_its_ends_meet():
    assert heard("C5h- C5-w- C5/-0.25 D5q- Rq D5-q") == [(0, 7, 60), (7, 1, 62), (9, 1, 62)]


def test_loose_ties_are_dropped_and_whole_ones_kept():
    assert without_loose_ties(["C5-q", "D5h-", "D5-q-", "E5/-0.5"]) == ["C5q", "D5h-", "D5-q", "E5/0.5"]


def test_backwards_turns_ties_round():
    assert backwards(["C5h-", "C5-q", "D5i_E5q"]) == ["E5q_D5i", "C5q-", "C5-h"]


@given(st.integers(0, 127), st.integers(1, 48 * 16))
def test_spelt_note_reads_back(pitch, ticks):
    assert heard(spell(pitch, ticks / 48)) == [(0, pytest.approx(ticks / 48, abs=1e-5), pitch)]


@pytest.mark.parametrize("token", ["H5q", "C5z", "A10", "C5/0", "C5w999", "C5q+", "C5qa200", "Rmaj", "C" * 10**6, "Cſ"])
def test_token_that_is_no_jfugue_is_named_with_its_line(token):
    with pytest.raises(InputError, match=f'line 2: "{token[:4].replace("+", ".")}'):
        read_jfugue(f"C5q D5q\nE5q {token}")


@pytest.mark.parametrize(
    "form",
    [
        "({})", "'({})", "[{}]", '"{}"', "“{}”", "Air in G\nby J. S. Bach (1685)\n\n{}\n\n", "# C4q, low\n{} // end",
        "T[Allegro] V0 I[Flute] TIME:4/4 :CON(7,64) X[Volume]=9000 {} V9 [BASS_DRUM]q", "{}\nV1 C3w G3w",
    ],
)  # fmt: skip
@pytest.mark.parametrize("between", [" ", ", ", ";", " | ", "\t", "\n", "\xa0", '", "'])
def test_text_as_people_type_it_reads_like_the_clean_one(form, between):
    assert symbols(form.format(between.join(TUNE))) == TUNE


def test_slip_in_the_first_line_is_not_taken_for_a_title():
    with pytest.raises(InputError, match='line 1: "Hq"'):
        read_jfugue("Cq Dq Hq\nCq Dq Eq Fq Gq Aq")


def test_key_signature_is_written_into_the_notes():
    piece = read_jfugue("T90 KEY:Gmin B5q Bn5q e5q+F5q KDmaj C5q Cb5q")
    assert (piece.voices, piece.tempo_bpm) == ({"V0": ["Bb5q", "Bn5q", "eb5q+F5q", "C#5q", "Cb5q"]}, 90)


def test_words_keep_their_punctuation_and_lose_the_lists_brackets():
    assert symbols("(this list, of words)") == ["this", "list,", "of", "words"]


def test_fuzzed_text_is_played_or_refused():
    dice = random.Random(7)
    scraps = [*"CBbR#n♭0159wq.-/*:+_^ad[]() \n|'٣ſ\0", "maj", "dom7<5", "KEY:F#maj", "T99", "V1", "10", "0.25", "C5q"]
    played = 0
    for _ in range(6000):
        text = list(" ".join(dice.choices([*TUNE, "C5h-", "C5-q", "D5/-0.5-", "C5q+E5i_G5i", "E5i*3:2a90"], k=3)))
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(text))
            text[at : at + dice.randint(0, 1)] = [dice.choice(scraps)]
        try:
            voices = read_jfugue("".join(text)).voices
        except InputError:
            continue
        for tokens in voices.values():
            played += 1
            assert all(0 <= note.pitch <= 127 and note.length_beats > 0 for note in beat_notes(tokens))
            assert quarters(backwards(without_loose_ties(tokens))) == pytest.approx(quarters(tokens))
    assert played > 500


@pytest.mark.parametrize("typed", ["C5q F #5q G5q", "C5q F # 5q G5q", "C5q F#5q G5q # the hook, from G5 up"])
def test_a_sharp_adrift_from_its_letter_does_not_end_the_piece(typed):
    assert read_jfugue(typed).voices == {"V0": ["C5q", "F#5q", "G5q"]}


def test_notes_after_a_stray_sharp_are_not_dropped_in_silence():
    with pytest.raises(InputError, match='line 1: "#q" is no JFugue'):
        read_jfugue("C5q F5 #q G5q A5q")
