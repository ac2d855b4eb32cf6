"""Where a replay parts from the recording that it was made from: in its notes, its bars or any other event."""

from collections import defaultdict
from collections.abc import Hashable
from math import inf

from sideman.files.recording import Recording

SAME_S = 0.002
UNSURE_S = 1.0  # What was sounding this near to a stop or a pulled plug may be in one log and not the other.


def first_difference(original: Recording, again: Recording) -> tuple[float, str] | None:
    """When they first differ, and in what."""
    stops_s = [event["t"] for event in original.events if event["kind"] == "stop"]
    old, new = _happenings(original), _happenings(again)
    last_s, replay_s = (max(at_s for times in each.values() for at_s, _ in times) for each in (old, new))
    until_s = min(stops_s, default=last_s if last_s < replay_s - SAME_S else inf) - UNSURE_S
    differences = []
    for what in old.keys() | new.keys():
        ours, theirs = old[what], new[what]
        same = 0
        while same < min(len(ours), len(theirs)) and abs(ours[same][0] - theirs[same][0]) <= SAME_S:
            same += 1
        unmatched = [*ours[same : same + 1], *theirs[same : same + 1]]
        differences += [(at_s, what[0]) for at_s, end_s in unmatched if end_s < until_s]
        differences += [
            (at_s, what[0])
            for (at_s, end_s), (_, other_s) in zip(ours[:same], theirs, strict=False)
            if abs(end_s - other_s) > SAME_S and max(end_s, other_s) < until_s
        ]
    return min(differences, default=None)


def _happenings(recording: Recording) -> dict[tuple[str, Hashable], list[tuple[float, float]]]:
    """When each thing began and ended. The xylophone's notes are what the arms made of its `strike` events."""
    times: dict[tuple[str, Hashable], list[tuple[float, float]]] = defaultdict(list)
    for part, notes in recording.tracks.items():
        for note in notes if part != "xylophone" or not _struck(recording) else ():
            times[f"{part} note", (note.pitch, note.velocity)].append((note.onset_s, note.end_s))
    for bar in recording.bars:
        times["bar", (bar.number, bar.chorus, bar.turn, bar.bar)].append((bar.start_s, bar.start_s))
    for event in recording.events:
        details = repr(sorted((key, value) for key, value in event.items() if key not in ("t", "version")))
        times[f"{event['kind']} event", details].append((event["t"], event["t"]))
    return defaultdict(list, {what: sorted(each) for what, each in times.items()})


def _struck(recording: Recording) -> bool:
    return any(event["kind"] == "strike" for event in recording.events)
