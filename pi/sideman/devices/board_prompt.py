"""MicroPython's prompt on a board, through mpremote: the way by which files get onto it."""

import io
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from hashlib import sha256
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from sideman.errors import InputError

MAIN, BOOT = "main.py", "boot.py"
COME_BACK_S = 12.0
RETRY_S = 0.25
READ_S = 3.0  # Left to itself, mpremote waits for ever on a board that stops in mid-answer.


class Prompt:
    def __init__(self, transport: Any) -> None:
        self._transport = transport

    @property
    def version(self) -> tuple[int, ...]:
        return tuple(self._transport.eval("tuple(__import__('sys').implementation.version[:3])"))

    @property
    def is_pico(self) -> bool:
        return not self._transport.exec_raw("import rp2")[1]

    def make_way(self, main: bytes) -> dict[str, str]:
        """Leave nothing that starts by itself. Another project's programs are kept: returns their new names."""
        board, kept = self._transport, {}
        if board.fs_exists(MAIN) and main.startswith(board.fs_readfile(MAIN)):
            board.fs_rmfile(MAIN)
        for name in filter(board.fs_exists, (MAIN, BOOT)):
            kept[name] = next(new for number in count(1) if not board.fs_exists(new := f"{name}.{number}"))
            board.exec(f"import os; os.rename({name!r}, {kept[name]!r})")
        return kept

    def store(self, files: Mapping[str, bytes], advance: Callable[[int], None]) -> None:
        """Write the files that differ, in order, and check each against its hash."""
        for name, data in files.items():
            if not self._holds(name, data):
                for folder in map(str, reversed(PurePosixPath(name).parents[:-1])):
                    if not self._transport.fs_exists(folder):
                        self._transport.fs_mkdir(folder)
                self._transport.fs_writefile(name, data)
                if not self._holds(name, data):
                    raise TransportError(f"{name} did not read back as it was written")
            advance(len(data))

    def leave(self, by: str) -> None:
        """Restarts the board by `reset` or `bootloader`. A soft reset would leave an earlier rig's pins driven."""
        self._transport.exec_raw_no_follow(f"import machine, time; time.sleep_ms(100); machine.{by}()")
        with suppress(OSError):  # Until the port goes, so that the next to open it does not get the old one.
            self._transport.serial.read(1)

    def _holds(self, name: str, data: bytes) -> bool:
        board = self._transport
        return bool(board.fs_exists(name) and board.fs_hashfile(name, "sha256") == sha256(data).digest())


@contextmanager
def prompt(find_port: Callable[[], str], patience_s: float = COME_BACK_S) -> Iterator[Prompt]:
    """Opens a board's prompt.

    `find_port` raises OSError while there is no board. One that was ever armed resets when it is interrupted.
    """
    give_up_s = time.monotonic() + patience_s
    while True:
        try:
            transport = _enter(find_port())
            break
        except (OSError, TransportError) as error:
            if time.monotonic() > give_up_s:
                raise InputError(
                    f"MicroPython does not answer ({getattr(error, 'strerror', None) or error}). Plug the board in "
                    "again. If it has no MicroPython, hold BOOTSEL as you do, and add --uf2."
                ) from error
            time.sleep(RETRY_S)
    try:
        yield Prompt(transport)
    except (OSError, TransportError) as error:
        cause = str(error).strip().splitlines()[-1]
        raise InputError(f"Flashing was cut off ({cause}). Check the cable, and run: sideman board flash") from error
    finally:
        transport.serial.close()


def _enter(port: str) -> Any:
    transport = SerialTransport(port)
    try:
        transport.serial.timeout = transport.serial.write_timeout = READ_S
        with redirect_stdout(io.StringIO()):  # It prints what it did not understand.
            transport.enter_raw_repl(soft_reset=False)
    except BaseException:
        transport.serial.close()
        raise
    return transport
