"""The robot's own decisions: how to play, whom to follow and how far to stray. Each comes with its reason."""

from collections.abc import Callable
from dataclasses import dataclass

from sideman.players.haile.musicians import Musician, Musicians

SPARSE, BUSY = 2.0, 4.5  # Notes a second.
HIGH_PITCH = 72  # From here up, a human is in the xylophone's way.
UNBROKEN_S = 12.0
GIVE_UP_S = 2.0  # Someone who has rested this long is given up for whoever is playing.
FAIR_TURN_S = 20.0
SAME_PRESET_S = 15.0

# How long each mode lasts, before chance stretches it by up to a half.
STINTS_S = {"answer": 28.0, "canon": 12.0, "independent": 12.0, "interrupt": 10.0, "ignore": 6.0, "solo": 0.0}

Choice = tuple[str, str]  # What, and why.


@dataclass(frozen=True, slots=True)
class Activity:
    """How busily and how high a musician is playing. Most notes need no decision, so it is worked out on request."""

    musician: Musician
    now_s: float

    @property
    def density(self) -> float:
        return self.musician.density(self.now_s)

    @property
    def register(self) -> float:
        return self.musician.register(self.now_s)

    @property
    def unbroken_s(self) -> float:
        return max(self.now_s - self.musician.phrase_from_s, 0.0)


# When answering has gone on long enough, the first of these that suits and was not the last one used.
DEPARTURES: tuple[tuple[str, Callable[[Activity], bool], str], ...] = (
    ("ignore", lambda s: s.density >= BUSY and s.register >= HIGH_PITCH, "busy playing in my register needs room"),
    ("interrupt", lambda s: s.density >= BUSY or s.unbroken_s >= UNBROKEN_S, "the playing leaves no gaps"),
    ("canon", lambda s: s.density < SPARSE, "the playing is sparse enough for a second voice"),
    ("independent", lambda s: s.register < HIGH_PITCH, "there is room above for a line of my own"),
    ("canon", lambda s: True, "the line is clear enough to follow"),
    ("independent", lambda s: True, "it is time for an earlier idea"),
)


def next_mode(mode: str, for_s: float, patience: float, activity: Activity, last_departure: str) -> Choice | None:
    """The mode to change to, if any, when the human plays a note. `patience` stretches the stint."""
    if mode == "solo":
        return "answer", "a human came in"
    tired = for_s >= STINTS_S[mode] * patience
    if mode != "answer":
        return ("answer", f"{for_s:.0f} s of {mode} is enough") if tired else None
    shut_out = min(activity.unbroken_s, for_s) >= UNBROKEN_S
    # Otherwise it changes only as a phrase begins, so that no call is left half heard.
    if not shut_out and not (tired and activity.unbroken_s < 0.3):
        return None
    mode, why = next((mode, why) for mode, suits, why in DEPARTURES if suits(activity) and mode != last_departure)
    return mode, f"{why} ({activity.density:.1f} notes a second, after {for_s:.0f} s of answering)"


def next_preset(mode: str, last_mode: str, preset: str, for_s: float, activity: Activity) -> Choice | None:
    if mode == "solo":
        return "loose", "alone, it can wander"
    if last_mode == "solo":
        return "close", "showing that it is listening again"
    if for_s < SAME_PRESET_S * (2 if preset == "conversation" else 1):
        return None
    if preset != "conversation":
        return "conversation", f"{for_s:.0f} s of {preset} is enough"
    if activity.density < SPARSE:
        return "close", "short, sparse calls bear imitation"
    return "loose", "a busy line wants contrast"


def next_input(
    musicians: Musicians, followed: str | None, for_s: float, source: str, now_s: float, idle: bool
) -> Choice | None:
    """The input to change to, if any, when `source`, who is not being followed, plays or pauses."""
    if followed is None:
        return source, "the first to play"
    old, new = musicians.by_source[followed], musicians.by_source[source]
    if idle and old.resting_s(now_s) >= GIVE_UP_S:
        return source, f"{followed} has stopped"
    if idle and for_s >= FAIR_TURN_S / 4 and new.density(now_s) > 2 * old.density(now_s):
        return source, f"{source} has taken the lead"
    if idle and for_s >= FAIR_TURN_S and new.density(now_s) > old.density(now_s) / 2:
        return source, f"{followed} has been followed for {for_s:.0f} s"
    return None
