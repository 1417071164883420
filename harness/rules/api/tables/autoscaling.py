"""Checks HorizontalPodAutoscalers and PodDisruptionBudgets."""

from collections.abc import Iterator

from harness.rules.api import ids
from harness.rules.api.amounts import container_resource_name
from harness.rules.api.node import FieldFault, Node, NodeCheck
from harness.rules.api.relations import at_least_one, at_most_one, exactly_one, needs, requires
from harness.rules.api.table import TypeChecks, at, is_, of, since
from harness.rules.api.values import (
    amount_not_negative,
    at_most_100_percent,
    between,
    count_or_percent,
    dns_label,
    must,
    one_of,
    path_segment,
    positive,
    positive_amount,
    required,
)

_SOURCES = {
    "Resource": "resource",
    "ContainerResource": "containerResource",
    "Pods": "pods",
    "Object": "object",
    "External": "external",
}
_SCALE_TO_ZERO_SINCE = 37


def _replicas(spec: Node) -> Iterator[FieldFault]:
    low, high = spec["minReplicas"], spec["maxReplicas"]
    outside_pods = any(metric.get("type") in ("Object", "External") for metric in spec["metrics"])
    yield from between(0 if outside_pods and spec.minor >= _SCALE_TO_ZERO_SINCE else 1)(low)
    if high and high.value < low.value:
        yield high.fault(ids.OUT_OF_RANGE, f"{high} is less than {low}")


def _scaled_version(target: Node) -> Iterator[FieldFault]:
    version = target["apiVersion"]
    if (version.value or "").find("/") < 1 and target.get("kind") != "ReplicationController":
        yield version.fault(ids.REQUIRED, "scaleTargetRef needs an apiVersion with a group, such as apps/v1")


def _source(name: str, *checks: NodeCheck) -> TypeChecks:
    return of(" ".join(f"autoscaling.{version}.{name}" for version in ("v2", "v2beta2")), *checks)


_LOAD = at("target", exactly_one("averageUtilization", "averageValue"))

TABLE = (
    of(
        "autoscaling.HorizontalPodAutoscalerSpec",
        _replicas,
        maxReplicas=(required, positive),
        scaleTargetRef=since(34, _scaled_version),
        targetCPUUtilizationPercentage=positive,
    ),
    of(
        "autoscaling.CrossVersionObjectReference",
        apiVersion=since(34, must(ids.INVALID_VALUE, lambda text: text.count("/") < 2, "is no apiVersion")),
        kind=(required, path_segment),
        name=(required, path_segment),
    ),
    of(
        "autoscaling.MetricSpec",
        at_most_one(*_SOURCES.values()),
        *(needs(field, is_("type", name)) for name, field in _SOURCES.items()),
        type=(required, one_of(*_SOURCES)),
    ),
    of("autoscaling.ResourceMetricSource", name=required),
    of(
        "autoscaling.ContainerResourceMetricSource",
        name=(required, container_resource_name),
        container=(required, dns_label),
    ),
    _source("ResourceMetricSource", _LOAD),
    _source("ContainerResourceMetricSource", _LOAD),
    _source("PodsMetricSource", at("target", requires("averageValue"))),
    _source("ObjectMetricSource", at("target", at_least_one("value", "averageValue"))),
    _source("ExternalMetricSource", at("target", exactly_one("value", "averageValue"))),
    of("autoscaling.MetricIdentifier", name=(required, path_segment)),
    of(
        "autoscaling.MetricTarget",
        type=(required, one_of("Utilization", "Value", "AverageValue")),
        value=positive_amount,
        averageValue=positive_amount,
        averageUtilization=positive,
    ),
    of(
        "autoscaling.v2beta1.ResourceMetricSource autoscaling.v2beta1.ContainerResourceMetricSource",
        exactly_one("targetAverageUtilization", "targetAverageValue"),
        targetAverageUtilization=positive,
        targetAverageValue=positive_amount,
    ),
    of(
        "autoscaling.v2beta1.PodsMetricSource",
        metricName=(required, path_segment),
        targetAverageValue=(required, positive_amount),
    ),
    of(
        "autoscaling.v2beta1.ObjectMetricSource",
        metricName=(required, path_segment),
        targetValue=(required, positive_amount),
        averageValue=positive_amount,
    ),
    of(
        "autoscaling.v2beta1.ExternalMetricSource",
        exactly_one("targetValue", "targetAverageValue"),
        metricName=(required, path_segment),
        targetValue=positive_amount,
        targetAverageValue=positive_amount,
    ),
    of(
        "autoscaling.HPAScalingRules",
        at("policies", required),
        stabilizationWindowSeconds=between(0, 3600),
        selectPolicy=one_of("Max", "Min", "Disabled"),
        tolerance=amount_not_negative,
    ),
    of(
        "autoscaling.HPAScalingPolicy",
        type=(required, one_of("Pods", "Percent")),
        value=(required, positive),
        periodSeconds=(required, between(1, 1800)),
    ),
    of(
        "policy.PodDisruptionBudgetSpec",
        at_most_one("minAvailable", "maxUnavailable"),
        minAvailable=(count_or_percent, at_most_100_percent),
        maxUnavailable=(count_or_percent, at_most_100_percent),
        unhealthyPodEvictionPolicy=one_of("IfHealthyBudget", "AlwaysAllow"),
    ),
)
