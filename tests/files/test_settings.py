import pytest

from sideman.errors import InputError
from sideman.files.library.settings import load_settings


@pytest.mark.parametrize(
    ("typed", "cause"),
    [('synth =\u00a0"UM-ONE"', "no-break space"), ("\nsynth = “UM-ONE”", "left double quotation mark")],
)
def test_a_character_that_an_editor_slipped_in_is_named(home, typed, cause):
    home.mkdir()
    (home / "settings.toml").write_text(typed)
    with pytest.raises(InputError, match=cause):
        load_settings()
