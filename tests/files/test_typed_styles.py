"""A seeded property: a chart reads the same in every style that people type it in."""

import random

import pytest

from sideman.files.library.tunes import find_tune

ROOTS = {"C": 0, "Db": 1, "D": 2, "Eb": 3, "E": 4, "F": 5, "F#": 6, "G": 7, "Ab": 8, "A": 9, "Bb": 10, "B": 11}
QUALITIES = {
    (0, 4, 7, 11): ["maj7", "M7", "Δ", "^7", "ma7", " maj7", "Maj7"],
    (0, 3, 7, 10): ["m7", "-7", "min7", "mi7", "–7"],
    (0, 4, 7, 10): ["7"],
    (0, 3, 6, 10): ["m7b5", "ø", "m7(b5)", "m7♭5", "-7b5"],
    (0, 3, 6, 9): ["dim7", "°7", "o7"],
    (0, 3, 4, 7, 10): ["7#9", "7(#9)", "7 #9", "7 # 9", "7♯9"],
}
HEADERS = [
    "title: {title}\nkey: {key}\ntempo: {tempo}\nmeter: {meter}",
    "{title}\nKey of {key}\nTempo {tempo}\n{meter} time",
    "{title}\n{meter} time, {tempo} bpm, key of {key}",
    "Title: {title}   Key: {key}   Tempo: {tempo}   Time: {meter}",
    "TITLE = {title}\nKey: {key} | Tempo: {tempo} | Meter: {meter}",
    "{title} (key of {key}, {tempo} bpm)\nMedium swing, {meter}",
    "{title}\n=====\nJo Doe\n♩ = {tempo}\nKey: {key}, {meter}",
    '# from my book\nname: "{title}"\n{key} major; {meter}; BPM {tempo}',
]
LABELS = ["[{}]\n", "[{}] ", "{}:\n", "{}: ", "{}\n", "Section {}\n", "({})\n", "**{}**\n", "## {}\n"]
NUMBERS = ["", "", "{} ", "{}. ", "({}) ", "Bar {}: ", "m. {} "]
SAVES = [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-8", "\r")]
TITLES = ["Blue Room", "A Foggy Night", "Café Waltz No. 2", "Key Largo Nights", "Blues for Jo", "Take 7", "Time Out"]


def some_section(rng, beats):
    """Bars of (beat, root, tones). Some repeat the bar before, and some hold its last chord."""
    bars = []
    for _ in range(rng.choice([2, 4, 8])):
        starts = [0, *sorted(rng.sample(range(1, beats), rng.choice([0, 0, 1, 1, 2])))]
        fresh = [(beat, rng.choice(list(ROOTS)), rng.choice(list(QUALITIES))) for beat in starts]
        bars.append(rng.choice([fresh, fresh, bars[-1], [(0, *bars[-1][-1][1:])]]) if bars else fresh)
    return bars


class Typist:
    def __init__(self, rng, beats, glyphs):
        self.rng, self.beats, self.glyphs = rng, beats, glyphs
        self.hold, self.gap = rng.choice("/."), rng.choice([" ", " ", "  ", "\t", "\xa0"])
        self.number, self.label, self.count = rng.choice(NUMBERS), rng.choice(LABELS), 0

    def chord(self, root, tones):
        quality = self.rng.choice([one for one in QUALITIES[tones] if self.glyphs or not set(one) & set("Δ♭♯")])
        roots = [root, root.upper() if quality == "7" else root, root.replace("b", "♭") if self.glyphs else root]
        return self.rng.choice(roots) + quality

    def bar(self, bar, before):
        if bar == before and self.rng.random() < 0.7:
            return "%"
        if before and bar == [(0, *before[-1][1:])] and self.rng.random() < 0.7:
            return self.rng.choice([" ", self.hold])
        chords = {beat: self.chord(root, tones) for beat, root, tones in bar}
        if list(chords) in ([0], [0, self.beats / 2]) and self.rng.random() < 0.7:
            return self.rng.choice([" ", " / "]).join(chords.values())
        return " ".join(chords.get(beat, self.hold) for beat in range(self.beats))

    def section(self, name, bars, twice):
        how = self.rng.choice(["signs", "label", "recall"]) if twice else ""
        cells = [self.bar(bar, before) for bar, before in zip(bars, [None, *bars], strict=False)]
        rows = [cells[at : at + 4] for at in range(0, len(cells), 4)]
        lines = []
        for row in rows:
            left = "|:" if how == "signs" and row is rows[0] else "|"
            right = ":|" if how == "signs" and row is rows[-1] else self.rng.choice(["|", "||"])
            margin = "" if row is rows[0] and self.label[-1] == " " else self.number.format(self.count + 1)
            remark = self.rng.choice(["", "", "", "  # watch the time"])
            lines.append(margin + self.gap.join([left, f"{self.gap}|{self.gap}".join(row), right]) + remark)
            self.count += len(row)
        label = self.rng.choice([f"[{name}] x2\n", f"{name} (2x)\n", f"[{name} x2]\n"])
        text = (label if how == "label" else self.label.format(name)) + "\n".join(lines)
        return text + (f"\n[{name}]" if how == "recall" else "")


def typed(rng, sections, facts, glyphs):
    typist = Typist(rng, int(facts["meter"][0]), glyphs)
    lines = [rng.choice(HEADERS).format(**facts), rng.choice(["", "\n"])]
    if rng.random() < 0.3:
        lines += [rng.choice(["Form: AABA", "Form: A A B A", "form: A x2, B, A", "AABA form"])]
        return "\n".join([*lines, *(typist.section(name, sections[name], False) for name in "AB")])
    lines += [typist.section("A", sections["A"], True), typist.section("B", sections["B"], False)]
    return "\n".join([*lines, rng.choice(["[A]", "A", typist.section("A", sections["A"], False)])])


@pytest.mark.parametrize("batch", range(4))
def test_a_chart_reads_the_same_in_every_style(batch, tmp_path):
    for seed in range(100 * batch, 100 * batch + 100):
        rng = random.Random(seed)
        beats, (encoding, line_end) = rng.choice([3, 4, 4, 5]), rng.choice(SAVES)
        sections = {name: some_section(rng, beats) for name in "AB"}
        facts = {"title": rng.choice(TITLES), "key": rng.choice(["F", "Bb", "Eb", "D"]), "meter": f"{beats}/4"}
        text = typed(rng, sections, facts := facts | {"tempo": rng.randint(40, 300)}, encoding != "cp1252")
        (tmp_path / "chart.txt").write_bytes(text.replace("\n", line_end).encode(encoding, "replace"))
        chart = find_tune(str(tmp_path / "chart.txt")).chart
        read = [[(one.beat, one.chord.root, one.chord.tones) for one in bar.changes] for bar in chart.bars]
        meant = [[(beat, ROOTS[root], tones) for beat, root, tones in bar] for n in "AABA" for bar in sections[n]]
        assert read == meant, text
        assert [bar.section[-1] for bar in chart.bars if bar.section] == list("AABA"), text
        said = {"title": chart.title, "key": str(chart.key), "meter": str(chart.bars[0].meter)}
        assert said | {"tempo": chart.tempo_bpm} == facts, text
