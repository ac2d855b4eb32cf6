"""The drummer: time on the cymbals, comments on the snare, and a fill to mark the end of each section."""

from random import Random

from sideman.music.notes import BeatNote
from sideman.players.band.cue import Cue

# General MIDI's percussion keys.
KICK, RIM, SNARE, FLOOR_TOM, HAT, HAT_FOOT, LOW_TOM, OPEN_HAT, HIGH_TOM, CRASH, RIDE = (
    36, 37, 38, 41, 42, 44, 45, 46, 48, 49, 51,
)  # fmt: skip
STROKES = {"X": 98, "x": 84, "o": 66, "'": 36, "?": 62}  # Velocities. A "?" is played more often as the energy rises.
STROKE_BEATS = 0.1
# An eighth a letter, in four and in three. Groups of one and two take the start of a four; "|" parts alternate bars.
JAZZ_WALTZ = {RIDE: "x.Xox?", HAT_FOOT: "..x.o.", KICK: "o....."}
GROOVES = {
    "swing": ({RIDE: "x.Xox.Xo|x.Xox.X?", HAT_FOOT: "..x...x.", KICK: "'.'.'.'."}, JAZZ_WALTZ),
    "two-feel": ({RIDE: "x.xox.x?", HAT_FOOT: "..x...x.", KICK: "o...'..."}, JAZZ_WALTZ),
    "waltz": ({RIDE: "x.Xox.X?", HAT_FOOT: "..x...x.", KICK: "o......."}, JAZZ_WALTZ),
    "ballad": (
        {RIDE: "o.o?o.o?", HAT_FOOT: "..o...o.", KICK: "'...'..."},
        {RIDE: "o.o?o.", HAT_FOOT: "..o.'.", KICK: "'....."},
    ),
    "bossa": (
        {HAT: "xoxoxoxo", RIM: "x..x..x.|..x..x..", KICK: "x..ox..o"},
        {HAT: "xoxoxo", RIM: "x..x..|..x..x", KICK: "x..o.."},
    ),
    "straight": (
        {RIDE: "xoxoxoxo", HAT_FOOT: "..o...o.", RIM: "..x...x.", KICK: "x..o.?..|x..ox..?"},
        {RIDE: "xoxoxo", HAT_FOOT: "..o.o.", RIM: "....x.", KICK: "x..o.."},
    ),
}
TALKATIVE = {"swing": 1.0, "waltz": 0.8, "two-feel": 0.5, "straight": 0.5}
RIDE_FROM_ENERGY = 0.7  # Where time kept on the closed hi-hat moves to the ride.
# Each beat of a fill, in eighths, triplets or sixteenths: Snare, High tom, Low tom, Floor tom, Kick.
DRUMS = {"S": SNARE, "H": HIGH_TOM, "L": LOW_TOM, "F": FLOOR_TOM, "K": KICK}
FILLS = {
    2: ("S. SK", ".S .K", "SS HF", ".S HK", "SH LK", "SK SS"),
    3: ("S.S HLF", "SSS HHF", ".SS H.K", "S.K SSK", "SHH LFK", "SSK SSK"),
    4: ("S.SS H.F.", "S..S .HF.", "SSHH LLFK", "..SS HHF.", "S.HS .LF."),
}
FASTEST_BPM = {3: 220, 4: 140}  # For fills in triplets and in sixteenths.
ROLL_STROKES_PER_S = 11


class Drummer:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._filled = False

    def bar(self, cue: Cue) -> list[BeatNote]:
        fill_beats = self._fill_beats(cue)
        fill_from = cue.beats - fill_beats
        strokes = self._time(cue) | self._comments(cue)
        if self._filled and not cue.is_break(0) and cue.energy > 0.5 and cue.feel != "ballad":
            strokes |= {(0.0, CRASH): STROKES["x"], (0.0, KICK): STROKES["x"]}
        self._filled = fill_beats > 0
        # In a break and under a fill only the foot keeps time.
        strokes |= {(float(beat), HAT_FOOT): STROKES["o"] for beat in range(1, cue.beats, 2) if cue.is_break(beat)}
        notes = [
            cue.note(beat, STROKE_BEATS, drum, velocity + self._rng.uniform(-5, 5))
            for (beat, drum), velocity in strokes.items()
            if drum == HAT_FOOT or (beat < fill_from and not cue.is_break(beat))
        ]
        return notes + self._fill(cue, fill_beats)

    def last_chord(self, cue: Cue) -> list[BeatNote]:
        """A crash, a cymbal roll that swells under the chord, and a stroke to cut it off."""
        end = cue.beats - 2 * STROKE_BEATS
        force = STROKES["o" if cue.feel in ("ballad", "bossa") else "X"]
        strokes = max(round(end * 60 / cue.tempo_bpm * ROLL_STROKES_PER_S), 2)
        roll = [
            cue.even_note(end * i / strokes, end / strokes / 2, RIDE, force * (0.3 + 0.4 * i / strokes))
            for i in range(2, strokes)
        ]
        return roll + [cue.even_note(beat, STROKE_BEATS, drum, force) for beat in (0, end) for drum in (CRASH, KICK)]

    def _time(self, cue: Cue) -> dict[tuple[float, int], int]:
        strokes = {}
        for start, size in cue.cells:
            for drum, pattern in GROOVES.get(cue.feel, GROOVES["straight"])[size == 3].items():
                bars = pattern.split("|")
                played_on = RIDE if drum == HAT and cue.energy >= RIDE_FROM_ENERGY else drum
                for eighth, letter in enumerate(bars[cue.slot.index % len(bars)][: 2 * size]):
                    if letter != "." and (letter != "?" or self._rng.random() < 0.2 + cue.energy):
                        strokes[start + eighth / 2, played_on] = STROKES[letter]
        return strokes

    def _comments(self, cue: Cue) -> dict[tuple[float, int], int]:
        """Offbeats on the snare, now and then a bomb on the bass drum: more with energy, and more in the gaps."""
        strokes = {}
        for beat in (whole + 0.5 for whole in range(cue.beats)):
            chance = TALKATIVE.get(cue.feel, 0.0) * (0.04 + 0.36 * cue.energy**2) * (1.3 if cue.is_gap(beat) else 0.7)
            if self._rng.random() < chance:
                bomb = self._rng.random() < 0.3 * cue.energy
                strokes[beat, KICK if bomb else SNARE] = STROKES["x"] if bomb else self._rng.randint(38, 64)
        return strokes

    def _fill_beats(self, cue: Cue) -> int:
        slot = cue.slot
        hands_over = slot.turn_bar == slot.turn_bars - 1
        if cue.is_break(cue.beats - 1):  # The break is the soloist's.
            return 0
        if not (cue.last or slot.ends_section or hands_over):
            return 0
        big = cue.last or (slot.ends_section and cue.energy + self._rng.uniform(-0.2, 0.2) > 0.5)
        return min(2 if big else 1, cue.beats - 1)

    def _fill(self, cue: Cue, beats: int) -> list[BeatNote]:
        if not beats:
            return []
        division = 4 if cue.offbeat == 0.5 else 3
        fill = self._rng.choice(FILLS[division if cue.tempo_bpm <= FASTEST_BPM[division] else 2]).split()[-beats:]
        force = STROKES["o" if cue.feel in ("ballad", "bossa") else "x"]
        notes = []
        for beat, letters in enumerate(fill, start=cue.beats - beats):
            place = cue.note if len(letters) == 2 else cue.even_note
            for i, letter in enumerate(letters):
                at = beat + i / len(letters)
                if letter != ".":
                    velocity = force - 8 * (cue.beats - at - 1) + self._rng.uniform(-6, 6)
                    notes.append(place(at, STROKE_BEATS, DRUMS[letter], velocity))
        return notes


def count_off(bars: int, beats_per_bar: int) -> list[BeatNote]:
    """Sticks before beat 0. Of two bars in four, the first is counted in halves: one, two, one-two-three-four."""
    beats = range(-bars * beats_per_bar, 0)
    return [
        BeatNote(beat, STROKE_BEATS, RIM, 80 if beat % beats_per_bar else 100)
        for beat in beats
        if beats_per_bar != 4 or beat >= -4 or beat % 2 == 0
    ]
