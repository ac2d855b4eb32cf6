"""MusicXML lead sheets: the chords, and the melody as the head."""

from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from sideman.errors import InputError
from sideman.files.charts.musicxml_bars import Part, read_part
from sideman.files.charts.musicxml_file import LARGEST_SCORE, open_score
from sideman.files.charts.repeats import route
from sideman.files.charts.unroll import MOST_NOTES, add_note, unroll
from sideman.files.charts.written import WrittenBar, one_line
from sideman.files.storage.store import read_bytes
from sideman.music.chart import Chart
from sideman.music.harmony.home_key import estimate_key
from sideman.music.harmony.key import Key
from sideman.music.notes import BeatNote
from sideman.music.tempo import FASTEST_BPM, SLOWEST_BPM


def read_musicxml(data: bytes, title: str) -> Chart:
    """The chart at concert pitch. `title` stands in if the score has none."""
    score = open_score(data)
    parts = _parts(score)
    lead = _lead(parts)
    if (chords := _first_with(parts, "harmony")) is not _first_with(parts, "note/pitch"):
        for bar, other in zip(lead.bars, read_part(chords).bars, strict=False):
            bar.changes = other.changes
    if not any(bar.changes for bar in lead.bars):
        raise InputError("bar 1: the score has no chord symbols. Add them in your editor, and export it again.")
    _shorten_pickup(lead.bars)
    names = (score.findtext("work/work-title"), score.findtext("movement-title"), _credit(score), title)
    chart = unroll(lead.bars, next(filter(None, (one_line(name or "") for name in names)), "Untitled"), lead.style)
    tempo_bpm = lead.quarters_per_minute / chart.bars[0].meter.quarters_per_beat
    return replace(
        chart,
        tempo_bpm=round(tempo_bpm, 2) if SLOWEST_BPM <= tempo_bpm <= FASTEST_BPM else chart.tempo_bpm,
        key=_key(lead, chart),
        composer=one_line(score.findtext("identification/creator[@type='composer']") or ""),
    )


def read_melody(path: Path) -> tuple[BeatNote, ...]:
    """The top line with its repeats unrolled, in quarter notes from the start of the score. It needs no chords."""
    data = read_bytes(path, LARGEST_SCORE)
    try:
        bars = _lead(_parts(open_score(data))).bars
        way = route(bars)
    except InputError as error:
        raise InputError(f"{path}, {error}") from error
    notes: list[BeatNote] = []
    start = 0.0
    for bar in (bars[index] for index in (*way.intro, *way.chorus[: way.coda_from], *way.coda)):
        for note in bar.notes:
            add_note(notes, BeatNote(start + note.quarter, note.length_quarters, note.pitch), note.tied)
        start += bar.short_quarters or bar.meter.beats * bar.meter.quarters_per_beat
        if len(notes) > MOST_NOTES:
            raise InputError(f"{path}, bar {bar.number}: the melody is longer than the limit of {MOST_NOTES:,} notes.")
    return tuple(notes)


def _parts(score: Element) -> list[list[Element]]:
    """The measures of each part."""
    if score.tag == "score-partwise":
        parts = [part.findall("measure") for part in score.findall("part")]
    else:
        by_name: dict[str, list[Element]] = {}
        for measure in score.findall("measure"):
            for part in measure.findall("part"):
                by_name.setdefault(part.get("id", ""), []).append(part)
                part.attrib.update(measure.attrib)
        parts = list(by_name.values())
    if not any(parts):
        raise InputError("bar 1: the score is empty.")
    return [part for part in parts if part]


def _first_with(parts: list[list[Element]], path: str) -> list[Element]:
    return next((part for part in parts if any(measure.find(path) is not None for measure in part)), parts[0])


def _lead(parts: list[list[Element]]) -> Part:
    return read_part(_first_with(parts, "note/pitch"))


def _shorten_pickup(bars: list[WrittenBar]) -> None:
    """Many sheets fill their pickup out with rests. It then has no chord, or stands before a repeat or double bar."""
    if len(bars) < 2:
        return
    first, second = bars[:2]
    rest = first.notes[0].quarter if first.notes and not (first.short_quarters or first.opens) else 0
    chordless = all(change.chord.root is None for change in first.changes)
    if rest and second.changes and (chordless or first.double_bar or second.opens) and not first.closes:
        first.short_quarters = first.meter.beats * first.meter.quarters_per_beat - rest
        first.notes = [replace(note, quarter=note.quarter - rest) for note in first.notes]
        first.changes = []
    if first.short_quarters:
        second.section = second.section or first.section


def _credit(score: Element) -> str | None:
    return score.findtext("credit[credit-type='title']/credit-words")


def _key(part: Part, chart: Chart) -> Key | None:
    if part.tonic is None:
        return None
    # Editors write "major" unless told otherwise, so only the chords can tell a minor key from its relative.
    major, minor = Key(part.tonic), Key((part.tonic + 9) % 12, True)
    return minor if part.minor else estimate_key(chart.bars, (major, minor))
