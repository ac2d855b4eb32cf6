import pytest

from tests.jack import Keyboard, Synth, jack_server
from tests.venue import chromium, venue


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """One night for a module's tests, with a keyboard and a synth."""
    with pytest.MonkeyPatch.context() as patch, jack_server(512), Keyboard() as keyboard, Synth() as synth:
        patch.setenv("SIDEMAN_HOME", str(home := tmp_path_factory.mktemp("stage")))
        (home / "settings.toml").write_text('[controllers]\n80 = "good"\n82 = "lead"\n83 = "pair"')
        with venue() as stage:
            stage.home, stage.keyboard, stage.synth = home, keyboard, synth
            yield stage


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def operator(stage, home, monkeypatch):
    monkeypatch.setenv("SIDEMAN_HOME", str(stage.home))
    yield stage.operator
    stage.operator.command("stop")
    stage.operator.wait_until("waiting")
