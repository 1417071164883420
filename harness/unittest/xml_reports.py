"""Writes the results in the XML formats of helm-unittest's --output-type."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from harness.model.results import CaseResult
from harness.report.findings import plain_findings
from harness.report.terminal import printable
from harness.rules.unittest import INVALID_SUITE, NOT_RENDERED
from harness.unittest.suite import Suite


class _Test(NamedTuple):
    name: str
    status: str
    """The status is `passed`, `failure`, `error` or `skipped`."""
    text: str


class _Group(NamedTuple):
    name: str
    file: str
    tests: list[_Test]

    def having(self, *statuses: str) -> int:
        return sum(test.status in statuses for test in self.tests)


def write_xml(format_name: str, suites: Sequence[Suite], results: Mapping[str, CaseResult]) -> str:
    """Return a report on the tests that have a result. Tests share runs of Helm, so their times are 0."""
    groups = [
        _Group(
            suite.name, suite.file, [_test(results[test.id]) for test in suite.tests if test.id in results]
        )
        for suite in suites
    ]
    root = FORMATS[format_name]([group for group in groups if group.tests])
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _test(result: CaseResult) -> _Test:
    if not result.fails():
        return _Test(
            result.variant, "skipped" if result.skipped else "passed", printable(result.skipped or "")
        )
    is_error = any(finding.rule in (INVALID_SUITE.id, NOT_RENDERED.id) for finding in result.findings)
    return _Test(result.variant, "error" if is_error else "failure", plain_findings(result.findings))


def _add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    element = SubElement(
        parent, tag, {key.replace("_", "-"): printable(str(value)) for key, value in attributes.items()}
    )
    element.text = text
    return element


def _junit(groups: Sequence[_Group]) -> Element:
    root = Element("testsuites")
    for number, group in enumerate(groups):
        counts = {
            "failures": group.having("failure"),
            "errors": group.having("error"),
            "skipped": group.having("skipped"),
        }
        suite = _add(root, "testsuite", id=number, name=group.name, tests=len(group.tests), time=0, **counts)
        for test in group.tests:
            case = _add(suite, "testcase", classname=group.name.rpartition("/")[2], name=test.name, time=0)
            if test.status == "skipped":
                _add(case, "skipped", message=test.text)
            elif test.status != "passed":
                _add(case, test.status, test.text, message="Error" if test.status == "error" else "Failed")
    return root


def _xunit(groups: Sequence[_Group]) -> Element:
    root = Element("assemblies")
    for group in groups:
        counts = {
            "total": len(group.tests),
            "passed": group.having("passed"),
            "skipped": group.having("skipped"),
        }
        counts |= {"failed": group.having("failure", "error"), "time": 0}
        assembly = _add(root, "assembly", name=group.file, test_framework="helm-harness", errors=0, **counts)
        collection = _add(assembly, "collection", name=group.name, **counts)
        for test in group.tests:
            outcome = {"passed": "Pass", "skipped": "Skip"}.get(test.status, "Fail")
            case = _add(
                collection, "test", name=test.name, type=group.name, method=test.name, time=0, result=outcome
            )
            if outcome == "Skip":
                _add(case, "reason", test.text)
            elif outcome == "Fail":
                _add(_add(case, "failure", exception_type=test.status), "message", test.text)
    return root


def _nunit(groups: Sequence[_Group]) -> Element:
    def outcome(statuses: set[str]) -> dict[str, object]:
        result = (
            "Failure" if statuses & {"failure", "error"} else "Success" if "passed" in statuses else "Ignored"
        )
        return {
            "result": result,
            "success": str(result != "Failure").lower(),
            "executed": str(result != "Ignored").lower(),
        }

    whole = _Group("", "", [test for group in groups for test in group.tests])
    counts = {"total": len(whole.tests), "errors": whole.having("error"), "failures": whole.having("failure")}
    counts |= dict.fromkeys(("skipped", "not-run"), whole.having("skipped"))
    root = Element("test-results", {key: str(count) for key, count in counts.items()}, name="helm-harness")
    for group in groups:
        summary = outcome({test.status for test in group.tests})
        suite = _add(
            root, "test-suite", type="TestFixture", name=group.name, description=group.file, time=0, **summary
        )
        results = _add(suite, "results")
        for test in group.tests:
            case = _add(
                results, "test-case", name=test.name, description=group.name, time=0, **outcome({test.status})
            )
            if test.status != "passed":
                _add(_add(case, "reason" if test.status == "skipped" else "failure"), "message", test.text)
    return root


def _sonar(groups: Sequence[_Group]) -> Element:
    root = Element("testExecutions", version="1")
    for group in groups:
        file = _add(root, "file", path=group.file)
        for test in group.tests:
            case = _add(file, "testCase", name=test.name, duration=0)
            if test.status != "passed":
                _add(case, test.status, test.text, message=test.status.capitalize())
    return root


FORMATS: dict[str, Callable[[Sequence[_Group]], Element]] = {
    "junit": _junit,
    "nunit": _nunit,
    "sonar": _sonar,
    "xunit": _xunit,
}
