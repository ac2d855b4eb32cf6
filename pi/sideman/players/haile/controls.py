"""Everything that an operator can change. Keys, MIDI controllers, `--set` and the web page all derive from here."""

import re
from dataclasses import dataclass

from sideman.errors import InputError, choose
from sideman.music.notes import FLAT_NAMES, parse_pitch, pitch_name
from sideman.players.haile.costs import GAP_COST, WEIGHTS

AUTO = "auto"
KEY_STEPS = 10
MODES = (AUTO, "answer", "repeat", "playback", "canon", "independent", "solo", "interrupt", "ignore")
INPUTS = (AUTO, "all", "1", "2", "3", "4")
SWITCH = ("off", "on")
SWITCH_WORDS = {"0": "off", "no": "off", "false": "off", "1": "on", "yes": "on", "true": "on"}
CROSSOVER_HELP = {
    "single-point": "Crossover: one parent's opening, the other's ending.",
    "pitch-rhythm": "Crossover: one parent's contour on the other's rhythm.",
}
MUTATION_HELP = {
    "random-pitch": "Mutation: move some notes by a few semitones.",
    "random-duration": "Mutation: lengthen and shorten some notes, at the call's pace.",
    "density-up": "Mutation: add a passing note.",
    "density-down": "Mutation: leave a note out.",
    "inversion": "Mutation: turn upside down.",
    "retrograde": "Mutation: play backwards.",
    "transposition": "Mutation: move the whole phrase to meet the call.",
}

# From close imitation to far-fetched. Each names only the settings in which it differs from the defaults.
PRESETS: dict[str, dict[str, str]] = {
    "mirror": {"generations": "100", "likeness": "1", "inversion": "off", "retrograde": "off"},
    "close": {"generations": "45", "likeness": "0.79", "inversion": "off", "retrograde": "off"},
    "conversation": {},
    "loose": {"generations": "6", "pitch-class-weight": "0.5", "insertion-cost": "1.5", "deletion-cost": "1.5"},
    "far-fetched": {
        "generations": "3",
        "mutation-share": "1",
        "pitch-class-weight": "0",
        "duration-weight": "0.3",
        "insertion-cost": "0.3",
        "deletion-cost": "0.3",
        "random-duration": "off",
        "transposition": "off",
    },
}
USUAL_PRESET = "conversation"


@dataclass(frozen=True, slots=True)
class Control:
    """A setting takes one of its `choices`, or a number in its `span`, or, with `free_text`, other words too."""

    help: str
    default: str
    choices: tuple[str, ...] = ()
    span: tuple[float, float] | None = None
    whole: bool = False
    free_text: bool = False


CONTROLS: dict[str, Control] = {
    "mode": Control("The way of playing.", AUTO, MODES),
    "input": Control("Whom to follow: an input's number, or part of its name.", AUTO, INPUTS, free_text=True),
    "cue": Control("The chord that starts and ends a recording in playback.", "C3 E3 G3", free_text=True),
    "delay": Control("Seconds by which a canon follows; whole beats with the band.", "2", span=(0.5, 8)),
    "wait": Control("About how many seconds pass before an independent phrase.", "3", span=(0.5, 20)),
    "silence": Control("Seconds of silence before a solo.", "6", span=(1, 60)),
    "preset": Control("Sets everything below.", AUTO, (AUTO, *PRESETS)),
    "generations": Control("More bring an answer closer to the call.", "20", span=(0, 200), whole=True),
    "mating-share": Control("The share of the pool that is replaced in each generation.", "0.5", span=(0, 1)),
    "mutation-share": Control("The share of the children that mutate.", "0.75", span=(0, 1)),
    "likeness": Control("The largest share of the call's notes that an answer may repeat.", "0.75", span=(0, 1)),
    **{name: Control(text, "on", SWITCH) for name, text in (CROSSOVER_HELP | MUTATION_HELP).items()},
    "pitch-weight": Control("How much register and contour count.", f"{WEIGHTS.pitch:g}", span=(0, 5)),
    "pitch-class-weight": Control("How much the notes' names count.", f"{WEIGHTS.pitch_class:g}", span=(0, 5)),
    "duration-weight": Control("How much rhythm counts.", f"{WEIGHTS.duration:g}", span=(0, 10)),
    "attraction-weight": Control("How much tension and release count.", f"{WEIGHTS.attraction:g}", span=(0, 5)),
    "insertion-cost": Control("The cost of a note that the call does not have.", f"{GAP_COST:g}", span=(0, 10)),
    "deletion-cost": Control("The cost of leaving out one of the call's notes.", f"{GAP_COST:g}", span=(0, 10)),
}
GA_CONTROLS = tuple(CONTROLS)[tuple(CONTROLS).index("preset") + 1 :]


def checked(name: str, value: str) -> tuple[str, str]:
    """A setting's name and value as they are spelt here, from what a user typed."""
    name, value = choose(name, CONTROLS, "a setting"), value.strip()
    control = CONTROLS[name]
    if control.span:
        return name, _number(name, value, *control.span)
    if name == "cue":
        pitches, anywhere = cue_pitches(value)
        return name, " ".join(FLAT_NAMES[pitch] if anywhere else pitch_name(pitch) for pitch in sorted(pitches))
    if control.free_text and value:
        return name, value.casefold() if value.casefold() in control.choices else value
    if control.choices == SWITCH:
        value = SWITCH_WORDS.get(value.casefold(), value)
    return name, choose(value, control.choices, f"a choice for {name}")


def read_setting(text: str) -> tuple[str, str]:
    """As `checked`, from NAME=VALUE."""
    name, _, value = text.partition("=")
    return checked(name, value)


def value_at(name: str, position: float) -> str:
    """The value that a knob or fader gives a setting, at a position from 0 to 1."""
    name, position = choose(name, CONTROLS, "a setting"), min(max(position, 0.0), 1.0)
    control = CONTROLS[name]
    if control.span:
        low, high = control.span
        return f"{round(low + position * (high - low), 0 if control.whole else 2):g}"
    if not control.choices:
        raise InputError(f"A controller cannot set {name}. Type it: --set {name}='{control.default}'.")
    return control.choices[min(int(position * len(control.choices)), len(control.choices) - 1)]


def turned_to(name: str, position: float | None, current: str, inputs: int) -> str:
    """The value at a knob's position or, with none, the one after `current`, as a key steps through them."""
    control = CONTROLS[name]
    if position is not None or not (control.span or control.choices):
        return value_at(name, position or 0)
    if control.span:
        values = [value_at(name, step / KEY_STEPS) for step in range(KEY_STEPS + 1)]
        return next((value for value in values if float(value) > float(current)), values[0])
    choices = control.choices[: 2 + max(inputs, 1)] if name == "input" else control.choices
    return choices[(choices.index(current) + 1) % len(choices) if current in choices else 0]


def cue_pitches(text: str) -> tuple[frozenset[int], bool]:
    """A cue chord's pitches, and whether they were written with no octaves, and so are classes that count anywhere."""
    words = re.findall(r"[^\s,;+]+", text)
    anywhere = all(re.fullmatch(r"[A-Ga-g][#♯b♭]?", word) for word in words)
    pitches = frozenset(parse_pitch(f"{word}4") % 12 if anywhere else parse_pitch(word) for word in words)
    if len(pitches) < 3:
        raise InputError(f'"{text}" is not a cue chord. Name three notes or more, such as "C3 E3 G3".')
    return pitches, anywhere


def _number(name: str, value: str, low: float, high: float) -> str:
    whole = CONTROLS[name].whole
    written = re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+) ?(%?)", value.replace(",", "."))
    number = float(written[1]) / (100 if written[2] else 1) if written else -1.0
    if not low <= number <= high or (whole and number % 1):
        raise InputError(f'{name} is a {"whole " * whole}number from {low:g} to {high:g}, not "{value}".')
    return f"{round(number, 4):g}"
