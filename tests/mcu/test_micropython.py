import os
import select
import subprocess
import time
import tty
from array import array
from random import Random

import mpy_cross
import pytest

from sideman.devices.serial_port import SerialPort
from sideman.files.firmware import board_files
from sideman.robot.commands import MoveCommand, StrokeCommand
from sideman.robot.connection import Connection
from sideman.robot.link import Link
from sideman_shared.protocol import TICKS_MASK
from tests.mcu import micropython
from tests.robot.fuzz import pester
from tests.robot.stand import PAPER, Stand


def test_the_main_loop_allocates_nothing_and_answers_as_it_does_under_cpython(tmp_path):
    stand = Stand(arm=False, start_ticks=TICKS_MASK - 9_000_000)
    steps, written = micropython.record(stand)
    now_s = pester(PAPER, stand.robot, Random(1), 1_500, 0.0)
    pester(PAPER, stand.robot, Random(2), 600, now_s + 140)  # By now its clock has been set back once.
    assert len(stand.board.pulses) > 30
    assert micropython.replay(PAPER, steps, tmp_path) == (written, 0)


def test_it_homes_and_strikes_over_a_serial_port(tmp_path):
    micropython.flash(PAPER, tmp_path)
    board_end, pi_end = os.openpty()
    tty.setraw(pi_end)
    link = Link(PAPER)
    connection = Connection(link, lambda: SerialPort(os.ttyname(pi_end)))
    arguments = micropython.command(micropython.BOOT)
    log = array("I")
    with subprocess.Popen(arguments, cwd=tmp_path, stdin=board_end, stdout=board_end, stderr=subprocess.PIPE) as board:
        try:
            give_up_s, strike_s, home_s = time.monotonic() + 60, 0.0, 0.0
            while 10 not in log[::2] and (now_s := time.monotonic()) < give_up_s and board.poll() is None:
                if link.identity and now_s > home_s and not link.ready:  # Again, if a busy machine stalled.
                    home_s = now_s + 2
                    link.home(now_s)
                if link.ready and now_s > strike_s:  # Asked again if a busy machine made it late.
                    strike_s = now_s + 0.4
                    link.send([MoveCommand(1, 200), StrokeCommand(1, 200, strike_s, 127, strike_s + 0.015, 78)], now_s)
                connection.step(now_s)
                if board.stderr in select.select([board.stderr, connection.port], [], [], 0.005)[0]:
                    log.frombytes(os.read(board.stderr.fileno(), 8))
            board.kill()
            assert 10 in log[::2], log.tobytes()[-400:] + board.stderr.read()
        finally:
            board.kill()
    os.close(board_end)
    connection.close(now_s)
    os.close(pi_end)
    assert set(log[:-2:2]) == {4, 11}
    assert log[-1] == (12_000 - 4) << 2 | 1
    assert link.identity.micropython.startswith("1.")


@pytest.mark.parametrize("architecture", ["armv6m", "armv7emsp"])
def test_every_file_compiles_for_the_pico_and_the_pico_2(architecture, tmp_path):
    micropython.flash(PAPER, tmp_path)
    for name in board_files(PAPER):
        if name.endswith(".py"):
            assert mpy_cross.run(f"-march={architecture}", str(tmp_path / name)).wait() == 0
