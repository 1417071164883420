import os
import shutil
from dataclasses import replace

import pytest

from harness.model import Change, KubeVersion
from harness.model.finding import ValueOrigin
from harness.model.results import CaseResult, Report
from harness.report.diff.formats import html as diff_page
from harness.report.diff.model import Highlight, Topic
from harness.report.formats import html as check_page
from harness.report.grouping import merge_findings
from tests.report.browser import running
from tests.report.samples import MARKUP, finding, report, review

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
    browser.press(*["Tab"] * 6, "Enter")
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


def many_charts():
    """Return a report in which `web` has an expected failure, and 35 cases of `web-adapter` fail."""

    def case(chart, row, minor, **results):
        return CaseResult(f"{chart}[{row}-{minor}]", chart, KubeVersion(minor), row, **results)

    origin = ValueOrigin("image.tag", "ci/values.yaml", 7)
    error = replace(finding("broken"), chart="web-adapter", value_origin=origin)
    expected = replace(finding("wanted"), chart="web")
    cases = [case("web", "plain", 30), case("web", "wrong", 30, expected=(expected,))]
    for row in range(15):
        name, findings = f"ci/a-values-file-whose-name-is-too-long-for-the-grid-{row}", (error,) * (row < 7)
        cases += [case("web-adapter", name, minor, findings=findings) for minor in range(30, 35)]
    return Report(tuple(cases), merge_findings(cases))


def visible(browser, selector):
    found = f"[...document.querySelectorAll('{selector}')]"
    return browser.evaluate(f"{found}.filter(one => one.checkVisibility()).map(one => one.innerText)")


def click(browser, selector):
    browser.evaluate(f"document.querySelector('{selector}').click() ?? 0")


@pytest.fixture(params=[390, 1024, 1280])
def screen(browser, request):
    size = {"width": request.param, "height": 700}
    browser.call("Emulation.setDeviceMetricsOverride", **size, deviceScaleFactor=1, mobile=False)
    yield
    browser.call("Emulation.clearDeviceMetricsOverride")


def test_case_names_stay_whole_and_the_grid_scrolls(browser, show, screen):
    show(check_page.write(many_charts()))
    assert browser.evaluate("document.querySelector('.grid tbody th').offsetHeight") < 30
    assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert browser.evaluate(
        "(grid => grid.scrollWidth > grid.clientWidth)(document.querySelector('.scroll'))"
    )


def test_picking_a_case_brings_its_refusal_on_screen(browser, show, screen):
    sample = review("web")
    show(diff_page.write(replace(sample, highlights=sample.highlights * 20)))
    browser.evaluate("scrollTo(0, 3000) ?? 0")
    click(browser, ".cell")
    assert 0 < browser.evaluate("document.querySelector('[data-item]').getBoundingClientRect().top") < 650


def test_the_grid_and_the_counts_follow_a_filter_that_the_url_keeps(browser, show):
    show(check_page.write(many_charts()))
    assert visible(browser, "h1, h3") == ["35 of 77 cases failed", "web-adapter", "web"]
    click(browser, "[name=state][value=failed]")
    assert (visible(browser, "h3"), len(visible(browser, ".cell"))) == (["web-adapter"], 35)
    click(browser, "#clear")
    click(browser, "[name=chart][value=web]")
    for _ in range(2):
        assert visible(browser, "h3, [name=topic]") == ["web", "Errors 0", "Expected failures 1"]
        assert visible(browser, "[name=state] b") == ["0", "1", "1"]
        assert browser.evaluate("location.hash") == "#chart=web"
        browser.reload()


def test_a_link_to_a_chart_that_is_gone_shows_everything(browser, show):
    show(check_page.write(many_charts()))
    browser.evaluate("location.hash = 'chart=gone'")
    browser.reload()
    assert browser.evaluate(SHOWN) == 2


def test_a_case_shows_its_expected_failure_or_says_that_it_passed(browser, show):
    show(check_page.write(many_charts()))
    click(browser, '.cell[value="web[wrong-30]"]')
    assert visible(browser, "[data-item] > p") == ["wanted"]
    click(browser, '.cell[value="web[plain-30]"]')
    assert visible(browser, "#status") == ["Nothing to review for web[plain-30]: passed."]


def test_a_finding_names_its_values_file_and_opens_to_all_its_cases(browser, show):
    show(check_page.write(many_charts()))
    assert "image.tag (ci/values.yaml:7)" in visible(browser, "dd")
    assert "and 4 more" in visible(browser, ".place summary")[0]
    assert visible(browser, ".place li") == []
    click(browser, ".place summary")
    assert len(visible(browser, ".place li")) == 35


def test_a_refusal_and_a_new_error_have_their_own_marks(browser, show):
    sample = review("web")
    refusal = sample.highlights[0]
    errors = [
        Highlight(Topic.NEW, "new", places, finding("new"))
        for places in (refusal.places, sample.groups[0].places)
    ]
    show(diff_page.write(replace(sample, highlights=(refusal, *errors))))
    assert visible(browser, ".cell") == ["⊘", "~", "~", "!"]


def test_a_search_unfolds_the_change_that_holds_the_match(browser, show):
    sample = review("web")
    group = sample.groups[0]._replace(changes=(Change("data", None, "line\n" * 80 + "needle"),))
    show(diff_page.write(replace(sample, groups=(group,))))
    assert visible(browser, ".diff") == []
    browser.press("/", *"needle")
    assert "needle" in visible(browser, ".diff")[0]
    browser.press("Escape")
    assert visible(browser, ".diff") == []
