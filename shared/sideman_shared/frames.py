"""Writes and reads messages as lines of six-bit digits with a CRC-24, without allocating.

A frame is `#`, the kind, the fields, the CRC and a carriage return. So it never holds Ctrl-C, and MicroPython's
prompt takes it for a comment.
"""

from sideman_shared.protocol import FIELDS, MOST_FIELDS

START = ord("#")
END = ord("\r")
ZERO = ord("0")
CRC_DIGITS = 4
POLYNOMIAL = 0x1864CFB
CRC_START = 0xB704CE
LONGEST = max(sum(widths) for widths in FIELDS.values()) + CRC_DIGITS + 3


def _remainder(digit: int) -> int:
    crc = digit << 18
    for _ in range(6):
        crc = (crc << 1) ^ POLYNOMIAL if crc & 0x800000 else crc << 1
    return crc


_REMAINDERS = tuple(_remainder(digit) for digit in range(64))
_SHIFTS = tuple(tuple(range(6 * width - 6, -1, -6)) for width in range(6))
_DIGITS = {kind: 1 + sum(widths) + CRC_DIGITS for kind, widths in FIELDS.items()}


def frame_length(kind: int) -> int:
    return _DIGITS[kind] + 2


def encode(kind: int, values: "list[int] | tuple[int, ...]", into: bytearray) -> int:
    """Write a frame at the start of `into`, and return its length."""
    into[0] = START
    into[1] = kind
    crc = ((CRC_START & 0x3FFFF) << 6) ^ _REMAINDERS[(CRC_START >> 18) ^ (kind - ZERO)]
    at = 2
    field = 0
    for width in FIELDS[kind]:
        value = values[field]
        field += 1
        for shift in _SHIFTS[width]:
            digit = (value >> shift) & 63
            crc = ((crc & 0x3FFFF) << 6) ^ _REMAINDERS[(crc >> 18) ^ digit]
            into[at] = ZERO + digit
            at += 1
    for shift in _SHIFTS[CRC_DIGITS]:
        into[at] = ZERO + ((crc >> shift) & 63)
        at += 1
    into[at] = END
    return at + 1


class Reader:
    """Finds the whole, undamaged frames in a stream of bytes."""

    def __init__(self) -> None:
        self.kind = 0
        self.values = [0] * MOST_FIELDS
        self._digits = bytearray(LONGEST)
        self._count = LONGEST  # As if overfull, until a frame starts.
        self._crc = 0

    def scan(self, data: "bytes | bytearray", at: int, end: int) -> int:
        """Read up to the end of the next frame and return where that is. `kind` is 0 if the data ran out first."""
        digits = self._digits
        count = self._count
        crc = self._crc
        self.kind = 0
        while at < end:
            digit = data[at] - ZERO
            at += 1
            if 0 <= digit < 64 and count < LONGEST:
                crc = ((crc & 0x3FFFF) << 6) ^ _REMAINDERS[(crc >> 18) ^ digit]
                digits[count] = digit
                count += 1
            elif digit == START - ZERO:
                count = 0
                crc = CRC_START
            else:
                # Running a CRC over its own digits leaves zero.
                whole = digit == END - ZERO and crc == 0 and _DIGITS.get(digits[0] + ZERO) == count
                count = LONGEST
                if whole:
                    self._unpack()
                    break
        self._count = count
        self._crc = crc
        return at

    def _unpack(self) -> None:
        digits = self._digits
        self.kind = digits[0] + ZERO
        at = 1
        field = 0
        for width in FIELDS[self.kind]:
            value = 0
            for shift in _SHIFTS[width]:
                value |= digits[at] << shift
                at += 1
            self.values[field] = value
            field += 1
