"""A piece as people type it: a JFugue string or list, or any words."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from sideman.errors import InputError
from sideman.music.jfugue import SHARPS, SOUND, TEMPO_BPM, in_key, parse_token

DRUM_VOICE = "9"
MOST_TITLE_LINES = 3
TEMPI = {
    "grave": 40, "largo": 45, "larghetto": 50, "lento": 55, "adagio": 60, "adagietto": 65, "andante": 70,
    "andantino": 80, "moderato": 95, "allegretto": 110, "allegro": 120, "vivace": 145, "presto": 180,
    "prestissimo": 220,
}  # fmt: skip
QUOTES = "\"'“”‘’`"
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]")
REMARK = re.compile(r"(?<!\S)(?:#|//).*|^\s*;.*|:\w{1,20}\([^()]{0,40}\)")  # The last is a controller's setting.
# A sharp that has come adrift of its letter, as in "F #5q" or "F # 5q", opens no remark.
ADRIFT = re.compile(r"(?<![^\W_])([a-g]) +#(?: *(?=[0-9]+[whqistxo.]*(?![^\W_]))|(?=[whqistxo]\b))", re.IGNORECASE)
TOKEN = re.compile(r"(?:\[[0-9]{1,3}\]|(?<=[IiTtXx=])\[\w{1,40}\]|[^\s,;|()\[\]{}\u200b\ufeff])+")
INSTRUCTION = re.compile(
    rf"""v(?P<voice>[0-9]{{1,2}}) | t(?P<tempo>[1-9][0-9]{{0,2}}) | t\[?(?P<marking>{"|".join(TEMPI)})\]?
       | k(?:ey:)?(?P<tonic>[a-g])(?P<sign>[\#b]?)(?P<mode>maj|min) | time:[0-9]+/[0-9]+
       | [il](?:[0-9]{{1,3}}|\[\w+\]) | x\[?\w+\]?=\S+""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
SURELY_A_NOTE = re.compile(r"[a-h][#b♯♭n]?[0-9]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TypedPiece:
    voices: dict[str, list[str]]  # By JFugue's name for each, such as V0. Words are one voice.
    tempo_bpm: float = TEMPO_BPM


def words(text: str) -> list[str]:
    """The words between white space. Brackets round the whole, as the paper writes a list, are not part of them."""
    if control := CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(f"line {line}: this is not plain text. Save the file as UTF-8 text.")
    listed = re.fullmatch(r"'?\(([^()]*)\)|\[([^\[\]]*)\]", text.strip())
    return (listed[1] or listed[2] or "" if listed else text).split()


def symbols(text: str) -> list[str]:
    """The first voice's notes if the text is JFugue, and otherwise its words."""
    plain = words(text)
    with suppress(InputError):
        return next(iter(read_jfugue(text).voices.values()), plain)
    return plain


def read_jfugue(text: str) -> TypedPiece:
    """Each voice's notes, without the title, remarks, bar lines, drums and instructions."""
    lines = [(number, tokens) for number, line in enumerate(text.split("\n"), 1) if (tokens := line_tokens(line))]
    voices: dict[str, list[str]] = defaultdict(list)
    voice, fifths, tempo_bpm = "0", 0, 0
    for number, tokens in _below_title(lines):
        for token in tokens:
            if said := INSTRUCTION.fullmatch(token):
                voice = str(int(said["voice"] or voice))
                tempo_bpm = tempo_bpm or int(said["tempo"] or TEMPI.get((said["marking"] or "").lower(), 0))
                fifths = _signature(said) if said["tonic"] else fifths
            elif voice != DRUM_VOICE:
                try:
                    parse_token(token)
                    parse_token(token := in_key(token, fifths) if fifths else token)
                except InputError as error:
                    raise InputError(f"line {number}: {error}") from error
                voices[f"V{voice}"].append(token)
    return TypedPiece(dict(voices), tempo_bpm or TEMPO_BPM)


def mostly_notes(tokens: list[str]) -> bool:
    return 2 * sum(bool(SURELY_A_NOTE.match(token)) for token in tokens) > len(tokens)


def line_tokens(line: str) -> list[str]:
    line = ADRIFT.sub(r"\1#", line)
    # Notes after a # in mid-line are no remark: they stay, and the # is refused.
    kept = REMARK.sub(
        lambda remark: remark[0] if line[: remark.start()].strip() and _hides_notes(remark[0]) else " ", line
    )
    return [bare for token in TOKEN.findall(kept) if (bare := token.strip(QUOTES))]


def _hides_notes(remark: str) -> bool:
    after = remark.split()[1:]
    return (
        remark[0] == "#"
        and mostly_notes(after)
        and all(SOUND.fullmatch(word[:40]) or word == "|" for word in after[1:])
    )


def _below_title(lines: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    count = 0
    while count < min(len(lines), MOST_TITLE_LINES) and _is_prose(lines[count][1]):
        count += 1
    title, rest = (sum(len(tokens) for _, tokens in part) for part in (lines[:count], lines[count:]))
    return lines[count:] if rest > title or mostly_notes([t for _, line in lines[count:] for t in line]) else lines


def _is_prose(tokens: list[str]) -> bool:
    """Short words can be notes by chance, as in "Air in G". A line of notes with a slip in it is no title."""
    strange = [token for token in tokens if not (SOUND.fullmatch(token[:40]) or INSTRUCTION.fullmatch(token))]
    worded = [token for token in strange if re.search(r"[^\W\d_]{3}", token) and not SURELY_A_NOTE.match(token)]
    return bool(worded) and 2 * len(strange) >= len(tokens) and not any(map(SURELY_A_NOTE.match, tokens))


def _signature(said: re.Match[str]) -> int:
    sign = {"#": 7, "b": -7, "": 0}[said["sign"].lower()]
    return SHARPS.index(said["tonic"].upper()) - 1 + sign - 3 * (said["mode"].lower() == "min")
