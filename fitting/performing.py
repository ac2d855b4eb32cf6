"""Has a soloist play the bars of the corpus's swing solos."""

from dataclasses import replace
from random import Random

from fitting.transcriptions import transcriptions
from sideman.music.chart import Chart
from sideman.players.genjam.player import GenJam

MOST_BARS = 96


def human_takes():
    return [take.opening(MOST_BARS) for take in transcriptions() if take.feel == "SWING"]


def played_by(soloist, takes, seed=0):
    """The same bars at the same tempi, with the soloist's notes."""
    ours = []
    for number, take in enumerate(takes):
        player = GenJam(soloist, Random(1000 * seed + number), "swing", chart=Chart(take.title, take.bars))
        slots = take.slots
        notes = [note for bar in range(0, len(slots), 4) for note in player.solo(slots[bar : bar + 4], take.tempo_bpm)]
        ours.append(replace(take, notes=tuple(notes), written=tuple(note.beat for note in notes)))
    return ours
