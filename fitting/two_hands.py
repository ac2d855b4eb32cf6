"""Simulates a jazz pianist whose melody is known: a real solo, in the textures that pianists put under one."""

from bisect import bisect_left
from itertools import pairwise

from sideman.music.notes import Note

SECONDS = 30
BEATS_A_TEXTURE = 16
# Each is drawn as often as it is listed.
LEFT_HANDS = ("chords",) * 5 + ("shells", "shells", "stride", "walk", "spread", "none")
RIGHT_HANDS = ("line",) * 7 + ("octaves", "blocks", "some chords", "some chords")


def two_hands(line, beats_s, rng):
    """All the notes, and those of the melody."""
    line = [note for note in line if note.onset_s < line[0].onset_s + SECONDS]
    beats_s = [at_s for at_s in beats_s if line[0].onset_s - 1 < at_s < line[-1].end_s]
    lift = round(rng.uniform(64, 77) - sum(note.pitch for note in line) / len(line))
    loudness, unevenness, spread_s = rng.uniform(55, 90), rng.uniform(6, 14), rng.uniform(0.004, 0.014)
    softer, legato, left_top = rng.uniform(0, 18), rng.uniform(0.5, 1.25), rng.uniform(58, 68)
    textures = [(rng.choice(LEFT_HANDS), rng.choice(RIGHT_HANDS)) for _ in range(len(beats_s) // BEATS_A_TEXTURE + 1)]
    melody, others = [], []

    def strike(at_s, length_s, pitches, velocity):
        for pitch in pitches:
            touch = min(max(round(rng.gauss(velocity, 7)), 10), 127)
            others.append(Note(at_s + rng.gauss(0.003, spread_s), length_s * rng.uniform(0.8, 1.1), pitch, touch))

    def stack(top, count, steps=(1, 2, 3, 3, 4, 4, 5, 6)):
        return [top] + [top := top - rng.choice(steps) for _ in range(count - 1)]

    for note in line:
        pitch, accent = note.pitch + lift, 14 * min(note.duration_s / 0.2, 1) - 9
        velocity = min(max(round(rng.gauss(loudness + accent + (pitch - 70) / 2, unevenness)), 15), 127)
        melody.append(note := Note(note.onset_s, note.duration_s * legato * rng.uniform(0.6, 1.1), pitch, velocity))
        hand = textures[bisect_left(beats_s, note.onset_s) // BEATS_A_TEXTURE][1]
        if hand == "octaves":
            strike(note.onset_s, note.duration_s, [pitch - 12], velocity - 10)
        elif hand != "line" and note.duration_s > 0.1 and rng.random() < (0.9 if hand == "blocks" else 0.3):
            strike(note.onset_s, note.duration_s, stack(pitch, rng.randint(2, 5), (2, 3, 3, 4, 5))[1:], velocity - 12)
    onsets_s = [note.onset_s for note in melody]
    for beat, (at_s, next_s) in enumerate(pairwise(beats_s)):
        hand, beat_s = textures[beat // BEATS_A_TEXTURE][0], next_s - at_s
        if hand in ("chords", "shells", "spread") and rng.random() < 0.5:
            at_s += 0.64 * beat_s
        index = bisect_left(onsets_s, at_s - 0.07)
        if index < len(melody) and onsets_s[index] < at_s + 0.07:
            at_s = onsets_s[index] + rng.gauss(0, spread_s)  # The hands play together.
        near = [note.pitch - 3 for note in melody[max(index - 2, 0) : index + 2] if abs(note.onset_s - at_s) < 0.6]
        top, velocity = round(min([left_top + rng.gauss(0, 2), *near])), rng.gauss(loudness - softer, 6)
        length_s = beat_s * rng.choice((0.25, 0.3, 0.5, 1, 1.8))
        if hand == "walk" or (hand == "stride" and beat % 2 == 0):
            strike(at_s, 0.8 * beat_s, [top - rng.randint(12, 26)], velocity)
        elif hand == "stride" or (hand == "chords" and rng.random() < 0.42):
            strike(at_s, length_s, stack(top, rng.choice((2, 3, 3, 4))), velocity)
        elif hand == "shells" and rng.random() < 0.4:
            strike(at_s, length_s, stack(top - 5, rng.choice((1, 2, 2)), (6, 7, 10, 11)), velocity)
        elif hand == "spread" and rng.random() < 0.7:
            strike(at_s, 2 * length_s, [top - rng.randint(0, 18)], velocity - 5)
    taken = [note for note in others if not any(_collide(note, sung) for sung in melody)]
    return melody + taken, melody


def _collide(note, other):
    return note.pitch == other.pitch and note.onset_s < other.end_s + 0.03 and other.onset_s < note.end_s + 0.03
