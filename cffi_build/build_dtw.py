"""Builds the DTW kernel. setup.py uses `builder`; run as a script, this rebuilds the kernel in a checkout."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cffi import FFI

HERE = Path(__file__).resolve().parent
# The last two let the loops over lanes become vector instructions. They need no OpenMP library.
FLAGS = ["-O3", "-ffp-contract=fast", "-fopenmp-simd", "-fno-trapping-math"]

header = (HERE / "dtw.h").read_text(encoding="utf-8")
builder = FFI()
builder.cdef(header)
builder.set_source(
    "sideman.players.haile._dtw",
    (HERE / "dtw.c").read_text(encoding="utf-8").replace('#include "dtw.h"', header),
    extra_compile_args=FLAGS,
    libraries=["m"] if sys.platform == "linux" else [],
)

if __name__ == "__main__":
    home = HERE.parent / "pi" / "sideman" / "players" / "haile"
    # Built aside and renamed, since a running Sideman would crash if its kernel were overwritten.
    with TemporaryDirectory(dir=home, prefix=".build") as folder:
        Path(builder.compile(folder)).replace(home / "_dtw.abi3.so")
