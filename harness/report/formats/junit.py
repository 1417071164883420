"""Writes JUnit XML, with a suite for each chart and a test for each case."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from harness.model import Finding
from harness.model.results import Report, any_fails
from harness.report.coverage import shortfall
from harness.report.findings import plain_findings
from harness.report.terminal import printable

_RUN = "helm-harness"
_COUNTED = {"tests": "testcase", "failures": "failure", "skipped": "skipped", "errors": "error"}


def write(report: Report) -> str:
    root = Element("testsuites", name=_RUN)
    suites: dict[str, Element] = {}

    def test(chart: str, name: str, findings: Sequence[Finding] = ()) -> Element:
        if chart not in suites:
            suites[chart] = SubElement(root, "testsuite", name=printable(chart))
        element = SubElement(suites[chart], "testcase", classname=printable(chart), name=printable(name))
        if failing := [finding for finding in findings if any_fails([finding], report.fail_on)]:
            failure = SubElement(
                element, "failure", type=printable(failing[0].rule), message=printable(failing[0].message)
            )
            failure.text = plain_findings(findings)
        elif findings:
            SubElement(element, "system-out").text = plain_findings(findings)
        return element

    for case in report.cases:
        test(case.chart, case.id, case.findings)
    for skipped in report.skipped:
        SubElement(test(skipped.chart, skipped.id), "skipped", message=printable(skipped.reason))
    for each in report.tests or ():
        element = test(each.suite, each.variant, each.findings)
        if each.skipped:
            SubElement(element, "skipped", message=printable(each.skipped))
    ran = {case.id for case in (*report.cases, *(report.tests or ()))}
    if rest := [finding for finding in report.findings if ran.isdisjoint(finding.cases)]:
        test(_RUN, "the run as a whole", rest)
    if report.lacks_coverage:
        SubElement(test(_RUN, "template coverage"), "failure", message=shortfall(report))
    for element in (root, *suites.values()):
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
