"""The firmware's speed, timing and braking on a whole emulated RP2040. SIDEMAN_UF2 names MicroPython's image."""

import os
import tempfile
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median

from msgspec.structs import replace

from sideman.music.notes import Note
from sideman.robot import board_time
from sideman.robot.commands import MoveCommand
from sideman.robot.outbox import frame
from sideman_shared import protocol
from tests.benchmarks.figure import Figure
from tests.mcu.whole_chip import USB_S, whole_chip
from tests.robot.stand import PAPER, SOLENOIDS

STEP, ENABLE = 11, 13  # Of the paper rig's right slide.


def run():
    if not os.environ.get("SIDEMAN_UF2"):
        yield Figure("The whole chip", "skipped: SIDEMAN_UF2 names no MicroPython image", "")
        return
    yield from costs()
    yield from chords()
    yield from sliding()
    yield from braking()


@contextmanager
def homed(rig):
    with tempfile.TemporaryDirectory() as folder, whole_chip(rig, Path(folder)) as stand:
        yield stand.home()


def costs():
    with homed(PAPER) as stand:
        chip = stand.robot

        def answered_ms(data=b""):
            chip.run_until(chip.now_s + 0.1)
            chip.read(chip.now_s)
            chip.write(data + frame(protocol.POLL, 0, 0), asked_s := chip.now_s)
            chip.wait(asked_s + 0.1)
            return (chip.now_s - asked_s - 2 * USB_S) * 1000

        poll_ms = median(answered_ms() for _ in range(5))
        soon = stand.link._clock.ticks_at(chip.now_s + 0.15)
        strike_ms = answered_ms(frame(protocol.STRIKE, 0, 1, 2_540, soon, 64, 0)) - poll_ms
        move_ms = answered_ms(frame(protocol.MOVE, 1, 1, 0)) - poll_ms
    allowed_us = board_time.POLL_US, board_time.STROKE_US - board_time.LOADING_US, board_time.MOVE_US
    ours = f"{poll_ms:.1f}, {strike_ms:.1f}, {move_ms:.1f} ms"
    yield Figure("A poll, a strike and a move", ours, "charged: " + ", ".join(f"{us / 1000:.1f}" for us in allowed_us))


def chords():
    for coils in (4, 8):
        with homed(rig := replace(SOLENOIDS, coils_together=coils)) as stand:
            stand.notice_s, start_s = rig.body().lead_s, stand.now_s + 0.2
            forces = enumerate((1, 64, 127) * 4)
            notes = [Note(start_s + 0.157 * at, 0.1, 67 + bar, force) for at, force in forces for bar in range(coils)]
            stand.play(notes)
            lost = len(stand.drops) + len(stand.missed)
            what = f"Notes lost from chords of {coils} at the shortest notice, {stand.notice_s * 1000:.0f} ms"
            yield Figure(what, f"{lost} of {len(notes)}", "", "0", not lost)
            for rate in (100, 200) if coils == 4 else ():
                stand.strikes.clear()
                stand.notice_s, start_s = stand.planner.lookahead_s, stand.now_s + 0.4
                stand.play([Note(start_s + at / rate, 0.1, 67 + at % 23, 64) for at in range(2 * rate)])
                ours = f"{len(stand.strikes) / 2:.0f} a second, {len(stand.missed)} late"
                yield Figure(f"Played of {rate} notes a second", ours, "", "none late", not stand.missed)


def sliding():
    random = Random(1)
    with homed(PAPER) as stand:
        stand.notice_s, at_s, notes = PAPER.body().lead_s, stand.now_s + 0.3, []
        for _ in range(120):
            at_s += random.choice([0, 0.04, 0.08, 0.12, 0.16])
            notes.append(Note(at_s, 0.1, random.randint(67, 78), random.randint(1, 127)))
        stand.play(notes)
        missed = len(stand.missed)
        yield Figure(
            "Strikes late or refused on the sliding arms", f"{missed} of {len(stand.strikes)}", "", "0", not missed
        )
        if not missed:
            off_ms = sorted(abs(late_s) * 1000 for late_s in stand.lateness_s())
            ours = f"{median(off_ms):.2f} ms; worst {off_ms[-1]:.2f} ms"
            yield Figure("A first edge against the plan", ours, "", "0.25 ms", off_ms[-1] <= 0.25)


def braking():
    right = PAPER.arms[1]
    stepper = replace(right, slide=replace(right.slide, speed_mm_s=300, acceleration_mm_s2=3_000))
    cases = [(PAPER, after_s, frame(protocol.STOP)) for after_s in (0.05, 0.087)]
    cases += [(PAPER, 0.087, b"\x03"), (replace(PAPER, arms=(PAPER.arms[0], stepper)), 0.3, frame(protocol.STOP))]
    for rig, after_s, stop in cases:
        with homed(rig) as stand:
            chip = stand.robot
            stand.send(MoveCommand(1, 0))
            stand.run_until(stand.now_s + rig.parking_s / 2)
            chip.edges.clear()
            stand.send(MoveCommand(1, 5_080))
            stand.run_until(stand.now_s + after_s)
            chip.write(stop, stop_s := chip.now_s)
            while not stand.edges(ENABLE, 1):
                chip.run_until(chip.now_s + 0.002)
            steps_s = stand.edges(STEP, 1)
        speeds = [(later, 0.05 / (later - earlier)) for earlier, later in pairwise(steps_s)]
        speed = next(speed for at_s, speed in speeds if at_s > stop_s)
        what = f"Braking from {speed:,.0f} mm/s after {'Ctrl-C' if len(stop) == 1 else 'a stop'}"
        ours = f"{(steps_s[-1] - stop_s) * 1000:.0f} ms, {sum(at_s > stop_s for at_s in steps_s) / 20:.0f} mm"
        yield Figure(what, ours, f"the last step at {speeds[-1][1]:.0f} mm/s")
