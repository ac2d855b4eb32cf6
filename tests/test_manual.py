"""The manual against the product: its commands run, its files load, and its links and names lead somewhere."""

import re
import shlex
import shutil
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import click
import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from sideman.cli import main
from sideman.files.library.rigs import load_rig
from sideman.files.library.set_lists import load_text
from sideman.files.library.settings import read_settings, settings_file
from sideman.files.library.tunes import find_tune
from tests.programs import program
from tests.takes import line, write_playing

ROOT = Path(__file__).parents[1]
PAGES = [path.relative_to(ROOT).as_posix() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
# These need a device, a person, a drive or minutes. Only their words are checked.
NOT_RUN = re.compile(r"sideman (stage|demo|doctor|board flash|phrases record|listen(?! \S+\.\w+))| /")
SECONDS = "6"  # Of each performance.
PLAYLIST = (
    '<a href="irealbook://Autumn Leaves=Doe Jo=Medium Swing=G-=n=[T44C-7 |F7 |Bb^7 |Eb^7 |Ah7 |D7 |G-6 |G-6 Z'
    '=Solar=Doe Jo=Medium Swing=C-=n=[T44C-6 |C-6 |G-7 |C7 Z=Gig">Gig</a>'
)


@cache
def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, *languages):
    return [body for language, body in FENCE.findall(text_of(page)) if language in languages]


def prose(page):
    return FENCE.sub("", text_of(page))


def code_spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def shell_lines(page):
    lines = [shlex.split(each, comments=True) for block in blocks(page, "sh", "") for each in _commands_in(block)]
    return [words for words in lines if words]


def _commands_in(block):
    return re.findall(r"^ *((?:sideman|echo) .*)", block, re.MULTILINE)


def subcommands(group):
    context = click.Context(group)
    return {name: group.get_command(context, name) for name in group.list_commands(context)}


def command_of(words):
    command = main
    for word in words[1:]:
        if isinstance(command, click.Group) and word[0].isalpha():
            command = subcommands(command)[word]
    return command


def options_of(command):
    return {"--help"} | {name for each in command.params for name in (*each.opts, *each.secondary_opts)}


def all_options(command=main):
    below = subcommands(command).values() if isinstance(command, click.Group) else ()
    return options_of(command).union(*map(all_options, below))


def with_no_device(words):
    """The same command offline and cut short, with a file in place of each player."""
    options = options_of(command_of(words))
    pairs = zip(["", *words], words, strict=False)
    words = ["solo.mid" if before == "--input" and not Path(word).exists() else word for before, word in pairs]
    if "--offline" in options and (words[1] != "compose" or "--play" in words):
        words += ["--offline", *(["--seconds", SECONDS] if "--seconds" in options else [])]
    return words[1:]


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    """The files that the manual takes its reader to have."""
    folder = tmp_path_factory.mktemp("kit")
    notes = [note for start_s in (0, 3, 6) for note in line(start_s, [65, 69, 72, 75, 74, 72, 69, 65 + start_s])]
    for name in ("solo", "my-fours", "tune", "chorus1", "chorus2"):
        write_playing(folder / f"{name}.mid", notes)
    for name in ("jazz", "gig", "playlist"):
        (folder / f"{name}.html").write_text(PLAYLIST)
    (folder / "blue-room.txt").write_text(blocks("docs/charts.md", "text")[0])
    soundfile.write(folder / "take.wav", 0.3 * np.sin(np.arange(16000) * 2 * np.pi * 440 / 16000), 16000)
    for words in (
        ["tune", "import", folder / "jazz.html"],
        [
            "play",
            "blues",
            "--choruses",
            "fours,head",
            "--input",
            folder / "solo.mid",
            "--offline",
            "--out",
            folder / "take",
        ],
    ):
        result = CliRunner().invoke(main, list(map(str, words)), env={"SIDEMAN_HOME": str(folder / "home")})
        assert result.exit_code == 0, result.output
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if shell_lines(page)])
def test_a_pages_commands_run_in_order(page, kit, sideman, tmp_path, monkeypatch):
    shutil.copytree(kit, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for words in shell_lines(page):
        if words[0] == "echo":
            Path(words[-1]).write_text(words[1])
        elif not NOT_RUN.search(" ".join(words)):
            if words[1] == "render" and "--no-sound" not in words:
                program("fluidsynth")
            result = sideman(*with_no_device(words))
            assert result.exit_code == 0, f"{shlex.join(words)}\n{result.output}"


@pytest.mark.parametrize("page", PAGES)
def test_every_command_and_option_that_is_named_exists(page):
    spans = [span.split() for span in code_spans(page)]
    for words in (words for words in [*shell_lines(page), *spans] if words[0] == "sideman"):
        assert {word for word in words if word.startswith("--")} <= options_of(command_of(words)), words
    setup = (ROOT / "pi/appliance/install.sh").read_text()
    known = all_options() | set(re.findall(r"--[a-z-]+", setup + (ROOT / "setup.sh").read_text()))
    assert {words[0] for words in spans if words[0].startswith("--")} <= known


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path.relative_to(ROOT).as_posix()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    found = [link.partition("#") for link in re.findall(r"\]\((?!\w+://)([^)]+)\)", prose(page))]
    return [(((ROOT / page).parent / file).resolve() if file else ROOT / page, anchor) for file, _, anchor in found]


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    assert not [link for link in links(page) if not link[0].exists() or (link[1] and link[1] not in anchors(link[0]))]


def test_every_page_is_linked_from_another():
    linked = {path for page in PAGES for path, _ in links(page) if path != ROOT / page}
    assert [page for page in PAGES[1:] if ROOT / page not in linked] == []


def test_named_sources_functions_and_benchmarks_exist():
    folders = ("pi", "mcu", "shared", "cffi_build", "tests", "fitting")
    sources = "".join(f"{path.as_posix()}\n" for folder in folders for path in (ROOT / folder).rglob("*.[pc]*"))
    missing = []
    for page, span in [(each, span) for each in PAGES for span in code_spans(each)]:
        if found := re.fullmatch(r"python -m tests.benchmarks ([a-z_ ]+)", span):
            names = [f"tests/benchmarks/bench_{name}.py" for name in found[1].split()]
        elif found := re.match(r"python -m ((?:fitting|tests)\.\w+\.\w+|fitting\.\w+)", span):
            names = [found[1].replace(".", "/") + ".py"]
        else:
            names = re.findall(r"^(?!boot\.py|main\.py)[\w/]+\.(?:py|c)$", span)
        missing += [(page, name) for name in names if f"/{name}\n" not in sources]
        if found := re.match(r"(sideman\.[\w.]+)\(", span):
            assert callable(resolve_name(found[1]))
    assert not missing, str(missing)


def test_the_example_files_load(tmp_path, home):
    def saved(page, path):
        path.write_text(blocks(f"docs/{page}.md", "toml")[0], encoding="utf-8")
        return path

    tune = find_tune(str(saved("tunes", tmp_path / "tune.toml")))
    assert (tune.chart.title, len(tune.chart.bars)) == ("Blue Room", 4)
    assert load_rig(saved("rigs", tmp_path / "rig.toml")).name == "One bar"
    set_list = load_text(saved("venue", tmp_path / "friday.toml"))
    assert (set_list.title, len(set_list.troubles)) == ("Friday", 0)
    home.mkdir()
    saved("formats", settings_file())
    settings, troubles = read_settings()
    assert (settings.synth, troubles) == ("UM-ONE", [])


def test_the_composing_example_runs():
    names = {}
    exec(blocks("docs/composing.md", "python")[0], names)
    assert len(names["made"].piece) == 24
