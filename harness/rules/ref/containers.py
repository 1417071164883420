"""Checks the fields that name a container."""

from collections.abc import Iterator
from typing import Any

from harness.kube.pods import Pod
from harness.model import FieldPath, Finding, Manifest, Release, Severity
from harness.model.paths import dig_text, select
from harness.rules.index.references import resolved
from harness.rules.index.workloads import Workloads
from harness.rules.names import listing
from harness.rules.ref.container_ports import gets_sidecar
from harness.rules.rule import Rule, check

CONTAINER = Rule(
    "ref/container",
    Severity.WARNING,
    "An autoscaler's policy or metric, or a `resourceFieldRef`, names a container that the pod doesn't have.",
    "use the name of one of the pod's containers",
    "containerPolicies:\n  - containerName: app   # the container is named web",
)

_IN_AUTOSCALER = (
    ("spec", "resourcePolicy", "containerPolicies", "*", "containerName"),
    ("spec", "metrics", "*", "containerResource", "container"),
)
_IN_CONTAINER = ("env", "*", "valueFrom", "resourceFieldRef", "containerName")
_ALWAYS_FINE = ("", "*", "istio-proxy", "linkerd-proxy")


@check(CONTAINER)
def container_names(release: Release) -> Iterator[Finding]:
    workloads = release.derived(Workloads)
    for reference, target in release.derived(resolved):
        if pod := workloads.by_owner.get(target):
            for pattern in _IN_AUTOSCALER:
                yield from _unknown(reference.source, select(reference.source.body, *pattern), pod)
    for pod in workloads.pods:
        for container in pod.containers:
            yield from _unknown(pod.owner, select(container.body, *_IN_CONTAINER, at=container.path), pod)


def _unknown(source: Manifest, fields: Iterator[tuple[FieldPath, Any]], pod: Pod) -> Iterator[Finding]:
    for path, name in fields:
        names = [dig_text(container.body, "name") for container in pod.containers]
        if name not in (*names, *_ALWAYS_FINE) and not gets_sidecar(pod):
            message = f"{pod.owner.ref} has no container {name!r}; it has {listing(names)}"
            yield CONTAINER.finding(source, path, message)
