"""Applies the rules that judge one object at a time to a test's output."""

import re
from collections.abc import Iterator
from dataclasses import replace

from harness.engine.annotations import apply_annotations
from harness.engine.rules import run_rules, with_counts
from harness.engine.session import Session
from harness.model import Finding, KubeVersion, Manifest
from harness.model.cluster import NEWEST_MINOR, OLDEST_MINOR
from harness.model.results import CaseResult
from harness.rules.registry import builtin_checks
from harness.snapshot.redaction import redact_finding
from harness.unittest.explanation import Explainer

FAMILIES = ("yaml/", "schema/", "api/")
_PLACEHOLDER = re.compile(r"RELEASE-NAME|(?<![A-Z_(])NAMESPACE(?![A-Z_])")


def validate(session: Session, explainer: Explainer, result: CaseResult) -> CaseResult:
    """Return the result with its findings replaced by what the rules find, on the test's version."""
    release = explainer.release
    originals = {_with_valid_names(manifest): manifest for manifest in release.manifests}
    version = KubeVersion(min(max(release.cluster.minor, OLDEST_MINOR), NEWEST_MINOR))
    checked = replace(
        release,
        manifests=tuple(originals),
        cluster=replace(release.cluster, version=version),
        namespace=release.namespace.lower(),
        repository_crds=session.repository_crds,
    )
    checks = [
        check for check in builtin_checks() if any(rule.id.startswith(FAMILIES) for rule in check.rules)
    ]
    result = with_counts(
        replace(result, findings=tuple(run_rules(checked, checks))), checked, has_server=False
    )
    found = apply_annotations(result, checked.manifests)

    def located() -> Iterator[Finding]:
        for finding in found.findings:
            if not finding.rule.startswith(FAMILIES) and not finding.is_crash:
                continue
            if finding.manifest and (
                traced := explainer.trace(originals[finding.manifest], finding.path or ())
            ):
                finding = replace(finding, file=traced.file, line=traced.line)
            yield redact_finding(finding, checked)

    return replace(found, findings=tuple(located()), idle_annotations=())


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
