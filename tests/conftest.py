import signal

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from fitting.corpus import corpus_folder
from sideman.cli import main
from sideman.files.sound_font import FOLDER, SMALL_FONT

# A shell starts background jobs with Ctrl-C ignored, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDEMAN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def _small_font(monkeypatch):
    """The default font takes a second to load."""
    if (FOLDER / SMALL_FONT).exists():
        monkeypatch.setenv("SIDEMAN_SOUNDFONT", str(FOLDER / SMALL_FONT))


@pytest.fixture(scope="session")
def corpus():
    return corpus_folder() or pytest.skip("SIDEMAN_CORPUS is not set")


@pytest.fixture
def sideman():
    """Runs the command as a user would. A traceback fails the test."""
    return lambda *words, **options: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False, **options)
