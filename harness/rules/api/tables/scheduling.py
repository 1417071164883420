"""Checks where pods may run: affinity, tolerations, spread, priority and runtime classes."""

from collections.abc import Iterator

from harness.lifecycle.builtin import SYSTEM_PRIORITIES
from harness.rules.api import ids
from harness.rules.api.addresses import cidr
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import never_when, only_when, repeats, unique
from harness.rules.api.table import Condition, at, before, each, has, is_, of, when
from harness.rules.api.tables.pods import preemption_policy
from harness.rules.api.tables.resources import overhead
from harness.rules.api.values import (
    between,
    dns_label,
    label_key,
    label_value,
    labels,
    one_of,
    positive,
    required,
)

_HIGHEST_USER_PRIORITY = 1_000_000_000
_TAKES_A_VALUE = Condition(lambda node: node.get("operator", "Equal") == "Equal", "operator is Equal")

taint_effect = one_of("NoSchedule", "PreferNoSchedule", "NoExecute")


def _any_key(toleration: Node) -> Iterator[FieldFault]:
    if not toleration["key"] and toleration.get("operator") != "Exists":
        message = "a toleration without a key matches every taint, so its operator must be Exists"
        yield toleration["operator"].fault(ids.REQUIRED, message, "set a key, or `operator: Exists`")


def _expiry(toleration: Node) -> Iterator[FieldFault]:
    if toleration["tolerationSeconds"] and toleration.get("effect") != "NoExecute":
        yield toleration["effect"].fault(
            ids.CONFLICT, "effect must be NoExecute when tolerationSeconds is set"
        )


def _keys_not_in_selector(term: Node) -> Iterator[FieldFault]:
    selector = term["labelSelector"]
    taken = {
        *selector.get("matchLabels", ()),
        *(key.value for key in term.each("labelSelector.matchExpressions.*.key")),
    }
    for key in term["matchLabelKeys"]:
        if key.value in taken:
            yield key.fault(ids.DUPLICATE, f"{key} is also a key of labelSelector")


def _keys_once_in_selector(term: Node) -> Iterator[FieldFault]:
    uses = [*term.get("labelSelector.matchLabels", ())]
    uses += (key.value for key in term.each("labelSelector.matchExpressions.*.key"))
    for key in term["matchLabelKeys"]:
        if uses.count(key.value) > 1:
            yield key.fault(ids.DUPLICATE, f"{key} is also a key of labelSelector")


def _opposed_keys(term: Node) -> Iterator[FieldFault]:
    for key in term["matchLabelKeys"]:
        if key.value in term.get("mismatchLabelKeys", ()):
            yield key.fault(ids.CONFLICT, f"{key} is also in mismatchLabelKeys")


def _priority(priority_class: Node) -> Iterator[FieldFault]:
    name, value = priority_class["metadata.name"], priority_class["value"]
    if not (name.value or "").startswith("system-"):
        if value.value > _HIGHEST_USER_PRIORITY:
            yield value.fault(ids.OUT_OF_RANGE, f"{value} must be at most {_HIGHEST_USER_PRIORITY}")
    elif SYSTEM_PRIORITIES.get(name.value) != value.value or priority_class.get("globalDefault"):
        yield name.fault(
            ids.INVALID_NAME, f"{name} starts with 'system-', which is reserved", "change the name"
        )


def _distinct_tolerations(tolerations: Node) -> Iterator[FieldFault]:
    fields = "key", "operator", "value", "effect"
    for again, earlier in repeats(tolerations, lambda toleration: tuple(map(toleration.get, fields))):
        yield again.fault(ids.DUPLICATE, f"{again.name} repeats {earlier.name}")


TABLE = (
    of(
        "core.Toleration",
        _any_key,
        _expiry,
        never_when(is_("operator", "Exists"), "value"),
        when(_TAKES_A_VALUE, at("value", label_value)),
        key=label_key,
        operator=one_of("Equal", "Exists"),
        effect=taint_effect,
    ),
    of("core.PreferredSchedulingTerm core.WeightedPodAffinityTerm", weight=(required, between(1, 100))),
    of(
        "core.PodAffinityTerm core.TopologySpreadConstraint",
        only_when(has("labelSelector"), "matchLabelKeys", "mismatchLabelKeys"),
        matchLabelKeys=each(label_key),
        mismatchLabelKeys=each(label_key),
    ),
    of(
        "core.PodAffinityTerm",
        _opposed_keys,
        _keys_once_in_selector,
        namespaces=each(dns_label),
        topologyKey=(required, label_key),
    ),
    of(
        "core.TopologySpreadConstraint",
        before(34, _keys_not_in_selector),
        _keys_once_in_selector,
        only_when(is_("whenUnsatisfiable", "DoNotSchedule"), "minDomains"),
        maxSkew=(required, positive),
        minDomains=positive,
        topologyKey=required,
        whenUnsatisfiable=(required, one_of("DoNotSchedule", "ScheduleAnyway")),
        nodeAffinityPolicy=one_of("Honor", "Ignore"),
        nodeTaintsPolicy=one_of("Honor", "Ignore"),
    ),
    of("core.PodSpec", topologySpreadConstraints=unique("*.topologyKey", per=("whenUnsatisfiable",))),
    of("scheduling.PriorityClass", _priority, preemptionPolicy=preemption_policy),
    of("node.RuntimeClass", handler=(required, dns_label)),
    of("node.Overhead", podFixed=overhead),
    of("node.Scheduling", nodeSelector=labels, tolerations=_distinct_tolerations),
    of("core.NodeSpec", taints=unique("*.key", per=("effect",)), podCIDR=cidr, podCIDRs=each(cidr)),
    of("core.Taint", key=(required, label_key), value=label_value, effect=(required, taint_effect)),
)
