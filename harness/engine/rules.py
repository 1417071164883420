"""Applies the checks to a release, wherever it came from."""

from collections.abc import Iterable
from dataclasses import replace

from harness.engine.annotations import apply_annotations
from harness.engine.session import Session
from harness.kube.catalog import resource_for
from harness.model import Finding, Key, Release
from harness.model.results import CaseResult
from harness.rules.registry import run_checks
from harness.rules.schema.coverage import unchecked_objects
from harness.snapshot.redaction import redactor, without_credentials


def inspect(session: Session, release: Release, blank: CaseResult) -> CaseResult:
    """`blank` with the findings, which are not yet located, and the counts."""
    findings = run_checks(release, session.checks)
    unchecked = unchecked_objects(release)
    if session.servers:
        from harness.engine.server_check import beyond_the_server, with_server_findings

        findings = with_server_findings(session.servers, release, findings)
        unchecked = beyond_the_server(unchecked, release)
    result = replace(
        blank,
        findings=tuple(_placed(finding, release) for finding in findings),
        objects=len(release.manifests),
        unchecked=tuple(f"{found.api_version} {found.kind}" for found in unchecked),
    )
    return apply_annotations(result, release)


def _placed(finding: Finding, release: Release) -> Finding:
    """Names the namespace that the object lands in."""
    ref = finding.object
    if ref is None or ref.namespace:
        return finding
    resource = resource_for(release.cluster.minor, ref.api_version, ref.kind)
    in_namespace = resource and resource.namespaced
    return replace(finding, object=ref._replace(namespace=release.namespace)) if in_namespace else finding


def published(result: CaseResult, release: Release | None, reproduce: str | None = None) -> CaseResult:
    """Fit to be stored and shown: no manifest is attached, and no Secret value is left in the text."""

    if not result.findings and not result.idle_annotations:
        return result
    redact = redactor(release) if release else str
    reproduce = reproduce and (redact if release else without_credentials)(reproduce)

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
    """A value that is too short to look for may still stand on the line that wrote it."""
    is_secret = finding.object is not None and finding.object.kind == "Secret"
    return is_secret and (finding.path or ())[:1] in (("data",), ("stringData",))
