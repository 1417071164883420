"""Writes the report as SARIF 2.1.0, for code scanning."""

import json
from pathlib import Path
from urllib.parse import quote

from harness import __version__
from harness.model import Finding, Json
from harness.model.results import Report
from harness.report.annotations import RepositoryLocation, annotation_lines, locate_file, locate_finding

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def write(report: Report) -> str:
    from harness.rules.registry import all_rules

    known = all_rules()
    hints = {finding.rule: finding.hint for finding in report.findings}
    ids = sorted(hints)
    rules = [
        _rule(id_, rule.summary, rule.remedy)
        if (rule := known.get(id_))
        else _rule(id_, id_, hints[id_] or id_)
        for id_ in ids
    ]
    run = {
        "tool": {"driver": {"name": "helm-harness", "version": __version__, "rules": rules}},
        "results": [_result(finding, ids.index(finding.rule)) for finding in report.findings],
    }
    document = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return json.dumps(document, indent=2) + "\n"


def _rule(rule_id: str, summary: str, remedy: str) -> Json:
    return {
        "id": rule_id,
        "shortDescription": _text(summary),
        "fullDescription": _text(summary),
        "help": _text(remedy),
    }


def _result(finding: Finding, rule_index: int) -> Json:
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _text("\n".join(annotation_lines(finding))),
        "properties": {"cases": finding.cases},
    }
    if place := locate_finding(finding):
        result["locations"] = [_location(place)]
    if (origin := finding.value_origin) and origin.file:
        value = _location(locate_file(origin.file, origin.line))
        result["relatedLocations"] = [value | {"message": _text(origin.key)}]
    return result


def _location(place: RepositoryLocation) -> Json:
    path = Path(place.file)
    uri = path.as_uri() if path.is_absolute() else quote(place.file, errors="surrogateescape")
    region = {"region": {"startLine": place.line}} if place.line else {}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}


def _text(text: str) -> Json:
    """Return a SARIF message, escaping what SARIF would read as a link or a placeholder."""
    return {"text": text.replace("](", "\\](").replace("{", "{{").replace("}", "}}")}
