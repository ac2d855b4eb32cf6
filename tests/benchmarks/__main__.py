"""`python -m tests.benchmarks [NAME...]` runs each `bench_NAME.py` here and prints the figures that it yields."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from fitting.corpus import corpus_folder


def main(names):
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if not set(names) <= set(known):
        sys.exit(f"Choose from: {', '.join(known)}")
    if not corpus_folder():
        sys.exit("Skipped: the benchmarks need SIDEMAN_CORPUS.")
    missed = False
    for name in names or known:
        print(f"\n## {name}\n\n| What | Sideman | Beside it | Target | Met |\n|---|---|---|---|---|", flush=True)
        with tempfile.TemporaryDirectory() as home:
            os.environ["SIDEMAN_HOME"] = home
            for figure in import_module(f"tests.benchmarks.bench_{name}").run():
                met = "" if figure.met is None else "yes" if figure.met else "NO"
                missed |= met == "NO"
                print(f"| {figure.what} | {figure.ours} | {figure.other} | {figure.target} | {met} |", flush=True)
    sys.exit(missed)


if __name__ == "__main__":
    main(sys.argv[1:])
