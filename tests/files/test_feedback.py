from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideman.errors import InputError
from sideman.files.sources.feedback import read_feedback


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "presses.txt"
        path.write_bytes(text.encode())
        return read_feedback(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "1.5 g\n62 b\n",
        "62 b\n1.5 g",
        "\ufeff1.5\tG\r\n\r\n  62   B  \r\n",
        "Take 2\nseconds,press\n1.5,g,\n,,\n62,b,\n",
        '"1,5";"good"\r"62,0";"bad"\r',
        "# second take\n0:01.5 g  # nice\n1:02 b\n",
        "1.5s g\n62 sec b",
        "0'01.5 g\n1’02 b",
        "0:00:01.5,g\n1m02s,b",
        '"1,5",g\n1\'02" b',
        "```\n1.5E+00,g,nice line\n62;b;too busy\n```",
        "g 1.5\nb 62",
        "1.5 +1\n62 -1",
    ],
)
def test_typed_and_exported_files_read_like_the_clean_one(read, text):
    assert read(text) == [(1.5, 1), (62.0, -1)]


def test_an_empty_file_has_no_presses(read):
    assert read("\n# nothing yet\n") == []


@pytest.mark.parametrize(
    "line", ["3 x", "3", "-3 g", "nan g", "3 g 4 b", "1.2.3 g", "l2.5 g", "g", "3 gb", "31", "n/a,g", "#DIV/0!,g"]
)
@pytest.mark.parametrize("above", ["1 g", "My presses"])
def test_a_line_that_is_no_press_is_named(read, above, line):
    with pytest.raises(InputError, match=r"presses\.txt, line 2: .* is not a press"):
        read(f"{above}\n{line}\n9 b\n")


@pytest.mark.parametrize("row", ["1,12,g", "g,1,12", '"1","12","g"', "1,12,+1"])
def test_two_columns_of_numbers_are_not_taken_for_one_time(read, row):
    with pytest.raises(InputError, match=r"line 1: .* has two numbers"):
        read(row)


def test_a_file_of_other_text_is_refused(read):
    with pytest.raises(InputError, match="line 1"):
        read("| F7 | Bb7 |\n")


@given(st.text('0123456789.,:;gbe+- \t\n#"s', max_size=40))
def test_any_text_gives_presses_or_a_message(read, text):
    try:
        presses = read(text)
    except InputError as error:
        assert "line" in str(error)
    else:
        assert all(seconds >= 0 and value in (1, -1) for seconds, value in presses)


def test_the_stored_sample():
    sample = Path(__file__).parent.parent / "samples" / "feedback.txt"
    assert read_feedback(sample) == [(3.5, 1), (10.25, -1), (12.0, 1), (62.5, 1)]
