"""The bars of real swing solos as a soloist plays them, and histograms and counts of both."""

from collections import Counter
from itertools import groupby, pairwise

import numpy as np

from fitting.transcriptions import figures_in, is_common
from sideman.music.notes import BeatNote

PHRASE_SIZES = (4, 8, 16, 32)


def notated(take):
    """The notes on a plain grid, from how many each beat has and whether the first is late. Micro-timing is gone."""
    beats = []
    for beat, group in groupby(take.written, int):
        first, *others = group
        count, late = 1 + len(others), first - beat > (0.3 if others else 0.4)
        late &= count < 3
        division = max(count + late, 2)
        beats += [beat + (index + late) / division for index in range(count)]
    lengths = [min(n.length_beats, b - a) for n, (a, b) in zip(take.notes, pairwise([*beats, 999]), strict=False)]
    return [BeatNote(beat, length, note.pitch) for beat, length, note in zip(beats, lengths, take.notes, strict=True)]


def family(chord):
    if chord.root is None or 7 not in chord.tones:
        return None
    return "minor" if 3 in chord.tones and 4 not in chord.tones else "dominant" if 10 in chord.tones else "major"


def interval_class(semitones):
    """Repeat, step, third or leap, with its sign."""
    return int(np.sign(semitones)) * min((abs(semitones) + 1) // 2, 3)


def histograms(takes):
    counts = {name: Counter() for name in ("intervals", "pairs", "degrees", "beats", "phrases")}
    for take in takes:
        for phrase in take.phrases():
            intervals = [b.pitch - a.pitch for a, b in pairwise(phrase)]
            counts["intervals"].update(min(max(interval, -12), 12) for interval in intervals)
            counts["pairs"].update(pairwise(map(interval_class, intervals)))
            counts["phrases"][sum(len(phrase) >= size for size in PHRASE_SIZES)] += 1
        for note, beat in zip(take.notes, take.written, strict=True):
            if kind := family(chord := take.chord_at(beat)):
                counts["degrees"][kind, (note.pitch - chord.root) % 12] += 1
        in_beat = Counter(map(int, take.written))
        counts["beats"].update(min(in_beat[beat], 4) for beat in range(4 * len(take.bars)))
    return counts


def total_variation(ours, theirs):
    return sum(abs(ours[key] / ours.total() - theirs[key] / theirs.total()) for key in ours | theirs) / 2


def common_share(takes, players):
    """Of the figures of seven notes, those that three other players have."""
    return np.mean([is_common(f, players, take.performer) for take in takes for f in figures_in(take.phrases())])


def recited_share(takes, players):
    """Of the runs of 16 notes, those that another player has."""
    runs = [(run, take.performer) for take in takes for run in figures_in(take.phrases(), 16)]
    return np.mean([bool(players.get(run, set()) - {performer}) for run, performer in runs])


def falling_sevenths(takes):
    """Of the places where a line crosses a change down a fifth, those where the seventh falls to the third."""
    falls = []
    for take in takes:
        for a, b in pairwise(notated(take)):
            old, new = take.chord_at(a.beat), take.chord_at(b.beat)
            if b.beat - a.beat <= 1 and None not in (old.root, new.root) and (old.root - new.root) % 12 == 7:
                seventh, third = (a.pitch - old.root) % 12, (b.pitch - new.root) % 12
                guides = seventh in {10, 11} & {*old.tones} and third in {3, 4} & {*new.tones}
                falls.append(guides and a.pitch - b.pitch in (1, 2))
    return np.mean(falls)


def held_flats(takes):
    """Of the notes of a beat or more that start on a major chord, the flat seconds, thirds, sixths and sevenths."""
    held = [(note, take.chord_at(beat)) for take in takes for note, beat in zip(take.notes, take.written, strict=True)]
    degrees = [(n.pitch - chord.root) % 12 for n, chord in held if n.length_beats >= 1 and family(chord) == "major"]
    return np.isin(degrees, (1, 3, 8, 10)).mean()
