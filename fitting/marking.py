"""Marks what the ears heard against the true notes."""

from sideman.listen.ears import hear_messages
from sideman.music.heard_events import NoteEnd


def matches(truth, heard, within_s=0.1):
    """Pairs of a true and a heard note, each used once: the same pitch, and onsets no further apart than this."""
    pairs, left = [], list(heard)
    for note in truth:
        for other in left:
            if abs(other.pitch - note.pitch) <= 0.5 and abs(other.onset_s - note.onset_s) <= within_s:
                pairs.append((note, other))
                left.remove(other)
                break
    return pairs


def f_measure(truth, heard, within_s=0.1):
    return 2 * len(matches(truth, heard, within_s)) / (len(truth) + len(heard))


def melody_of(messages):
    return [event.note for _, event in hear_messages(messages) if isinstance(event, NoteEnd)]
