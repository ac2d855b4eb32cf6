"""Lets the technician set each bar's position by eye, with the keys."""

import click
from msgspec.structs import replace

from sideman.cli.technician.asking import ENTER, ask
from sideman.music.notes import pitch_name
from sideman.robot.arm import Arm
from sideman.robot.workbench import Workbench

JOGS_MM = {"a": -5.0, "s": -0.5, "d": 0.5, "f": 5.0}
TAP = "t"
TAP_FORCE = 40


def jog(bench: Workbench, keys: int, index: int, arm: Arm) -> Arm:
    if not (slide := arm.slide):
        return arm
    click.echo(f'Arm "{arm.name}": put the mallet over the middle of each bar.')
    click.echo("  a s: 5 or 0.5 mm down the rail, d f: 0.5 or 5 mm up, t: tap, Enter: keep, q: quit.")
    low_mm, high_mm = sorted((slide.home_mm, slide.end_mm))
    kept_mm: list[float] = []
    moved_mm = 0.0  # The next bar is probably out by as much as the last.
    for bar, was_mm in zip(arm.bars, arm.positions_mm, strict=True):
        at_mm, typed = was_mm + moved_mm, ""
        while True:
            at_mm += sum(JOGS_MM.get(key, 0.0) for key in typed)
            at_mm = min(max(round(at_mm, 2), low_mm), high_mm)
            steps = slide.steps_at(at_mm)
            taken = steps in map(slide.steps_at, kept_mm)
            if ENTER in typed and not taken:
                break
            remark = "another bar is here" if taken else "the end of the travel" * (at_mm in (low_mm, high_mm))
            bench.slide(index, steps)
            if TAP in typed:
                bench.strike(index, steps, TAP_FORCE)
            line = f"\r  {pitch_name(bar):<4}{at_mm:8.1f} mm  {remark:<24}"
            typed = ask(bench, keys, line, "".join([*JOGS_MM, TAP, ENTER]), end="")
        click.echo()
        kept_mm.append(at_mm)
        moved_mm = at_mm - was_mm
    return replace(arm, positions_mm=tuple(kept_mm))
