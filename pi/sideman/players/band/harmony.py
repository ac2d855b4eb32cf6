"""A second horn's part, made up under a melody."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate

from sideman.music.chart import Chart
from sideman.music.harmony.chord import Chord
from sideman.music.notes import BeatNote
from sideman.players.band.spelling import frame

# Costs by semitones under the melody: thirds, then sixths; a fourth, tritone or fifth to reach a chord tone.
INTERVALS = {3: 0.0, 4: 0.0, 8: 0.7, 9: 0.7, 5: 1.6, 6: 1.6, 7: 2.0}
OFF_CHORD_PASSING, OFF_CHORD_HELD, OFF_SCALE, PER_SEMITONE_APART, STUCK, TOO_LOW = 0.4, 4.0, 4.0, 0.35, 1.5, 3.0
LOWEST = 48
HELD_BEATS = 1.0


def harmonize(chart: Chart) -> list[BeatNote]:
    """The melody's rhythm, on chord tones where it dwells, and moving with it where it passes."""
    starts = [0, *accumulate(bar.meter.beats for bar in chart.bars)]

    def chord_at(beat: float) -> Chord:
        beat %= starts[-1]  # A pickup is heard over the end of the form.
        index = min(bisect_right(starts, beat), len(chart.bars)) - 1
        return chart.bars[index].chord_at(beat - starts[index])

    part: list[BeatNote] = []
    after: tuple[BeatNote, int] | None = None
    # Backwards, so that a passing note knows where it is going.
    for note in sorted(chart.melody, key=lambda note: note.beat, reverse=True):
        anticipates = note.beat % 1 >= 0.5 and note.end_beat > note.beat // 1 + 1.25
        chord = chord_at(note.beat // 1 + 1 if anticipates else note.beat)
        joined = after if after and after[0].beat - note.end_beat < HELD_BEATS else None
        pitch = _under(note, chord, chart.key.scale if chart.key else (), joined)
        part.append(replace(note, pitch=pitch))
        after = note, pitch
    return part[::-1]


def _under(note: BeatNote, chord: Chord, key: tuple[int, ...], after: tuple[BeatNote, int] | None) -> int:
    if chord.root is None:
        return note.pitch - 12 * (note.pitch - 12 >= LOWEST)  # Horns play a break in octaves.
    held = note.length_beats >= HELD_BEATS or after is None
    # The scales leave out avoid notes, but a line may pass through the key's.
    scale = frame(chord).union(chord.scale, key if frame(chord) <= set(key) else ())
    step = after[0].pitch - note.pitch if after else 0
    if after and not held and abs(step) == 1 and note.pitch % 12 not in scale:
        return after[1] - step  # Both horns slide in together.

    def cost(interval: int) -> float:
        pitch = note.pitch - interval
        total = INTERVALS[interval] + TOO_LOW * (pitch < LOWEST) + OFF_SCALE * (pitch % 12 not in scale)
        if pitch % 12 not in frame(chord):
            total += OFF_CHORD_HELD if held else OFF_CHORD_PASSING
        if after:
            total += PER_SEMITONE_APART * abs(after[1] - pitch - step) + STUCK * (after[1] == pitch and step != 0)
        return total

    return max(note.pitch - min(INTERVALS, key=cost), 0)
