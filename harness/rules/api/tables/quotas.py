"""Checks LimitRanges and ResourceQuotas."""

from collections.abc import Iterator

from harness.rules.api import ids
from harness.rules.api.amounts import (
    QUOTA_HUGE_PAGES,
    QUOTA_RESOURCES,
    above,
    amount,
    can_overcommit,
    container_resource_name,
    resource_amount,
    resource_name,
)
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import never_when, unique
from harness.rules.api.table import at, each, is_, keys, of, when
from harness.rules.api.tables.selectors import SET_OPERATORS, VALUES_SUIT_OPERATOR
from harness.rules.api.values import one_of, qualified_name, required

_BOUNDS = ("min", "defaultRequest", "default", "max")
_LIMIT_TYPES = ("Pod", "Container", "PersistentVolumeClaim")
_OPPOSITES = (("BestEffort", "NotBestEffort"), ("Terminating", "NotTerminating"))
_PLAIN_SCOPES = (*_OPPOSITES[0], *_OPPOSITES[1], "CrossNamespacePodAffinity")
_SCOPES_SINCE = {"CrossNamespacePodAffinity": 22, "VolumeAttributesClass": 33}
_POD_RESOURCES = (
    "pods",
    *(f"{bound}{name}" for bound in ("", "requests.", "limits.") for name in ("cpu", "memory")),
)
_TRACKED = {"BestEffort": ("pods",), "VolumeAttributesClass": ("persistentvolumeclaims", "requests.storage")}

_any_resource = resource_name((*QUOTA_RESOURCES, "storage"), *QUOTA_HUGE_PAGES)


def _limit_type(node: Node) -> Iterator[FieldFault]:
    yield from (qualified_name if "/" in node.value else one_of(*_LIMIT_TYPES))(node)


def _limited_names(item: Node) -> Iterator[FieldFault]:
    check = keys(container_resource_name if item.get("type") in ("Pod", "Container") else _any_resource)
    for bounds in item.each(*_BOUNDS, "maxLimitRequestRatio"):
        yield from check(bounds)
    if item.get("type") == "PersistentVolumeClaim" and not item.each("min.storage", "max.storage"):
        yield item.fault(ids.REQUIRED, "a limit on claims needs min or max for storage")


def _ordered(item: Node) -> Iterator[FieldFault]:
    for name in dict.fromkeys(str(entry.step) for bound in _BOUNDS for entry in item[bound]):
        _, request, default, _ = rising = [item[bound].entry(name) for bound in _BOUNDS]
        for index, lower in enumerate(rising):
            for upper in rising[index + 1 :]:
                yield from above(lower, upper)
        if request and default and not can_overcommit(name) and amount(request) != amount(default):
            yield request.fault(ids.INVALID_RESOURCE, f"{request} must equal {default}", "make them equal")


def _ratio(ratio: Node) -> Iterator[FieldFault]:
    low, high = (ratio.up.up[bound].entry(str(ratio.step)) for bound in ("min", "max"))
    if amount(ratio) < 1:
        yield ratio.fault(ids.OUT_OF_RANGE, f"{ratio} is less than 1")
    elif low and high and amount(low) and amount(ratio) > amount(high) / amount(low):
        yield ratio.fault(ids.OUT_OF_RANGE, f"{ratio} is greater than max divided by min")


def _scope(node: Node) -> Iterator[FieldFault]:
    every = (*_PLAIN_SCOPES, "PriorityClass", "VolumeAttributesClass")
    known = [scope for scope in every if node.minor >= _SCOPES_SINCE.get(scope, 0)]
    yield from one_of(*known)(node)
    for name in node.root.get("spec.hard", ()) if node.value in known else ():
        standard = name in QUOTA_RESOURCES or name.startswith(QUOTA_HUGE_PAGES)
        if standard and name not in _TRACKED.get(node.value, _POD_RESOURCES):
            yield node.fault(
                ids.CONFLICT, f"the scope {node.value} can't limit {name}", "use a quota of its own"
            )


def _no_opposites(spec: Node) -> Iterator[FieldFault]:
    for pattern in ("scopes.*", "scopeSelector.matchExpressions.*.scopeName"):
        scopes = {scope.value: scope for scope in spec.each(pattern)}
        for one, other in _OPPOSITES:
            if one in scopes and other in scopes:
                yield scopes[other].fault(ids.CONFLICT, f"no pod is both {one} and {other}")


TABLE = (
    of("core.LimitRangeSpec", limits=unique("*.type")),
    of(
        "core.LimitRangeItem",
        _limited_names,
        _ordered,
        never_when(is_("type", "Pod"), "default", "defaultRequest"),
        type=(required, _limit_type),
        maxLimitRequestRatio=each(_ratio),
    ),
    of(
        "core.ResourceQuotaSpec",
        _no_opposites,
        hard=(keys(resource_name(QUOTA_RESOURCES, *QUOTA_HUGE_PAGES)), each(resource_amount)),
        scopes=each(_scope),
    ),
    of(
        "core.ScopedResourceSelectorRequirement",
        *VALUES_SUIT_OPERATOR,
        when(is_("scopeName", *_PLAIN_SCOPES), at("operator", one_of("Exists", where="for this scope"))),
        scopeName=(required, _scope),
        operator=(required, one_of(*SET_OPERATORS)),
    ),
)
