"""One thing that a teacher would say."""

from dataclasses import dataclass
from enum import StrEnum

from sideman.requests.number import Number


class Verdict(StrEnum):
    FAULT = "fault"
    HABIT = "habit"
    RESULT = "result"  # Of a drill, or of several takes.
    PRAISE = "praise"


@dataclass(frozen=True, slots=True)
class Remark:
    kind: str
    verdict: Verdict
    bars: tuple[int, ...]  # In the chart, from 1.
    text: str
    practice: Number
    notes: tuple[int, ...] = ()  # Those to mark in the score, as indexes into the take's.


HEADINGS = {
    Verdict.FAULT: "To work on",
    Verdict.HABIT: "To work on",
    Verdict.RESULT: "How it is going",
    Verdict.PRAISE: "What went well",
}
