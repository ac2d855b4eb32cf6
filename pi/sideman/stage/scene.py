"""What the stage page shows, in parts that change at different rates."""

from typing import Any

from msgspec.structs import asdict

from sideman.music.slot import Turn
from sideman.music.tune import DEFAULT_PARTS
from sideman.perform.performer.outputs import ROBOT
from sideman.perform.performer.tune.bandstand import Bandstand
from sideman.stage.night import Night

RINGING_S = 0.16
SILENCE_DB = -120
HEARD_S = 0.3


def scene(night: Night, now_s: float) -> dict[str, Any]:
    live = night.live
    performer = live.performer if night.number else None
    settings = asdict(live.wiring.settings)
    return {
        "night": {
            "doing": night.doing,
            "place": night.place,
            "edits": night.edits,
            "number": night.number or night.upcoming,
            "title": performer and performer.programme.title,
            "soloist": performer and performer.programme.soloist and performer.programme.soloist.name,
        },
        "bar": performer and performer.stand and _bar(performer.stand, now_s),
        "mix": {name: part.volume for name, part in (performer.parts if performer else DEFAULT_PARTS).items()}
        | night.mix,
        "robot": night.robot_settings,
        "outcome": night.outcome,
        "rig": live.wiring.rig,
        "arms": _arms(night, now_s),
        "devices": {"health": live.health, "devices": live.devices, "settings": settings},
        "levels": {
            "microphones": {source: round(ear.level_db) for source, ear in live.microphones.hearing.ears.items()},
            "note": night.last_note[1:] if now_s < night.last_note[0] + HEARD_S else None,
        },
        "check": {"way": night.check and night.check.way, "result": night.checked},
        "troubles": list(night.troubles),
    }


def _bar(stand: Bandstand, now_s: float) -> dict[str, Any]:
    """`index` counts through the intro, the chorus, the coda and the last chord, as the page lays them out."""
    slot, chart = stand.current, stand.arrangement.choruses[stand.current.chorus].chart
    intro, chorus, coda = len(chart.intro), len(chart.bars), len(chart.coda)
    first = {Turn.INTRO: 0, Turn.CODA: intro + chorus, Turn.FINAL: intro + chorus + coda}.get(slot.turn, intro)
    beat, (left, then) = stand.beat_at(now_s), stand.arrangement.countdown()
    return {
        "index": first + slot.index if beat >= 0 else None,
        "beat": int((beat - slot.start_beat) % slot.bar.meter.beats),
        "beats": slot.bar.meter.beats,
        "turn": slot.turn if beat >= 0 else "count-in",
        "left": left,
        "then": then,
        "chorus": slot.chorus,
        "choruses": [] if stand.arrangement.endless else [each.name for each in stand.arrangement.choruses],
        "follow": stand.time.following and stand.time.following.said,
        "tempo": round(stand.tempo.bpm_at(max(beat, 0))),
    }


def _arms(night: Night, now_s: float) -> dict[str, Any]:
    """A real board does not say where its arms are, so the page puts them over the bars that they strike."""
    live = night.live
    notes = [note for part, note in live.recent if part == ROBOT and live.playing]
    return {
        "at": {} if live.robot.real else {arm: round(at_mm) for arm, at_mm in live.arms_mm.items()},
        "ringing": [note.pitch for note in notes if 0 <= now_s - note.onset_s < RINGING_S],
    }
