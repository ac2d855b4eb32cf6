from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from sideman.players.genjam.birth import new_soloist
from sideman.players.genjam.critic.qualities import FEATURES
from tests.mentors import HELD_OUT_TUNE, perform


def in_chord(bar, note):
    chord = bar.slot.bar.chord_at(note.beat - bar.slot.start_beat)
    return (note.pitch - chord.root) % 12 in chord.tones


@pytest.mark.parametrize(
    ("feature", "measure", "gain"),
    [("chord tones", in_chord, 0.08), ("the high register", lambda _, note: note.pitch, 2)],
)
def test_the_same_genes_are_played_more_to_the_mentor_s_taste(feature, measure, gain):
    plain = new_soloist("pupil", Random(1))
    taught = replace(plain, taste={"weights": [float(name == feature) for name in FEATURES]})
    before, after = (
        fmean(measure(bar, note) for bar in perform(soloist, HELD_OUT_TUNE, 1).values() for note in bar.notes)
        for soloist in (plain, taught)
    )
    assert after > before + gain
