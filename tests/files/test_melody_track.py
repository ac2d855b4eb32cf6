import struct

import mido
import pytest

from sideman.files.inspiration import read_inspiration
from sideman.files.library.tunes import find_tune
from sideman.files.midi import MidiTrack, read_midi, write_midi
from sideman.files.sources.solos import read_solo
from sideman.music.notes import Note

TUNE = [67, 69, 71, 72, 74, 72, 71, 69]


def notes(pitches, step_s=0.5, start_s=0.0, chord=(0,)):
    return [Note(start_s + i * step_s, 0.9 * step_s, p + up) for i, p in enumerate(pitches) for up in chord]


def band(names=("", "", "", ""), horn=0, start_s=0.0):
    return [
        MidiTrack(names[0], 2, 32, notes([41, 45, 48, 45] * 4, start_s=start_s)),
        MidiTrack(names[1], 3, 0, notes([72, 74] * 8, start_s=start_s, chord=(0, 4, 7))),
        MidiTrack(names[2], 4, horn, notes(TUNE, 1.0, start_s)),
        MidiTrack(names[3], 5, 48, notes([88, 91], 4.0, start_s)),
    ]


def tune(tmp_path, settings):
    (tmp_path / "t.toml").write_text(f'chords = "| F | Bb | C | F |"\n{settings}')
    return find_tune(str(tmp_path / "t.toml"))


@pytest.mark.parametrize(
    ("names", "horn"),
    [
        (("", "", "", ""), 0),
        (("Bass", "Piano", "Vocal", "Strings"), 0),
        (("Bass solo", "Piano", "Tenor Sax", "Backing vocals"), 0),
        (("A", "B", "C", "D"), 56),
    ],
)
def test_every_reader_takes_the_same_melody_from_a_band(tmp_path, sideman, names, horn):
    write_midi(path := tmp_path / "band.mid", band(names, horn))
    assert [note.pitch for note in tune(tmp_path, 'head_file = "band.mid"').chart.melody] == TUNE
    assert [note.pitch for passage in read_solo(path)[1] for note in passage.notes] == TUNE
    assert [symbol[:2] for symbol in read_inspiration(path).symbols[:1]] == ["G5"]
    sideman("phrases", "import", "mine", path)
    assert "G4 A4 B4 C5 D5 C5 B4 A4" in sideman("phrases", "list", "mine").output


def test_a_line_spread_over_channels_is_one_track(tmp_path):
    track = mido.MidiTrack()
    for i, pitch in enumerate(TUNE):
        track.append(mido.Message("note_on", channel=1 + i % 4, note=pitch, time=40 * bool(i)))
        track.append(mido.Message("note_off", channel=1 + i % 4, note=pitch, time=440))
    mido.MidiFile(tracks=[track]).save(path := tmp_path / "mpe.mid")
    assert [note.pitch for passage in read_solo(path)[1] for note in passage.notes] == TUNE
    assert read_inspiration(path).symbols == ["G5q", "A5q", "B5q", "C6q", "D6q", "C6q", "B5q", "A5q"]


@pytest.mark.parametrize("event", [b"", b"\0\xff\x59\2\xfe\xff", b"\0\xff\x54\5\xff\xff\0\0\0", b"\0\xff\x58\2\4\2"])
@pytest.mark.parametrize(("name", "wrapper"), [("a.kar", b""), ("a.rmi", b"RIFF\0\0\0\0RMIDdata\0\0\0\0")])
def test_wrappers_and_meaningless_events_hide_no_notes(tmp_path, event, name, wrapper):
    track = event + b"\0\x90\x3c\x50\x60\x3c\0\0\x3e\x50\x60\x3e\0\0\xff\x2f\0"
    (tmp_path / name).write_bytes(wrapper + b"MThd\0\0\0\6\0\0\0\1\0\x60MTrk" + struct.pack(">I", len(track)) + track)
    assert [note.pitch for note in read_midi(tmp_path / name).notes] == [60, 62]
    assert read_inspiration(tmp_path / name).symbols == ["C5q", "D5q"]


@pytest.mark.parametrize("lead_in", ["", "lead_in_beats = 8"])
def test_a_backing_file_with_a_count_in_and_many_parts_starts_with_its_chart(tmp_path, lead_in):
    clicks = [Note(at_s, 0.1, 37) for at_s in (0, 1, 2, 2.5, 3, 3.5)]
    tracks = [
        *band(("Bass", "Piano", "Melody", "Strings"), start_s=3.99),
        MidiTrack("Drums", 10, 0, clicks + notes([51] * 16, start_s=4)),
        *(MidiTrack(f"Guitar {n}", 5 + n, 24 + n, notes([55 + n] * 4, 2.0, 4)) for n in (1, 2, 3)),
    ]
    write_midi(tmp_path / "b.mid", tracks)
    read = tune(tmp_path, f'rhythm_file = "b.mid"\nhead_file = "b.mid"\n{lead_in}')
    assert {part: (played[0].beat, len(played)) for part, played in read.rhythm.items()} == {
        "bass": (0, 16), "piano": (0, 48), "strings": (0, 2), "drums": (0, 16), "guitar": (0, 12),
    }  # fmt: skip
    assert [round(note.beat) for note in read.chart.melody] == list(range(0, 16, 2))


def test_a_heads_pickup_does_not_move_a_band_that_starts_at_once(tmp_path):
    write_midi(tmp_path / "b.mid", band()[:1])
    write_midi(tmp_path / "h.mid", band()[2:3])
    read = tune(tmp_path, 'rhythm_file = "b.mid"\nhead_file = "h.mid"\nlead_in_beats = 4')
    assert (len(read.rhythm["bass"]), read.chart.melody[0].beat) == (16, -4)


def test_a_first_bar_of_hi_hat_is_no_count_in(tmp_path):
    tracks = [MidiTrack("", 2, 32, notes([41] * 12, start_s=2)), MidiTrack("", 10, 0, notes([42] * 16))]
    write_midi(tmp_path / "b.mid", tracks)
    assert tune(tmp_path, 'rhythm_file = "b.mid"').rhythm["bass"][0].beat == 4
