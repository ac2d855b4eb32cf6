import pickle
import platform
import re
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from math import inf, log
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cffi_build.build_dtw import FLAGS
from sideman import InputError, Key, Phrase, Population, Weights, distances
from sideman.players.haile.attraction import STABILITIES
from sideman.players.haile.evolution import fitness
from tests.players.haile import reference
from tests.programs import program

KERNEL = Path(__file__).parents[3] / "cffi_build"
NOTES = st.lists(st.tuples(st.integers(0, 127), st.floats(0.02, 4)), min_size=1, max_size=14)
PHRASES = NOTES.map(lambda notes: Phrase.from_notes(*zip(*notes, strict=True)))
COSTS = st.floats(0, 8, width=32, allow_subnormal=False)

# Reads a pool and calls from standard input, and writes their distances.
DRIVER = r"""
#include <stdio.h>
#include "dtw.c"
static void *next(size_t size) { void *data = malloc(size); return fread(data, size, 1, stdin) ? data : NULL; }
int main(void) {
    int *sizes = next(8), count = sizes[0], *pitches = next(4 * sizes[1]);
    float *log_durations = next(4 * sizes[1]);
    int *starts = next(4 * count), *lengths = next(4 * count);
    Pool *pool = pool_new(pitches, log_durations, starts, lengths, count);
    Costs *costs = next(sizeof(Costs));
    double found[count];
    for (int *call; (call = next(8));) {
        pool_distances(pool, next(8 * call[0]), call[0], call[1], costs, found);
        fwrite(found, sizeof found, 1, stdout);
    }
    fputs(instruction_set(), stderr);
}
"""


def even(pitches, seconds=0.25):
    return Phrase.from_notes(pitches, [seconds] * len(pitches), key=Key(0))


def walks(lengths):
    rng = np.random.default_rng(1)
    return [Phrase.from_notes(64 + rng.integers(-3, 4, n).cumsum(), rng.uniform(0.05, 1, n)) for n in lengths]


@given(PHRASES, st.lists(PHRASES, min_size=1, max_size=20), st.tuples(*[COSTS] * 6), st.integers(0, 11), st.booleans())
def test_kernel_agrees_with_the_plain_reference(call, phrases, costs, tonic, minor):
    key = Key(tonic, minor)
    found = distances(call, Population(phrases), weights=costs[:4], gap_cost=costs[4:], key=key)
    expected = [reference.distance(call, phrase, key, costs[:4], *costs[4:]) for phrase in phrases]
    assert found == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_long_phrases_agree_with_the_reference():
    call, *phrases = walks([75, 37, 38, 76, 150, 151])
    expected = [reference.distance(call, phrase, call.key, Weights(), 2, 2) for phrase in phrases]
    assert distances(call, Population(phrases), gap_cost=2) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("compiler", "emulator", "instructions"),
    [
        ("aarch64-linux-gnu-gcc", ["qemu-aarch64"], "NEON"),
        ("gcc", ["qemu-x86_64", "-cpu", "Nehalem"], "SSE2"),
        ("gcc", ["qemu-x86_64", "-cpu", "Haswell"], "AVX2"),
    ],
)
def test_other_processors_agree_with_the_reference(tmp_path, compiler, emulator, instructions):
    if compiler == "gcc" and platform.machine() != "x86_64":
        pytest.skip("needs an x86-64 compiler")
    build = [program(compiler), *FLAGS, "-static", f"-I{KERNEL}", "-xc", "-", "-o", tmp_path / "dtw"]
    subprocess.run(build, input=DRIVER.encode(), check=True)
    phrases, calls, costs = walks([*range(1, 31), 7, 7, 7]), walks([1, 2, 5, 9, 16, 30]), (0.5, 1, 2, 0.25, 1.5, 2.5)
    lengths = np.array(list(map(len, phrases)))
    pitches = np.concatenate([phrase.pitches for phrase in phrases])
    logs = np.log(np.concatenate([phrase.durations_s for phrase in phrases]))
    fields = [
        ("i", [len(phrases), len(pitches), *pitches]),
        ("f", logs),
        ("i", [*(lengths.cumsum() - lengths), *lengths]),
    ]
    data = b"".join(np.array(values, kind).tobytes() for kind, values in [*fields, ("f", costs)])
    data += b"".join(struct.pack("2i", len(c), STABILITIES[c.key.minor][c.key.tonic]) + c.packed for c in calls)
    ran = subprocess.run([program(emulator[0]), *emulator[1:], tmp_path / "dtw"], input=data, capture_output=True)
    expected = [reference.distance(c, phrase, c.key, costs[:4], *costs[4:]) for c in calls for phrase in phrases]
    assert ran.stderr.decode().endswith(instructions)
    assert np.frombuffer(ran.stdout) == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_the_arm_build_is_vectorised():
    build = [program("aarch64-linux-gnu-gcc"), *FLAGS, "-S", KERNEL / "dtw.c", "-o", "-"]
    assembly = subprocess.run(build, check=True, capture_output=True, text=True).stdout
    for instruction in "fabd", "fmla", "smin", "fdiv":
        assert re.search(rf"{instruction}\tv\d+\.4s", assembly)


@pytest.mark.parametrize(
    ("weights", "expected"),
    [((1, 0, 0, 0), 11), ((0, 1, 0, 0), 1), ((0, 0, 1, 0), 2 * log(2)), ((0, 0, 0, 1), 4 / 2 / 1**2 - 1 / 2 / 10**2)],
)
def test_each_feature_by_hand(weights, expected):
    found = distances(even([71, 72]), Population([even([71, 61], 0.5)]), weights=weights, gap_cost=100)
    # From B, C is the tonic a semitone away, and D flat is outside the key and ten away.
    assert found[0] == pytest.approx(expected)


def test_a_gap_never_follows_a_gap():
    call, apart, together = even([60, 64, 67]), even([60, 90, 64, 90, 67]), even([60, 90, 90, 64, 67])
    found = distances(call, Population([apart, together]), weights=(1, 0, 0, 0), gap_cost=1)
    assert found[0] == 2
    assert found[1] > 20


def test_fitness_is_finite_for_a_copy_and_low_beyond_a_factor_of_two():
    call = even([60, 62])
    found = distances(call, Population([call, even([60] * 4), even([60] * 5)]))
    assert (found[0], found[2]) == (0, inf)
    assert inf > fitness(found)[0] > fitness(found)[1] > fitness(found)[2] > 0


def test_a_population_can_be_shared_by_threads_and_sent_to_processes():
    phrases = walks(range(1, 40))
    pool = Population(phrases)
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda call: distances(call, pool), phrases))
    sent = pickle.loads(pickle.dumps(pool))
    assert np.array_equal(found, [distances(call, sent) for call in sent])


@pytest.mark.parametrize(
    "options", [{"weights": (1, 2)}, {"weights": {"pitsh": 1}}, {"gap_cost": -1}, {"gap_cost": float("nan")}]
)
def test_bad_costs_are_refused(options):
    with pytest.raises(InputError, match=r"[Ww]eight"):
        distances(even([60]), Population([even([60])]), **options)


def test_an_empty_population_is_refused():
    with pytest.raises(InputError, match="empty"):
        Population([])
