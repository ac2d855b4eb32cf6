"""Runs `board flash`: puts MicroPython onto a blank Pico, then the firmware and the rig."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import click

from sideman.cli.technician.hookup import real_port
from sideman.devices.board_prompt import COME_BACK_S, MAIN, RETRY_S, prompt
from sideman.devices.boot_drive import BootDrive, drive_at, find_drive, unmounted_hint
from sideman.devices.serial_port import only_board, open_board
from sideman.devices.wall_clock import WallClock
from sideman.errors import InputError
from sideman.files.firmware import OLDEST_MICROPYTHON, board_files, read_uf2, where_to_download
from sideman.robot.rig import Rig
from sideman.robot.workbench import Workbench

FIRST_START_S = 30.0  # The image is written, and MicroPython makes its file system.


def flash_board(rig: Rig, board: str | None, uf2: Path | None, folder: Path | None) -> None:
    if uf2:
        _install_micropython(uf2, board, folder)
    elif not real_port(board):
        drive = drive_at(folder) if folder else find_drive()
        if drive:
            raise InputError(
                f"The {drive.board} at {drive.folder} is in BOOTSEL mode. {where_to_download(drive.board)}"
            )
        raise InputError(
            unmounted_hint()
            or "No board is plugged in. Use a cable that carries data, or try it out with --board virtual. "
            f"For a new Pico, hold BOOTSEL as you plug it in. {where_to_download()}"
        )
    store_firmware(rig, board, FIRST_START_S if uf2 else COME_BACK_S)


def store_firmware(rig: Rig, board: str | None, patience_s: float = COME_BACK_S) -> None:
    files = board_files(rig)
    with prompt(lambda: board or only_board(), patience_s) as python:
        if not python.is_pico:
            raise InputError("This board runs MicroPython, but it is no Pico or Pico 2. Choose another with --board.")
        if (version := python.version) < OLDEST_MICROPYTHON:
            found, needed = (".".join(map(str, numbers)) for numbers in (version, OLDEST_MICROPYTHON))
            raise InputError(f"The board has MicroPython {found}, and needs {needed} or later. {where_to_download()}")
        for name, kept in python.make_way(files[MAIN]).items():
            click.echo(f"The board's own {name} is kept on it as {kept}.")
        with _progress("Writing and checking the firmware", sum(map(len, files.values()))) as advance:
            python.store(files, advance)
        python.leave("reset")
    with closing(Workbench(rig, partial(open_board, board), WallClock())) as bench:
        confirm(bench)


def confirm(bench: Workbench) -> None:
    bench.status()
    click.echo(f'The firmware has started, and holds the rig "{bench.rig.name}".')


def _install_micropython(uf2: Path, board: str | None, folder: Path | None) -> None:
    made_for, image = read_uf2(uf2)
    find = partial(drive_at, folder) if folder else find_drive
    drive = find()
    if not drive and not unmounted_hint() and (port := real_port(board)):
        with prompt(lambda: board or only_board()) as python:
            python.leave("bootloader")
        click.echo(f"The board at {port} is restarting in BOOTSEL mode.")
        drive = _wait_for(find)
    if not drive:
        place = f" at {folder}" if folder else ""
        raise InputError(unmounted_hint() or f"No Pico's drive is mounted{place}. Hold BOOTSEL as you plug it in.")
    if drive.board != made_for:
        raise InputError(f"{uf2} is for a {made_for}, and this is a {drive.board}. {where_to_download(drive.board)}")
    if not board and (other := real_port(None)):
        raise InputError(f"Another board is at {other}, and could be taken for the new one. Unplug it.")
    with _progress(f"Writing MicroPython to {drive.folder}", len(image)) as advance:
        drive.write(image, advance)


def _wait_for(find: Callable[[], BootDrive | None]) -> BootDrive | None:
    give_up_s = time.monotonic() + COME_BACK_S
    while not (drive := find()) and time.monotonic() < give_up_s:
        time.sleep(RETRY_S)
    return drive


@contextmanager
def _progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    with click.progressbar(length=total, label=label) as bar:
        yield bar.update
