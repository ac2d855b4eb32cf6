"""Drum solos, in phrases of four bars: an idea, the idea on other drums, a run, and a fill that shows the one."""

from random import Random

from sideman.music.meter import PHRASE_BARS
from sideman.players.band.cue import BarCue
from sideman.players.band.drums import STROKES, Strokes
from sideman.players.band.kit import FILL_DRUMS, fill_steps

# Beats to build with, by strokes in the beat: those that open an idea, that continue it, and that fill a run.
OPENINGS = {2: ("S.", "SS", "SK", "CS"), 3: ("S.", "SS", "SSS", "S.K", "SSK"), 4: ("S..S", "S.SS", "SS", "SK.S")}
SEQUELS = {
    2: (".S", "SS", "K.", ".K", "SK", ".."),
    3: (".S", "SS", "K.", ".K", ".SS", "SSK", ".."),
    4: (".S", "K.S.", "..SS", ".SS.", "SSK.", "S.", ".."),
}
RUNS = {2: ("SS", "SS", "SK"), 3: ("SSS", "SSK", "SKS", "SS"), 4: ("SSSS", "SSKS", "SSKK", "S.SS")}
WAYS_ROUND = ("HHLF", "SHSF", "HSLS", "FFHS", "SSHF", "LHSS")  # The drum for each beat's hands.
ACCENT_EVERY = (2, 3, 3, 4, 5)  # Strokes, in a run: odd groups cross the beat.
FASTEST_BPM = {3: 220, 4: 150}


class DrumSoloist:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._idea: list[str] = []

    def bar(self, cue: BarCue) -> Strokes:
        rng, slot = self._rng, cue.slot
        division = 4 if cue.offbeat == 0.5 else 3
        division = division if cue.tempo_bpm <= FASTEST_BPM[division] else 2
        place = slot.turn_bar % PHRASE_BARS
        if slot.turn_bar % (2 * PHRASE_BARS) == 0 or len(self._idea) != cue.beats:
            self._idea = [rng.choice((SEQUELS if beat % 2 else OPENINGS)[division]) for beat in range(cue.beats)]
        if place == 0 and rng.random() < 0.4 + cue.energy:  # The idea grows busier as the solo builds.
            self._idea[rng.randrange(cue.beats)] = rng.choice(RUNS[division])
        closes = slot.turn_bar == slot.turn_bars - 1
        runs = closes or (place >= 2 and rng.random() < 0.3 + cue.energy)
        words = [rng.choice(RUNS[division])] * cue.beats if runs else self._idea
        if place or slot.turn_bar % (2 * PHRASE_BARS):
            way = rng.choice(WAYS_ROUND)
            words = [word.replace("S", way[beat % len(way)]) for beat, word in enumerate(words)]
        if closes or place == PHRASE_BARS - 1:
            fill = rng.choice(cue.groove.drums.fills).split()[-min(2, cue.beats) :]
            words = words[: -len(fill)] + fill
        strokes: Strokes = {(beat, "foot"): STROKES["o"] for beat in range(1, cue.beats, 2)}
        every = rng.choice(ACCENT_EVERY)
        for i, step in enumerate(fill_steps(cue, words, 0)):
            accented = i % every == 0 if runs else step.end - step.beat > 0.4 or i == 0
            swell = 5 * step.beat * closes
            strokes[step.beat, FILL_DRUMS[step.letter]] = (94 if accented else 64) + swell + rng.gauss(0, 6)
        if place == 0 and slot.turn_bar and cue.energy > 0.5:
            strokes |= {(0.0, "crash"): STROKES["X"], (0.0, "kick"): STROKES["X"]}
        return strokes
