"""`python -m fitting.voicing` fits the weights in `listen/voicing.py`, and tries them on unseen pieces."""

from random import Random
from statistics import mean
from unittest.mock import patch

from fitting.corpus import corpus_folder, table
from sideman.files.midi import read_midi
from sideman.listen import voicing
from sideman.music.notes import Note
from tests.benchmarks.bandstand import two_hands
from tests.benchmarks.solo_lines import human_takes
from tests.listening import f_measure, melody_of

FITTED_PIANISTS = 8
ROUNDS = 3
SAME_KEY_S = 0.01
FIRST_GUESS = dict.fromkeys(voicing.WEIGHTS, 0.0) | {"always": 2.0, "under a held key": -4.0}


def performances():
    """Each as its piece, whether it is one to fit to, its MIDI, and its true melody."""
    for row in table("piano/vienna4x22/index.csv"):
        rows = table(f"piano/vienna4x22/{row['file'].replace('.mid', '.notes.csv')}")
        truth = [Note(float(note["onset"]), 0, int(note["pitch"])) for note in rows if note["melody"] == "1"]
        midi = read_midi(corpus_folder() / "piano/vienna4x22" / row["file"])
        yield row["piece"], int(row["file"][-6:-4]) <= FITTED_PIANISTS, midi.messages, truth


def without_touch(played):
    """The same, from a keyboard that sends one velocity."""
    for *about, messages, truth in played:
        yield *about, [(s, data[:2] + b"@" if data[0] >> 4 == 9 and data[2] else data) for s, data in messages], truth


def jazz():
    for number, take in enumerate(human_takes()[::8]):
        yield "jazz", number % 2 == 0, *two_hands(take, Random(number))


def score(weights, played):
    with patch.dict(voicing.WEIGHTS, weights):
        return mean(f_measure(truth, melody_of(messages), SAME_KEY_S) for _, _, messages, truth in played)


def fit(played):
    """Each round adds the choices that the last round's weights led to, so that they learn to recover from errors."""
    from sklearn.linear_model import LogisticRegression

    weights, clues, answers = FIRST_GUESS, [], []
    find_clues = voicing.Voicing.clues
    for _ in range(ROUNDS):
        for _, _, messages, truth in played:

            def noted(self, key, held, truth=truth):
                found = find_clues(self, key, held)
                clues.append([found.get(name, 0) for name in FIRST_GUESS])
                answers.append(any(n.pitch == key.pitch and abs(n.onset_s - key.onset_s) < SAME_KEY_S for n in truth))
                return found

            with patch.dict(voicing.WEIGHTS, weights), patch.object(voicing.Voicing, "clues", noted):
                melody_of(messages)
        fitted = LogisticRegression(C=0.1, fit_intercept=False).fit(clues, answers).coef_[0]
        weights = {name: round(float(weight), 2) for name, weight in zip(FIRST_GUESS, fitted, strict=True)}
    return weights


if __name__ == "__main__":
    played = [*performances(), *jazz()]
    flat = [*without_touch(played[::5])]
    print(weights := fit([one for one in played + flat if one[1]]))
    print(f"Without touch: {score(weights, [one for one in flat if not one[1]]):.3f}")
    for piece in sorted({one[0] for one in played}):
        others = [one for one in played if one[0] == piece and not one[1]]
        blind = fit([one for one in played + flat if one[0] != piece and one[1]])
        print(f"{piece}, other pianists: {score(weights, others):.3f}; fitted without it: {score(blind, others):.3f}")
