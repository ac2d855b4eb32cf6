"""A chart typed as text: the header lines, and which lines are music."""

import re
from collections.abc import Mapping
from dataclasses import replace

from sideman.errors import InputError, did_you_mean
from sideman.files.charts.typed_bars import BARLINE, SECTION, BarReader
from sideman.files.charts.unroll import unroll
from sideman.files.charts.written import JUMP, one_line, parse_meter, parse_tempo
from sideman.music.chart import Chart
from sideman.music.harmony.transpose import parse_key
from sideman.music.meter import Meter

HEADERS = {
    **{name: name for name in ("title", "composer", "style", "key", "tempo", "meter")},
    "name": "title",
    "song": "title",
    "tune": "title",
    "by": "composer",
    "author": "composer",
    "artist": "composer",
    "feel": "feel",
    "groove": "style",
    "bpm": "tempo",
    "metre": "meter",
    "time": "meter",
    "time signature": "meter",
}
REMARKS = ("note", "notes", "comment", "source", "form", "date", "year", "album", "arranger", "copyright", "lyrics")
HEADER = re.compile(r"([^\W\d][\w ]{0,20}?) ?[:=] ?(.*)")
COMMENT = re.compile(r"^(#|//(?![ /|])|// \w|;).*| #( .*|$)")
RULE = re.compile(r"(?=.{0,20}(---|===|___|\*\*\*))[-=_*~+|: ]+|`{3}\w*")
SIGN = re.compile(rf"\(?({JUMP.pattern}|fine|to coda|segno|[$𝄋𝄌⊕]|x ?[0-9]+|[0-9]+ ?x)\)?", re.IGNORECASE)
LONGEST_LINE = 100_000
MOST_LINES = 20_000


def read_typed(text: str, title: str, given: Mapping[str, str] | None = None) -> Chart:
    """`title` stands in if the text has none. `given` holds header values that a tune file has set."""
    headers, music = _sort_lines(text)
    headers |= {name: ("", value) for name, value in (given or {}).items()}
    if not music:
        raise InputError('bar 1: there are no bars. Type chords between bar lines, as in "| F7 | Bb7 |".')
    meter, tempo_bpm, key = Meter(), None, None
    for name, (place, value) in headers.items():
        try:
            if name == "meter":
                meter = parse_meter(value)
            elif name == "tempo":
                tempo_bpm = parse_tempo(value)
            elif name == "key":
                key = parse_key(value)
        except InputError as error:
            raise InputError(f"{place or name}: {error}") from error
    words = {name: one_line(value) for name, (_, value) in headers.items()}
    reader = BarReader(meter)
    for line in _mark_labels(music):
        reader.read_line(line)
    chart = unroll(reader.finish(), words.get("title") or title, words.get("feel", words.get("style", "")), tempo_bpm)
    return replace(chart, key=key, composer=words.get("composer", ""))


def _sort_lines(text: str) -> tuple[dict[str, tuple[str, str]], list[str]]:
    headers: dict[str, tuple[str, str]] = {}
    music: list[str] = []
    heading = ""
    for number, raw in enumerate(text.split("\n"), 1):
        place = f"line {number}"
        if number > MOST_LINES:
            raise InputError(f"{place}: the chart is longer than the limit of {MOST_LINES:,} lines.")
        if len(raw) > LONGEST_LINE:
            raise InputError(f"{place}: longer than the limit of {LONGEST_LINE:,} characters.")
        line = " ".join(raw.translate({0x200B: None, 0xFEFF: None, 0x2502: "|", 0xFF5C: "|", 0xA6: "|"}).split())
        header = HEADER.fullmatch(line)
        name = header[1].lower().replace("_", " ") if header else ""
        if header and name in HEADERS:
            value = header[2] if name in ("title", "name", "song", "tune") else COMMENT.sub("", header[2])
            value = value[1:-1] if re.fullmatch(r'".*"', value) else value
            if music and HEADERS[name] == "meter":
                music.append(value)
            elif value and headers.setdefault(HEADERS[name], (place, value))[1] != value:
                raise InputError(f"{place}: a second {HEADERS[name]}. A file holds one chart, and a chart has one.")
            continue
        line = COMMENT.sub("", line)
        if not line or name in REMARKS or RULE.fullmatch(line):
            continue
        if BARLINE.search(line) or SIGN.fullmatch(line) or re.fullmatch(r"\[[^\]]+\]|[0-9]+/[0-9]+", line):
            music.append(line)
        elif SECTION.fullmatch(label := line.strip("()*: ")) or (header and not header[2]):
            music.append(f"[{label}]")
        elif header and (hint := did_you_mean(name, HEADERS)):
            raise InputError(f'{place}: "{header[1]}" is not a header.{hint}')
        elif music or _is_music(line):
            raise InputError(
                f'{place}: "{one_line(line)[:40]}" has no bar lines. Put | between bars, or # before a remark.'
            )
        else:
            heading = heading or line
    if heading:
        headers.setdefault("title", ("", heading))
    return headers, music


def _is_music(line: str) -> bool:
    """Whether a line above the first bar is chords that lack their bar lines, and so must not pass for a title."""
    try:
        BarReader(Meter()).read_line(line[:200].replace(" ", "|"))
    except InputError:
        return False
    return bool(re.match(r"[A-G]", line))


def _mark_labels(lines: list[str]) -> list[str]:
    """In "A | C | F |", A is a label if other lines start with a bar line, and a chord if none does."""
    margins = [line.partition("|")[0].strip() for line in lines if "|" in line]
    letters = [margin for margin in margins if re.fullmatch(r"[A-H][1-4']?", margin)]
    if letters == margins and {"A", "B"} == {letter[0] for letter in letters} - {"C"} and letters[0][0] == "A":
        raise InputError("bar 1: A and B may be labels or chords. Write labels as [A], or start each line with |.")
    labelled = bool(letters) and letters[0][0] == "A" and "" in margins
    return [re.sub(r"^([A-H][1-4']?) ?(?=\|)" if labelled else r"^(A) ?(?=\|+:)", r"[\1] ", line) for line in lines]
