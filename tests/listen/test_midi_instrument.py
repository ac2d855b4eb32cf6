from math import pi, sin

import pytest

from fitting.marking import melody_of
from sideman.listen.ears import Ears, as_messages, hear_messages
from sideman.listen.midi_parts import parts_in
from sideman.music.heard_events import NoteStart
from sideman.music.notes import Note


def key(onset_s, end_s, pitch, channel=0, velocity=90):
    return [(onset_s, bytes((0x90 | channel, pitch, velocity))), (end_s, bytes((0x80 | channel, pitch, 0)))]


def control(at_s, number, value, channel=0):
    return [(at_s, bytes((0xB0 | channel, number, value)))]


def parameter(number, value, channel=0):
    return control(-1, 101, 0, channel) + control(-1, 100, number, channel) + control(-1, 6, value, channel)


def bend(start_s, end_s, semitones_at, channel=0, full=2):
    """A message every 5 ms. `semitones_at` takes the share of the time that has passed."""
    steps = round((end_s - start_s) / 0.005)
    values = [min(round(8192 * (1 + semitones_at(i / steps) / full)), 16383) for i in range(steps + 1)]
    return [(start_s + i * 0.005, bytes((0xE0 | channel, value & 127, value >> 7))) for i, value in enumerate(values)]


def in_order(messages):
    return sorted(messages, key=lambda message: message[0])


def everywhere(messages):
    """The notes, which the melody, the recording and a file's part must agree on."""
    messages, recorded = in_order(messages), []
    ears = Ears(on_note=recorded.append)
    for at_s, data in messages:
        ears.midi("port", data, at_s)
    ears.lost("port", at_s)
    (part,) = parts_in(messages).values()
    assert melody_of(messages) == recorded == part
    return part


def spans(notes):
    return [(round(note.onset_s, 2), round(note.end_s, 2), note.pitch) for note in notes]


def pitches(notes):
    return [note.pitch for note in notes]


def test_a_pitch_taken_over_by_another_string_outlasts_the_first_string():
    assert spans(everywhere(key(0, 0.55, 59, 2) + key(0.5, 1.5, 59, 1))) == [(0, 0.5, 59), (0.5, 1.5, 59)]


def test_a_layered_sound_is_one_note():
    assert spans(everywhere(key(0, 0.4, 60) + key(0.001, 0.5, 60, 1))) == [(0, 0.5, 60)]


def test_a_pedal_holds_its_own_channel_and_an_mpe_master_holds_its_members():
    playing = control(0, 64, 127) + key(0, 0.1, 60, 1) + control(0.6, 64, 0)
    assert spans(melody_of(in_order(playing))) == [(0, 0.1, 60)]
    assert spans(melody_of(in_order(parameter(6, 15) + playing))) == [(0, 0.6, 60)]


@pytest.mark.parametrize("controller", [2, 7, 11])
def test_breath_is_loudness(controller):
    playing = []
    for onset_s, peak in ((0, 120), (1, 40), (2, 90)):
        playing += control(onset_s - 0.1, controller, 0) + key(onset_s, onset_s + 0.5, 62, velocity=6)
        for step in range(1, 9):
            playing += control(onset_s + step / 100, controller, peak * step // 8)
    assert [note.velocity for note in everywhere(playing)] == [120, 40, 90]
    told = hear_messages(in_order(playing))
    assert [event.velocity for _, event in told if isinstance(event, NoteStart)] == [120, 40, 90]


@pytest.mark.parametrize(("controller", "value"), [(2, 0), (11, 127), (7, 100)])
def test_a_keyboard_s_settings_are_not_breath(controller, value):
    playing = control(0, controller, value) + key(0, 0.2, 60, velocity=30) + key(0.5, 0.7, 62, velocity=110)
    assert [note.velocity for note in everywhere(playing)] == [30, 110]


@pytest.mark.parametrize("overlap_s", [0, 0.002])
def test_blips_between_fingerings_are_not_notes(overlap_s):
    fingerings = [(0, 0.4, 67), (0.4, 0.42, 68), (0.42, 0.435, 73), (0.435, 0.8, 72), (0.8, 0.85, 74), (0.85, 1, 76)]
    playing = [message for on_s, off_s, pitch in fingerings for message in key(on_s, off_s + overlap_s, pitch)]
    assert pitches(everywhere(playing)) == [67, 72, 74, 76]


def test_a_very_short_note_that_stands_alone_is_kept():
    assert pitches(everywhere(key(0, 0.01, 60) + key(0.2, 0.21, 62))) == [60, 62]


def test_mpe_is_one_line_even_on_the_drums_channel():
    playing = [message for i in range(20) for message in key(i / 4, i / 4 + 0.2, 55 + i, 1 + i % 15)]
    assert pitches(everywhere(playing)) == list(range(55, 75))


def test_a_band_on_ten_channels_keeps_its_drums():
    playing = [message for bar in range(3) for channel in range(10) for message in key(bar, bar + 0.5, 50, channel)]
    assert sorted(parts_in(in_order(playing))) == list(range(1, 11))


@pytest.mark.parametrize(
    ("setting", "channel", "full"), [([], 0, 2), (parameter(0, 12), 0, 12), (parameter(6, 15), 3, 48)]
)
def test_a_bend_that_arrives_is_a_new_note(setting, channel, full):
    playing = setting + key(0, 1.5, 60, channel) + bend(0.3, 0.7, lambda done: 2 * done, channel, full)
    first, second = everywhere(playing)
    assert (first.pitch, second.pitch, second.end_s) == (60, 62, pytest.approx(1.5))
    assert 0.6 < first.end_s == second.onset_s < 0.7


def test_vibrato_a_scoop_and_a_fall_are_no_new_notes():
    playing = bend(-0.005, 0.07, lambda done: done - 1) + bend(0.2, 1.2, lambda done: 0.9 * sin(12 * pi * done))
    playing += bend(1.3, 1.5, lambda done: -2 * done) + key(0, 1.5, 60)
    assert spans(everywhere(playing)) == [(0, 1.5, 60)]


def test_a_string_that_is_bent_before_it_is_plucked_sounds_the_bent_pitch():
    assert pitches(everywhere(bend(-0.1, -0.05, lambda done: 2 * done) + key(0, 0.5, 60))) == [62]


def test_overlapping_notes_of_one_key_in_a_file_are_both_kept():
    assert spans(parts_in(in_order(key(0, 0.6, 60) + key(0.5, 1, 60)))[1]) == [(0, 0.5, 60), (0.5, 1, 60)]


@pytest.mark.parametrize("stuck", [30, 66, 100])
def test_a_line_is_heard_past_a_stuck_key(stuck):
    line = [Note(2 + i / 4, 0.2, 55 + i % 7) for i in range(20)]
    assert pitches(melody_of([(0, bytes((0x90, stuck, 100))), *as_messages(line)])) == [stuck, *pitches(line)]
