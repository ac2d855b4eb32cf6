"""`sideman doctor`."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import click
import msgspec

from sideman.cli.start_up import loading
from sideman.stage.doctor.finding import Finding
from sideman.stage.doctor.system import check_system, service_state

COLOURS = {"ok": "green", "absent": "yellow", "fault": "red"}


@click.command("doctor")
@click.option("--board", metavar="PORT", default="", help="The board's serial port, if it is not found by itself.")
@click.option("--json", "as_json", is_flag=True, help="One JSON object, with every finding.")
@loading()  # Each check loads its own part of the program.
def command(board: str, as_json: bool) -> None:
    """Check every device and stored file, and say how to mend what is wrong. Exits 1 if there is a fault.

    Nothing is changed and no arm moves. What is merely absent is no fault: Sideman plays without it.

    \b
    Example:
      sideman doctor
    """
    findings = []
    for finding in _findings(board):
        findings.append(finding)
        if not as_json:
            status = click.style(f"{finding.status:7}", COLOURS[finding.status])
            click.echo(f"{status} {finding.check:19} {_printable(finding.detail)}")
            if finding.mend:
                click.echo(f"{'':28}{_printable(finding.mend)}")
    faults = sum(finding.status == "fault" for finding in findings)
    if as_json:
        click.echo(msgspec.json.encode({"ok": not faults, "checks": findings}))
    else:
        click.echo(f"\n{faults} fault{'s' * (faults != 1)} to mend." if faults else "\nNo faults. Ready to play.")
    sys.exit(1 if faults else 0)


def _findings(board: str) -> Iterator[Finding]:
    yield from (system := list(check_system(service := service_state())))
    if any(finding.check == "kernel" and finding.status == "fault" for finding in system):
        return  # The rest of the program cannot be loaded without it.
    from sideman.stage.boot import stored_wiring
    from sideman.stage.doctor.devices import check_devices
    from sideman.stage.doctor.stored import check_stored

    wiring = msgspec.structs.replace(stored_wiring([], set_aside=False), board=board)
    with ThreadPoolExecutor(1) as apart:  # Checking devices is mostly waiting for them.
        stored = apart.submit(lambda: list(check_stored(wiring)))
        yield from check_devices(wiring, service == "active")
        yield from stored.result()


def _printable(text: str) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in text)
