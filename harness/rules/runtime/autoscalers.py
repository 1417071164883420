"""Finds workloads that keep their autoscaler from doing its work."""

from collections.abc import Iterator

from harness.kube.pods import Pod
from harness.model import FieldPath, Finding, Manifest, Release, Severity, Trait
from harness.model.paths import dig, dig_list, dig_text, select
from harness.rules.causes import once_per_cause
from harness.rules.index.scaling import autoscalers, replicas_of
from harness.rules.index.workloads import Workloads
from harness.rules.names import listing
from harness.rules.rule import Rule, check

AUTOSCALED_REPLICAS = Rule(
    "runtime/autoscaled-replicas",
    Severity.WARNING,
    "A workload sets `replicas` although an autoscaler owns that field, so an upgrade or a sync undoes the "
    "scaling.",
    "leave `replicas` out when the autoscaler is rendered",
    "kind: Deployment\nspec: {replicas: 1}   # a HorizontalPodAutoscaler targets it",
)
MISSING_REQUEST = Rule(
    "runtime/missing-request",
    Severity.WARNING,
    "An autoscaler aims at a utilisation, but a container has no request for that resource, so the metric is "
    "unknown.",
    "give every container of the pod a request, sidecars too, or use a ContainerResource metric",
    "resource: {name: cpu, target: {type: Utilization}}\n# ...and a container has `resources: {}`",
    traits=(Trait.ABOUT_INPUT,),
)


@check(AUTOSCALED_REPLICAS)
def autoscaled_replicas(release: Release) -> Iterator[Finding]:
    for workload, autoscaler in release.derived(autoscalers).items():
        written = dig(workload.body, "spec", "replicas")
        if written is None or workload not in release.derived(Workloads).by_owner:
            continue
        if replicas_of(release, workload) != (written, written):
            message = f"replicas is {written} although {autoscaler.ref} sets it, so each upgrade resets it"
            yield AUTOSCALED_REPLICAS.finding(workload, ("spec", "replicas"), message)


@check(MISSING_REQUEST)
def missing_requests(release: Release) -> Iterator[Finding]:
    return once_per_cause(_missing_requests(release))


def _missing_requests(release: Release) -> Iterator[tuple[str, Finding]]:
    for workload, autoscaler in release.derived(autoscalers).items():
        pod = release.derived(Workloads).by_owner.get(workload)
        if not pod:
            continue
        for path, resource, container in _utilisations(autoscaler):
            lacking = _without_request(pod, resource, container)
            if lacking and not _has_default(release, release.namespace_of(workload), resource):
                message = (
                    f"it scales on {resource} utilisation, but {workload.ref} requests no {resource} for "
                    f"container {listing(map(repr, lacking))}"
                )
                yield resource, MISSING_REQUEST.finding(autoscaler, path, message)
                break


def _utilisations(autoscaler: Manifest) -> Iterator[tuple[FieldPath, str, str]]:
    """Yield each utilisation target's path and resource, and its container if it is about only one."""
    body = autoscaler.body
    # The API's default is a target for CPU. Version 1 holds other metrics in an annotation.
    metrics = dig(body, "spec", "metrics") or autoscaler.annotations.get(
        "autoscaling.alpha.kubernetes.io/metrics"
    )
    if autoscaler.kind == "HorizontalPodAutoscaler" and not metrics:
        yield ("spec",), "cpu", ""
    for field in ("resource", "containerResource"):
        for path, metric in select(body, "spec", "metrics", "*", field):
            if dig(metric, "target", "averageUtilization") or dig(metric, "targetAverageUtilization"):
                yield path, dig_text(metric, "name"), dig_text(metric, "container")
    for path, trigger in select(body, "spec", "triggers", "*"):
        measure = dig(trigger, "metricType") or dig(trigger, "metadata", "type")
        if dig(trigger, "type") in ("cpu", "memory") and measure == "Utilization":
            yield path, trigger["type"], dig_text(trigger, "metadata", "containerName")


def _without_request(pod: Pod, resource: str, only: str) -> list[str]:
    def requests(holder: object) -> bool:
        # A limit is the default of its request.
        return any(dig(holder, "resources", field, resource) is not None for field in ("requests", "limits"))

    if not only and requests(pod.spec):
        return []
    names = (dig_text(each.body, "name") for each in pod.running_containers if not requests(each.body))
    return [name for name in names if only in ("", name)]


def _has_default(release: Release, namespace: str, resource: str) -> bool:
    """Tell whether a LimitRange gives the namespace's containers a request for the resource."""
    return any(
        dig(limit, field, resource) is not None
        for manifest in (*release.manifests, *release.cluster.objects)
        if manifest.kind == "LimitRange" and release.namespace_of(manifest) == namespace
        for limit in dig_list(manifest.body, "spec", "limits")
        if dig(limit, "type") == "Container"
        for field in ("defaultRequest", "default", "max", "min")
    )
