"""Everything that a performance starts from. With the inputs that followed, it fixes every note."""

from pathlib import Path
from random import Random

import msgspec
from msgspec import Struct, field

from sideman.files import recording
from sideman.files.storage import store
from sideman.music.notes import Note
from sideman.music.phrase import Phrase
from sideman.music.tune import DEFAULT_PARTS, Part, Tune
from sideman.players.genjam.soloist import Soloist
from sideman.robot.rig import Rig

LIMIT_BYTES = 100 * store.MEGABYTE


class Practice(Struct, frozen=True):
    loop: tuple[int, int] | None = None  # The first and last bar, from 1.
    tempo_step_bpm: float = 0.0  # Each chorus.
    key_step: int = 0
    muted: tuple[str, ...] = ()


class Jam(Struct, frozen=True):
    phrases: list[Phrase]
    mode: str = "auto"
    preset: str | None = None
    settings: dict[str, str] = field(default_factory=dict)
    sources: tuple[str, ...] = ()  # The inputs in order, if they are known.


class Programme(Struct, frozen=True):
    title: str
    seed: int
    rig: Rig
    tune: Tune | None = None
    soloist: Soloist | None = None  # GenJam plays.
    jam: Jam | None = None  # Haile plays.
    voices: tuple[tuple[Note, ...], ...] = ()  # A written piece plays.
    xylophone: bool = False  # The robot takes the improviser's part.
    practice: Practice = field(default_factory=Practice)
    follow: bool = False
    clock_in: str = ""  # The port whose MIDI clock the band keeps.
    clock_out: bool = False
    seconds: float | None = None
    synth_delay_s: float = 0.0
    count_in: bool = False
    # Set when the performance begins, on its clock.
    ready_s: float = 0.0  # The performer's first moment.
    start_s: float = 0.0  # The recording's second 0.

    @property
    def parts(self) -> dict[str, Part]:
        """The tune's own come last, so that they win a shared channel."""
        own = self.tune.parts if self.tune else {}
        return {name: part for name, part in DEFAULT_PARTS.items() if name not in own} | own

    def random(self, player: str) -> Random:
        """Each player has a stream of its own, so that muting one changes no other."""
        return Random(f"{self.seed} {player}")


def encode_programme(programme: Programme) -> bytes:
    return msgspec.json.encode({"version": recording.VERSION, **msgspec.structs.asdict(programme)})


def load_programme(folder: Path) -> Programme:
    return store.load(folder / recording.PROGRAMME, Programme, recording.VERSION, LIMIT_BYTES)
