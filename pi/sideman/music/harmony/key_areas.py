"""The key of each passage: the cheapest path through the 24 keys, where a strange chord and a change of key cost."""

from collections.abc import Sequence
from functools import cache

from sideman.music.harmony.key import KEYS, Key
from sideman.music.harmony.quality import DOMINANTS, MAJORS, MINORS, Quality
from sideman.music.harmony.spans import MODAL_BARS, Span

# How strange a bar of each quality is on each semitone above the tonic, in a major and then a minor key.
# fmt: off
STRANGENESS = {
    #                          I    bII  II   bIII III  IV   #IV  V    bVI  VI   bVII VII
    Quality.MAJOR:           ((0.0, 2.3, 4.0, 2.5, 4.0, 0.6, 4.0, 2.5, 2.0, 4.0, 2.0, 4.0),
                              (3.0, 1.8, 4.0, 1.0, 4.0, 3.0, 4.0, 3.0, 0.8, 4.0, 2.4, 4.0)),
    Quality.TRIAD:           ((0.0, 2.5, 1.7, 2.5, 1.9, 0.5, 4.0, 0.5, 2.0, 2.0, 1.8, 2.6),
                              (2.6, 1.8, 2.4, 1.0, 4.0, 1.8, 4.0, 0.5, 0.8, 4.0, 1.1, 4.0)),
    Quality.DOMINANT:        ((1.3, 1.8, 1.1, 2.1, 1.3, 1.5, 2.4, 0.2, 1.8, 1.1, 1.5, 1.7),
                              (1.5, 1.6, 1.5, 1.6, 2.8, 1.5, 2.4, 0.3, 1.2, 2.4, 1.3, 2.6)),
    Quality.SUSPENDED:       ((1.2, 2.6, 1.3, 2.4, 1.6, 2.0, 2.8, 0.2, 2.4, 1.4, 1.8, 2.2),
                              (1.2, 2.6, 2.0, 1.8, 2.8, 1.5, 2.8, 0.5, 2.2, 2.6, 1.3, 2.8)),
    Quality.MINOR_SEVENTH:   ((2.6, 3.5, 0.3, 2.8, 0.7, 1.5, 2.8, 1.6, 3.0, 0.6, 3.0, 2.1),
                              (0.1, 3.2, 1.4, 2.6, 3.5, 0.6, 3.5, 1.3, 3.0, 3.0, 2.0, 3.5)),
    Quality.MINOR:           ((2.8, 3.5, 0.7, 3.2, 0.9, 1.2, 3.5, 1.9, 3.2, 0.7, 3.0, 2.6),
                              (0.0, 3.5, 2.0, 3.0, 3.5, 0.6, 3.5, 1.5, 3.0, 3.2, 2.2, 3.5)),
    Quality.HALF_DIMINISHED: ((3.0, 2.6, 1.2, 3.0, 1.2, 3.0, 1.3, 2.4, 3.0, 2.0, 3.0, 0.9),
                              (2.6, 3.0, 0.3, 3.0, 2.6, 2.4, 3.0, 1.6, 3.0, 1.2, 3.0, 2.8)),
    Quality.DIMINISHED:      ((1.0,) * 12, (1.0,) * 12),
}
# fmt: on
TRITONE_SUBSTITUTE = 1.0  # In place of the table, for one that resolves to a note of the key.
BLUES_SEVENTHS = {0: 0.0, 5: 0.3}  # In a blues, I7 and IV7 are not strange.
CHANGE_OF_KEY, AWAY_FROM_HOME = 2.2, 0.2
CADENCE, TWO_FIVE, FOREIGN_CADENCE = -0.9, -0.4, 3.0


def key_areas(spans: Sequence[Span], home: Key, blues: bool) -> list[Key]:
    away = [AWAY_FROM_HOME * (key != home) for key in KEYS]
    homing = [FOREIGN_CADENCE * (key != home) for key in KEYS]  # A triad could be any key's, but not after its V.
    totals = [CHANGE_OF_KEY * (key != home) for key in KEYS]
    history = []
    for before, span, costs in zip(
        [None, *spans], spans, chord_costs(spans, home.tonic if blues else None), strict=False
    ):
        comes_home = before and _leads(before, span) and span.root == home.tonic and span.quality == Quality.TRIAD
        changed = min(totals) + CHANGE_OF_KEY
        totals = [
            (total if total < changed else changed) + cost + far
            for total, cost, far in zip(totals, costs, homing if comes_home else away, strict=True)
        ]
        history.append(totals)
    path: list[int] = []
    for totals in reversed(history):
        least = min(totals)
        path.append(path[-1] if path and totals[path[-1]] < least + CHANGE_OF_KEY else totals.index(least))
    areas = [KEYS[index] for index in reversed(path)]
    for at in reversed(range(len(spans) - 1)):
        if _leads(spans[at], spans[at + 1]) and spans[at].root != areas[at].tonic:
            areas[at] = areas[at + 1]
    return areas


def _leads(span: Span, after: Span) -> bool:
    """Whether it is a V, or a ii before its V. These belong to the key that they lead to."""
    two = span.quality in (Quality.MINOR_SEVENTH, Quality.HALF_DIMINISHED) and after.quality in DOMINANTS
    return span.falls_to(after) == 7 and (two or span.quality in DOMINANTS)


def chord_costs(spans: Sequence[Span], blues_tonic: int | None = None) -> list[tuple[float, ...]]:
    """For each span, its cost in each of `KEYS`."""
    costs = []
    for before, span, after in zip([None, *spans], spans, [*spans[1:], None], strict=False):
        came = before.quality if before and before.falls_to(span) == 7 else None
        goes = after.quality if after and span.falls_to(after) == 7 else None
        slides = after is not None and span.falls_to(after) == 1 and span.quality == Quality.DOMINANT
        quarter_bars = round(4 * min(span.bars, MODAL_BARS))
        costs.append(_costs(span.root, span.quality, quarter_bars, came, goes, slides, blues_tonic))
    return costs


@cache
def _costs(
    root: int,
    quality: Quality,
    quarter_bars: int,
    came: Quality | None,
    goes: Quality | None,
    slides: bool,
    blues_tonic: int | None,
) -> tuple[float, ...]:
    """`came` and `goes` are the qualities of the neighbours, where the root falls a fifth from or to them.

    A seventh chord `slides` if the next root is a semitone lower.
    """

    def cost(key: Key) -> float:
        degree = (root - key.tonic) % 12
        strange = STRANGENESS[quality][key.minor][degree]
        if quality in DOMINANTS and key.tonic == blues_tonic and not key.minor:
            strange = BLUES_SEVENTHS.get(degree, strange)
        if slides and (root - 1) % 12 in key.scale and root not in key.scale:
            strange = min(strange, TRITONE_SUBSTITUTE)
        if quality == Quality.SUSPENDED and quarter_bars == 4 * MODAL_BARS and goes is None:
            strange = 0.0 if degree == 0 and not key.minor else 1.0
        total: float = strange * (quarter_bars / 4) ** 0.6
        tonics = MINORS if key.minor else MAJORS
        if degree == 7 and quality in DOMINANTS:
            total += CADENCE * (goes in tonics)
            total += TWO_FIVE * (came == (Quality.HALF_DIMINISHED if key.minor else Quality.MINOR_SEVENTH))
        if degree == 0 and quality == Quality.MINOR_SEVENTH and goes in DOMINANTS:
            total -= CADENCE  # It is the ii of somewhere else.
        if quality == Quality.MAJOR and came in DOMINANTS and degree not in ((8,) if key.minor else (0, 5)):
            total += FOREIGN_CADENCE
        return total

    return tuple(map(cost, KEYS))
