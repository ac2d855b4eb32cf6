import shutil
from pathlib import Path

import pytest

from tests.takes import tracks


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent.parent / "samples/recording-1", tmp_path / "take")


def test_a_version_1_recording_renders_and_replays(stored, sideman, tmp_path):
    assert sideman("render", stored, "--score").exit_code == 0
    assert tracks(stored)["bass"] == list(
        zip([i / 4 for i in range(9)], [38, 41, 43, 47, 48, 47, 45, 43, 36], strict=True)
    )
    assert sideman("replay", stored, "--out", tmp_path / "again").exit_code == 0
    assert set(tracks(tmp_path / "again")) == {"bass", "xylophone"}


def test_a_later_version_is_refused(stored, sideman):
    events = stored / "events.jsonl"
    events.write_text(events.read_text().replace('"version":1', '"version":99'))
    assert "format version 99" in sideman("render", stored).stderr
