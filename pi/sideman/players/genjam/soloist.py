"""A soloist: two populations and what training has made of them. This is also the shape of its file."""

from dataclasses import dataclass, field

from sideman.errors import InputError
from sideman.music.meter import PHRASE_BARS
from sideman.music.tempo import FASTEST_BPM, SLOWEST_BPM
from sideman.players.genjam.characters import CHARACTERS
from sideman.players.genjam.genes.genome import MEASURES, PHRASES, MeasureIndividual, PhraseIndividual, is_measure
from sideman.players.genjam.lick import Lick

MEDIUM_BPM = 170.0
MOST_LICKS = 300


@dataclass(frozen=True, slots=True)
class Soloist:
    name: str
    measures: tuple[MeasureIndividual, ...]
    phrases: tuple[PhraseIndividual, ...]
    classic: bool = False  # The paper's GenJam exactly.
    character: str = "default"  # A key of CHARACTERS. A classic soloist takes only its range from it.
    generation: int = 0
    taste: dict[str, list[float]] = field(default_factory=dict)  # What the critic has learnt.
    licks: tuple[Lick, ...] = ()  # Those that it was taught, the latest first.
    habits: dict[str, float] = field(default_factory=dict)  # Leanings that it was taught, in place of its character's.
    tempo_bpm: float = MEDIUM_BPM  # At which its measures are as busy as they are meant to be.

    def __post_init__(self) -> None:
        if self.character not in CHARACTERS:
            raise InputError(f'"{self.character}" is not a character. Choose from: {", ".join(CHARACTERS)}.')
        if (len(self.measures), len(self.phrases)) != (MEASURES, PHRASES):
            found = f"{len(self.measures)} measures and {len(self.phrases)} phrases"
            raise InputError(f"the soloist has {found}, and needs {MEASURES} and {PHRASES}. Make a new one.")
        if not SLOWEST_BPM / 2 <= self.tempo_bpm <= 2 * FASTEST_BPM or not all(
            abs(x) < 9 for x in self.habits.values()
        ):
            raise InputError("what it was taught is damaged. Go back with `sideman soloist undo`.")
        for number, measure in enumerate(self.measures):
            if not is_measure(measure.genes, self.classic):
                raise InputError(f"measure {number} is not four beats of this soloist's events. Make a new soloist.")
        for number, phrase in enumerate(self.phrases):
            if len(phrase.genes) != PHRASE_BARS or not all(0 <= index < MEASURES for index in phrase.genes):
                raise InputError(f"phrase {number} does not point at four measures. Make a new soloist.")
