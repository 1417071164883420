"""Removes Secret values from a case's result, before it is cached or shown."""

from collections.abc import Iterable
from dataclasses import replace

from harness.model import Finding, Key, Release
from harness.model.results import CaseResult
from harness.snapshot.redaction import redactor


def redact_result(result: CaseResult, release: Release, reproduce: str | None = None) -> CaseResult:
    """Return the result without Secret values or manifests, and with the case named on each finding."""
    if not result.findings and not result.idle_annotations:
        return result
    redact = redactor(release)
    reproduce = reproduce and redact(reproduce)

    def clean(findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(
            replace(
                finding,
                message=redact(finding.message),
                hint=finding.hint and redact(finding.hint),
                source_line=None
                if _in_secret_data(finding)
                else finding.source_line and redact(finding.source_line),
                details=finding.details and redact(finding.details),
                path=finding.path
                and tuple(Key(redact(s)) if isinstance(s, Key) else s for s in finding.path),
                reproduce=reproduce,
                manifest=None,
                chart=result.chart,
                cases=(result.id,),
            )
            for finding in findings
        )

    return replace(result, findings=clean(result.findings), idle_annotations=clean(result.idle_annotations))


def _in_secret_data(finding: Finding) -> bool:
    """Tell whether the finding's line may hold a Secret value that is too short to search for."""
    is_secret = finding.object is not None and finding.object.kind == "Secret"
    return is_secret and (finding.path or ())[:1] in (("data",), ("stringData",))
