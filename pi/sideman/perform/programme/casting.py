"""From what a musician asked for to a programme: the tune as it is to be played, and who plays it."""

import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sideman.errors import InputError, choose
from sideman.files.library.phrase_sets import load_phrases
from sideman.files.library.soloists import load_soloist
from sideman.music.feel import FEELS
from sideman.music.harmony.transpose import semitones_to, transpose_chart
from sideman.music.notes import BeatNote
from sideman.music.tempo import FASTEST_BPM, SLOWEST_BPM
from sideman.music.tune import CHORUSES, HEADS, SIDES, Tune
from sideman.perform.programme.programme import Jam, Programme
from sideman.players.haile.controls import AUTO, checked
from sideman.robot.rig import Rig

MOST_CHORUSES = 200


def words(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)


def arranged(
    tune: Tune,
    *,
    choruses: Sequence[str] = (),
    tempo: float | None = None,
    key: str | None = None,
    feel: str | None = None,
    head: str | None = None,
    first: str | None = None,
) -> Tune:
    """The tune with tonight's changes. Names may be as users type them."""
    if tempo is not None and not SLOWEST_BPM <= tempo <= FASTEST_BPM:
        raise InputError(f"A tempo of {tempo:g} cannot be played. Give one from {SLOWEST_BPM:g} to {FASTEST_BPM:g}.")
    if len(choruses) > MOST_CHORUSES:
        raise InputError(f"{len(choruses)} choruses are more than the limit of {MOST_CHORUSES}.")
    tune = _transposed(tune, semitones_to(tune.chart, key)) if key else tune
    return replace(
        tune,
        chart=replace(tune.chart, tempo_bpm=tempo or tune.chart.tempo_bpm),
        choruses=tuple(choose(kind, CHORUSES, "a kind of chorus") for kind in choruses) or tune.choruses,
        feel=choose(feel, FEELS, "a feel") if feel else tune.feel,
        head=choose(head, HEADS, "a way to play the head") if head else tune.head,
        first=choose(first, SIDES, "a side") if first else tune.first,
    )


def cast_tune(
    tune: Tune, rig: Rig, soloist: str | None = None, seed: int | None = None, xylophone: bool = False
) -> Programme:
    """GenJam and the band. The soloist is the one asked for, or else the tune's, or else the default."""
    player = load_soloist(soloist or tune.soloist)
    return Programme(tune.chart.title, any_seed(seed), rig, tune, player, xylophone=xylophone, count_in=True)


def cast_jam(
    rig: Rig,
    tune: Tune | None = None,
    phrases: str | None = None,
    settings: Mapping[str, str] = {},
    sources: Sequence[str] = (),
    seed: int | None = None,
    xylophone: bool = True,
) -> Programme:
    """Haile, alone or over a band that goes round until it is told to take it out. `settings` are the operator's."""
    chosen = dict(checked(name, value) for name, value in settings.items())
    jam = Jam(load_phrases(phrases), chosen.pop("mode", AUTO), chosen.pop("preset", None), chosen, tuple(sources))
    tune = tune and replace(tune, choruses=("together",))
    title = tune.chart.title if tune else "Jam"
    return Programme(title, any_seed(seed), rig, tune, jam=jam, xylophone=xylophone, count_in=True)


def any_seed(seed: int | None) -> int:
    return secrets.randbits(32) if seed is None else seed


def _transposed(tune: Tune, semitones: int) -> Tune:
    def moved(notes: Sequence[BeatNote], by: int) -> tuple[BeatNote, ...]:
        return tuple(replace(note, pitch=min(max(note.pitch + by, 0), 127)) for note in notes)

    rhythm = {part: moved(notes, semitones * (part != "drums")) for part, notes in tune.rhythm.items()}
    return replace(
        tune, chart=transpose_chart(tune.chart, semitones), rhythm=rhythm, harmony=moved(tune.harmony, semitones)
    )
