"""The planner, the link and the firmware on real solos."""

import tempfile
import time
from pathlib import Path
from random import Random

from fitting.corpus import solos
from sideman.music.notes import Note
from sideman.players.haile.modes import REPEAT_DELAY_S
from sideman.robot.reports import Ready
from sideman_shared.protocol import TICKS_MASK
from tests.benchmarks.figure import Figure
from tests.mcu import micropython
from tests.robot.fuzz import broken_limits, pester
from tests.robot.stand import PAPER, SOLENOIDS, Stand, audit, folded

HOUR_S = 3600


def run():
    yield from lost_notes()
    yield from pin_edges()
    yield from soak()
    yield from nonsense()
    yield from on_micropython()


def set_of(length_s, rig, random):
    """Solos one after another, with random dynamics."""
    notes = []
    for solo in random.sample(solos(), len(solos())):
        notes += folded(solo.notes, rig, notes[-1].onset_s + 1 if notes else 0.5, random)
        if notes[-1].onset_s > length_s:
            break
    return notes


def lost_as_they_come(notes):
    body, last, lost = PAPER.body(), {}, 0
    for note in notes:
        bar = body.bars.index(note.pitch)
        at_s, before = last.get(body.arms[bar], (-1.0, bar))
        if note.onset_s - at_s >= body.gaps_s[before][bar]:
            last[body.arms[bar]] = note.onset_s, bar
        else:
            lost += 1
    return lost


def lost_notes():
    count = lost = baseline = planned = landed = 0
    music_s = cpu_s = 0.0
    for solo in solos():
        notes, stand = folded(solo.notes, PAPER, 0.5), Stand()
        stand.notice_s = REPEAT_DELAY_S
        started_s = time.process_time()
        stand.play(notes)
        cpu_s, music_s = cpu_s + time.process_time() - started_s, music_s + stand.now_s
        count, lost = count + len(notes), lost + len(notes) - len(stand.hits)
        baseline += lost_as_they_come(notes)
        planned, landed = planned + len(stand.strikes), landed + len(audit(stand).errors_s)
    what = f"Notes lost of {count:,}, each known {REPEAT_DELAY_S * 1000:.0f} ms ahead"
    yield Figure(what, f"{lost / count:.1%}", f"as they come: {baseline / count:.1%}", "10%", lost <= 0.1 * count)
    yield Figure(
        "Planned strikes on the right bar within 3 ms", f"{landed:,} of {planned:,}", "", "all", landed == planned
    )
    cost_ms = cpu_s / music_s * 1000
    yield Figure("Planner, link, firmware and mechanics: CPU a second", f"{cost_ms:.1f} ms", "", "4 ms", cost_ms < 4)


def pin_edges():
    errors_s = []
    for seed, drift_ppm in enumerate((100, -100)):
        stand = Stand(cable={"seed": seed, "collections_per_s": 5}, drift_ppm=drift_ppm, start_ticks=TICKS_MASK // 2)
        stand.play(set_of(600, PAPER, Random(seed)))
        planned = sorted((command.arm, command.start_s) for command in stand.commands if hasattr(command, "start_s"))
        seen = sorted((pulse.arm, pulse.start_s) for pulse in stand.board.pulses)
        errors_s += [abs(one[1] - other[1]) for one, other in zip(planned, seen, strict=True)]
    p99_ms = sorted(errors_s)[len(errors_s) * 99 // 100] * 1000
    ours = f"{p99_ms:.3f} ms; worst {max(errors_s) * 1000:.3f} ms"
    yield Figure(f"Pin edge against the plan at p99, {len(errors_s):,} strokes", ours, "", "0.25 ms", p99_ms <= 0.25)


def soak():
    random = Random(6)
    stand = Stand(cable={"seed": 6, "spoil": 0.01, "collections_per_s": 1}, asks_again=True, drift_ppm=100)
    stand.notes += set_of(3 * HOUR_S, PAPER, random)
    while stand.notes:
        stand.run_until(stand.now_s + random.expovariate(1 / 60))
        if random.random() < 0.8:
            stand.now_s += random.uniform(0.01, 0.5)
        else:
            stand.cable.plugged = False
            stand.run_until(stand.now_s + random.uniform(0.1, 3))
            stand.robot.reset(stand.now_s)
            stand.cable.plugged = True
    stand.run_until(stand.now_s + 1)
    found = audit(stand)
    faults = len(broken_limits(PAPER, stand.board)), found.uncalled_for, found.unreported
    what = "Three bad hours: limits broken, double or wrong strikes, missing notes not reported"
    beside = f"{len(stand.strikes):,} planned, {len(stand.hits):,} sounded, {len(stand.missed):,} reported"
    beside += f"; the board was lost {sum(isinstance(report, Ready) for report in stand.reports) - 1} times"
    yield Figure(what, str(faults), beside, "none", not any(faults))


def nonsense():
    broken = strokes = 0
    for rig in (PAPER, SOLENOIDS):
        stand = Stand(rig, arm=False)
        pester(rig, stand.robot, Random(7), 50_000, 0.0)
        broken, strokes = broken + len(broken_limits(rig, stand.board)), strokes + len(stand.board.pulses)
    yield Figure("Limits broken by 100,000 random inputs", str(broken), f"{strokes:,} strokes obeyed", "0", not broken)


def on_micropython():
    stand = Stand(arm=False)
    steps, written = micropython.record(stand)
    stand.link.home(0.0)
    stand.run_until(4.0)
    # Both arms flat out, with a move before every note, and each with its own poll.
    stand.play([Note(4.3 + count * 0.0625, 0.05, (67, 72, 69, 74)[count % 4], 60) for count in range(400)])
    with tempfile.TemporaryDirectory() as folder:
        answered, allocated = micropython.replay(PAPER, steps, Path(folder))
    yield Figure("Bytes that the main loop allocates", str(allocated), "", "0", not allocated and answered == written)
