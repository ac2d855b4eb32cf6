"""Runs `board status`: prints what the board says of itself. Nothing is powered."""

import json
from dataclasses import asdict

import click

from sideman.cli.technician.hookup import Hookup
from sideman.robot.reports import Identity, Status
from sideman_mcu import firmware
from sideman_shared import protocol

CLOCK_S = 3.0  # Long enough for a first estimate of the drift.


def show_status(hookup: Hookup, as_json: bool) -> bool:
    """Whether the board is fit to play."""
    with hookup.bench() as bench:
        identity, status = bench.identify(), None
        if identity.same_rig and identity.protocol == protocol.VERSION:
            bench.wait(CLOCK_S)
            status = bench.status()
    if as_json:
        about = {"board": hookup.name, "virtual": bool(hookup.virtual), "rig": hookup.rig.name}
        click.echo(json.dumps(about | asdict(identity) | (asdict(status) if status else {})))
    else:
        rows = [("Board", hookup.name), *_versions(identity, hookup), *(_health(status) if status else [])]
        click.echo("\n".join(f"{name:<14}{value}" for name, value in rows))
    return status is not None


def _versions(identity: Identity, hookup: Hookup) -> list[tuple[str, str]]:
    current = (identity.firmware, identity.protocol) == (firmware.VERSION, protocol.VERSION)
    advice = "" if current else f". This Sideman has firmware {firmware.VERSION}. Run: sideman board flash"
    held = f'not "{hookup.rig.name}"' if identity.has_rig else "none"
    return [
        ("Firmware", f"{identity.firmware}, protocol {identity.protocol}{advice}"),
        ("MicroPython", "simulated" if hookup.virtual else identity.micropython),
        ("Rig", hookup.rig.name if identity.same_rig else f"{held}. Run: sideman board flash"),
    ]


def _health(status: Status) -> list[tuple[str, str]]:
    switches = {None: "", True: ", home switch closed", False: ", home switch open"}
    return [
        ("State", status.state),
        ("Clock", f"within {status.clock_error_s * 1000:.2f} ms, drifting {round(status.drift_ppm):+} ppm"),
        ("Commands", f"{status.late} late and {status.refused} refused since the board started"),
        ("Last fault", status.last_fault or "none"),
        ("Stop button", "pressed, or its wire is broken" if status.stop_pressed else "not pressed"),
        *(
            (f"Arm {arm.name} ", f"{arm.heat_percent}% of its heat budget used{switches[arm.at_home]}")
            for arm in status.arms
        ),
    ]
