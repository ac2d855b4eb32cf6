"""An inspiration as a line of notes and rests in a tune's beats, key and register."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import median

from sideman.errors import InputError
from sideman.music.harmony.meaning import Meaning
from sideman.music.jfugue import beat_notes, quarters
from sideman.music.meter import Meter
from sideman.players.ludwig.beat_keeping import beat_groups

BEAT = 48  # Ticks.
REST = -1  # In place of a pitch.
Symbol = tuple[int, int]  # A pitch, and a length in ticks.

MIDDLES = range(62, 75)  # Where a line's middle pitch may lie, for a horn or a voice.
OWN_KEY = 1.03  # Another key must fit the chords so much better than the inspiration's own.


@dataclass(frozen=True, slots=True)
class Source:
    symbols: list[Symbol]
    places: list[int]  # Of each symbol in its bar, in ticks.


def line_of(tokens: Sequence[str], meter: Meter) -> list[Symbol]:
    """The top line. One that runs in sixteenths is taken at half speed, and one that crawls at double."""
    tops = list(
        {round(note.beat, 6): note for note in sorted(beat_notes(tokens), key=lambda n: (n.beat, n.pitch))}.values()
    )
    if len({note.pitch for note in tops}) < 2:
        raise InputError("A head needs an inspiration with at least two different pitches.")
    per_quarter = BEAT / meter.quarters_per_beat
    usual = median(note.length_beats for note in tops) * per_quarter
    while not BEAT / 3 - 1 <= usual <= 2 * BEAT:
        per_quarter, usual = (2 * per_quarter, 2 * usual) if usual < BEAT else (per_quarter / 2, usual / 2)
    line = []
    for note, next_beat in zip(tops, [*(note.beat for note in tops[1:]), quarters(tokens)], strict=True):
        held = min(note.length_beats, next_beat - note.beat)
        line += [(note.pitch, round(held * per_quarter)), (REST, round((next_beat - note.beat - held) * per_quarter))]
    return [symbol for symbol in line if symbol[1]]


def semitones_to_fit(line: Sequence[Symbol], heard: Sequence[Meaning]) -> int:
    """The transposition that suits these chords best, one for each beat, in the octave that can be sung."""
    sung = Counter[int]()
    for pitch, length in line:
        sung[pitch % 12] += length * (pitch != REST)
    fitting = Counter(note for meaning in heard for note in (*meaning.fits, *meaning.chord_tones))

    def fit(semitones: int) -> float:
        return sum(time * fitting[(note + semitones) % 12] for note, time in sung.items()) * (
            1 if semitones else OWN_KEY
        )

    nearest = max(range(-6, 6), key=fit)
    middle = round(median(pitch for pitch, _ in line if pitch != REST)) + nearest
    return nearest + min((octaves for octaves in range(-120, 121, 12) if middle + octaves in MIDDLES), key=abs)


def source_of(line: Sequence[Symbol], semitones: int, meter: Meter) -> Source:
    """Its bar lines are put where they meet most of the long notes."""
    unit, bar = BEAT // (3 if meter.compound else 2), BEAT * meter.beats
    kept = [line[at] for group in beat_groups([length for _, length in line], unit) for at in group]
    symbols = [(pitch if pitch == REST else pitch + semitones, length) for pitch, length in kept]
    if len({pitch for pitch, _ in symbols} - {REST}) < 2:  # Nothing fills a beat: take the pitches alone.
        symbols = [(pitch + semitones, unit) for pitch, _ in line if pitch != REST]
    onsets = [0, *accumulate(length for _, length in symbols)][:-1]
    weights = Counter[int]()
    for onset, (pitch, length) in zip(onsets, symbols, strict=True):
        weights[onset % bar] += length * (pitch != REST)

    def strength(downbeat: int) -> int:
        return weights[downbeat] + 2 * sum(weights[(downbeat + beat) % bar] for beat in range(0, bar, BEAT))

    downbeat = max(range(0, bar, unit), key=strength)
    return Source(symbols, [(onset - downbeat) % bar for onset in onsets])
