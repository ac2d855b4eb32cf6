"""What the robot's answers are like, on real phrases from solos that the defaults were not chosen on."""

import random
from itertools import pairwise
from time import process_time

import numpy as np
import psutil

from fitting.corpus import solos
from sideman import Phrase, Population, evolve_answer, load_phrases
from sideman.files.library.rigs import load_rig
from sideman.music.heard_events import NoteStart, Pause
from sideman.players.actions import Play
from sideman.players.haile.controls import PRESETS
from sideman.players.haile.player import Haile
from tests.benchmarks.figure import Figure
from tests.players.haile.jamming import Jam, drops, moved
from tests.players.haile.likeness import is_near_copy, nearer_own_call, unlikeness

TURN_S = 200.0


def answer(haile, notes, turn):
    """(when it was asked for, the notes), for one phrase of many in a row."""
    notes = moved(notes, turn * TURN_S)
    haile.hear(NoteStart("horn", notes[0].onset_s, notes[0].pitch, 80), notes[0].onset_s)
    now_s = notes[-1].end_s + 0.25
    actions = haile.hear(Pause("horn", tuple(notes), now_s + 0.25), now_s)
    return now_s, [note for action in actions if isinstance(action, Play) for note in action.notes]


def answers(played, body, **settings):
    haile = Haile(load_phrases(None), 1, body, mode="answer")
    for name, value in settings.items():
        haile.set(name, value, 0.0)
    return [answer(haile, notes, turn) for turn, notes in enumerate(played)]


def as_phrases(answered):
    return [Phrase.from_played(notes) for _, notes in answered]


def contour_flips(answered):
    """Steps of more than a tritone: on one octave of bars, nearly all of them come from folding."""
    return np.mean([abs(b.pitch - a.pitch) > 6 for _, notes in answered for a, b in pairwise(notes)])


def run():
    played = random.Random(1).sample([notes for solo in solos()[1::2] for notes in solo.phrases], 1000)
    calls, rig = [Phrase.from_played(notes) for notes in played], load_rig()

    start = process_time()
    answered = answers(played, rig.body())
    taken_ms = (process_time() - start) * 1e3 / len(played)
    phrases, unevolved = as_phrases(answered), as_phrases(answers(played[:300], rig.body(), generations="0"))
    share, baseline = nearer_own_call(phrases, calls), nearer_own_call(unevolved, calls[:300])
    what = "Default answers nearer their own call than another"
    yield Figure(f"{what}, default rig", f"{share:.1%}", f"no evolution {baseline:.1%}", "90%", share >= 0.9)
    pool = Population(load_phrases(None))
    share = nearer_own_call([evolve_answer(call, pool, seed=1) for call in calls[:300]], calls[:300])
    yield Figure(f"{what}, `evolve_answer`", f"{share:.1%}", "", "90%", share >= 0.9)
    copies = np.mean(list(map(is_near_copy, phrases, calls)))
    yield Figure("Copies and near copies", f"{copies:.1%}", "", "at most 2%", copies <= 0.02)

    lost, count = sum(len(drops(rig, notes, now_s)) for now_s, notes in answered), sum(map(len, phrases))
    bodiless = [
        (now_s, [type(note)(note.onset_s, note.duration_s, rig.body().fold(note.pitch)) for note in notes])
        for now_s, notes in answers(played[:100], None)
    ]
    blind = sum(len(drops(rig, notes, now_s)) for now_s, notes in bodiless) / sum(len(notes) for _, notes in bodiless)
    beside = f"folded afterwards {blind:.1%}"
    yield Figure("Notes of answers that the planner drops", f"{lost} of {count:,}", beside, "none", lost == 0)
    beside = f"folded afterwards {contour_flips(bodiless):.1%}"
    yield Figure("Leaps of more than a tritone", f"{contour_flips(answered):.1%}", beside)
    ours, theirs = (np.mean([a == b for one in side for a, b in pairwise(one.pitches)]) for side in (phrases, calls))
    yield Figure("Repeated notes", f"{ours:.1%}", f"the calls {theirs:.1%}")
    yield Figure("Notes in an answer, for each in its call", f"{count / sum(map(len, calls)):.2f}")
    yield Figure("CPU for an answer, default rig", f"{taken_ms:.1f} ms")

    apart = [
        np.mean(list(map(unlikeness, as_phrases(answers(played[:200], rig.body(), preset=preset)), calls)))
        for preset in PRESETS
    ]
    listed = ", ".join(f"{preset} {value:.2f}" for preset, value in zip(PRESETS, apart, strict=True))
    yield Figure("Unlikeness to the call, by preset", listed, "", "rising", apart == sorted(apart))

    haile, answered_count, held = Haile(load_phrases(None), 1, rig.body(), mode="answer"), 0, []
    for turn, notes in enumerate(played, 1):
        answered_count += bool(answer(haile, notes, turn)[1])
        if turn in (300, 1000):
            held.append(psutil.Process().memory_info().rss / 1e6)
    ours = f"{answered_count:,} answered; resident memory {held[1] - held[0]:+.1f} MB over the last 700"
    met = answered_count == 1000 and held[1] - held[0] < 1
    yield Figure("1,000 phrases in a row", ours, "", "each answered; memory flat", met)

    start, seconds = process_time(), 0.0
    for solo in solos()[1:40:4]:
        seconds += Jam(Haile(load_phrases(None), 1, rig.body())).play(horn=moved(solo.notes, 1.0)).end().now_s
    yield Figure(
        "CPU for a second of jam in auto, MIDI ears included", f"{(process_time() - start) / seconds * 1e3:.1f} ms"
    )
