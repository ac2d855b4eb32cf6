"""A lick as it is typed: a line of JFugue from the top of the bars that it goes over."""

from collections.abc import Sequence

from sideman.errors import InputError
from sideman.music.jfugue import parse_token, spell
from sideman.music.notes import BeatNote
from sideman.music.slot import Slot
from sideman.music.typed_piece import line_tokens

MOST_NOTES = 200


def parse_lick(text: str) -> list[BeatNote]:
    """Its beats are quarter notes. Of a chord, the top note is kept."""
    tokens = line_tokens(text)
    if len(tokens) > MOST_NOTES:
        raise InputError(f"a lick may have {MOST_NOTES} notes and rests at most.")
    notes: list[BeatNote] = []
    start = 0.0
    for sounds in map(parse_token, tokens):
        for sound in (sound for sound in sounds if sound.pitches):
            at, pitch = start + sound.start, max(sound.pitches)
            if notes and (at - notes[-1].beat < 1e-6 or (sound.tied_back and notes[-1].pitch == pitch)):
                held = notes.pop()
                notes.append(BeatNote(held.beat, at + sound.length - held.beat, max(pitch, held.pitch)))
            else:
                notes.append(BeatNote(round(at, 6), sound.length, pitch))
        start += max(sound.start + sound.length for sound in sounds)
    if not notes:
        raise InputError(f'"{text}" has no notes. Write a lick such as "Ri D5i F5i A5i C6q B5q".')
    return notes


def lick_text(notes: Sequence[BeatNote], first: Slot) -> str:
    """Written notes, from the start of this bar and in the chart's own key."""
    tokens, beat, quarters = [], first.start_beat, first.bar.meter.quarters_per_beat
    for note in notes:
        if note.beat - beat > 1e-6:
            tokens.append(spell(None, (note.beat - beat) * quarters))
        tokens.append(spell(note.pitch - first.semitones, note.length_beats * quarters))
        beat = note.end_beat
    return " ".join(tokens)
