"""A composition as a JFugue, text, MIDI or tune file, and its fitness as a picture."""

import io
from collections.abc import Sequence
from pathlib import Path

from sideman.arguments import file_path, flag, number, refusal
from sideman.files.storage import store
from sideman.files.suffixes import JFUGUE_ENDINGS, MIDI_ENDINGS
from sideman.music import jfugue
from sideman.music.notes import Note
from sideman.music.tune import Tune
from sideman.players.ludwig.composer import symbols_of
from sideman.players.ludwig.playing import crab_voice
from sideman.players.ludwig.runs import FitnessRange

MUSIC_ENDINGS = (*JFUGUE_ENDINGS, *MIDI_ENDINGS)
TUNE_ENDING = ".toml"
TUNE_ENDINGS = (TUNE_ENDING, ".musicxml")
ENDINGS = (*MUSIC_ENDINGS, ".txt", *TUNE_ENDINGS)
TEMPI_BPM = (4, 999)  # The slowest that a MIDI file can hold, and the fastest that JFugue is read at.
VOICES = (("melody", 0), ("crab", 11))  # With General MIDI's piano and vibraphone, to be told apart.


def voices(piece: Sequence[str], tempo_bpm: float, crab: bool = False) -> list[list[Note]]:
    notes = jfugue.played(piece, tempo_bpm)
    return [notes, crab_voice(notes, jfugue.quarters(piece) * 60 / tempo_bpm)] if crab else [notes]


def as_text(piece: Sequence[str], crab: bool = False) -> str:
    return f"V0 {' '.join(piece)}\nV1 {' '.join(jfugue.backwards(piece))}" if crab else " ".join(piece)


def write_piece(
    path: Path | str, piece: Sequence[str], tempo_bpm: float = jfugue.TEMPO_BPM, crab: bool = False
) -> None:
    """The file's ending chooses the format."""
    path, piece = file_path(path), list(map(str, symbols_of(piece, "piece")))
    number(tempo_bpm, "tempo_bpm", *TEMPI_BPM)
    flag(crab, "crab")
    if path.is_dir() or any(folder.is_file() for folder in path.parents):
        raise refusal("path", "a file in a folder", str(path))
    ending = path.suffix.lower()
    if ending in MIDI_ENDINGS:
        from sideman.files.midi import MidiTrack, TempoMark, write_midi

        named = enumerate(zip(VOICES, voices(piece, tempo_bpm, crab), strict=False), 1)
        tracks = [MidiTrack(name, channel, program, notes) for channel, ((name, program), notes) in named]
        write_midi(path, tracks, [TempoMark(0.0, tempo_bpm)])
    elif ending in JFUGUE_ENDINGS:
        tempo = "" if round(tempo_bpm) == jfugue.TEMPO_BPM else f"T{round(tempo_bpm)} "
        store.write_bytes(path, f"{tempo}{as_text(jfugue.without_loose_ties(piece), crab)}\n".encode())
    else:
        store.write_bytes(path, f"{as_text(piece, crab)}\n".encode())


def write_tune(path: Path, tune: Tune) -> None:
    """As a tune file, or else as a lead sheet."""
    if path.suffix.lower() == TUNE_ENDING:
        from sideman.files.library.tune_file import tune_text

        store.write_bytes(path, tune_text(tune.chart, feel=tune.feel).encode())
    else:
        from sideman.files.export.score.lead_sheet import write_lead_sheet

        write_lead_sheet(path, tune)


def plot_fitness(path: Path, generations: Sequence[FitnessRange]) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    numbers = range(1, len(generations) + 1)
    for label, field in (("best", "max"), ("mean", "mean"), ("least", "min")):
        axes.plot(numbers, [getattr(generation, field) for generation in generations], ".-", markersize=3, label=label)
    axes.set(xlabel="Generation", ylabel="Fitness", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    figure.savefig(picture := io.BytesIO(), format=path.suffix[1:].lower(), dpi=120)
    store.write_bytes(path, picture.getvalue())
