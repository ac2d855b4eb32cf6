"""A soloist's answers to the humans' own fours, with their raw timing, and the time that its thinking takes."""

import time
from dataclasses import replace
from random import Random

import numpy as np

from fitting.transcriptions import figures_in
from sideman.music.slot import Turn
from sideman.players.genjam.player import GenJam

FEWEST_NOTES = 4
MOTIF_NOTES = 4
SAME_RHYTHM = 0.75  # The share of the eighths that either bar strikes, which both do.


def one_step(deadline_s, steps):
    return range(1)


def exchanges(soloist, takes, **options):
    """(title, call, answer, CPU seconds), with beats from the start of each turn."""
    for number, take in enumerate(takes):
        player, slots = GenJam(soloist, Random(number), "swing"), take.laid_out("fours")
        for bar in (slot.number for slot in slots[:-7] if (slot.turn, slot.turn_bar) == (Turn.CALL, 0)):
            start, turn = slots[bar].start_beat, slots[bar + 4].start_beat
            heard = [note for note in take.notes if start - 2 <= note.beat < turn - 0.125]
            if len(call := [note for note in heard if note.beat >= start - 0.125]) >= FEWEST_NOTES:
                began, turns = time.process_time(), (slots[bar : bar + 4], slots[bar + 4 : bar + 8])
                answer = player.answer(heard, *turns, take.tempo_bpm, turn, **options)
                yield take.title, from_zero(call, start), from_zero(answer, turn), time.process_time() - began


def judged(soloist, takes):
    """The shares that trace the call, that have more of its motifs than of another tune's, and that enter on one."""
    found, rng = list(exchanges(soloist, takes)), Random(0)
    verdicts = []
    for title, call, answer, _ in found:
        other = rng.choice([exchange[1] for exchange in found if exchange[0] != title])
        traced = sum(same_rhythm(call, answer, bar) for bar in range(4)) >= 3
        verdicts.append((traced, shared(answer, call) > shared(answer, other), bool(answer) and answer[0].beat < 0.1))
    return np.mean(verdicts, axis=0).tolist()


def from_zero(notes, beat):
    return [replace(note, beat=note.beat - beat) for note in notes]


def same_rhythm(first, second, bar):
    a, b = ({int(2 * n.beat + 0.4) for n in notes} & set(range(8 * bar, 8 * bar + 8)) for notes in (first, second))
    return len(a & b) >= SAME_RHYTHM * len(a | b)


def shared(first, second):
    a, b = (set(figures_in([notes], MOTIF_NOTES)) for notes in (first, second))
    return len(a & b)


def answer_costs_ms(soloist, takes):
    return [1000 * spent_s for *_, spent_s in exchanges(soloist, takes, think=one_step)]


def phrase_costs_ms(soloist, takes):
    costs = []
    for number, take in enumerate(takes):
        player, slots = GenJam(soloist, Random(number), "swing"), take.slots
        for bar in range(0, len(slots), 4):
            began = time.process_time()
            player.solo(slots[bar : bar + 4], take.tempo_bpm, one_step)
            costs.append(1000 * (time.process_time() - began))
    return costs
