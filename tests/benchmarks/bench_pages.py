"""The stage page in Chromium, with a usual library and chart, and with ten times that."""

import time

import psutil

from sideman.files.library.catalogue import library
from tests.benchmarks.figure import Figure
from tests.jack import Synth, jack_server
from tests.venue import chromium, open_stage, venue

ROW = "| Dm7 G7 | Cmaj7 | Am7b5 D7b9 | Gm6 |\n"


def fill_library(songs, bars):
    library().mkdir(parents=True, exist_ok=True)
    for title, rows in [("Long", bars // 4), *((f"Song {number}", 8) for number in range(songs))]:
        text = f'title = "{title}"\ncomposer = "Anon"\ntempo = 300\nchords = """\n{ROW * rows}"""\n'
        (library() / f"{title.lower().replace(' ', '-')}.toml").write_text(text)


def timings(browser, songs, bars):
    def timed(what, act, ready):
        began_s = time.monotonic()
        act()
        page.wait_for_function(f"() => {ready}")
        times[what] = f"{1000 * (time.monotonic() - began_s):.0f} ms"

    def count(selector):
        return f"document.querySelectorAll('{selector}').length"

    def doing(word):
        return f"document.querySelector('#whose').textContent === '{word}'"

    fill_library(songs, bars)
    times, numbers = {}, [{"tune": f"Song {number}"} for number in range(songs // 100)]
    with venue() as stage:
        stage.operator.use({"tune": "Long"}, *numbers)
        page = open_stage(browser, stage)
        timed("Open the page, to the whole chart", page.reload, f"{count('.bar')} > {bars}")
        timed("Transpose it", lambda: page.select_option("#horn", "Eb"), "document.body.textContent.includes('Bm7E7')")
        timed("List the library, the first time", lambda: page.click("nav >> text=Set"), count("#tunes li"))
        timed("Find a tune", lambda: page.fill("#find-tune", f"song {songs - 1}"), f"{count('#tunes li')} === 1")
        timed("Add it to the set", lambda: page.click("#tunes button"), f"{count('#numbers li')} > {len(numbers) + 1}")
        timed("Start, to the count-in on the page", lambda: stage.operator.command("start"), doing("Count-in"))
        timed("Stop, to ready on the page", lambda: page.click("#stop"), doing("Ready"))
        times["The web server's resident memory"] = f"{stage.child('stage.web').memory_info().rss / 1e6:.0f} MB"
        times["The night's resident memory"] = f"{psutil.Process(stage.process.pid).memory_info().rss / 1e6:.0f} MB"
        page.close()
    return times


def run():
    with jack_server(512), Synth(), chromium() as browser:
        usual, large = timings(browser, 1500, 100), timings(browser, 15_000, 1000)
    for what in usual:
        yield Figure(what, f"15,000 songs, 1,000 bars: {large[what]}", f"1,500 and 100: {usual[what]}")
