"""The USB serial port of a real board."""

import errno
import os
from math import inf

import serial
from serial.tools.list_ports import comports

from sideman.errors import InputError

RASPBERRY_PI = 0x2E8A
MICROPYTHON = 0x0005
BAUD = 115_200  # USB ignores it, but for 1200, which some builds take as a call for the boot loader.
READ_BYTES = 4096
BUSY = "another program has it. If that is the stage service, stop it: sudo systemctl stop sideman"
CANNOT_OPEN = {
    errno.ENOENT: "there is no such port. Leave --board out to find it by itself.",
    errno.EAGAIN: BUSY,
    errno.EBUSY: BUSY,
    errno.EACCES: "this user is not in the dialout group. Log in again after: sudo adduser $USER dialout",
}


def find_boards() -> list[str]:
    """The ports of every Pico that runs MicroPython."""
    return sorted(port.device for port in comports() if (port.vid, port.pid) == (RASPBERRY_PI, MICROPYTHON))


class SerialPort:
    due_s = inf

    def __init__(self, device: str) -> None:
        """Opens the port. Raises OSError if it is missing or another program has it."""
        self._serial = serial.Serial(device, BAUD, timeout=0, exclusive=True)

    def write(self, data: bytes, now_s: float) -> None:
        # pyserial's own write spins while a hung board's buffer is full. What does not fit is sent again by the link.
        try:
            os.write(self.fileno(), data)
        except BlockingIOError:
            return

    def read(self, now_s: float) -> bytes:
        return self._serial.read(READ_BYTES)

    def fileno(self) -> int:
        return self._serial.fileno()

    def close(self) -> None:
        self._serial.close()


def check_port(device: str) -> str:
    try:
        SerialPort(device).close()
    except OSError as error:
        cause = CANNOT_OPEN.get(error.errno or 0, "it is not a serial port. Leave --board out to find it by itself.")
        raise InputError(f"The board at {device} cannot be opened: {cause}") from error
    return device


def only_board() -> str:
    """Opens the board's port, under whatever name that has now."""
    boards = find_boards()
    if len(boards) != 1:
        why = f"several boards are plugged in: {', '.join(boards)}" if boards else "no board is plugged in"
        raise OSError(errno.ENODEV, why)
    return boards[0]


def open_board(device: str | None = None) -> SerialPort:
    return SerialPort(device or only_board())
