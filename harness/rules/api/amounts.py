"""Holds the shared checks of resource lists: the maps from names like `cpu` to quantities."""

import math
from collections.abc import Collection, Iterator
from fractions import Fraction

from harness.gocompat import names
from harness.gocompat.quantity import parse_quantity
from harness.model.spelling import did_you_mean
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, NodeCheck, listed, quoted
from harness.rules.api.values import form

CONTAINER_RESOURCES = ("cpu", "memory", "ephemeral-storage")
COUNTED_OBJECTS = (
    *("pods", "services", "services.nodeports", "services.loadbalancers", "secrets", "configmaps"),
    *("persistentvolumeclaims", "replicationcontrollers", "resourcequotas"),
)
QUOTA_RESOURCES = (
    *(f"{bound}{name}" for bound in ("", "requests.", "limits.") for name in CONTAINER_RESOURCES),
    "requests.storage",
    *COUNTED_OBJECTS,
)
HUGE_PAGES = "hugepages-"
QUOTA_HUGE_PAGES = (HUGE_PAGES, f"requests.{HUGE_PAGES}")

_qualified = form(names.is_qualified_name, ids.INVALID_RESOURCE)


def amount(node: Node) -> Fraction:
    """Return the quantity as the server keeps it in a resource list: in whole thousandths."""
    exact = parse_quantity(node.value) or Fraction(0)
    if 1000 % exact.denominator == 0:
        return exact
    return Fraction(math.ceil(exact * 1000) if exact > 0 else math.floor(exact * 1000), 1000)


def _is_native(name: str) -> bool:
    return "/" not in name or "kubernetes.io/" in name


def is_extended(name: str) -> bool:
    """Return whether a device plugin or an administrator advertises the resource, like `example.com/gpu`."""
    return (
        not _is_native(name)
        and not name.startswith("requests.")
        and names.is_qualified_name(f"requests.{name}")
    )


def can_overcommit(name: str) -> bool:
    return _is_native(name) and not name.startswith(HUGE_PAGES)


def resource_name(standard: Collection[str], *prefixes: str) -> NodeCheck:
    """Check that a name without a domain is one of `standard`, or starts with one of `prefixes`."""

    def check(node: Node) -> Iterator[FieldFault]:
        name = node.value
        if name in standard:
            return
        if "/" in name or name.startswith(prefixes):
            yield from _qualified(node)
        else:
            message = f"{quoted(name)} is no resource here{did_you_mean(name, standard)}"
            hint = f"use {listed(standard)}, or a name with a domain like example.com/gpu"
            yield node.fault(ids.INVALID_RESOURCE, message, hint)

    return check


_standard_for_containers = resource_name(CONTAINER_RESOURCES, HUGE_PAGES)


def container_resource_name(node: Node) -> Iterator[FieldFault]:
    yield from _standard_for_containers(node)
    if not _is_native(node.value) and not is_extended(node.value):
        yield node.fault(ids.INVALID_RESOURCE, f"{quoted(node.value)} can't be an extended resource's name")


def resource_amount(node: Node) -> Iterator[FieldFault]:
    name, value = str(node.step), amount(node)
    if value < 0:
        yield node.fault(ids.OUT_OF_RANGE, f"{node} is negative")
    elif value.denominator != 1 and (name in COUNTED_OBJECTS or is_extended(name)):
        yield node.fault(ids.INVALID_RESOURCE, f"{node} must be a whole number", "use a whole number")


def above(node: Node, bound: Node) -> Iterator[FieldFault]:
    """Yield a fault if both are set and `node` is the greater."""
    if node and bound and amount(node) > amount(bound):
        yield node.fault(ids.REQUEST_OVER_LIMIT, f"{node} is greater than {bound}")
