"""Finds anti-affinity and spread constraints whose selector misses the pods to keep apart."""

from collections.abc import Iterator

from harness.kube.selectors import label_selector
from harness.model import Finding, Release, Severity
from harness.model.paths import dig, select
from harness.rules.index.user_names import user_names
from harness.rules.index.workloads import Workloads
from harness.rules.rule import Rule, check

SPREAD_SELECTOR = Rule(
    "ref/spread-selector",
    Severity.WARNING,
    "The selector of a spread constraint or an anti-affinity term matches no pod of the release, "
    "so the replicas may all land together.",
    "build the selector from the helper that labels the pods",
    "topologySpreadConstraints:\n  - labelSelector: {matchLabels: {app: web}}   # no pod has an `app` label",
)

_ANTI_AFFINITY = ("affinity", "podAntiAffinity")
_TERMS = (
    ("topologySpreadConstraints", "*"),
    (*_ANTI_AFFINITY, "requiredDuringSchedulingIgnoredDuringExecution", "*"),
    (*_ANTI_AFFINITY, "preferredDuringSchedulingIgnoredDuringExecution", "*", "podAffinityTerm"),
)


@check(SPREAD_SELECTOR)
def spread_selectors(release: Release) -> Iterator[Finding]:
    workloads = release.derived(Workloads)
    for pod in workloads.long_running:
        for path, term in (found for at in _TERMS for found in select(pod.spec, *at, at=(*pod.path, "spec"))):
            selector = label_selector(dig(term, "labelSelector"))
            if dig(term, "namespaces") or dig(term, "namespaceSelector") is not None:
                continue
            if workloads.selected(selector, release.namespace_of(pod.owner)):
                continue
            unmet = selector.unmet(pod.labels)
            values = [value for requirement in unmet for value in requirement.values]
            if not all(value in release.derived(user_names) for value in values):
                message = (
                    f"labelSelector {selector} matches no pod of the release; these pods lack {unmet[0]}"
                )
                yield SPREAD_SELECTOR.finding(pod.owner, (*path, "labelSelector"), message)
