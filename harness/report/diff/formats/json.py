"""Writes the diff as JSON. Programs read it, so fields are only ever added."""

import json
from collections import Counter

from harness.model import Json, Severity
from harness.report.diff.model import ChartState, DiffReport, Occurrence
from harness.report.findings import finding_json


def write(report: DiffReport) -> str:
    states = [case.state for chart in report.charts for case in chart.cases]
    severities = Counter(finding.severity for finding in report.findings)
    document = {
        "version": 1,
        "base": {"ref": report.base, "commit": report.commit},
        "summary": {
            "cases": len(states),
            "changed": len(states) - states.count("unchanged"),
            "errors": severities[Severity.ERROR],
            "warnings": severities[Severity.WARNING],
        },
        "findings": [finding_json(finding) for finding in report.findings],
        "highlights": [
            {"topic": topic.key, "rule": finding and finding.rule, "text": text, "places": _places(places)}
            for topic, text, places, finding in report.highlights
        ],
        "changes": [
            {
                "status": group.status,
                "places": _places(group.places),
                "comparedWith": group.compared_with,
                "fields": [change._asdict() for change in group.changes],
            }
            for group in report.groups
        ],
        "charts": [_chart(chart) for chart in report.charts],
        "notes": report.notes,
    }
    return json.dumps(document, indent=2) + "\n"


def _places(places: tuple[Occurrence, ...]) -> list[Json]:
    return [{"chart": place.chart, "objects": place.objects, "cases": place.cases} for place in places]


def _chart(chart: ChartState) -> Json:
    return {
        "chart": chart.chart,
        "renamedFrom": chart.renamed_from,
        "versionBefore": chart.version_before,
        "versionAfter": chart.version_after,
        "unseenEdits": chart.unseen,
        "cases": [
            {"id": case.id, "status": case.state, "renamedFrom": case.renamed_from} for case in chart.cases
        ],
    }
