import os
import shutil

import pytest

from harness.report.diff.formats import html as diff_page
from harness.report.formats import html as check_page
from tests.report.browser import running
from tests.report.samples import MARKUP, report, review

SHOWN = "[...document.querySelectorAll('[data-item]')].filter(item => item.checkVisibility()).length"
BACKGROUND = "getComputedStyle(document.body).backgroundColor"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    # Chrome first: where both are installed, as on GitHub's runners, Ubuntu lets only Chrome use its sandbox.
    program = next(filter(None, map(shutil.which, ("google-chrome", "chromium", "chromium-browser"))), None)
    if not program or os.name != "posix":
        pytest.skip("needs chromium or google-chrome on PATH, on Linux or macOS")
    with running(program, tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture
def show(browser, tmp_path):
    def open_page(text):
        (tmp_path / "page.html").write_text(text, encoding="utf-8")
        browser.open(tmp_path / "page.html")

    return open_page


@pytest.mark.parametrize(("page", "sample"), [(check_page, report), (diff_page, review)])
def test_text_stays_text_and_nothing_is_fetched(browser, show, page, sample):
    show(page.write(sample(MARKUP)))
    assert browser.evaluate("[document.images.length, document.scripts.length]") == [0, 1]
    assert "<img src=x onerror=alert(1)>" in browser.evaluate("document.querySelector('main').innerText")
    assert len(browser.seen("Network.requestWillBeSent")) == 1
    assert browser.seen("Log.entryAdded") == browser.seen("Runtime.exceptionThrown") == []


@pytest.mark.parametrize(("page", "sample"), [(check_page, report), (diff_page, review)])
def test_text_is_escaped_with_no_browser_too(page, sample):
    text = page.write(sample(MARKUP))
    assert ("<img" in text, "\x1b" in text, "&lt;img" in text) == (False, False, True)


def test_the_keyboard_alone_filters_by_case_text_and_topic(browser, show):
    show(diff_page.write(review("web")))
    assert browser.evaluate(SHOWN) == 3
    browser.press("Tab", "Tab", "Tab", "Enter")
    assert browser.evaluate(SHOWN) == 2
    browser.press("ArrowRight", "ArrowDown", "Enter")
    assert browser.evaluate(f"[document.activeElement.title, {SHOWN}]") == ["b-1.34", 1]
    browser.press("Escape", "/", *"api/x")
    assert browser.evaluate(SHOWN) == 1
    browser.press("Escape")
    assert browser.evaluate(SHOWN) == 3
    browser.press("Tab", "Tab", "Enter")
    assert browser.evaluate(f"[document.activeElement.innerText, {SHOWN}]") == ["Image changes 1", 1]


def test_old_and_new_stand_side_by_side(browser, show):
    show(diff_page.write(review("web")))
    old, new = (
        browser.evaluate(f"document.querySelector('{tag}').getBoundingClientRect().toJSON()")
        for tag in ("del", "ins")
    )
    assert (old["top"] == new["top"], old["right"] < new["left"]) == (True, True)


def test_the_page_follows_the_systems_theme_until_it_is_switched(browser, show):
    show(diff_page.write(review("web")))
    colours = []
    for scheme in ("light", "dark"):
        browser.call(
            "Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}]
        )
        colours.append(browser.evaluate(BACKGROUND))
    browser.press("Tab", "Tab", "Enter")
    assert colours[1] != colours[0] == browser.evaluate(BACKGROUND)


@pytest.mark.parametrize(("page", "sample"), [(check_page, report), (diff_page, review)])
def test_a_phone_needs_no_sideways_scrolling(browser, show, page, sample):
    browser.call(
        "Emulation.setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=False
    )
    show(page.write(sample("a-long-word" * 20)))
    width = browser.evaluate("document.documentElement.scrollWidth")
    browser.call("Emulation.clearDeviceMetricsOverride")
    assert width <= 360
