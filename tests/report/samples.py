"""A report and a review in which every text from a chart is one that the test chooses."""

from harness.model import Change, Finding, KubeVersion, ObjectRef, Severity
from harness.model.results import CaseResult, Report, SkippedCase
from harness.report.diff.model import (
    CaseState,
    ChangeGroup,
    ChartState,
    DiffReport,
    Highlight,
    Occurrence,
    Topic,
)

MARKUP = (
    "</td></details></code></script><img src=x onerror=alert(1)> **b** [l](http://x.example) ![i](y) "
    "@someone #1 a|b ``` ` \x1b[2J\n```\n# h\n::error::x"
)


def finding(text, cases=("a-1.30",)):
    ref = ObjectRef("v1", text, None, text)
    texts = dict.fromkeys(("hint", "file", "source_line", "details", "chart", "reproduce"), text)
    return Finding("api/x", Severity.ERROR, text, object=ref, path=(text,), line=1, cases=cases, **texts)


def report(text, times=1):
    case = CaseResult("a-1.30", text, KubeVersion(30), text, findings=(finding(text),), unchecked=(text,))
    return Report((case,), (finding(text),) * times, (SkippedCase(text, text, text),), notes=(text,))


def review(text, times=1):
    cases = tuple(CaseState(f"{row}-{v}", row, v, "changed", text) for row in "ab" for v in ("1.30", "1.34"))
    first, last = ((Occurrence(text, (text,), (case.id,), text),) for case in (cases[0], cases[-1]))
    highlights = (Highlight(Topic.REFUSED, text, first, finding(text)), Highlight(Topic.IMAGE, text, first))
    group = ChangeGroup("changed", (Change(text, f"before {text}", f"after {text}"),), last, text)
    chart = ChartState(text, cases, text, "2", text)
    return DiffReport(text, "0" * 40, (chart,), highlights, (group,) * times, (text,))
