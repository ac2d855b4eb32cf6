"""Stage pages in Chromium, on a network that stalls, drops and delivers late."""

from contextlib import closing
from random import Random

import pytest
from playwright.sync_api import expect

from sideman.files.library.catalogue import catalogue
from sideman.files.library.set_list_edits import shown_title
from sideman.files.library.set_lists import load_set_list
from sideman.files.storage import history
from tests.network import BadNetwork
from tests.venue import open_stage

pytestmark = pytest.mark.xdist_group("jack")
expect.set_options(timeout=30_000)
ROUNDS = 10
VERBS = {"add": "Added", "remove": "Removed", "move": "Moved", "change": "Changed"}
# Makes one edit with the page's own controls, and gives the title that it was about.
ACT = """([act, pick, tempo]) => {
  const $ = (selector) => document.querySelector(selector);
  const rows = $(act === "add" ? "#tunes" : "#numbers").children;
  const row = rows[Math.floor(pick * (rows.length - 1))];
  const press = (label) => [...row.querySelectorAll("button")].find((each) => each.textContent === label).click();
  $("#notice").replaceChildren();
  if (act === "move") row.querySelector(".handle").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown" }));
  else press({ add: "Add", remove: "✕", change: "Edit" }[act]);
  if (act === "change") {
    $("#editor [name=tempo]").value = tempo;
    $("#editor form").requestSubmit($("#editor .main"));
  }
  return row.querySelector(".name").firstChild.textContent.replace(/^\\d+\\. /, "");
}"""


@pytest.fixture
def network(stage, operator):
    with closing(BadNetwork(stage.port, seed=1)) as network:
        yield network


def test_start_with_no_connection_is_never_carried_out_and_the_chart_stays(browser, network, operator):
    operator.use({"tune": "blues"})
    page = open_stage(browser, network, 375, 600)
    network.stall()
    page.click("#start")
    expect(page.locator("#notice")).to_contain_text("No answer")
    expect(page.locator("#lost")).to_be_visible()
    expect(page.locator(".bar").first).to_have_text("F7")
    network.lose_answer_to = b"GET /api/paired"
    network.flow()
    expect(page.locator("#lost")).to_be_hidden()
    assert operator.scene()["night"]["doing"] == "waiting"
    page.wait_for_timeout(600)  # Any sooner, it is taken for the second half of a double tap.
    page.click("#start")
    expect(page.locator("#whose")).to_have_text("Head")
    assert not page.faults
    page.close()


def test_a_lost_answer_neither_repeats_a_command_nor_shows_an_error(browser, network, operator):
    operator.use({"tune": "blues"}, {"tune": "waltz"}, {"tune": "bossa"})
    network.lose_answer_to = b"POST /api/secret"
    page = open_stage(browser, network)
    network.lose_answer_to = b"POST /api/command"
    page.click("#transport >> text=Next")
    expect(page.locator("#coming li")).to_have_count(2)
    expect(page.locator("[aria-busy]")).to_have_count(0)
    expect(page.locator("#notice")).to_be_hidden()
    assert operator.scene()["night"]["place"] == 1
    page.click("nav >> text=Devices")
    network.lose_answer_to = b"POST /api/unpair"
    page.click("#unpair")
    expect(page.locator("#notice")).to_have_text("Only this phone is paired now.")
    assert operator.get("paired") is False
    operator.sign_in()
    operator.command("next")
    expect(page.locator("#coming li")).to_have_count(1)
    page.close()


def test_random_edits_from_two_pages_end_with_both_showing_what_is_stored(browser, network, operator):
    rng = Random(20)
    operator.use(*({"tune": name} for name in ("blues", "waltz", "bossa", "blues", "waltz", "bossa")))
    pages = [open_stage(browser, network, 375, 600), open_stage(browser, network)]
    network.loss, network.longest_delay_s, done = 0.12, 0.06, 0
    for number in range(ROUNDS):
        acts, picks = rng.choices([*VERBS], k=2), [rng.random()] * 2 if number % 2 else [rng.random(), rng.random()]
        for page, act in zip(pages, acts, strict=True):
            page.evaluate("location.hash = 'set'")
            if act == "add":
                page.dispatch_event("#find-tune", "input")
                page.wait_for_selector("#tunes li")
        before = len(history.steps())
        network.stall()  # So that the two arrive together.
        asked = [[act, pick, 100 + 2 * number + i] for i, (act, pick) in enumerate(zip(acts, picks, strict=True))]
        titles = [page.evaluate(ACT, each) for page, each in zip(pages, asked, strict=True)]
        if number % 5 == 4:
            network.drop()
        network.flow()
        told = [page.wait_for_selector("#notice span").text_content() for page in pages]
        steps = [step.said for step in history.steps()[:-before]]
        for page, act, title, said in zip(pages, acts, titles, told, strict=True):
            if said.startswith(f'{VERBS[act]} "{title}"'):
                steps.remove(said)
                done += 1
            else:
                assert "already" in said or page.get_attribute("#notice", "class") == "bad", said
        assert not steps or any("No answer" in said for said in told)
    assert done > ROUNDS
    network.loss = 0
    stored = [
        f"{shown_title(number, catalogue())}{f'{number.tempo:g} bpm' if number.tempo else ''}"
        for number in load_set_list().number
    ]
    for page in pages:
        page.evaluate("location.hash = 'set'")
        expect(page.locator("#numbers .name")).to_have_text([f"{place}. {row}" for place, row in enumerate(stored, 1)])
        assert not page.faults
        page.close()
