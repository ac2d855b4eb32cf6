import pytest

from sideman.files.library.catalogue import STARTER_TUNES
from sideman.files.library.tunes import find_tune
from sideman.music.feel import FEELS
from sideman.music.harmony.cadence import final_chord
from tests.bandstand import perform, slots_of

PATHS = sorted(STARTER_TUNES.glob("*.toml"))


def test_a_tune_that_is_named_for_a_feel_is_in_it():
    named = [path.stem for path in PATHS if path.stem in FEELS]
    assert [find_tune(name).feel for name in named] == named
    assert {"funk", "mambo"} < set(named)


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_tune_says_where_it_is_from_and_has_a_head_that_ends_at_home(path):
    tune = find_tune(str(path))
    assert "model-written" in path.read_text().splitlines()[0]
    assert tune.chart.melody[-1].pitch % 12 == final_chord(tune.chart).root == tune.chart.key.tonic
    assert set(perform(tune, slots_of(tune.chart, tune.choruses))) == {"bass", "piano", "drums", "head"}
