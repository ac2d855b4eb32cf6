"""How stable each pitch class is in a key. The kernel makes Lerdahl's melodic attraction out of that."""

from sideman.music.harmony.key import Key


def stability(pitch: int, key: Key) -> int:
    """4 for the tonic, 3 for the third and fifth, 2 for the rest of the key, 1 outside it."""
    scale = key.scale
    return 1 + sum(pitch % 12 in level for level in (scale, scale[0:5:2], scale[:1]))


def _packed(key: Key) -> int:
    return sum((stability(pitch, key) - 1) << 2 * pitch for pitch in range(12))


# [minor][tonic], as the kernel takes them: two bits for each pitch class.
STABILITIES = [[_packed(Key(tonic, minor)) for tonic in range(12)] for minor in (False, True)]
