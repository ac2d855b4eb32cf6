"""Remarks that say what the solos are played over, such as "Solos on AABA" or "Solos on F blues"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from sideman.files.charts.directions import names_section, read_directions
from sideman.files.charts.written import WrittenBar, part_named
from sideman.music.chart import Change
from sideman.music.harmony.chord_symbols import is_chord, parse_chord, pitch_class
from sideman.music.harmony.key import Key
from sideman.music.harmony.transpose import transpose_chord

SOLOS = r"solos?:?(?: are)?(?: free(?:ly)?)?(?: (?:on|over|around))?(?: (?:the|(?-i:a)))?"
ROOT = r"(?-i:[A-G][b#♭♯]?)"
MINOR = r"(?: ?(?:-|minor|min|(?-i:m)))"
ALTERNATES = r"(?:use )?alt(?:\.|ernate|ernative)? (?:chords|changes)"
REMARKS = {
    "stock": rf"{SOLOS} (?:12[- ]bar )?(?P<root>{ROOT})?(?P<minor>{MINOR})? ?(?P<stock_name>blues|rhythm changes)"
    rf"(?: in (?P<key>{ROOT})(?P<key_minor>{MINOR})?)?",
    "sections": rf"{SOLOS} (?P<letters>(?-i:[A-H])(?:[ -]?(?-i:[A-H])){{0,15}})(?: sections?| only)?",
    "form": rf"{SOLOS} (?:whole |entire )?(?:form|head|changes)",
    "vamp": rf"{SOLOS} (?P<chord_of_vamp>{ROOT}\S*)(?: vamp)?",
    "alternates": rf"{ALTERNATES}(?: (?:for|on|in) (?:the )?(?P<side>head|solos?)(?: only)?)?",
    "chord": rf"(?P<other>{ROOT}\S*) (?:in|for|on) solos(?: only)?",
    "times": r"(?P<count>[1-9]) ?x (?:for|in|on) solos(?: only)?",
    "fine": r"after solos,? d\.? ?[cs]\.? al fine|d\.? ?[cs]\.? al fine,? after solos",
    "coda": r"after solos,? d\.? ?[cs]\.?(?: al coda)?|(?:take coda|d\.? ?[cs]\b).{0,20} after solos",
}
REMARK = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in REMARKS.items()), re.IGNORECASE)
RHYTHM_A = "C6 A7|Dm7 G7|Em7 A7|Dm7 G7|Gm7 C7|F7 F#dim7|"
STOCK_FORMS = {  # In C.
    ("blues", False): "C7|F7|C7|Gm7 C7|F7|F#dim7|C7|Em7 A7|Dm7|G7|C7 A7|Dm7 G7",
    ("blues", True): "Cm7|Fm7|Cm7|C7b9|Fm7|Fm7|Cm7|Cm7|Ab7|G7b9|Cm7|G7b9",
    ("rhythm changes", False): f"{RHYTHM_A}Em7 A7|Dm7 G7|{RHYTHM_A}Dm7 G7|C6|E7|E7|A7|A7|D7|D7|G7|G7|"
    f"{RHYTHM_A}Dm7 G7|C6 G7",
}
VAMP_BARS = 16


@dataclass(slots=True)
class SoloRemarks:
    """What is left to do once the remarks about single bars have been followed."""

    form: re.Match[str] | None = None
    ends_at_fine: bool = False
    unfollowed: list[str] = field(default_factory=list)


def read_remark(words: str) -> list[re.Match[str]]:
    """The clauses of a remark about solos. Empty unless all of them are understood."""
    text = " ".join(words[:200].split()).strip(" .")
    if whole := REMARK.fullmatch(" ".join(re.sub(r"[()]", " ", text).split())):
        clauses = [whole]
    else:
        pieces = [piece.strip(" )") for piece in re.split(r"[(;]|(?<!solos),", text) if piece.strip(" )")]
        clauses = [found for piece in pieces if (found := REMARK.fullmatch(piece))]
        clauses = clauses if len(clauses) == len(pieces) else []
    chords = filter(None, (clause["chord_of_vamp"] or clause["other"] for clause in clauses))
    return clauses if all(map(is_chord, chords)) else []


def follow_remarks(head: Sequence[WrittenBar], solos: Sequence[WrittenBar], general: Sequence[str]) -> SoloRemarks:
    """Change the two copies of a page where a remark makes heads and solos differ."""
    left = SoloRemarks()
    placed = [(index, words) for index, bar in enumerate(head) for words in bar.words]
    for index, words in [*((0, words) for words in general), *placed]:
        clauses = read_remark(words)
        if not clauses and "solo" in words.lower() and not read_directions(words) and not _starts_solos(words, head):
            left.unfollowed.append(words)
        for clause in clauses:
            match clause.lastgroup:
                case "stock" | "sections" | "vamp":
                    left.form = clause
                case "alternates" if clause["side"] or len(clauses) > 1:
                    for bar in head if (clause["side"] or "").lower() == "head" else solos:
                        if bar.alternates:
                            bar.changes, bar.copies = bar.alternates, 0
                case "chord":
                    solos[index].changes, solos[index].copies = [Change(0, parse_chord(clause["other"]))], 0
                case "times" if close := next((at for at in range(index, len(head)) if head[at].closes), None):
                    solos[close].times = int(clause["count"])
                case "times":
                    left.unfollowed.append(words)
                case "fine":
                    left.ends_at_fine = True
    return left


def _starts_solos(words: str, bars: Sequence[WrittenBar]) -> bool:
    return part_named(words) == "solos" and any(bar.part == "solos" for bar in bars)


def solo_form(remark: re.Match[str], chorus: Sequence[WrittenBar], key: Key) -> list[WrittenBar] | None:
    """The bars that a remark names, or None if the chart lacks them."""
    if remark["letters"]:
        return in_order(chorus, re.findall(r"[A-H]", remark["letters"])) or (
            _vamp(remark["letters"], chorus[0]) if len(remark["letters"]) == 1 else None
        )
    if remark["chord_of_vamp"]:
        return _vamp(remark["chord_of_vamp"], chorus[0])
    root, says_minor = remark["root"] or remark["key"], bool(remark["minor"] or remark["key_minor"])
    key = Key(pitch_class(root), says_minor) if root else Key(key.tonic, key.minor or says_minor)
    if not (changes := STOCK_FORMS.get((remark["stock_name"].lower(), key.minor))):
        return None
    meter, fifths = chorus[0].meter, key.fifths - Key(0, key.minor).fifths
    bars = []
    for text in changes.split("|"):
        chords = [transpose_chord(parse_chord(symbol), key.tonic, fifths) for symbol in text.split()]
        starts = (0, (meter.beats + 1) // 2)[: meter.beats]
        bars.append(WrittenBar(chorus[0].number, meter, list(map(Change, starts, chords))))
    return bars


def _vamp(symbol: str, like: WrittenBar) -> list[WrittenBar]:
    return [WrittenBar(like.number, like.meter, [Change(0, parse_chord(symbol))]) for _ in range(VAMP_BARS)]


def in_order(chorus: Sequence[WrittenBar], names: Sequence[str]) -> list[WrittenBar] | None:
    """The sections of a chorus in the order of `names`, such as AABA. None if one is missing."""

    def name_of(section: list[WrittenBar]) -> str:
        label = section[0].section
        exact = (name for name in names if name.lower() == label.lower())
        return next(exact, "") or next((name for name in names if names_section(name, label)), "")

    starts = [index for index, bar in enumerate(chorus) if bar.section]
    sections = [list(chorus[start:end]) for start, end in zip(starts, [*starts[1:], len(chorus)], strict=False)]
    runs = [(name, list(run)) for name, run in groupby(sections, name_of)]
    ordered: list[WrittenBar] = []
    reached = -1
    for name, repeats in groupby(names):
        count, places = len(list(repeats)), [place for place, run in enumerate(runs) if run[0] == name]
        if not places:
            return None
        place = next((place for place in places if place > reached), places[-1])
        written = runs[place][1]
        # A section that is named once is played with the repeats that it has on the page.
        chosen = written if count == 1 and place > reached else ([written[0]] * count + written)[-count:]
        ordered += [bar for section in chosen for bar in section]
        reached = max(reached, place)
    return ordered
