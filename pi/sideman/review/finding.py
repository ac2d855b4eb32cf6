"""One thing that a teacher would say."""

from dataclasses import dataclass
from enum import StrEnum

from sideman.requests.number import Number


class Tone(StrEnum):
    FAULT = "fault"
    HABIT = "habit"
    RESULT = "result"  # Of a drill, or of several takes.
    PRAISE = "praise"


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    tone: Tone
    bars: tuple[int, ...]  # In the chart, from 1.
    text: str
    practice: Number
    notes: tuple[int, ...] = ()  # Those to mark in the score, as indexes into the take's.


HEADINGS = {Tone.FAULT: "To work on", Tone.HABIT: "To work on", Tone.RESULT: "How it is going", Tone.PRAISE: "What went well"}
