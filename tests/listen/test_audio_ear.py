import numpy as np
import pytest

from fitting.marking import f_measure
from sideman.listen.audio_ear import AudioEar
from sideman.music.notes import Note
from tests.listening import (
    RATE_HZ,
    horn,
    in_a_room,
    mixed,
    notes_in,
    real_xylophone,
    recordings,
    synthesized,
)

TUNE = [60, 62, 63, 67, 79, 70, 69, 57]


def line(pitches, gap_s=0.4, held_s=0.4, start_s=0.3):
    return [Note(start_s + i * gap_s, held_s, pitch) for i, pitch in enumerate(pitches)]


def pitches(notes):
    return [note.pitch for note in notes]


@pytest.mark.parametrize("rate_hz", [8000, 16000, 22050, 44100, 48000, 96000])
def test_a_slurred_line_is_heard_at_any_rate(rate_hz):
    heard = notes_in(horn(line(TUNE), rate_hz), rate_hz)
    assert pitches(heard) == TUNE
    assert [note.onset_s for note in heard] == pytest.approx([note.onset_s for note in line(TUNE)], abs=0.04)
    assert heard[-1].end_s == pytest.approx(3.5, abs=0.04)


@pytest.mark.parametrize(("cents", "vibrato_cents"), [(30, 0), (-30, 0), (0, 50), (30, 30), (-30, 30)])
def test_vibrato_and_mistuning_change_no_note(cents, vibrato_cents):
    assert pitches(notes_in(horn(line(TUNE), cents=cents, vibrato_cents=vibrato_cents))) == TUNE


@pytest.mark.parametrize("partials", [(1,), (1, 0, 0.5, 0, 0.3), (0.2, 1, 0.6, 0.4, 0.3)])
def test_pure_hollow_and_thin_tones_keep_their_octave(partials):
    notes = line([40, 52, 65, 78, 91], held_s=0.3)
    assert pitches(notes_in(horn(notes, partials=partials))) == pitches(notes)


def test_the_lowest_notes_of_a_bass_are_heard():
    assert pitches(notes_in(horn(line([28, 31, 33, 36], held_s=0.35)))) == [28, 31, 33, 36]


def test_tongued_repeats_are_separate_notes():
    assert pitches(notes_in(horn(line([65] * 6, gap_s=0.2, held_s=0.17)))) == [65] * 6


@pytest.mark.parametrize("gain", [0.003, 5])
def test_it_sets_its_own_level_and_keeps_the_dynamics(gain):
    heard = notes_in(gain * horn([Note(0.3, 0.3, 60, 100), Note(0.8, 0.3, 64, 50)]))
    assert pitches(heard) == [60, 64]
    assert heard[0].velocity - heard[1].velocity == pytest.approx(24, abs=4)  # 12 dB.


def test_a_soft_passage_stays_soft_and_a_loud_one_stays_loud():
    notes = [Note(0.3 + i / 2, 0.4, 60 + i % 5, (50, 100, 50)[i // 30]) for i in range(90)]
    velocities = [note.velocity for note in notes_in(horn(notes, 8000), 8000)]
    assert velocities[59] - velocities[29] == pytest.approx(24, abs=3)  # 12 dB.
    assert velocities[59] - velocities[89] == pytest.approx(24, abs=3)


def test_the_size_of_the_blocks_changes_nothing():
    sound, ours = horn(line(TUNE)), {"piano": [Note(0.75, 0.2, 50)]}
    small, whole = (notes_in(sound, ours=ours, block_s=block_s) for block_s in (0.003, 10))
    assert pitches(small) == pitches(whole) == TUNE
    assert [note.end_s for note in small] == pytest.approx([note.end_s for note in whole])


def test_hiss_hum_and_an_offset_are_no_notes_and_hide_none():
    times = np.arange(4 * RATE_HZ) / RATE_HZ
    room = 0.2 + np.random.default_rng(1).normal(0, 0.005, len(times))
    room += 0.01 * np.sin(2 * np.pi * 50 * times) + 0.004 * np.sin(2 * np.pi * 150 * times)
    assert notes_in(room) == []
    assert pitches(notes_in(room + horn(line(TUNE), seconds=4))) == TUNE


def test_damaged_samples_do_not_deafen_it():
    sound = horn(line(TUNE))
    sound[100:103] = np.nan, np.inf, 1e30
    assert pitches(notes_in(sound)) == TUNE


def test_only_zeros_are_reported_until_sound_comes():
    ear = AudioEar("USB mic", 8000)
    ear.hear(np.zeros(8000, np.float32), 0)
    assert ear.fault is None
    ear.hear(np.zeros(8000, np.float32), 1)
    assert '"USB mic" gives only zeros' in ear.fault
    assert "muted" in ear.fault
    ear.hear(np.full(10, 0.1, np.float32), 2)
    assert (ear.fault, ear.level_db) == (None, pytest.approx(-20))


@pytest.mark.parametrize(("part", "program"), [("xylophone", 13), ("soloist", 66), ("piano", 0)])
def test_our_own_line_in_a_room_is_not_heard_unless_we_keep_it_secret(part, program):
    ours = line([67, 72, 74, 69, 77, 72, 71, 67] * 2, gap_s=0.3, held_s=0.25)
    sound = in_a_room(synthesized([(1, program, ours)]), delay_s=0.1, reverb_s=1)
    assert len(notes_in(sound)) > 8
    assert notes_in(sound, ours={part: ours}) == []


def test_a_human_is_heard_over_a_real_xylophone_as_loud(corpus):
    ours, human = line([67, 72, 74, 69, 77, 71] * 5, 0.2, 0.1), line([58, 61, 63, 66, 61], start_s=3)
    sound = mixed(horn(human, seconds=8), in_a_room(real_xylophone(ours), 0.05, 0.8), ours_db=0)
    assert pitches(notes_in(sound, ours={"xylophone": ours})) == pitches(human)


def test_a_human_is_heard_while_a_xylophone_out_of_earshot_repeats_every_note():
    human = line([67, 69, 71, 74, 72, 69, 67, 76] * 2)
    ours = line(pitches(human), held_s=0.1, start_s=0.5)
    assert f_measure(human, notes_in(horn(human), ours={"xylophone": ours})) > 0.9


def test_real_horns_strings_and_bass_are_heard(corpus):
    wanted = ("bach10-01-violin", "bach10-09-bassoon", "bach10-07-saxophone", "jazz-walking-bass")
    scores = [f_measure(truth, notes_in(sound)) for name, _, sound, truth in recordings() if name in wanted]
    assert len(scores) == 4
    assert min(scores) > 0.9
