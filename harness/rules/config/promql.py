"""Checks the PromQL expressions of alerting and recording rules."""

import re
from collections.abc import Iterator
from typing import Any

from harness.kube.embedded import embedded_files
from harness.languages.promql import promql_fault
from harness.model import FieldPath, Finding, Manifest, Release, Severity
from harness.model.paths import dig, dig_text, select
from harness.rules.rule import Rule, check

PROMQL = Rule(
    "config/promql",
    Severity.WARNING,
    "The expression of a rule, in a PrometheusRule or a rule file, is not valid PromQL, so Prometheus loads "
    "none of the rules beside it.",
    "check the rendered expression, and that each value that the template puts there is set",
    "expr: increase(sum(orders_failed_total)[5m]) > 0",
)

_RULE_KINDS = {
    "monitoring.coreos.com": ("PrometheusRule",),
    "monitoring.googleapis.com": ("Rules", "ClusterRules", "GlobalRules"),
}
# These read rules of the same shape in a language of their own.
_OTHER_READERS = re.compile(r"loki|logql|victoria|vmalert", re.IGNORECASE)
_GROUPS = re.compile(r"""^["']?groups["']?:""", re.MULTILINE)


@check(PROMQL)
def promql(release: Release) -> Iterator[Finding]:
    for manifest in release.manifests:
        if manifest.kind in _RULE_KINDS.get(manifest.group, ()):
            for path, name, cause in _faults(dig(manifest.body, "spec"), strict=_is_for_prometheus(manifest)):
                yield PROMQL.finding(manifest, ("spec", *path), f"{name} is not valid PromQL: {cause}")
    for file in release.derived(embedded_files):
        if "expr" in file.text and _GROUPS.search(file.text) and _is_for_prometheus(file.owner):
            for _, name, cause in (each for part in file.content.documents for each in _faults(part, True)):
                what = "a rule is not valid PromQL" if file.secret else f"{name} is not valid PromQL: {cause}"
                yield PROMQL.finding(file.owner, file.path, f"in {file.key}, {what}")


def _is_for_prometheus(manifest: Manifest) -> bool:
    return not _OTHER_READERS.search(f"{manifest.name} {manifest.labels}")


def _faults(holder: Any, strict: bool) -> Iterator[tuple[FieldPath, str, str]]:
    """Yield the path of each invalid expression, words for its rule, and the cause."""
    for path, rule in select(holder, "groups", "*", "rules", "*"):
        expression, name = dig(rule, "expr"), dig_text(rule, "alert") or dig_text(rule, "record")
        if (
            name
            and isinstance(expression, str)
            and (cause := promql_fault(expression, any_function=not strict))
        ):
            yield (*path, "expr"), f"the expression of {name}", cause
