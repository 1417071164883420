"""Writes GitLab's code-quality report, which a merge request compares with that of its target branch."""

import json
from collections import Counter

from harness.model import Severity
from harness.model.results import Report
from harness.report.annotations import annotation_lines, locate_finding
from harness.system.store import digest


def write(report: Report) -> str:
    seen: Counter[str] = Counter()
    issues = []
    for finding in report.findings:
        file, line = locate_finding(finding) or ("harness.yaml", None)
        # Without the line, so that an edit above a finding doesn't make it new. GitLab drops repeats.
        identity = digest(finding.rule, file, finding.object, finding.path, finding.message)
        seen[identity] += 1
        issues.append(
            {
                "description": "\n".join(annotation_lines(finding)),
                "check_name": finding.rule,
                "fingerprint": digest(identity, seen[identity]),
                "severity": "major" if finding.severity is Severity.ERROR else "minor",
                "location": {"path": file, "lines": {"begin": line or 1}},
            }
        )
    return json.dumps(issues, indent=2) + "\n"
