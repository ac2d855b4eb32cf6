"""The review as one web page that needs no other file, and as the files that the stage page shows."""

import json
from html import escape
from pathlib import Path

from sideman.files.recording import REVIEW_PAGE
from sideman.files.storage import store
from sideman.review.practices import command_of
from sideman.review.remark import HEADINGS
from sideman.review.score import drawn_bars, score_svg
from sideman.review.teacher import NO_FAULT, UNCHECKED, Review, review_recording

STYLE = Path(__file__).with_name("page.css")


def write_page(review: Review, folder: Path) -> Path:
    parts, heading = [_tag("h1", review.heading), _tag("p", NO_FAULT) * review.faultless], ""
    for finding in review.findings:
        if heading != (heading := HEADINGS[finding.verdict]):
            parts.append(_tag("h2", heading))
        practice = _tag("code", command_of(finding.practice))
        parts.append(f'<section style="color:{review.colour(finding)}">{_tag("p", finding.text)}{practice}</section>')
    parts += _tag("h2", "Your solo"), _tag("p", score_caption(review)), f"<figure>{score_svg(review)}</figure>"
    if review.habits:
        rows = ("".join(_tag("td", cell) for cell in habit[1:]) for habit in review.habits)
        parts += "<h2>Habits</h2><table><tr><th><th>You<th>The great players", *(f"<tr>{r}" for r in rows), "</table>"
    parts += (_tag("p", why) for why in (*review.unsure, UNCHECKED))
    head = '<!doctype html><html lang="en"><meta charset="utf-8">'
    head += f'<meta name="viewport" content="width=device-width">{_tag("title", review.heading)}'
    store.write_bytes(folder / REVIEW_PAGE, "\n".join([f"{head}<style>{STYLE.read_text()}</style>", *parts]).encode())
    return folder / REVIEW_PAGE


def write_for_stage(folder: Path, horn: str) -> None:
    review = review_recording(folder, horn)
    if review.take.notes:
        store.write_bytes(folder / f"review-{horn}.svg", score_svg(review).encode())
    notes = [*[NO_FAULT] * review.faultless, *review.unsure, UNCHECKED]
    words = {"heading": review.heading, "headings": HEADINGS, "notes": notes}
    caption = score_caption(review) if review.take.notes else ""
    store.write_bytes(
        folder / f"review-{horn}.json", json.dumps(review.as_json() | words | {"caption": caption}).encode()
    )


def score_caption(review: Review) -> str:
    text = "Bars are numbered as in the chart, and a finding's notes are in its colour."
    bars, played = drawn_bars(review), review.take.note_bars
    return text + f" Only {len(bars)} bars are written out." * bool(played[0] < bars.start or played[-1] >= bars.stop)


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"
