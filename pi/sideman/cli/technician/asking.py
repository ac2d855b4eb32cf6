"""Waits for keys while the board is kept alive. `q` always quits."""

import click

from sideman.devices.keys import read_keys
from sideman.robot.workbench import Workbench

ENTER = "\n"
LOOK_EVERY_S = 0.03


def ask(bench: Workbench, keys: int, question: str, among: str, end: str = "\n") -> str:
    """One or more of those keys. What was typed before the question, while the arms moved, does not count."""
    _typed(keys, "")
    click.echo(question + end, nl=False)
    while not (answer := glance(bench, keys, among)):
        pass
    return answer


def glance(bench: Workbench, keys: int, among: str) -> str:
    bench.wait(LOOK_EVERY_S)
    return _typed(keys, among)


def _typed(keys: int, among: str) -> str:
    typed = read_keys(keys).lower().replace("\r", ENTER)
    if "q" in typed:
        raise click.Abort
    return "".join(key for key in typed if key in among)
