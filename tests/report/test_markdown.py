import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from harness.model import Change
from harness.report.diff.formats import markdown as diff_markdown
from harness.report.diff.formats import text as diff_text
from harness.report.formats import markdown as check_markdown
from harness.report.terminal import without_colour
from tests.report.samples import MARKUP, finding, report, review

FORMATS = pytest.mark.parametrize(("form", "sample"), [(check_markdown, report), (diff_markdown, review)])


def rendered(text):
    return MarkdownIt().enable(["table", "strikethrough"]).render(text)


def tags(html):
    """Code aside, since text between backticks is set as code."""
    return [tag for tag in re.findall(r"</?(\w+)", html) if tag != "code"]


@FORMATS
@pytest.mark.parametrize(
    "text", [MARKUP, "`a|b`", "a\\|b", "- x", "1. x", "    x", "\\", "`<b>", "~~x~~ $x$"]
)
def test_text_makes_no_markup_mention_or_link(form, sample, text):
    html = rendered(form.write(sample(text)))
    assert tags(html) == tags(rendered(form.write(sample("plain"))))
    outside_code = re.sub(r"<code.*?</code>", "", html, flags=re.DOTALL)
    assert not re.search(r"@\w|#\d|://|\x1b", outside_code)


@FORMATS
@pytest.mark.parametrize("text", ["x" * 20, "é<" * 40_000], ids=["many", "long"])
def test_a_report_always_fits_a_comment_and_says_what_it_left_out(form, sample, text):
    written = form.write(sample(text, times=600 if len(text) < 100 else 40))
    assert 30_000 < len(written.encode()) < 65_000
    assert re.search(r"Left out to fit GitHub's limit:\*\* \d+ of (600|40) under", written)
    assert written.count("<details") == written.count("</details>")
    assert "Left out" not in form.write(sample("x"))


def test_text_cannot_steer_the_terminal_or_a_runner():
    coloured = diff_text.write(review(MARKUP))
    assert "\x1b[32m+ after" in coloured
    assert not re.search(r"\x1b|^\s*::", without_colour(coloured), re.MULTILINE)


def test_snapshot_differences_come_after_the_errors():
    error = finding("x")
    difference = replace(error, rule="snapshot/changed", changes=(Change("a", "1", "2"),))
    text = check_markdown.write(replace(report("x"), findings=(difference, error)))
    assert re.findall("#### (.*)", text)[:2] == ["Errors", "Snapshot differences"]
    assert text.index("api/x") < text.index("snapshot/changed")
