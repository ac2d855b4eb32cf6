"""Evolves the robot's phrases under the current settings, and keeps them for later."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from sideman.music.phrase import Phrase
from sideman.players.haile.controls import CROSSOVER_HELP, MUTATION_HELP
from sideman.players.haile.costs import Weights
from sideman.players.haile.evolution import evolve_answer
from sideman.players.haile.placing import NotePlacer
from sideman.players.haile.population import Population
from sideman.players.haile.reach import repeat_penalty
from sideman.players.haile.wrong_notes import wrong_note_penalty
from sideman.players.thinking import Think

KEPT_PHRASES = 64
LARGEST_POOL = 256  # Of a larger set, each answer starts from a fresh sample, so that it takes no longer.
ORNAMENT_CHANCE = 0.35
ORNAMENT_ROOM_S = 0.2  # The shortest note that can give half its time to another.
SOLO_LIKENESS = 0.6


class Improviser:
    def __init__(self, phrases: Sequence[Phrase], rng: np.random.Generator, placer: NotePlacer, think: Think) -> None:
        self.pool = Population(segment for phrase in phrases for segment in phrase.segments())
        self.kept: deque[Phrase] = deque(maxlen=KEPT_PHRASES)
        self._rng, self._placer, self._think = rng, placer, think

    def answer(self, call: Phrase, settings: Mapping[str, str], now_s: float, deadline_s: float) -> Phrase:
        """The best answer that there is time for. Each segment of a long call has its share of the time."""
        share_s = (deadline_s - now_s) / len(call.segments())
        deadlines_s = count(now_s + share_s, share_s)
        reach, groove = self._placer.reach, self._placer.groove
        awkward, wrong = reach.penalty if reach else repeat_penalty, wrong_note_penalty(call)
        answer = evolve_answer(
            call,
            self.pool,
            int(settings["generations"]),
            self._rng,
            weights=[float(settings[f"{name.replace('_', '-')}-weight"]) for name in Weights._fields],
            gap_cost=(float(settings["insertion-cost"]), float(settings["deletion-cost"])),
            mutations=[name.replace("-", "_") for name in MUTATION_HELP if settings[name] == "on"],
            crossovers=[name.replace("-", "_") for name in CROSSOVER_HELP if settings[name] == "on"],
            mating_share=float(settings["mating-share"]),
            mutation_share=float(settings["mutation-share"]),
            likeness=float(settings["likeness"]),
            key=groove.key if groove else None,
            pool_size=min(len(self.pool), LARGEST_POOL),
            penalty=awkward if groove else lambda genes: awkward(genes) + wrong(genes),
            steps=lambda generations: self._think(next(deadlines_s), generations),
        )
        self.kept.extend(answer.segments())
        return answer

    def recall(self) -> Phrase | None:
        """Something that it evolved earlier."""
        return self.kept[self._rng.integers(len(self.kept))] if self.kept else None

    def invent(self, after: Phrase | None, settings: Mapping[str, str], now_s: float, deadline_s: float) -> Phrase:
        """A phrase of its own: it develops the last one, or goes back to an earlier idea, or starts a new one."""
        fresh, luck = self.pool[int(self._rng.integers(len(self.pool)))], self._rng.random()
        if after is None:
            idea = self.kept[-1] if self.kept else fresh
        else:
            idea = after if luck < 0.4 else (self.recall() or fresh) if luck < 0.6 else replace(fresh, key=after.key)
        likeness = min(float(settings["likeness"]), SOLO_LIKENESS)
        return self.answer(idea, {**settings, "likeness": str(likeness)}, now_s, deadline_s)

    def ornament(self, phrase: Phrase) -> Phrase:
        """The phrase with notes of its key added at random: one at least."""
        luck = self._rng.random(len(phrase)) + (np.array(phrase.durations_s) < ORNAMENT_ROOM_S)
        luck[luck.argmin()] = 0
        notes: list[tuple[int, float, int]] = []
        following = (*phrase.pitches[1:], phrase.pitches[-1])
        for pitch, onward, duration_s, velocity, draw in zip(
            phrase.pitches, following, phrase.durations_s, phrase.velocities, luck.tolist(), strict=True
        ):
            if draw >= ORNAMENT_CHANCE:
                notes.append((pitch, duration_s, velocity))
                continue
            usable = (near for near in range(128) if near % 12 in phrase.key.scale and near not in (pitch, onward))
            added = min(usable, key=lambda near: abs(2 * near - pitch - onward - 0.5))
            added_s = min(duration_s / 2, ORNAMENT_ROOM_S)
            notes += [(pitch, duration_s - added_s, velocity), (added, added_s, max(velocity * 4 // 5, 1))]
        pitches, durations_s, velocities = zip(*notes, strict=True)
        return Phrase(pitches, durations_s, velocities, phrase.key)
