"""Applies the rules that judge one object at a time to a test's output."""

import re
from collections.abc import Iterable
from dataclasses import replace

from harness.engine.annotations import apply_annotations
from harness.engine.rules import run_rules, with_counts
from harness.engine.session import Session
from harness.kube.catalog import resource_for
from harness.model import Finding, KubeVersion, Manifest, Release
from harness.model.cluster import NEWEST_MINOR, OLDEST_MINOR
from harness.model.results import CaseResult
from harness.rules.registry import builtin_checks
from harness.snapshot.redaction import redact_finding
from harness.unittest.explanation import Explainer

FAMILIES = ("yaml/", "schema/", "api/")
_PLACEHOLDER = re.compile(r"RELEASE-NAME|(?<![A-Z_(])NAMESPACE(?![A-Z_])")


def validate(
    session: Session, explainer: Explainer, result: CaseResult, *, names_version: bool
) -> CaseResult:
    """Return the result with its findings replaced by what the rules find in the test's output.

    Unless the test names a Kubernetes version, an object is judged by the newest one, if that serves it.
    """
    release = explainer.release
    originals = {_with_valid_names(manifest): manifest for manifest in release.manifests}
    rendered_for = min(max(release.cluster.minor, OLDEST_MINOR), NEWEST_MINOR)

    def minor_of(manifest: Manifest) -> int:
        is_current = not names_version and resource_for(NEWEST_MINOR, manifest.api_version, manifest.kind)
        return NEWEST_MINOR if is_current else rendered_for

    def on(minor: int, manifests: Iterable[Manifest]) -> Release:
        cluster = replace(release.cluster, version=KubeVersion(minor))
        return replace(
            release,
            manifests=tuple(manifests),
            unreadable=release.unreadable if minor == rendered_for else (),
            cluster=cluster,
            namespace=release.namespace.lower(),
            repository_crds=session.repository_crds,
        )

    checks = [
        check for check in builtin_checks() if any(rule.id.startswith(FAMILIES) for rule in check.rules)
    ]
    findings = tuple(
        finding
        for minor in sorted({rendered_for, NEWEST_MINOR})
        for finding in run_rules(on(minor, (each for each in originals if minor_of(each) == minor)), checks)
    )
    whole = on(rendered_for if names_version else NEWEST_MINOR, originals)
    result = with_counts(replace(result, findings=findings), whole, has_server=False)
    result = apply_annotations(result, originals)

    def located(finding: Finding) -> Finding:
        traced = finding.manifest and explainer.trace(originals[finding.manifest], finding.path or ())
        return redact_finding(
            replace(finding, file=traced.file, line=traced.line) if traced else finding, whole
        )

    kept = (each for each in result.findings if each.rule.startswith(FAMILIES) or each.is_crash)
    return replace(result, findings=tuple(map(located, kept)), idle_annotations=())


def _with_valid_names(manifest: Manifest) -> Manifest:
    """Return the object with helm-unittest's default names in lower case, as a real release has them."""

    def lowered(value: object) -> object:
        if isinstance(value, dict):
            return {lowered(key): lowered(item) for key, item in value.items()}
        if isinstance(value, str):
            # An environment variable such as POD_NAMESPACE stays as it is.
            return _PLACEHOLDER.sub(lambda match: match[0].lower(), value)
        return list(map(lowered, value)) if isinstance(value, list) else value

    body = lowered(manifest.body)
    assert isinstance(body, dict)
    return replace(manifest, body=body)
