import numpy as np
import pytest
import soundfile
from PIL import Image

from sideman.files.export.picture_rows import rows_of
from sideman.files.recording import RecordedBar, Recording
from sideman.music.notes import BeatNote
from tests.bandstand import chart_of, record, slots_of
from tests.programs import program

SOLOIST_BLUE, HUMAN_ORANGE = (0x00, 0x72, 0xB2), (0xE6, 0x61, 0x00)


@pytest.fixture
def take(tmp_path):
    parts = {"soloist": [BeatNote(2, 2, 69)], "human": [BeatNote(4, 2, 76)]}
    return record(tmp_path / "-take 1", slots_of(chart_of("F7 | C7")), parts, title="$x^$ \n Δ")


def where(path, colour):
    """The middle of the pixels of this colour, under the heading."""
    rows, columns = np.nonzero((np.asarray(Image.open(path))[76:] == colour).all(axis=2))
    return (columns.mean(), rows.mean()) if len(rows) else None


def test_sound_has_the_notes_at_their_times_and_pitches(sideman, take):
    program("fluidsynth")
    assert sideman("render", take).exit_code == 0
    sound, rate = soundfile.read(take / "performance.wav")
    mono = sound.mean(axis=1)
    assert np.argmax(abs(mono) > 0.02) / rate == pytest.approx(1.0, abs=0.03)
    assert np.argmax(abs(np.fft.rfft(mono[rate : 2 * rate]))[:600]) == pytest.approx(440, abs=4)
    assert 3 < len(mono) / rate < 8
    assert not list(take.glob(".*"))


@pytest.mark.parametrize(
    "parts",
    [
        {"piano": [BeatNote(0, 1, 60, 25)]},
        {
            part: [BeatNote(0, 1, pitch, 127) for pitch in range(36, 84)]
            for part in ("piano", "soloist", "bass", "drums")
        },
    ],
)
def test_sound_is_neither_faint_nor_clipped(sideman, tmp_path, parts):
    program("fluidsynth")
    sideman("render", record(tmp_path / "take", [], parts))
    level = abs(soundfile.read(tmp_path / "take" / "performance.wav")[0])
    assert 0.85 < level.max() < 0.92
    assert (level == level.max()).sum() < 5


def pitches_heard(path):
    """Of the take's two notes, A4 and then E5, those that sound."""
    sound, rate = soundfile.read(path)
    spectrum = abs(np.fft.rfft(sound.mean(axis=1), 10 * rate))
    return [hz for hz in (440, 659) if spectrum[10 * hz - 100 : 10 * hz + 100].max() > spectrum.max() / 30]


@pytest.mark.parametrize(
    ("words", "name", "codec", "heard"),
    [
        (["--format", "MP3"], "performance.mp3", "MPEG_LAYER_III", [440, 659]),
        (["--format", "opus", "--only", "Soloist"], "performance-only-soloist.opus", "OPUS", [440]),
        (["--without", "soloist"], "performance-without-soloist.wav", "PCM_16", [659]),
        (["--format", "wav", "--from", "0.5", "--to", "1.9"], "excerpt.wav", "PCM_16", [440]),
    ],
)
def test_sound_comes_compressed_cut_or_with_some_parts(sideman, take, words, name, codec, heard):
    program("fluidsynth")
    assert sideman("render", take, *words).stdout.splitlines()[-1] == str(take / name)
    assert (soundfile.info(take / name).subtype, pitches_heard(take / name)) == (codec, heard)
    assert 0.6 < abs(soundfile.read(take / name)[0]).max() < 0.95
    assert "--to" not in words or soundfile.info(take / name).duration == pytest.approx(1.4, abs=0.03)


def test_a_file_that_the_user_named_is_kept_when_it_is_replaced(sideman, take, tmp_path):
    program("fluidsynth")
    (out := tmp_path / "mine.mp3").write_bytes(b"precious")
    assert sideman("render", take, "--out", out, "--only", "bass").exit_code == 2
    assert [path.name for path in tmp_path.glob("mine*")] == ["mine.mp3"]
    assert "mine.1.mp3" in sideman("render", take, "--out", out).stdout
    assert (tmp_path / "mine.1.mp3").read_bytes() == b"precious" and pitches_heard(out) == [440, 659]


def test_the_demo_s_sample_is_a_minute_in_under_600_kb(sideman, tmp_path):
    program("fluidsynth")
    assert sideman("demo", "--sample", out := tmp_path / "demo.mp3", "--seed", 1).exit_code == 0
    assert 55 < soundfile.info(out).duration < 66 and out.stat().st_size < 600_000


def test_picture_shows_who_played_what_and_when(sideman, take):
    sideman("render", take, "--no-sound")
    soloist, human = (where(take / "performance.png", colour) for colour in (SOLOIST_BLUE, HUMAN_ORANGE))
    assert soloist[0] < human[0] and soloist[1] > human[1]


def test_excerpt_leaves_the_whole_picture_alone(sideman, take):
    assert sideman("render", take, "--from", "0:02.5", "--to", "4").stdout.strip() == str(take / "excerpt.png")
    assert where(take / "excerpt.png", HUMAN_ORANGE) and not where(take / "excerpt.png", SOLOIST_BLUE)
    assert not (take / "performance.png").exists()


@pytest.mark.parametrize("count", [1, 33, 113, 380, 7200])
def test_rows_are_few_and_cover_any_length(count):
    bar = chart_of().bars[0]
    bars = [RecordedBar(1.5 * i, 1.5, bar, i, i // 32, "solo") for i in range(count)]
    rows = rows_of(Recording("", {}, {}, bars, []), 0, float("inf"))
    assert len(rows) <= 24
    assert [row.start_s for row in rows] + [1.5 * count] == [0] + [row.end_s for row in rows]


def test_recording_that_a_power_cut_ended_or_in_which_nobody_played_still_renders(sideman, tmp_path):
    program("fluidsynth")
    take = record(tmp_path / "take", [], {})
    (take / "performance.mid").unlink()
    assert sideman("render", take).exit_code == 0
    assert not soundfile.read(take / "performance.wav")[0].any()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--part", "bass"], "Choose with --part from: soloist, human"),
        (["--only", "bass"], "the bass did not play"),
        (["--without", "soloist, human"], "no part to hear"),
        (["--format", "flac"], '"flac" is not a sound format'),
        (["--out", "take.txt"], "End it with .wav"),
        (["--out", "take.mp3", "--format", "opus"], "cannot hold opus"),
        (["--out", "take.mp3", "--from", "9:00"], "nothing is played after 540 s"),
        (["--for", "H"], '"H" is not a horn'),
        (["--from", "soon"], '"soon" is not a time'),
        (["--from", "9:00"], "over by 9:00"),
        (["--from", "3", "--to", "2"], "not after the start"),
    ],
)
def test_mistakes_get_one_message(sideman, take, words, cause):
    result = sideman("render", take, *words)
    assert result.exit_code == 2 and cause in result.stderr


def test_free_playing_has_no_score(sideman, tmp_path):
    result = sideman("render", record(tmp_path / "take", [], {"human": [BeatNote(0, 1, 60)]}), "--score")
    assert result.exit_code == 2 and "no bars" in result.stderr


@pytest.mark.parametrize("content", [None, b"not a font", b"RIFF\0\0\0\0sfbk cut short"])
def test_bad_sound_font_is_named_and_gives_no_silent_file(sideman, take, monkeypatch, content):
    program("fluidsynth")
    if content:
        (take / "mine.sf2").write_bytes(content)
    monkeypatch.setenv("SIDEMAN_SOUNDFONT", str(take / "mine.sf2"))
    result = sideman("render", take)
    assert result.exit_code == 2 and "mine.sf2" in result.stderr
    assert not list(take.glob("*.wav*"))


def test_missing_fluidsynth_says_what_to_install(sideman, take, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = sideman("render", take)
    assert result.exit_code == 2 and "apt install fluidsynth" in result.stderr
