from dataclasses import replace
from itertools import pairwise
from statistics import mean, median, pstdev

import pytest

from sideman.files.charts.typed import read_typed
from sideman.files.library.tune_file import read_tune
from sideman.files.recording import read_recording
from sideman.music.feel import FEELS
from sideman.music.meter import Meter
from sideman.music.style import feel_for, plain_tune
from sideman.music.tune import Tune
from sideman.players.band.kit import FILL_DRUMS, KEYS
from sideman.players.band.patterns import groove_of
from tests.bandstand import bars_of, chart_of, on_grid, perform, slots_of

SIXTEEN = " | ".join(["Dm7 | G7 | Cmaj7 | A7"] * 4)


def played(feel, chart=None, kinds=("rest",), energy=0.5, seed=1):
    chart = chart or chart_of(SIXTEEN, tempo_bpm=FEELS[feel].tempo_bpm)
    slots = [replace(slot, energy=energy) for slot in slots_of(chart, kinds)]
    return {part: on_grid(notes) for part, notes in perform(Tune(chart, feel), slots, seed).items()}


@pytest.mark.parametrize("feel", FEELS)
def test_every_pattern_has_its_beats_and_only_known_letters(feel):
    groove = groove_of(feel)
    for table, letters in ((groove.bass, "135678gANPQ"), (groove.piano, "xlroi"), (groove.drums, "Xxo'?")):
        for beats in (3, 4, 5, 7):
            for choice in (choice for level in table.of(beats) for choice in level if choice != "walk"):
                assert isinstance(choice, str) or set(choice) <= set(KEYS)
                for pattern in [choice] if isinstance(choice, str) else choice.values():
                    assert {len(bar.split()) for bar in pattern.split("|")} == {beats}, pattern
                    assert set(pattern) <= set(letters + ".-| "), pattern
    assert set("".join(groove.drums.fills)) <= {*FILL_DRUMS, ".", " "}
    record = FEELS[feel]
    assert {record.in_three, record.in_four, record.in_six, groove.band.doubles_to} <= {"", *FEELS}
    assert record.ending in ("hold", "tag", "ritard", "cut")


@pytest.mark.parametrize("feel", FEELS)
def test_a_feels_own_name_is_a_style_that_means_it(feel):
    assert feel_for(feel, Meter(3) if feel == "waltz" else Meter()) == feel


@pytest.mark.parametrize(
    ("style", "meter", "feel"),
    [
        ("Latin", Meter(), "mambo"),
        ("Latin", Meter(6, 4), "afro"),
        ("Afro-Cuban", Meter(12, 8), "afro"),
        ("Brazil: Bossa Acoustic", Meter(), "bossa"),
        ("Baião", Meter(2, 4), "samba"),
        ("Medium Blues", Meter(), "shuffle"),
        ("Jazz Blues", Meter(), "swing"),
        ("125BPM Rock Shuffle BASS-DRUMS", Meter(), "shuffle"),
        ("90BPM Funk Blues DRUMS", Meter(), "funk"),
        ("115BPM Motown ALL", Meter(), "rock"),
        ("Country Waltz", Meter(3, 4), "waltz"),
        ("Slow Latin", Meter(), "bolero"),
        ("Even 16ths", Meter(), "funk"),
        ("Pop-Rock 12/8", Meter(), "shuffle"),
        ("Gypsy Swing", Meter(), "gypsy"),
        ("Even 8ths", Meter(5, 4), "straight"),
    ],
)
def test_styles_name_their_feels(style, meter, feel):
    assert feel_for(style, meter) == feel


def test_a_standard_that_is_only_called_latin_gets_its_own_groove():
    def feel(title, style):
        return plain_tune(replace(chart_of(), title=title, style=style)).feel

    assert (feel("St. Thomas", "Latin"), feel("St. Thomas", "Medium Swing")) == ("calypso", "swing")


@pytest.mark.parametrize(
    ("head", "feel"),
    [
        ('version = 1\nimported = "a-b-c"\nfeel = "bossa"', "samba"),
        ('version = 1\nimported = "a-b-c"\nfeel = "straight"', "straight"),
        ('version = 1\nfeel = "bossa"', "bossa"),
        ('version = 2\nimported = "a-b-c"\nfeel = "bossa"', "bossa"),
    ],
)
def test_an_earlier_import_gets_the_new_feel_unless_its_owner_chose_one(tmp_path, head, feel):
    (path := tmp_path / "tune.toml").write_text(f'{head}\nstyle = "Samba"\nmeter = "4/4"\nchords = "| C |"')
    assert read_tune(path).feel == feel


@pytest.mark.parametrize(("setting", "program"), [("volume = 80", 4), ('instrument = "piano"', 0)])
def test_funk_has_electric_instruments_unless_the_tune_names_others(tmp_path, setting, program):
    (path := tmp_path / "tune.toml").write_text(f'feel = "funk"\nchords = "| C7 |"\n[parts.piano]\n{setting}')
    assert (read_tune(path).part("piano").program, read_tune(path).part("bass").program) == (program, 33)


def test_clave_keeps_its_side_after_an_odd_intro_and_through_odd_choruses():
    chart = chart_of("Cm7 | F7 | Cm7 | F7 | G7", tempo_bpm=180, intro=bars_of("G7 | G7 | G7"))
    drums = played("mambo", chart, ["rest"] * 4)["drums"]
    rim = [note.beat - 12 for note in drums if note.pitch == KEYS["rim"]]
    assert {beat % 8 for beat in rim} == {1, 2, 4, 5.5, 7}
    assert len(rim) > 40


def test_tumbao_plays_the_next_root_on_four_and_holds_it_over_the_bar_line():
    bass = [(n.beat, n.pitch % 12) for n in played("mambo")["bass"] if 3 <= n.beat < 12]
    assert bass == [(3, 7), (5.5, 2), (7, 0), (9.5, 7), (11, 9)]


@pytest.mark.parametrize(("tempo_bpm", "beats"), [(200, [0, 1.5, 2, 3.5]), (100, [0, 0.75, 1, 1.75, 2, 2.75, 3, 3.75])])
def test_a_slow_samba_is_counted_in_sixteenths(tempo_bpm, beats):
    drums = played("samba", chart_of(SIXTEEN, tempo_bpm=tempo_bpm))["drums"]
    assert [note.beat for note in drums if note.pitch == KEYS["kick"] and note.beat < 4] == beats


def test_rock_in_twelve_eight_has_every_eighth_on_the_hi_hat():
    drums = played("rock", chart_of(SIXTEEN, (12, 8), tempo_bpm=60))["drums"]
    assert [round(3 * note.beat) for note in drums if note.pitch == KEYS["hat"] and note.beat < 4] == list(range(12))


@pytest.mark.parametrize("meter", [(12, 8), (6, 8), (3, 4), (6, 4)])
def test_the_afro_bell_is_the_same_seven_strokes_in_any_meter_of_twelve_eighths(meter):
    chart = chart_of(SIXTEEN, meter, tempo_bpm=110)
    eighths = 3 if meter[1] == 8 else 2
    bell = [round(eighths * n.beat) for n in played("afro", chart)["drums"] if n.pitch == KEYS["bell"]]
    assert bell[:8] == [0, 2, 4, 5, 7, 9, 11, 12]


def test_five_four_swings_in_three_and_two_and_does_not_walk():
    parts = played("swing", chart_of("|".join(["Ebm7"] * 8), (5, 4)))
    assert {note.beat % 5 for note in parts["bass"]} >= {0, 3}
    assert not any(note.beat % 5 in (1, 2) for note in parts["bass"])
    assert {n.beat % 5 for n in parts["drums"] if n.pitch == KEYS["kick"] and n.beat < 35} == {0, 3}


def test_modal_tunes_are_comped_in_fourths_that_move():
    piano = played("swing", chart_of("|".join(["Dm7"] * 16 + ["Ebm7"] * 8)))["piano"]
    chords = [sorted(n.pitch for n in piano if n.beat == beat) for beat in {n.beat for n in piano if n.beat < 63}]
    stacked = [c for c in chords if len(c) > 3 and all(b - a in (5, 6) for a, b in pairwise(c[:4]))]
    assert len(stacked) > len(chords) / 2
    assert len(set(map(tuple, stacked))) >= 4
    assert {pitch % 12 for chord in chords for pitch in chord} <= {2, 4, 5, 7, 9, 11, 0}


def test_brushes_swirl_only_on_a_brush_kit():
    chart = chart_of(tempo_bpm=60)
    in_swing = replace(chart, bars=tuple(replace(bar, feel="ballad") for bar in chart.bars))
    assert any(note.pitch == KEYS["swirl"] for note in played("ballad", chart)["drums"])
    assert any(note.pitch == KEYS["swirl"] for note in played("swing", in_swing)["drums"])
    with_sticks = perform(Tune(in_swing, "swing", own_instruments=("drums",)), slots_of(in_swing, ["rest"]), 1)
    assert not any(note.pitch == KEYS["swirl"] for note in with_sticks["drums"])


def test_each_player_has_a_place_and_a_spread_and_does_not_drift():
    chart = chart_of(tempo_bpm=150)
    for notes in perform(Tune(chart), slots_of(chart, ["rest"] * 12)[:-1]).values():
        late_ms = [400 * (note.beat - round(note.beat)) for note in notes if abs(note.beat - round(note.beat)) < 0.1]
        half = len(late_ms) // 2
        assert 2 < pstdev(late_ms) < 10
        assert max(map(abs, late_ms)) < 21
        assert abs(mean(late_ms[:half]) - mean(late_ms[half:])) < 2


def test_the_pianist_lays_out_for_stretches_but_not_at_the_start():
    silent = []
    for seed in range(6):
        heard = {(note.beat + 0.5) // 4 for note in played("swing", kinds=["rest"] * 4, seed=seed)["piano"]}
        assert len(heard & set(range(8))) >= 7
        silent.append(sum(not heard & {bar, bar + 1, bar + 2} for bar in range(62)))
    assert 2 < mean(silent) < 16


@pytest.mark.parametrize(("feel", "tempo_bpm"), [("bossa", 68), ("samba", 100)])
def test_a_brazilian_chart_in_two_is_in_sixteenths_with_the_fifth_on_its_second_beat(feel, tempo_bpm):
    chart = read_typed(f"style: {feel}\nmeter: 2/4\n| C6 | C6 | C6 | C6 |", "")
    assert chart.tempo_bpm == tempo_bpm
    bass = {note.beat: note.pitch % 12 for note in played(feel, chart)["bass"]}
    assert [bass[beat] for beat in range(4)] == [0, 7, 0, 7]


def test_a_waltz_is_in_three_whatever_is_said_of_its_feel():
    assert plain_tune(read_typed("style: Jazz Waltz\nfeel: laid back\n| C |", "")).feel == "waltz"


def test_the_bassist_solos_in_the_feel_of_the_chorus(sideman, tmp_path):
    for feel, offbeat in (("swing", 2 / 3), ("bossa", 1 / 2)):
        words = "--offline", "--tempo", 120, "--seed", 1, "--choruses", f"bass:{feel}*2", "--out", tmp_path / feel
        sideman("play", "blues", *words)
        places = [note.onset_s * 2 % 1 for note in read_recording(tmp_path / feel).tracks["bass"]]
        assert median(place for place in places if 0.4 < place < 0.8) == pytest.approx(offbeat, abs=0.06)


def test_a_tumbao_that_is_held_into_a_section_is_not_struck_again():
    bass = played("mambo", chart_of("Cm7 | F7", tempo_bpm=180), ["rest"] * 8)["bass"]
    assert {note.beat % 0.5 for note in bass} == {0}


def test_the_pianist_does_not_lay_out_of_a_ballad_in_double_time():
    for seed in range(6):
        piano = played("ballad", chart_of(tempo_bpm=66), ["rest:double"] * 4, seed=seed)["piano"]
        assert max(b.beat - a.beat for a, b in pairwise(piano)) < 8
