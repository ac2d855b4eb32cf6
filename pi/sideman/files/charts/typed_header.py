"""The lines of a typed chart that give its title, key, tempo, meter, style and form."""

import re

from sideman.errors import InputError, did_you_mean
from sideman.files.charts.directions import MOST_REMARKS, is_style, read_directions
from sideman.files.charts.solo_remarks import read_remark
from sideman.files.charts.written import one_line

HEADERS = {
    **{name: name for name in ("title", "composer", "style", "key", "tempo", "meter", "feel", "form")},
    **dict.fromkeys(("name", "song", "tune"), "title"),
    **dict.fromkeys(("by", "author", "artist", "music"), "composer"),
    **dict.fromkeys(("metre", "time", "time signature", "time sig"), "meter"),
    **dict.fromkeys(("groove", "rhythm"), "style"),
    **dict.fromkeys(("key signature", "concert key"), "key"),
    "bpm": "tempo",
    "structure": "form",
}
NOTES = ("note", "notes", "comment", "source", "date", "year", "album", "arranger", "copyright", "lyrics")
HEADER = re.compile(r"([^\W\d][\w ]{0,20}?) ?[:=] ?(.*)")
NEXT_HEADER = re.compile(rf"(?i)(?<=[^\s:=])[ ,;|/·•–-]{{0,4}}[ ,;|](?=(?:{'|'.join(HEADERS)}) ?[:=] ?\S)")
# A note that is saved in Windows-1252 becomes a question mark.
NOTE_VALUE = r"[♩♪?\U0001d157-\U0001d165]{1,2}\.?|\b(?:q|quarter|half|eighth)(?: note)?\.?"
BPM = r"[0-9]{2,3}(?:[.,][0-9]{1,3}(?![0-9/]))?"
KEY = r"[A-G](?:[b#♭♯]|[ -]?(?:flat|sharp))?(?: ?(?:major|minor|maj|min)|m|-(?= |$))?(?![\w#])"
FACTS = {
    "tempo": rf"(?:(?:\b(?:tempo|bpm|m\.?m\.?)|{NOTE_VALUE})[ =:≈~-]*(?:of |is )?)+(?:ca?\.? ?|about )?{BPM}(?: ?bpm)?"
    rf"|(?:\bat |@ ?)?\b{BPM} ?bpm|(?:\bat |@ ?){BPM}\b",
    "meter": r"(?:\b(?:in|time signature|time|meter|metre)(?: -)? )?\b(?P<count>[0-9]{1,2} ?/ ?[0-9]{1,2})\b(?: time)?"
    r"|(?:\bin )?\b(?P<named>cut|common) time",
    "key": rf"(?:\bin )?(?:\bthe )?\bkey(?: of| is| -)? (?P<said>{KEY})(?: \(?concert\)?)?",
    "weak_key": rf"(?:\bin |\b(?=\S+(?: flat| sharp)? m(?:aj|in)or))(?=(?-i:[A-G]))(?P<hinted>{KEY})",
    "form": r"\bform (?P<letters>(?-i:[A-H](?: ?[A-H]'?)+))\b|\b(?P<known>(?-i:AAB[AC]?|ABA[BC]?|ABCD?))\b(?: form)?",
    "bars": r"\b(?P<length>[0-9]{1,3})[ -](?:bar|measure)s?\b",
    "composer": r"(?:^(?:words and )?(?:music |composed |written )?)by (?P<who>.+)",
}
FACT = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in FACTS.items()), re.IGNORECASE)
SEPARATOR = re.compile(r"[,;()\[\]|·•–—]| - |\.(?: |$)")
INSTRUCTION = re.compile(
    r"\b(?:capo|bpm|(?:play|repeat) .{0,20}twice|tempo [0-9]|key of [A-H]\b"
    r"|[0-9]+ (?:times|choruses)|x ?[0-9]\b|[0-9] ?x\b)"
    r"|^(?:repeat|transpose|tuning|solos? (?:on|over)) |^[a-z]+ ?[:=] ?\S|^\[",
    re.IGNORECASE,
)
PEOPLE = re.compile(
    r"\(?[A-ZÀ-Þ][^\s\d:]*(?: (?:[A-ZÀ-Þ][^\s\d:]*|&|/|and|van|von|de|da|di)){0,6}(?:,? \(?[0-9]{4}\)?)?"
)


class Header:
    def __init__(self) -> None:
        self.values: dict[str, tuple[str, str]] = {}  # By name: the place and the text.
        self.remarks: list[tuple[str, str]] = []  # About feels and solos.
        self.prose: list[tuple[str, str]] = []  # The title and the composer, with luck.

    def read_named(self, line: str, place: str) -> bool:
        """Read a line such as "Key: F, Tempo: 90". Returns whether it is one."""
        found = HEADER.fullmatch(line)
        if not found or _name(found) not in (*HEADERS, *NOTES):
            return False
        for piece in NEXT_HEADER.split(line) if _name(found) in HEADERS else ():
            found = HEADER.fullmatch(piece.strip())
            if not found or _name(found) not in HEADERS:
                raise InputError(f'{place}: "{one_line(piece)[:40]}" is not a header. Put # before a remark.')
            self._read_value(HEADERS[_name(found)], found[2], place)
        return True

    def _read_value(self, name: str, value: str, place: str) -> None:
        value = value[1:-1] if re.fullmatch(r'".*"|“.*”', value) else value
        if name in ("style", "feel") and any(direction.place for direction in read_directions(value)):
            self.remarks.append((place, value))
        elif name in ("style", "feel"):
            facts = _facts(value) or {}
            self._set(name, facts.pop("style", "") or value, place)
            self._hint(facts, place)
        elif name in ("key", "tempo", "meter") and name in (facts := _facts(f"{name} {value}") or {}):
            self._use(facts | {"style": facts.get("style", "").removeprefix("tempo ")}, place)
        elif value:
            self._set(name, value, place)

    def read_facts(self, line: str, place: str) -> bool:
        """Read a line such as "Jazz waltz, 3/4" or "Solos on AABA". Returns whether all of it is understood."""
        if read_remark(line) or any(direction.place for direction in read_directions(line)):
            self.remarks.append((place, line))
            if len(self.remarks) > MOST_REMARKS:
                raise InputError(f"{place}: more than the limit of {MOST_REMARKS} remarks about feels and solos.")
            return True
        facts = _facts(line)
        untitled = not self.prose and not self.values
        if not facts or (untitled and _is_title(facts, line)):
            return False
        if "style" in facts and "style" in self.values and not self.prose and set(self.values) == {"style"}:
            self.prose.append(self.values.pop("style"))  # A title such as "Soul Samba".
        self._use(facts, place)
        return True

    def read_prose(self, line: str, place: str) -> None:
        """Keep a line that may be the title, and read any facts that follow it."""
        if (found := HEADER.fullmatch(line)) and (hint := did_you_mean(_name(found), HEADERS)):
            raise InputError(f'{place}: "{found[1]}" is not a header.{hint}')
        cuts = (cut.start() for cut in re.finditer(rf"{SEPARATOR.pattern}| (?=\S)", line[:200]) if cut.start())
        for cut in cuts:
            facts, parted = _facts(line[cut:]) or {}, bool(SEPARATOR.match(line, cut))
            if {"tempo", "meter", "key"} & set(facts) and (parted or "style" not in facts):
                self._use(facts, place)
                line = line[:cut]
                break
        self.prose.append((place, line.strip("*_ ")))

    def finish(self) -> None:
        """Take the first line of prose for the title, and a line of names for the composer."""
        for place, line in self.prose:
            plain = not INSTRUCTION.search(line)
            if plain and self.values.setdefault("title", (place, line))[1] == line:
                continue
            if plain and "composer" not in self.values and PEOPLE.fullmatch(line):
                self.values["composer"] = place, line[1:-1] if line[0] + line[-1] == "()" else line
            else:
                raise InputError(
                    f'{place}: "{one_line(line)[:40]}" is not understood. '
                    'Put "title:" or "composer:" before it, or # if it is a remark.'
                )

    def _use(self, facts: dict[str, str], place: str) -> None:
        for name, value in facts.items():
            if name == "style" and value and name in self.values:
                self.values[name] = place, f"{self.values[name][1]} {value}"
            else:
                self._set(name.removeprefix("weak_"), value, place)

    def _hint(self, facts: dict[str, str], place: str) -> None:
        """What a style says in passing gives way to a header of its own."""
        self.values |= {f"style's {name.removeprefix('weak_')}": (place, value) for name, value in facts.items()}

    def _set(self, name: str, value: str, place: str) -> None:
        if value and self.values.setdefault(name, (place, value))[1] != value:
            raise InputError(f"{place}: a second {name}. A file holds one chart, and a chart has one.")


def _name(header: re.Match[str]) -> str:
    return header[1].lower().replace("_", " ")


def _is_title(facts: dict[str, str], line: str) -> bool:
    """Whether a first line is a title such as "Blues" or "Waltz in A minor", for all that it could be facts."""
    if {"tempo", "meter", "key"} & set(facts) or SEPARATOR.search(line):
        return False
    return line.startswith("By ") or ("style" in facts and (len(facts) > 1 or "blues" in line.lower()))


def _facts(text: str) -> dict[str, str] | None:
    """The values in some words, by their headers' names. None if there are other words too."""
    if len(text) > 200:
        return None
    facts: dict[str, str] = {}
    for found in FACT.finditer(text):
        values = (found[group] for group in ("count", "named", "said", "hinted", "letters", "known", "length", "who"))
        if facts.setdefault(found.lastgroup or "", value := next(filter(None, values), found[0])) != value:
            return None
    for piece in filter(None, (piece.strip(" -*_/") for piece in SEPARATOR.split(FACT.sub(",", text)))):
        if is_style(piece):
            facts["style"] = f"{facts.get('style', '')} {piece}".strip()
        elif re.fullmatch(BPM, piece) and "tempo" not in facts and piece != text:
            facts["tempo"] = piece
        else:
            return None
    return facts
