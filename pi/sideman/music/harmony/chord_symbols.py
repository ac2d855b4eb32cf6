"""Chord symbols, in the spellings of fake books, iReal Pro, notation programs and the Weimar Jazz Database."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from sideman.errors import InputError, did_you_mean
from sideman.music.harmony.chord import NO_CHORD, SCALES, Chord
from sideman.music.notes import LETTERS

LONGEST_SYMBOL = 40
NOTE = r"[A-Ga-g](?:bb|##|♭♭|♯♯|[b#♭♯])?(?!lues)"
SYMBOL = re.compile(rf"({NOTE})(.*?)(?:/({NOTE}))?", re.DOTALL)
CAPITAL_FLAT = re.compile(r"(?:^|(?<=/))([ABDEG])B(?!LUES|lues|[Aa][Ss][Ss])")  # From a phone, or with Caps Lock on.
GERMAN_ROOT = re.compile(r"[A-GH](?P<sharp>is)|(?:[A-GH]es|[AE]s(?!us))", re.IGNORECASE)
SILENCE = re.compile(r"n\.? ?c\.?|no ?chord|tacet", re.IGNORECASE)
GLYPHS = str.maketrans("♭♯–—−‐∆△▵°º˚○Ø∅⌀⁰²⁴⁵⁶⁷⁹", "b#----^^^ooooøøøo245679")

# Case tells M from m, and nothing else. An earlier row wins, so "maj" is tried before "m".
WORDS = {
    "gap": r"[\s(),*\[\]]+|/(?=[0-9b#^Δ]|add|maj|(?-i:M))",
    "add": r"add\s*(?P<added>[b#]?(?:13|11|[2-79]))",
    "omit": r"(?:omit|no)\s*(?P<omitted>[135])(?:rd|th)?",
    "half": r"ø|h(?:alf-?\s*)?dim(?:inished)?|h",
    "dim": r"dim(?:inished)?|[o0]",
    "triangle": r"[Δ^]|(?-i:t)",
    "minor": r"min(?:or)?|mi|(?-i:m)(?!aj|a(?!dd|ug|lt))",
    "major": r"maj(?:or)?|ma(?!dd|ug|lt)|m|j",
    "sus": r"sus(?:\s*(?P<suspended>24|42|[24]))?",
    "alt": r"alt(?:ered|\.)?",
    "blues": r"blues",
    "dominant": r"dom(?:inant)?",
    "degree": r"[b#]?(?:13|11|[2-79])",
    "aug": r"aug(?:mented)?|\+",
    "dash": r"-",
}
WORD = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in WORDS.items()), re.IGNORECASE)
DEGREES = {1: 0, 2: 2, 3: 4, 4: 5, 5: 7, 6: 9, 7: 10, 9: 2, 11: 5, 13: 9}
GUIDE_TONES = {1, 3, 4, 10, 11}  # A scale that lacks a third, seventh or flat ninth is wrong, not merely plain.
COMMON_QUALITIES = "maj7 m7 7 m7b5 dim7 dim aug 6 m6 9 m9 maj9 13 7b9 7#9 7#11 7#5 7alt 7sus4 sus4 add9 min7 mMaj7"


@lru_cache(maxsize=4096)
def parse_chord(text: str) -> Chord:
    symbol = CAPITAL_FLAT.sub(r"\1b", text.strip())
    if SILENCE.fullmatch(symbol):
        return NO_CHORD
    parts = SYMBOL.fullmatch(symbol) if len(symbol) <= LONGEST_SYMBOL else None
    quality = _quality(parts[2]) if parts else None
    if not parts or not quality:
        shown = "".join(filter(str.isprintable, text.strip()[:LONGEST_SYMBOL]))
        raise InputError(f'"{shown}" is not a chord.{_suggestion(shown)}')
    family, tones = quality
    root, bass = pitch_class(parts[1]), pitch_class(parts[3]) if parts[3] else None
    held = set(tones)
    if bass is not None and (bass - root) % 12 in (10, 11) and held <= {0, 2, 3, 4, 7}:
        held.add((bass - root) % 12)  # C/Bb is a seventh chord.
    if parts[2].startswith("0"):  # Written out again with its zero, it would be ambiguous.
        symbol = symbol.replace("0", "o", 1)
    return Chord(symbol[0].upper() + symbol[1:], root, _closest_scale(family, frozenset(held)), tones, bass)


def is_chord(text: str) -> bool:
    parts = SYMBOL.fullmatch(CAPITAL_FLAT.sub(r"\1b", text)) if len(text) <= LONGEST_SYMBOL else None
    return bool(SILENCE.fullmatch(text) or (parts and _quality(parts[2])))


def pitch_class(name: str) -> int:
    signs = name[1:].translate(GLYPHS)
    return (LETTERS[name[0].upper()] + signs.count("#") - signs.count("b")) % 12


@dataclass(slots=True)
class _Stack:
    """The notes of a chord, as its symbol is read from left to right."""

    family: str = ""  # The scale to start from, where the notes alone do not say.
    third: int | None = 4
    fifth: int | None = 7
    seventh: int | None = None
    seventh_if_any: int = 10
    numbered: bool = False
    colours: set[int] = field(default_factory=set)

    def read(self, word: re.Match[str], first: bool) -> None:
        match word.lastgroup:
            case "minor" | "dash":
                self.third = 3
            case "major":
                self.seventh_if_any = 11
                self.seventh = self.seventh and 11  # The Brazilian C7M.
            case "triangle":
                self.seventh = self.seventh_if_any = 11
            case "half":
                self.third, self.fifth, self.seventh = 3, 6, 10
            case "dim":
                self.third, self.fifth, self.seventh_if_any = 3, 6, 9
            case "aug":
                self.fifth = 8
            case "dominant":
                self.seventh = 10
            case "alt":
                self.family, self.fifth, self.seventh = "7alt", None, 10
                self.colours |= {1, 3, 8}
            case "blues":
                self.family, self.third, self.seventh = "blues", 3, 10
            case "sus":
                self.third = None
                self.colours |= {DEGREES[int(digit)] for digit in word["suspended"] or "4"}
            case "add":
                self.colours.add(_step(word["added"]))
            case "omit":
                self.third = None if word["omitted"] == "3" else self.third
                self.fifth = None if word["omitted"] == "5" else self.fifth
            case "degree":
                self._degree(word[0].lower(), first)

    def _degree(self, degree: str, first: bool) -> None:
        leading, self.numbered = not self.numbered, True
        if degree in ("b5", "#5"):
            self.colours |= {self.fifth} if self.fifth in (6, 8) else set()
            self.fifth = _step(degree)
        elif degree in ("7", "b7", "#7"):
            self.seventh = self.seventh_if_any if degree == "7" else 10 + (degree == "#7")
        elif degree != "5":
            self.colours.add(_step(degree))
        if leading and degree in ("9", "11", "13"):
            self.seventh = self.seventh_if_any
            self.colours.add(2)
        if (first and degree in ("2", "4", "5")) or (degree in ("4", "11") and (self.third, self.seventh) == (4, 10)):
            self.third = None

    def finish(self) -> tuple[str, tuple[int, ...]]:
        colours = self.colours - {2} if self.colours & {1, 3} else self.colours
        dominant = (self.third, self.seventh) == (4, 10)
        if dominant and self.fifth == 7 and (8 in colours or len(colours & {1, 3, 6}) > 1):
            self.fifth = None  # Players leave the plain fifth out of such a chord.
        if self.third == 3:
            family = "m7" if self.fifth != 6 else "m7b5" if self.seventh == 10 else "dim"
        elif self.third is None and colours and self.seventh != 11:
            family = "7sus"
        else:
            family = "7" if self.seventh == 10 else "maj7"
        core = [step for step in (0, self.third, self.fifth, self.seventh) if step is not None]
        return self.family or family, tuple(sorted({*core, *colours}))


def _step(degree: str) -> int:
    return (DEGREES[int(degree.lstrip("bB#"))] + {"#": 1, "b": -1, "B": -1}.get(degree[0], 0)) % 12


@lru_cache(maxsize=1024)
def _quality(text: str) -> tuple[str, tuple[int, ...]] | None:
    """The scale family and the notes of what follows the root, or None if it is not understood."""
    text = text.translate(GLYPHS)
    if re.match(r"B(?i:(?!lues))", text) or text.count("(") != text.count(")"):  # "CB7" may be Cb7, or C and B7.
        return None
    if "79" in text or re.search(r"(9|11|13)[b#]$", text):  # The accidental follows its number: 79b is 7b9.
        text = re.sub(r"(9|11|13)([b#])", r" \2\1 ", text)
    text = re.sub(r"(?<=[0-9(,])([-+])(?=5|9|11|13)|\+(?=4)", lambda sign: "b" if sign[0] == "-" else "#", text)
    stack, at, first, before = _Stack(), 0, True, ""
    while at < len(text):
        word = WORD.match(text, at)
        if not word or word[0] == before or (stack.numbered and word[0] in ("-", "0", "3")):
            return None
        if first and word.lastgroup == "gap" and re.match(r"\((9|11|13|2|4)", text):
            stack.numbered, first = True, False  # C(9) adds the ninth alone.
        stack.read(word, first)
        at, first, before = word.end(), first and word.lastgroup == "gap", word[0]
    return stack.finish()


@lru_cache(maxsize=1024)
def _closest_scale(family: str, tones: frozenset[int]) -> str:
    def cost(kind: str) -> tuple[int, int]:
        missing = tones.difference(SCALES[kind])
        return len(missing) + len(missing & GUIDE_TONES), len(set(SCALES[kind]) ^ set(SCALES[family]))

    return min(SCALES, key=cost)


def _suggestion(symbol: str) -> str:
    if re.match(r"[A-G]B", symbol):
        return f' Did you mean "{symbol[0]}b{symbol[2:]}"?'
    if "/" in symbol and all(map(is_chord, symbol.split("/"))):
        return f' Did you mean "{symbol.replace("/", " ")}", which is two chords?'
    if german := GERMAN_ROOT.match(symbol):
        root = symbol[0].upper().replace("H", "B") + ("#" if german["sharp"] else "b")
        return f' Did you mean "{root}{symbol[german.end() :]}"?'
    if symbol[:1] == "H" and _quality(symbol[1:]):
        return f' Did you mean "B{symbol[1:]}"?'
    parts = SYMBOL.fullmatch(symbol)
    if not parts:
        return " A chord starts with a letter from A to G."
    bass = f"/{parts[3]}" if parts[3] else ""
    near = did_you_mean(symbol, (f"{parts[1]}{quality}{bass}" for quality in COMMON_QUALITIES.split()))
    return near or " Write chords such as C7, F#m7b5 or Bbmaj7/D."
