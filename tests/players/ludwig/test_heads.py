from itertools import groupby, pairwise
from random import Random

import pytest

from sideman import InputError, compose
from sideman.music.jfugue import beat_notes, spell
from sideman.players.ludwig.heads import melody_rules
from sideman.players.ludwig.heads.composer import compose_head
from tests.bandstand import chart_of
from tests.relational_vectors import cosine

SONG = [
    "E5q",
    "G5i",
    "A5i",
    "G5q",
    "E5q",
    "D5i*",
    "E5i*",
    "D5i*",
    "C5q",
    "D5h",
    "E5q.",
    "G5i",
    "A5q",
    "C6q",
    "B5i",
    "A5i",
    "G5q",
    "E5h",
    "D5q",
    "E5i",
    "D5i",
    "C5q",
    "A4q",
    "C5w",
]
A, BRIDGE = "Cmaj7 | Am7 | Dm7 | G7 | Em7 | A7 | Dm7 G7 | C6", "Ebm7 | Ab7 | Dbmaj7 | Dbmaj7 | Em7 | A7 | Dm7 | G7"


@pytest.fixture(scope="module")
def head():
    return compose_head(chart_of(" | ".join([A, A, BRIDGE, A])), SONG, seed=1)


def within(head, first_bar, bars):
    notes = (note for note in head.chart.melody if 0 <= note.beat - 4 * first_bar < 4 * bars)
    return [(round(note.beat - 4 * first_bar, 3), note.pitch) for note in notes]


def test_head_repeats_with_the_form_and_ends_at_home(head):
    assert within(head, 0, 8) == within(head, 8, 8) != within(head, 16, 8)
    assert within(head, 0, 6) == within(head, 24, 6)
    last = head.chart.melody[-1]
    assert (last.pitch % 12, last.length_beats >= 3) == (0, True)


def test_head_breathes_every_four_bars_and_can_be_sung(head):
    melody = head.chart.melody
    assert not [note for note in melody for end in range(16, 129, 16) if note.beat < end and note.end_beat > end - 1]
    assert max(note.pitch for note in melody) - min(note.pitch for note in melody) <= 17
    assert max(abs(a.pitch - b.pitch) for a, b in pairwise(melody)) <= 12


def test_bridge_follows_its_chords_into_a_far_key(head):
    assert {pitch % 12 for _, pitch in within(head, 16, 4)} <= {1, 3, 5, 6, 8, 10, 0}


def test_head_resembles_its_inspiration_more_than_its_own_notes_shuffled(head):
    piece, song = ([str(note.pitch) for note in beat_notes(each)] for each in (head.composition.piece, SONG))
    assert head.semitones == [0]
    assert head.cosine == pytest.approx(cosine(piece, song))
    assert head.cosine > 1.2 * cosine(Random(1).sample(piece, len(piece)), song)


def test_head_keeps_pitches_with_their_lengths_where_it_can(head, monkeypatch):
    monkeypatch.setattr(melody_rules, "UNSHARED", 0.0)
    blind = compose_head(chart_of(" | ".join([A, A, BRIDGE, A])), SONG, seed=1)
    assert cosine(head.composition.piece, SONG) > 1.1 * cosine(blind.composition.piece, SONG)


def test_any_line_over_any_bars_gives_a_melody_inside_them():
    random = Random(1)
    for seed in range(25):
        lengths = random.sample([1 / 8, 1 / 5, 1 / 4, 1 / 3, 0.5, 0.75, 1, 1.5, 4, 16], random.randint(1, 4))
        pitches = [20, 21, *random.choices([None, *range(random.randint(0, 100), 127, 5)], k=random.randint(0, 20))]
        chords = random.choices(["C7", "F#m7b5 B7alt", "N.C.", "Ebmaj7"], k=random.choice([1, 2, 3, 5, 9]))
        chart = chart_of(" | ".join(chords), random.choice([(4, 4), (3, 4), (6, 8), (7, 8), (1, 4), (2, 4)]))
        tokens = [spell(pitch, random.choice(lengths)) for pitch in pitches]
        melody = compose_head(chart, tokens, generations=2, population=2, seed=seed).chart.melody
        edges = [
            0,
            *(beat for note in melody for beat in (note.beat, note.end_beat)),
            len(chords) * chart.bars[0].meter.beats,
        ]
        assert melody
        assert all(before <= after + 1e-9 for before, after in pairwise(edges))


def test_one_pitch_is_no_inspiration_for_a_head():
    with pytest.raises(InputError, match="two different pitches"):
        compose_head(chart_of(A), ["C5q", "C5h"])


@pytest.mark.parametrize("length", [40, 700])
def test_free_piece_keeps_its_triplets_together_and_repeats_no_note_for_long(length):
    notes = beat_notes(compose(SONG, length=length, generations=20, seed=1).piece)
    assert all(round(note.beat, 6) % 1 == 0 for note in notes if note.length_beats in (1, 2, 4))
    assert max(len(list(run)) for _, run in groupby(note.pitch for note in notes)) <= 2
