"""Writes out what will be played for the page to lay out, in the horn's key."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from msgspec import structs

from sideman.music.choruses import DOUBLE, kind_of
from sideman.music.form import Plan, Stretch, slots_in, stretches_of
from sideman.music.harmony.home_key import key_of
from sideman.music.harmony.spelling import engraved
from sideman.music.harmony.transpose import HORNS, transpose_chart, transpose_chord
from sideman.music.meter import Meter
from sideman.music.slot import TURN_NAMES, Slot, Turn
from sideman.stage.road_map import RoadMap

YOUR_HEAD = "Your head"


def sheet(road_map: RoadMap, horn: str) -> dict[str, Any]:
    """`runs` are the choruses and what comes between them, in order. Runs that read alike share one of `passages`."""
    charts = {semitones: transpose_chart(chart, HORNS[horn]) for semitones, chart in road_map.charts.items()}
    keys = {each: (str(key_of(road_map.charts[each])), str(key_of(chart))) for each, chart in charts.items()}
    # A band that goes round until it is taken out has another chorus where the plan has its ending.
    played = road_map.choruses + road_map.choruses[-1:] * road_map.endless
    final = transpose_chord(road_map.final_chord, HORNS[horn], _fifths(road_map, horn))
    plan = structs.replace(road_map, charts=charts, choruses=played, final_chord=final).plan
    turns = TURN_NAMES | ({Turn.HEAD: YOUR_HEAD} if road_map.your_head else {})
    passages: list[list[dict[str, Any]]] = []
    places: dict[object, int] = {}
    runs, first = [], 0
    for stretch in stretches_of(plan):
        chorus = plan.choruses[stretch.chorus]
        alike = chorus.name, chorus.semitones, stretch.form, tuple(stretch.played), stretch.home_from
        if alike not in places:
            if (bars := _passage(plan, stretch)) not in passages:
                passages.append(bars)
            places[alike] = passages.index(bars)
        name = (
            kind_of(chorus.name).replace("-", " ").capitalize() if stretch.kind.trade_bars else turns[stretch.kind.turn]
        )
        runs.append({"name": name, "first": first, "passage": places[alike], "key": keys[chorus.semitones]})
        first += len(stretch.played)
        if road_map.endless and stretch.chorus == len(road_map.choruses):
            runs.pop()
            break
    else:
        passages.append([{"labels": [], "chords": [(*engraved(final.symbol), 1)], "starts_line": True}])
        name = {"cut": "Last chord, short", "ritard": "Slow to the last chord"}.get(plan.ending, turns[Turn.FINAL])
        runs.append({"name": name, "first": first, "passage": len(passages) - 1, "key": runs[-1]["key"]})
    choruses = [(name, len(list(same))) for name, same in groupby(kind_of(name) for name, _ in road_map.choruses)]
    about = {"endless": road_map.endless, "yourHead": road_map.your_head, "turns": turns}
    return {"runs": runs, "passages": passages, "choruses": [] if road_map.endless else choruses, **about}


def _fifths(road_map: RoadMap, horn: str) -> int:
    """How far the last chorus's key signature moves for this horn."""
    key = key_of(road_map.charts[road_map.choruses[-1][1]])
    return replace(key, tonic=(key.tonic + HORNS[horn]) % 12).fifths - key.fifths


def _passage(plan: Plan, stretch: Stretch) -> list[dict[str, Any]]:
    slots = list(slots_in(plan, stretch))
    bars: list[dict[str, Any]] = []
    for place, (before, slot) in enumerate(zip([None, *slots], slots, strict=False)):
        goes_back = before and slot.index <= before.index and place >= len(plan.loop or ())
        section = ("Vamp" if plan.vamps else "Tag") if goes_back else slot.bar.section
        if stretch.kind.answered and goes_back and 2 * place == len(slots):
            section = TURN_NAMES[Turn.CALL]
        changes, beats = slot.bar.changes, slot.bar.meter.beats
        ends = [*(change.beat for change in changes[1:]), beats]
        chords = [(*engraved(c.chord.symbol), (end - c.beat) / beats) for c, end in zip(changes, ends, strict=True)]
        labels = [label for label in (section, *_directions(before, slot)) if label]
        bars.append({"labels": labels, "chords": chords, "starts_line": bool(section)})
    if plan.vamps and stretch.kind.turn == Turn.CODA:
        bars[-1]["labels"].append("until your cue")
    return bars


def _directions(before: Slot | None, slot: Slot) -> list[str]:
    """What changes at this bar, and what the band does in it."""
    meter, feel, double = (before.bar.meter, before.feel, before.double_time) if before else (Meter(), "", False)
    kicks = " ".join(f"{int(beat) + 1}{'&' * bool(beat % 1)}" for beat in slot.bar.kicks)
    return [
        str(slot.bar.meter) if slot.bar.meter != meter else "",
        (slot.feel or "first feel") if slot.feel != feel else "",
        (f"{DOUBLE} time" if slot.double_time else "in time") if slot.double_time != double else "",
        "break" if slot.bar.silent else kicks and f"hits {kicks}",
    ]
