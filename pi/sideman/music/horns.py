"""The General MIDI instruments whose notes are blown or bowed, and how far each bends them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Horn:
    vibrato_cents: int
    slides: bool = False  # It scoops and falls.


# By program, as sent.
HORNS = {
    22: Horn(18, slides=True),  # Harmonica
    **dict.fromkeys((40, 41, 42), Horn(10)),  # Violin, viola, cello
    **dict.fromkeys((56, 57, 59), Horn(14, slides=True)),  # Trumpet, trombone, muted trumpet
    **dict.fromkeys((58, 60), Horn(0)),  # Tuba, French horn
    **dict.fromkeys((64, 65, 66, 67), Horn(20, slides=True)),  # Saxophones
    **dict.fromkeys((68, 69, 70, 72, 73), Horn(10)),  # Double reeds, piccolo, flute
    71: Horn(12, slides=True),  # Clarinet
}
