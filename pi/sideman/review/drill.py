"""Says in which keys a lick was played back right."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

from msgspec.structs import replace

from sideman.music.harmony.home_key import key_of
from sideman.music.harmony.key import Key
from sideman.music.notes import Note
from sideman.music.slot import Turn
from sideman.review.practices import Practices
from sideman.review.remark import Remark, Verdict
from sideman.review.take import BLIP_S, Take
from sideman.review.wording import count, listed

EARLY_BEATS, LATE_BEATS = 0.4, 0.5
MISHEARD_NOTES = 6  # A microphone is forgiven one note in so many.


def keys_played(take: Take, horn: int) -> dict[str, bool | None]:
    """For each key, whether the last try in it had the lick's notes in order, in any octave. None is no try."""
    tune, keys = take.programme.tune, {}
    shown = take.recording.tracks.get("xylophone" if take.programme.xylophone else "soloist", [])
    for _, grouped in groupby(take.slots, lambda slot: slot.chorus):
        slots = list(grouped)
        call, answer = ([slot for slot in slots if slot.turn == turn] for turn in (Turn.LICK, Turn.CALL))
        if tune and call and len(answer) == len(call):
            lick = _pitch_classes(take, shown, call[0].start_beat, call[-1].end_beat)
            tried = _pitch_classes(take, take.heard, answer[0].start_beat, answer[-1].end_beat + LATE_BEATS)
            home = key_of(tune.chart)
            key = str(Key((home.tonic + call[0].semitones + horn) % 12, home.minor))
            right = sum(run.size for run in SequenceMatcher(None, lick, tried, autojunk=False).get_matching_blocks())
            forgiven = take.by_microphone * (len(lick) // MISHEARD_NOTES)
            if lick and (tried or key not in keys):
                keys[key] = (right >= len(lick) - forgiven and len(tried) - right <= 1 + forgiven) if tried else None
    return keys


def drill_finding(take: Take, keys: dict[str, bool | None], practices: Practices) -> Iterator[Remark]:
    right, wrong, untried = ([key for key in keys if keys[key] is verdict] for verdict in (True, False, None))
    if right or wrong:
        text = f"The lick was right in {count(len(right), 'key')} of {count(len(keys))}"
        text += f": {listed(right)}." if right and len(right) < len(keys) else "."
        text += f" Not yet in {listed(wrong)}." if wrong else ""
        text += f" You did not play it in {listed(untried)}." if untried else ""
        asked = take.programme.number
        again = practices.number(f"lick*{len(keys)}", asked.loop, 0.9 if wrong or untried else 1.1)
        practice = replace(again, key_step=asked.key_step, lick=asked.lick, seed=take.programme.seed)
        yield Remark("drill", Verdict.RESULT, take.in_chart(take.bars), text, practice)


def _pitch_classes(take: Take, notes: list[Note], first: float, end: float) -> list[int]:
    """A note that is struck again counts once, as a microphone cannot always tell."""
    sure = (note for note in notes if note.duration_s >= BLIP_S or not take.by_microphone)
    inside = (note.pitch % 12 for note in sure if first - EARLY_BEATS <= take.beats.at(note.onset_s) < end)
    return [pitch for pitch, _ in groupby(inside)]
