"""Reviews a recording: the few things that would help most, what went well, and why more is not said."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sideman.errors import InputError
from sideman.files.recording import EVENTS
from sideman.music.harmony.transpose import HORNS
from sideman.music.slot import Turn
from sideman.requests.number import Number, given
from sideman.review import progress
from sideman.review.drill import drill_finding, keys_played
from sideman.review.habit_advice import FEWEST_BARS, HabitFigure, habit_advice
from sideman.review.harmony_advice import HarmonyCheck
from sideman.review.lost_form import SHORTEST_BARS, SHORTEST_FORM_BARS, follows_the_changes, on_one_scale
from sideman.review.practices import Practices, command_of, tune_of
from sideman.review.remark import Remark, Verdict
from sideman.review.take import Take, read_take
from sideman.review.time_advice import grip, time_findings, why_time_is_unjudged
from sideman.review.wording import count
from sideman.review.yardsticks import yardsticks

MOST_ADVICE, MOST_HABITS, MOST_PRAISE = 5, 2, 2
COLOURS, PRAISED, UNMARKED = ("#D7191C", "#1F5FE0", "#E07B00", "#A524C9"), "#0A9150", "#999999"
NO_FAULT = "Nothing stood out as a fault."
UNCHECKED = "This advice is a program's. No teacher has checked it."


@dataclass(slots=True)
class Review:
    take: Take
    horn: str = "C"
    findings: list[Remark] = field(default_factory=list)  # The most useful first.
    habits: list[HabitFigure] = field(default_factory=list)
    keys: dict[str, bool | None] = field(default_factory=dict)  # Of a drill: whether each was right.
    unsure: list[str] = field(default_factory=list)
    missed_bars: set[int] = field(default_factory=set)  # Of the performance.
    judged: list[str] = field(default_factory=list)  # The kinds of fault that could have been found.

    @property
    def heading(self) -> str:
        take = self.take
        played = f": {count(len(take.bars), 'bar')} of yours at {take.tempo_bpm:.0f} bpm" * bool(len(take.bars))
        return take.recording.title + played + f", named for a horn in {self.horn}" * (self.horn != "C")

    @property
    def faultless(self) -> bool:
        return bool(self.judged) and not any(each.verdict in (Verdict.FAULT, Verdict.HABIT) for each in self.findings)

    def colour(self, finding: Remark) -> str:
        """Of its notes in the score."""
        if not finding.notes:
            return UNMARKED
        marked = [each for each in self.findings if each.notes and each.verdict != Verdict.PRAISE]
        return COLOURS[marked.index(finding) % len(COLOURS)] if finding in marked else PRAISED

    def as_json(self) -> dict[str, Any]:
        findings = [
            {"kind": each.kind, "verdict": each.verdict, "bars": sorted(each.bars), "text": each.text}
            | {"practice": command_of(each.practice), "number": given(each.practice), "colour": self.colour(each)}
            for each in self.findings
        ]
        habits = [figure._asdict() for figure in self.habits]
        about = {"title": self.take.recording.title, "horn": self.horn}
        return about | {"findings": findings, "habits": habits, "keys": self.keys, "unsure": self.unsure}


def review_recording(folder: Path, horn: str = "C", earlier: Sequence[Path] = ()) -> Review:
    """It is compared with the `earlier` takes, or else with those of its tune that lie beside it."""
    take = read_take(folder)
    tune = tune_of(take, folder) if len(take.bars) else Number()
    review = review_of(take, tune, horn)
    progress.keep_summary(folder, summary := _summary(review, folder))
    summaries = [*map(_summary_in, earlier)]
    for other in () if earlier or not summary.played else progress.earlier_takes(folder, take.recording.title):
        with suppress(InputError, OSError):  # A damaged neighbour is not this take's fault.
            summaries.append(_summary_in(other))
    if earlier and any(each.changes != summary.changes for each in summaries):
        review.unsure.append("Takes of another tune were not compared.")
    at = sum(finding.verdict != Verdict.PRAISE for finding in review.findings)
    review.findings[at:at] = progress.progress(summary, summaries, Practices(take, tune))
    return review


def review_of(take: Take, tune: Number, horn: str = "C") -> Review:
    review, practices, up = Review(take, horn), Practices(take, tune), HORNS[horn]
    if not take.slots:
        review.unsure.append("This was free playing, with no beat or chords to hear it against. Play over a tune.")
    elif not take.played:
        review.unsure.append("Nothing of yours was heard over the form. Check the input with `sideman listen`.")
    elif any(slot.turn == Turn.LICK for slot in take.slots):
        review.keys = keys_played(take, up)
        review.findings += drill_finding(take, review.keys, practices)
        review.unsure += ["No whole try at the lick was heard."] * (not review.findings)
    elif not take.enough:
        little = f"{count(len(take.notes), 'note')} in {count(len(take.bars), 'bar')}"
        review.unsure.append(f"There is too little playing to judge: {little}. Play a chorus or more.")
    else:
        _advise(review, practices, up)
    return review


def _advise(review: Review, practices: Practices, up: int) -> None:
    take, found = review.take, list[Remark]()
    review.habits, habits = habit_advice(take, practices, up)
    if take.misheard:
        review.unsure.append(
            "The microphone gave many stray notes, so your notes, form and time are not judged. Play closer to it, "
            "with the band lower or in headphones."
        )
        return
    harmony = HarmonyCheck(take)
    # On a tune that keeps to one key, many notes fit by luck.
    earned = grip(take) >= yardsticks().limits["grip"] and follows_the_changes(take)
    found += [*harmony.faults(practices, up), *(harmony.praise(practices, up) if earned else ())]
    habits = [each for each in habits if earned or each.verdict != Verdict.PRAISE]
    review.missed_bars, review.judged = harmony.missed_bars(), ["wrong-notes"] * (not harmony.other_key)
    if len(take.bars) >= SHORTEST_BARS and len(take.placed[take.bars[0]].form) >= SHORTEST_FORM_BARS:
        if on_one_scale(take) and not harmony.lost:
            review.unsure.append("You kept to one scale, so your notes do not show whether you kept your place.")
        else:
            review.judged.append("lost-form")
    if take.by_microphone:
        review.unsure.append("Your notes came from a microphone, so the shortest were not held against you.")
    if why := why_time_is_unjudged(take):
        review.unsure.append(why)
    else:
        found += time_findings(take, practices)
        review.judged += "rushing", "dragging"
    if len(take.bars) < FEWEST_BARS:
        review.unsure.append(f"Habits are not judged on fewer than {FEWEST_BARS} bars.")
    if any(finding.kind in ("wrong-notes", "wrong-key", "lost-form") for finding in found):
        habits = [each for each in habits if each.kind not in ("outside", "landings", "good-landings")]
    faults, remarks, praise = (
        [each for each in (*found, *habits) if each.verdict == verdict]
        for verdict in (Verdict.FAULT, Verdict.HABIT, Verdict.PRAISE)
    )
    firsts = [*{each.kind: each for each in reversed(faults)}.values()]  # One of each kind is always said.
    spare = [each for each in faults if each not in firsts][: MOST_ADVICE - 1 - len(firsts)]
    advice = [each for each in faults if each in firsts or each in spare] + remarks[:MOST_HABITS]
    review.findings = advice[:MOST_ADVICE] + praise[:MOST_PRAISE]


def _summary_in(folder: Path) -> progress.TakeSummary:
    if not (summary := progress.stored_summary(folder)):
        progress.keep_summary(folder, summary := _summary(review_of(read_take(folder), Number()), folder))
    return summary


def _summary(review: Review, folder: Path) -> progress.TakeSummary:
    take = review.take

    def choruses(bars: Iterable[int]) -> dict[int, list[int]]:
        by_bar = defaultdict(list)
        for bar in bars if "wrong-notes" in review.judged else ():
            for number in take.in_chart([bar]):
                by_bar[number].append(take.slots[bar].chorus)
        return by_bar

    bars = take.programme.tune.chart.bars if take.programme.tune else ()
    roots = [change.chord.root for bar in bars for change in bar.changes if change.chord.root is not None]
    return progress.TakeSummary(
        (folder / EVENTS).stat().st_size,
        [(root - roots[0]) % 12 for root in roots],
        choruses(bar for bar in take.bars.tolist() if take.counts[bar]),
        choruses(sorted(review.missed_bars)),
        [(each.kind, each.bars) for each in review.findings if each.verdict == Verdict.FAULT],
        review.judged,
    )
