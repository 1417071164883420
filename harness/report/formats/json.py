"""Writes the report as JSON. Programs read it, so fields are only ever added."""

import json

from harness.model.results import Report
from harness.report.coverage import coverage_json
from harness.report.findings import finding_json


def write(report: Report) -> str:
    document = {
        "version": 1,
        "summary": report.summary,
        "findings": [finding_json(finding) for finding in report.findings],
        "cases": [
            {
                "id": case.id,
                "chart": case.chart,
                "kubeVersion": str(case.version),
                "status": "failed" if case.fails(report.fail_on) else "passed",
                "objects": case.objects,
                "unchecked": case.unchecked,
            }
            for case in report.cases
        ],
        "skipped": [case._asdict() for case in report.skipped],
        "notes": report.notes,
        "coverage": coverage_json(report),
    }
    if report.tests is not None:
        document["tests"] = [
            {
                "id": test.id,
                "chart": test.chart,
                "suite": test.suite,
                "name": test.variant,
                "status": report.status_of(test),
            }
            for test in report.tests
        ]
    return json.dumps(document, indent=2) + "\n"
