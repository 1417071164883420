"""SARIF 2.1.0, for code scanning."""

import json
from pathlib import Path
from urllib.parse import quote

from harness import __version__
from harness.model import Finding, Json
from harness.report.places import repository_path
from harness.report.results import Report
from harness.report.wording import subject


def write(report: Report) -> str:
    from harness.rules.registry import all_rules

    known = all_rules()
    ids = sorted({finding.rule for finding in report.findings})
    rules = [
        {"id": id_, "shortDescription": {"text": rule.summary}, "help": {"text": rule.remedy}}
        if (rule := known.get(id_))
        else {"id": id_}
        for id_ in ids
    ]
    run = {
        "tool": {"driver": {"name": "helm-harness", "version": __version__, "rules": rules}},
        "results": [_result(finding, ids.index(finding.rule)) for finding in report.findings],
    }
    document = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(document, indent=2) + "\n"


def _result(finding: Finding, rule_index: int) -> Json:
    text = "\n".join(filter(None, [finding.message, subject(finding), finding.hint]))
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        # In SARIF's plain text, [a](b) is a link and {0} a placeholder.
        "message": {"text": text.replace("](", "\\](").replace("{", "{{").replace("}", "}}")},
        "properties": {"cases": finding.cases},
    }
    if file := repository_path(finding):
        uri = Path(file).as_uri() if Path(file).is_absolute() else quote(file, errors="surrogateescape")
        place: Json = {"artifactLocation": {"uri": uri}}
        if finding.file and finding.line:
            place["region"] = {"startLine": finding.line}
        result["locations"] = [{"physicalLocation": place}]
    return result
