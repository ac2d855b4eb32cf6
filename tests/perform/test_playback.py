import soundfile

from sideman.music.notes import Note
from sideman.perform.messages import AudioStart
from sideman.perform.offline import perform_offline
from sideman.perform.performer.playback import Playback
from tests.listening import RATE_HZ, horn
from tests.takes import events, programme, write_playing


def test_a_sound_file_s_notes_arrive_as_soon_as_they_would_live_and_no_sooner(tmp_path):
    notes = [Note(0.3 + 0.33 * i, 0.25, 60 + i) for i in range(10)]
    soundfile.write(tmp_path / "horn.wav", horn(notes), RATE_HZ)
    playback, arrived_s = Playback([tmp_path / "horn.wav"]), []
    playback.start(0)
    while (now_s := playback.due_s) < 10:
        arrived_s += [now_s for message in playback.take(now_s) if isinstance(message, AudioStart)]
    assert all(0.02 < at_s - note.onset_s < 0.07 for at_s, note in zip(arrived_s, notes, strict=True))


def test_the_recording_has_the_notes_that_a_wind_controller_meant(tmp_path):
    playing = write_playing(tmp_path / "wind.mid", [(0, 0.5, 72), (0.5, 0.015, 73), (0.515, 0.5, 74)])
    perform_offline(programme("blues", choruses="rest", tempo=300), tmp_path / "out", Playback([playing]))
    assert [note["pitch"] for note in events(tmp_path / "out", "note") if note["part"] == "human"] == [72, 74]
