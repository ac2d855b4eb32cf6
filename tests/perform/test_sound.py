"""What reaches the synth and the recording's MIDI file: shaped horns, the mix, and a section's instruments."""

from collections import defaultdict

import mido
import pytest

from sideman.files.midi import read_midi
from sideman.files.recording import read_recording
from sideman.files.sources.melody_track import melody_phrases
from sideman.music.controls import PITCH_BEND, ControlChange
from sideman.music.notes import Note
from sideman.music.tune import DEFAULT_PARTS
from sideman.perform.differences import first_difference
from sideman.perform.messages import Command, Controller, Hush, MidiIn, Mix, Sound, Stop
from sideman.perform.offline import perform_offline, replay
from sideman.perform.performer.playback import Playback
from tests.perform.test_sender import sender_and_wire
from tests.takes import programme

BENT = (ControlChange(0, 11, 100), ControlChange(0, PITCH_BEND, 4096), ControlChange(0.5, PITCH_BEND, 6000))


def play(folder, tune="blues", commands=(), **settings):
    return perform_offline(programme(tune, **settings), folder, Playback([], commands)).recorder.folder


def messages(folder, kind):
    """By channel from 1, (seconds, message)."""
    found, at_s = defaultdict(list), 0.0
    for message in mido.MidiFile(folder / "performance.mid"):
        at_s += message.time
        if message.type == kind:
            found[message.channel + 1].append((at_s, message))
    return found


@pytest.mark.parametrize(("tune", "tempo"), [("blues", 100), ("ballad", 66), ("mambo", 260)])
def test_head_and_solo_are_shaped_and_read_back_as_the_notes_that_were_meant(tmp_path, tune, tempo):
    take = play(tmp_path / "take", tune, tempo=tempo, choruses="head,solo", mute="bass,piano,drums")
    bends, meant = messages(take, "pitchwheel"), read_recording(take).tracks
    assert (set(bends) == {1, 2} or tempo > 200) and all(each[-1][1].pitch == 0 for each in bends.values())
    for track in read_midi(take / "performance.mid").tracks:
        for heard in (track.notes, [note for phrase in melody_phrases(track) for note in phrase]):
            assert [(note.pitch, note.velocity) for note in heard] == [(n.pitch, n.velocity) for n in meant[track.name]]
            assert [n.onset_s for n in heard] == pytest.approx([n.onset_s for n in meant[track.name]], abs=0.002)


def test_the_file_has_faders_and_mutes_at_their_times_and_a_replay_has_the_same_shapes(tmp_path):
    moves = [Command(3, "mix", "bass=0"), Command(6, "mix", "bass=70")]
    take = play(tmp_path / "take", commands=moves, choruses="solo")
    volumes = [(round(at_s, 2), m.value) for at_s, m in messages(take, "control_change")[3] if m.control == 7]
    assert volumes == [(0, DEFAULT_PARTS["bass"].volume), (3, 0), (6, 70)]
    assert (
        first_difference(read_recording(take), read_recording(replay(take, tmp_path / "again").recorder.folder)) is None
    )


def test_a_section_s_feel_brings_its_instruments_unless_the_tune_chose(tmp_path):
    programs = messages(play(tmp_path / "a", tempo=240, choruses="rest,rest:funk,rest"), "program_change")
    assert [(round(at_s), m.program) for at_s, m in programs[3]] == [(0, 32), (12, 33), (24, 32)]
    programs = messages(play(tmp_path / "b", "straight", choruses="rest,rest:gypsy"), "program_change")
    assert [m.program for _, m in programs[4]] == [4] and [m.program for _, m in programs[10]] == [0, 40]


def test_the_piano_comes_forward_for_its_solo_and_goes_back(tmp_path):
    changes = messages(play(tmp_path / "take", tempo=240, choruses="rest,piano,rest"), "control_change")[4]
    (_, usual), (up_s, lifted), (down_s, after) = [(at_s, m.value) for at_s, m in changes if m.control == 11]
    assert (round(up_s), round(down_s), after) == (12, 24, usual) and lifted > 1.1 * usual


@pytest.mark.parametrize("order", [Stop(), Hush("soloist")])
def test_a_stop_in_the_middle_of_a_bend_puts_it_back(order):
    sender, wire = sender_and_wire()
    sender.obey(Sound("soloist", Note(0, 1, 60, 90), BENT), 0)
    sender.step(0)
    assert wire == [[0xB0, 11, 100], [0xE0, 0, 32], [0x90, 60, 90]]
    sender.obey(order, 0.2)
    sender.step(2)
    assert wire[-2:] == [[0xB0, 11, 127], [0xE0, 0, 64]]


def test_a_slurred_note_ends_after_the_next_begins_which_takes_over_the_shape():
    sender, wire = sender_and_wire()
    sender.obey(Sound("head", Note(0, 0.3, 60, 90), BENT, slurred=True), 0)
    sender.obey(Sound("head", Note(0.3, 1, 62, 90), (ControlChange(0.3, PITCH_BEND, 8192),)), 0)
    for now_s in (0, 0.3, 0.31, 0.6):
        sender.step(now_s)
    assert wire[3:] == [[0xE1, 0, 64], [0x91, 62, 90], [0x81, 60, 0]]


def test_a_synth_that_rejoins_gets_the_section_s_instrument_and_the_fader():
    sender, wire = sender_and_wire()
    for change in (ControlChange(0, 129, 33), ControlChange(0, 7, 12)):
        sender.obey(Controller("bass", change), 0)
    sender.step(0)
    wire.clear()
    sender.synth.rejoin()
    assert [0xC2, 33] in wire and [0xB2, 7, 12] in wire and [0xE0, 0, 64] in wire


def test_our_own_bends_coming_back_are_not_the_player_s():
    sender, wire = sender_and_wire()
    sender.obey(Mix(DEFAULT_PARTS), 0)
    for data in wire:
        sender.midi(0.01, "keyboard", bytes(data))
    sender.obey(Sound("soloist", Note(0, 1, 60, 90), BENT), 0)
    sender.step(0)
    sender.take_reports()
    ours, theirs = bytes((0xE0, 0, 32)), bytes((0xE0, 0, 90))
    for source, data in (("keyboard", ours), ("keyboard", theirs), ("horn", ours)):
        sender.midi(0.02, source, data)
    assert sender.take_reports() == [MidiIn(0.02, "keyboard", theirs), MidiIn(0.02, "horn", ours)]
