"""The review on the stage page, at a small phone's size."""

import json

import pytest
from playwright.sync_api import expect

from tests.review.students import Lessons, f_natural_on_d7, playing
from tests.venue import layout_faults, open_stage

pytestmark = pytest.mark.xdist_group("jack")


def test_one_tap_reviews_the_last_number_and_one_more_starts_its_practice(browser, stage, operator, sideman, tmp_path):
    take = stage.home / "recordings/2001-01-01-120000-two-doors"
    Lessons(sideman, tmp_path).play(playing(range(48), f_natural_on_d7), "rest*3", out=take)
    operator.use({"tune": "blues"})
    page = open_stage(browser, stage, 320, 568, has_touch=True)
    page.select_option("#horn", "Bb")
    page.wait_for_selector("#review-latest")
    assert not layout_faults(page)
    page.click("#review-latest")
    expect(page.locator(".finding").first).to_contain_text("G natural on E7 in three choruses of three", timeout=60_000)
    expect(page.locator("#review img")).not_to_have_js_property("naturalWidth", 0)
    assert not layout_faults(page)
    page.wait_for_timeout(600)
    page.locator(".finding button").first.click()
    operator.wait_until("playing")
    expect(page.locator("#whose")).to_contain_text("Guide tones", timeout=30_000)
    practice = max((stage.home / "recordings").iterdir())
    assert json.loads((practice / "programme.json").read_text())["number"]["loop"] == "1-4"
    assert not page.faults
    page.close()
