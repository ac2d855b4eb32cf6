"""Rules for the source as a whole. import-linter holds the layers."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parent.parent


def test_no_imports_go_in_a_circle():
    graph = grimp.build_graph("sideman", "sideman_shared", "sideman_mcu", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)  # A circle raises, and is named.


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for path in (path for folder in ("pi", "shared", "mcu") for path in (ROOT / folder).rglob("*.py")):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(str(path.relative_to(ROOT)))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


@pytest.mark.parametrize("path", sorted((ROOT / "tests/benchmarks").glob("bench_*.py")), ids=lambda path: path.stem)
def test_a_benchmark_finds_what_it_takes_from_the_project(path):
    try:
        assert callable(import_module(f"tests.benchmarks.{path.stem}").run)
    except ModuleNotFoundError as error:  # Its rivals come with the benchmark extra.
        assert not error.name.startswith(("sideman", "tests", "fitting"))
