"""A second horn's part, made up under a melody."""

from dataclasses import replace

from sideman.music.chart import Chart
from sideman.music.harmony.analysis import analyse_chart, meaning_over
from sideman.music.harmony.meaning import Meaning
from sideman.music.notes import BeatNote

# Costs by semitones under the melody: thirds, then sixths; a fourth, tritone or fifth to reach a chord tone.
INTERVALS = {3: 0.0, 4: 0.0, 8: 0.7, 9: 0.7, 5: 1.6, 6: 1.6, 7: 2.0}
OFF_CHORD_PASSING, OFF_CHORD_HELD, OFF_SCALE, PER_SEMITONE_APART, STUCK, TOO_LOW = 0.4, 4.0, 4.0, 0.35, 1.5, 3.0
LOWEST = 48
HELD_BEATS = 1.0


def harmonize(chart: Chart) -> list[BeatNote]:
    """The melody's rhythm, on chord tones where it dwells, and moving with it where it passes."""
    meaning_at = meaning_over(chart.bars, analyse_chart(chart).bars)
    part: list[BeatNote] = []
    after: tuple[BeatNote, int] | None = None
    # Backwards, so that a passing note knows where it is going.
    for note in sorted(chart.melody, key=lambda note: note.beat, reverse=True):
        anticipates = note.beat % 1 >= 0.5 and note.end_beat > note.beat // 1 + 1.25
        meaning = meaning_at(note.beat // 1 + 1 if anticipates else note.beat)
        joined = after if after and after[0].beat - note.end_beat < HELD_BEATS else None
        pitch = _under(note, meaning, joined)
        part.append(replace(note, pitch=pitch))
        after = note, pitch
    return part[::-1]


def _under(note: BeatNote, meaning: Meaning, after: tuple[BeatNote, int] | None) -> int:
    if not meaning.fits:
        return note.pitch - 12 * (note.pitch - 12 >= LOWEST)  # Horns play a break in octaves.
    held = note.length_beats >= HELD_BEATS or after is None
    scale = meaning.fits if held else (*meaning.scale, *meaning.chord_tones)  # A line may pass through avoid notes.
    step = after[0].pitch - note.pitch if after else 0
    if after and not held and abs(step) == 1 and note.pitch % 12 not in scale:
        return after[1] - step  # Both horns slide in together.

    def cost(interval: int) -> float:
        pitch = note.pitch - interval
        total = INTERVALS[interval] + TOO_LOW * (pitch < LOWEST) + OFF_SCALE * (pitch % 12 not in scale)
        if pitch % 12 not in meaning.chord_tones:
            total += OFF_CHORD_HELD if held else OFF_CHORD_PASSING
        if after:
            total += PER_SEMITONE_APART * abs(after[1] - pitch - step) + STUCK * (after[1] == pitch and step != 0)
        return total

    return max(note.pitch - min(INTERVALS, key=cost), 0)
