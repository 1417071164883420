"""A finding as programs read it."""

from harness.model import Finding, Json, format_path


def finding_json(finding: Finding) -> Json:
    ref, origin = finding.object, finding.value_origin
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "hint": finding.hint,
        "chart": finding.chart,
        "cases": finding.cases,
        "object": ref
        and {"apiVersion": ref.api_version, "kind": ref.kind, "namespace": ref.namespace, "name": ref.name},
        "path": format_path(finding.path) if finding.path else None,
        "file": finding.file,
        "line": finding.line,
        "values": finding.values,
        "sourceLine": finding.source_line,
        "valueOrigin": origin and origin._asdict(),
        "details": finding.details,
        "reproduce": finding.reproduce,
    }
