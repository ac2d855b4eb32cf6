import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideman import InputError, Key, Phrase
from sideman.music.harmony.key_finding import find_key
from sideman.music.notes import Note


def test_a_rest_belongs_to_the_note_before_it():
    phrase = Phrase.from_played([Note(2.0, 0.25, 64, 90), Note(1.0, 0.1, 60, 50)])
    assert phrase.to_notes(5.0) == [Note(5.0, 1.0, 60, 50), Note(6.0, 0.25, 64, 90)]


def test_a_phrase_survives_json():
    phrase = Phrase.from_notes([60, 63], [0.1, 0.2], title="Sigh")
    back = msgspec.json.decode(msgspec.json.encode(phrase), type=Phrase)
    assert (back, back.packed) == (phrase, phrase.packed)


@given(st.lists(st.floats(0.05, 2), min_size=1, max_size=200) | st.integers(25, 200).map(lambda n: [0.2] * n))
def test_segments_are_few_short_and_complete(durations_s):
    phrase = Phrase.from_notes([i % 128 for i in range(len(durations_s))], durations_s)
    first, *rest = segments = phrase.segments()
    assert sum(rest, first) == phrase
    assert len(segments) == -(-len(phrase) // 30)
    assert max(map(len, segments)) <= 30


def test_a_long_phrase_is_cut_where_it_breathes():
    assert list(map(len, Phrase.from_notes([60] * 40, [0.1] * 17 + [0.5] + [0.1] * 22).segments())) == [18, 22]


@pytest.mark.parametrize(
    ("pitches", "durations_s", "message"),
    [
        ([], [], "at least one"),
        ([60, 62], [1], "2 pitches but 1 durations"),
        ([128], [1], "0 to 127"),
        ([60], [0], "above 0"),
        ([60, 60], [1, float("nan")], "above 0"),
        (["C4"], [1], "numbers"),
    ],
)
def test_a_bad_phrase_is_explained(pitches, durations_s, message):
    with pytest.raises(InputError, match=message):
        Phrase.from_notes(pitches, durations_s)


@pytest.mark.parametrize("tonic", range(12))
@pytest.mark.parametrize(("steps", "minor"), [((0, 2, 4, 5, 7, 4, 0), False), ((0, 2, 3, 5, 7, 3, 0), True)])
def test_a_five_finger_tune_is_found_in_its_key(tonic, steps, minor):
    assert find_key([60 + tonic + step for step in steps], [1] * 7) == Key(tonic, minor)
