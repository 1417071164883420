"""Reads how many pods a workload has, and which autoscaler decides that."""

import re
from typing import Any, NamedTuple

from harness.model import Manifest, Release
from harness.model.paths import dig
from harness.rules.index.inventory import kind_of
from harness.rules.index.references import resolved

# The fields of each autoscaler that hold its least and its greatest number of pods.
_BOUNDS = {
    "HorizontalPodAutoscaler": ("minReplicas", "maxReplicas"),
    "ScaledObject": ("minReplicaCount", "maxReplicaCount"),
}
_KEDA_MOST = 100
_PERCENTAGE = re.compile(r"(\d{1,9})%", re.ASCII)


class Replicas(NamedTuple):
    least: int
    most: int


def autoscalers(release: Release) -> dict[Manifest, Manifest]:
    """Return the autoscaler of each workload that has one. Call it through `release.derived`."""
    pairs = release.derived(resolved)
    return {target: reference.source for reference, target in pairs if kind_of(reference.source) in _BOUNDS}


def replicas_of(release: Release, workload: Manifest) -> Replicas:
    """Return the bounds of a workload's number of pods. An autoscaled one counts while it has a pod."""
    if autoscaler := release.derived(autoscalers).get(workload):
        least, most = (dig(autoscaler.body, "spec", field) for field in _BOUNDS[autoscaler.kind])
        return Replicas(max(_number(least, 1), 1), _number(most, _KEDA_MOST))
    count = _number(dig(workload.body, "spec", "replicas"), 1)
    return Replicas(count, count)


def pod_count(amount: Any, total: int, *, round_up: bool) -> int | None:
    """Return how many pods a number or a percentage of `total` stands for, or None if it is neither."""
    if isinstance(amount, str) and (match := _PERCENTAGE.fullmatch(amount)):
        return (int(match[1]) * total + (99 if round_up else 0)) // 100
    return amount if type(amount) is int else None


def _number(value: Any, default: int) -> int:
    return value if type(value) is int else default
