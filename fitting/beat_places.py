"""`python -m fitting.beat_places` fits the network that `listen/beat_places.py` runs."""

from math import inf, tau

import numpy as np

from fitting.beat_takes import kits, solo_lines, trios
from fitting.saved_layers import layers_of, save_layers
from sideman.listen.beat_places import HARMONICS, Rhythm
from sideman.listen.follow import TOGETHER_S

CREDIT = (
    "Fitted to the Jazz Trio Database (Cheston, Schlichting, Cross and Harrison, MIT), the Weimar Jazz Database"
    " (Jazzomat Research Project, ODbL 1.0) and the Groove MIDI Dataset (Google Magenta, CC BY 4.0)."
)
REPEATS = {"piano": 25, "bass": 8, "drums": 5, "kit": 1, "solo": 1}  # Each time at a slightly different tempo.
TEMPO_SPREAD, MISJUDGED_TEMPO, JITTER_S = 0.1, 0.015, 0.005
KIT_BEATS = 128
SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9  # Marked beats are less even than the pulse.


def examples(take, rng):
    beats_s = np.convolve(take.beats_s[: KIT_BEATS if take.kind == "kit" else None], SMOOTHING, "valid")
    onsets_s = np.sort([at_s + rng.normal(0, JITTER_S) for at_s, *_ in take.strokes if beats_s[0] < at_s < beats_s[-1]])
    beats = np.interp(onsets_s, beats_s, np.arange(len(beats_s)))
    tempo_bpm = 60 / np.median(np.diff(beats_s)) * np.exp(rng.normal(0, TEMPO_SPREAD * (take.kind != "solo")))
    drum = take.kind == "kit" or (take.kind == "drums" and rng.random() < 0.6)  # Pads may send on any channel.
    rhythm, last_s, last_beat = Rhythm(), -inf, beats[0] - 8
    for onset_s, beat in zip(onsets_s.tolist(), beats.tolist(), strict=True):
        if onset_s - last_s > TOGETHER_S:
            yield rhythm.clues((beat - last_beat) * rng.normal(1, MISJUDGED_TEMPO), tempo_bpm, drum), beat
            last_s, last_beat = onset_s, beat


def fit(takes):
    from sklearn.neural_network import MLPRegressor

    rng = np.random.default_rng(0)
    pairs = [pair for take in takes for _ in range(REPEATS[take.kind]) for pair in examples(take, rng)]
    clues, beats = zip(*pairs, strict=True)
    angles = tau * np.outer(beats, HARMONICS)
    model = MLPRegressor(hidden_layer_sizes=(40, 24), alpha=0.01, batch_size=512, random_state=0)
    clues, waves = np.array(clues, np.float32), np.hstack((np.cos(angles), np.sin(angles)), dtype=np.float32)
    for rate in [0.004] * 22 + [0.001] * 6 + [0.0002] * 2:
        model.partial_fit(clues, waves)
        model._optimizer.learning_rate_init = rate
    return layers_of(model)


if __name__ == "__main__":
    save_layers("beat_places", fit([take for take in (*trios(), *solo_lines(), *kits()) if take.fitted]), CREDIT)
