"""The range that a soloist plays in: its character's, moved to lie on its instrument, unless the tune sets one."""

from sideman.music.notes import OCTAVE
from sideman.music.tune import DEFAULT_PARTS
from sideman.players.genjam.characters import Character

# Where a good player improvises on each General MIDI instrument, counted from 0.
INSTRUMENT_RANGES = {
    **dict.fromkeys((*range(8), *range(16, 22), 23), (55, 89)),  # Keyboards and accordions.
    **dict.fromkeys(range(24, 32), (48, 81)),  # Guitars.
    **dict.fromkeys((*range(32, 40), 43), (33, 60)),  # Basses.
    9: (79, 108),
    11: (53, 89),
    12: (48, 84),
    13: (65, 96),
    114: (60, 88),  # Mallets and steel drums.
    40: (55, 88),
    41: (48, 81),
    42: (40, 72),
    110: (55, 88),  # Strings.
    56: (54, 82),
    57: (43, 72),
    58: (31, 58),
    59: (56, 82),
    60: (45, 74),  # Brass.
    64: (56, 87),
    65: (49, 80),
    66: (44, 80),
    67: (37, 68),  # Saxophones.
    22: (60, 91),
    68: (58, 87),
    69: (52, 81),
    70: (36, 68),
    71: (50, 86),
    72: (74, 103),
    73: (60, 93),
}


def range_of(character: Character, program: int | None, lowest: int | None, highest: int | None) -> tuple[int, int]:
    """One end that is given wins over the other."""
    low, high = character.lowest, character.highest
    if program != DEFAULT_PARTS["soloist"].program and program in INSTRUMENT_RANGES:
        bottom, top = INSTRUMENT_RANGES[program]
        shift = min(max(0, bottom - low), top - high) if high - low <= top - bottom else bottom - low
        low, high = max(low + shift, bottom), min(high + shift, top)
    low = lowest if lowest is not None else max(min(low, (highest or 127) - OCTAVE), 0)
    return low, highest if highest is not None else min(max(high, low + OCTAVE), 127)
