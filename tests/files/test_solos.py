import json
from random import Random

import msgspec
import pytest

from sideman.errors import InputError
from sideman.files.midi import MidiTrack, TempoMark, write_midi
from sideman.files.sources.solos import read_solo
from sideman.music.meter import Meter
from sideman.music.notes import Note
from sideman.players.genjam.birth import new_soloist
from sideman.players.genjam.training.teaching import teach
from tests.mentors import TUNES

PITCHES = [60, 62, 64, 67, 69, 67, 64, 62] * 4
LINE = [Note(i / 4, 0.22, pitch) for i, pitch in enumerate(PITCHES)]
BASS = [Note(i / 8, 0.1, 36 + i % 5) for i in range(64)]
CHORDS = [Note(i / 2, 0.4, pitch) for i in range(16) for pitch in (58, 62, 65, 69)]


@pytest.fixture
def midi(tmp_path):
    def midi(*tracks):
        write_midi(tmp_path / "solo.mid", [MidiTrack(name, channel, 0, notes) for name, channel, notes in tracks])
        return tmp_path / "solo.mid"

    return midi


def test_the_solo_is_found_among_the_band(midi):
    path = midi(("Bass", 1, BASS), ("Keys", 2, CHORDS), ("Tenor", 3, LINE), ("Kit", 10, LINE * 2))
    name, (passage,) = read_solo(path)
    assert (name, [note.pitch for note in passage.notes]) == ("Tenor", PITCHES)
    assert [note.beat for note in passage.notes] == [i / 2 for i in range(32)]
    assert read_solo(path, "keys")[0] == "Keys"
    with pytest.raises(InputError, match=r"solo\.mid.*Bass, Keys, Tenor"):
        read_solo(path, "flute")


def test_a_band_in_the_file_tells_the_chords(midi):
    voicings = ((43, 58, 62, 65), (48, 58, 64, 67), (41, 57, 60, 64), (41, 57, 60, 64))
    band = [Note(2 * bar + beat, 0.9, p) for bar, chord in enumerate(voicings) for beat in (0, 1) for p in chord]
    _, (passage,) = read_solo(midi(("Piano", 1, band), ("Solo", 2, LINE)))
    assert [change.chord.symbol for bar in passage.bars for change in bar.changes] == ["Gm7", "C7", "Fmaj7", "Fmaj7"]
    assert read_solo(midi(("Solo", 2, LINE)))[1][0].bars == ()


def test_a_solo_in_three_keeps_its_bar_lines(tmp_path):
    write_midi(tmp_path / "waltz.mid", [MidiTrack("Solo", 1, 0, LINE)], [TempoMark(0, 120, Meter(3, 4))])
    taught = teach(new_soloist("A", Random(1), classic=True), read_solo(tmp_path / "waltz.mid")[1], Random(1))
    assert sum(measure.fitness for measure in taught.measures) == 6  # 16 beats.


def test_a_score_with_no_chords_still_gives_its_line(tmp_path):
    note = "<note><pitch><step>{}</step><octave>4</octave></pitch><duration>1</duration></note>"
    notes = "".join(map(note.format, "CEGA"))
    bar = f'<measure number="1"><attributes><divisions>1</divisions></attributes>{notes}</measure>'
    (tmp_path / "solo.musicxml").write_text(f'<score-partwise><part id="P1">{bar}</part></score-partwise>')
    _, (passage,) = read_solo(tmp_path / "solo.musicxml")
    assert ([note.pitch for note in passage.notes], passage.bars) == ([60, 64, 67, 69], ())


def test_swung_eighths_played_without_a_click_are_still_eighths(midi):
    rng = Random(1)
    loose = [Note(0.37 * (i // 2 + i % 2 * 0.62) + rng.uniform(0, 0.02), 0.1, p) for i, p in enumerate(PITCHES)]
    _, (passage,) = read_solo(midi(("", 1, loose)))
    assert [note.beat for note in passage.notes] == [i / 2 for i in range(32)]


def test_drums_alone_teach_nothing(midi):
    with pytest.raises(InputError, match="no pitched notes"):
        read_solo(midi(("Kit", 10, LINE)))


def test_a_recording_gives_the_humans_playing_with_its_chords_and_without_the_head(tmp_path):
    bars = [slot.bar for slot in TUNES[0][:8]]
    events = [
        {"t": 2.0 * n, "kind": "bar", "duration_s": 2.0, "bar": bar, "number": n, "chorus": 0, "turn": turn}
        for n, (bar, turn) in enumerate(zip(msgspec.to_builtins(bars), ["head"] * 4 + ["call"] * 4, strict=True))
    ]
    for part, start_s in (("human", 0), ("human", 8), ("soloist", 8.1)):
        played = {"kind": "note", "part": part, "duration": 0.22, "velocity": 80}
        events += [{"t": start_s + note.onset_s, "pitch": note.pitch, **played} for note in LINE]
    (tmp_path / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    name, (passage,) = read_solo(tmp_path)
    assert (name, passage.bars) == ("human", tuple(bars[4:]))
    assert [note.beat for note in passage.notes] == pytest.approx([i / 2 for i in range(32)])
