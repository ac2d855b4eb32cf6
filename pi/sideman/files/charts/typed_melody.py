"""A melody typed as text: `G4:1 | C5:1.5 D5:0.5 E5:2~ | E5:1 r:3 |`."""

import re
from collections.abc import Sequence

from sideman.errors import InputError
from sideman.files.charts.played import add_note
from sideman.music.chart import Bar
from sideman.music.notes import BeatNote, parse_pitch

NOTE = re.compile(r"([^:~]{1,5})(?::([0-9]{0,3}\.?[0-9]{1,6})(?:/([1-9][0-9]?))?)?(~?)")
SLACK_BEATS = 0.021  # Lets 0.33 stand for a third.


def read_typed_melody(text: str, bars: Sequence[Bar]) -> tuple[BeatNote, ...]:
    """Lengths are in beats and carry on to the next note. A short first bar is a pickup."""
    lines = (re.sub(r"(^|\s)#.*", "", line) for line in text.split("\n"))
    cells = [cell.replace(",", " ").split() for line in lines for cell in line.split("|") if cell.strip()]
    notes: list[BeatNote] = []
    number, start_beat, length_beats, tied = 0, 0.0, 1.0, False
    for place, cell in enumerate(cells):
        if number == len(bars):
            raise InputError(f"bar {number + 1}: the chords have only {len(bars)} bars.")
        try:
            written = []
            for word in cell:
                pitch, length_beats, ties = _note(word, length_beats)
                written.append((pitch, length_beats, ties))
        except InputError as error:
            raise InputError(f"bar {number + 1}: {error}") from error
        total, beats = sum(length for _, length, _ in written), bars[number].meter.beats
        pickup = place == 0 and total < beats - SLACK_BEATS and len(cells) > 1
        if not pickup and abs(total - beats) > SLACK_BEATS:
            raise InputError(f"bar {number + 1}: its notes and rests last {total:g} beats, and the bar has {beats}.")
        beat, stretch = (-total, 1.0) if pickup else (start_beat, beats / total)
        for pitch, length, ties in written:
            if pitch is not None:
                add_note(notes, BeatNote(round(beat, 9), length * stretch, pitch), tied)
            beat, tied = beat + length * stretch, ties
        if not pickup:
            number, start_beat = number + 1, start_beat + beats
    return tuple(notes)


def _note(word: str, length_beats: float) -> tuple[int | None, float, bool]:
    found = NOTE.fullmatch(word)
    if not found or (found[2] and not float(found[2])):
        raise InputError(f'"{word[:20]}" is not a note. Write its pitch and beats, as in C5:1.5, F#4:1/3 or r:2.')
    if found[2]:
        length_beats = float(found[2]) / int(found[3] or 1)
    return None if found[1].lower() in ("r", "rest") else parse_pitch(found[1]), length_beats, bool(found[4])
