import pytest

from sideman.errors import InputError
from sideman.files.library.settings import load_settings


@pytest.mark.parametrize("typed", ['synth =\xa0"UM-ONE"', "\nsynth = “UM-ONE”", "synth = ‘UM-ONE’  # Mine"])
def test_a_phones_quotes_and_spaces_are_read_and_other_strays_are_named(home, typed):
    home.mkdir()
    (home / "settings.toml").write_text(typed)
    assert load_settings().synth == "UM-ONE"
    (home / "settings.toml").write_text("synth = «UM-ONE»")
    with pytest.raises(InputError, match="left-pointing double angle quotation mark"):
        load_settings()
