"""Checks requests and limits, of containers and of whole pods."""

import math
from collections.abc import Iterator
from fractions import Fraction

from harness.gocompat.quantity import parse_quantity
from harness.rules.api import ids
from harness.rules.api.amounts import (
    HUGE_PAGES,
    above,
    amount,
    can_overcommit,
    container_resource_name,
    resource_amount,
)
from harness.rules.api.node import FieldFault, Node, quoted
from harness.rules.api.relations import exactly_one, repeats, requires, unique
from harness.rules.api.table import at, each, in_pods, in_turn, keys, of, since
from harness.rules.api.values import dns_label, dns_subdomain, forbidden, must, required


def _whole_pages(node: Node) -> Iterator[FieldFault]:
    name = str(node.step)
    if name.startswith(HUGE_PAGES):
        page = parse_quantity(name.removeprefix(HUGE_PAGES)) or Fraction(0)
        if page <= 0 or page.denominator != 1 or math.ceil(amount(node)) % page:
            yield node.fault(ids.INVALID_RESOURCE, f"{node} is not a whole number of pages of that size")


_list = in_turn(keys(container_resource_name), each(resource_amount, since(22, _whole_pages)))


def _pages_need_company(*lists: Node) -> Iterator[FieldFault]:
    names = {name for resources in lists for name in resources.value or ()}
    if names.isdisjoint(("cpu", "memory")) and any(name.startswith(HUGE_PAGES) for name in names):
        place = lists[0].up if len(lists) > 1 else lists[0]
        yield place.fault(
            ids.INVALID_RESOURCE, "huge pages need cpu or memory beside them", "add cpu or memory"
        )


def overhead(node: Node) -> Iterator[FieldFault]:
    yield from _list(node)
    yield from _pages_need_company(node)


def _inherits_requests(resources: Node) -> bool:
    """Return whether the server fills in a Pod's own requests from its containers'; a template gets none."""
    if resources.kind != "Pod" or not resources["limits"].value:
        return False
    asked = resources.up.each("containers.*.resources.*", "initContainers.*.resources.*")
    return any(entry.step in ("cpu", "memory") for bounds in asked for entry in bounds)


def _requirements(resources: Node) -> Iterator[FieldFault]:
    limits, requests = resources["limits"], resources["requests"]
    for bounds in filter(None, (limits, requests)):
        yield from _list(bounds)
    if not _inherits_requests(resources):
        yield from _pages_need_company(limits, requests)
    for request in requests:
        name = str(request.step)
        limit = limits.entry(name)
        if can_overcommit(name):
            yield from above(request, limit)
        elif not limit:
            yield limit.fault(ids.REQUIRED, f"{name} can't be overcommitted: a request needs an equal limit")
        elif amount(request) != amount(limit):
            message = f"{request} must equal {limit}, since {name} can't be overcommitted"
            yield request.fault(ids.INVALID_RESOURCE, message, "set only the limit")


def _claims(pod: Node) -> Iterator[FieldFault]:
    declared = {claim.get("name") for claim in pod["resourceClaims"]}
    for claims in pod.each("containers.*.resources.claims", "initContainers.*.resources.claims"):
        whole = {claim.get("name") for claim in claims if not claim["request"]}

        def identity(claim: Node, whole: set[str] = whole) -> object:
            return claim.get("name"), None if claim.get("name") in whole else claim.get("request")

        for again, _ in repeats(claims, identity):
            yield again.fault(
                ids.DUPLICATE, f"the container names the claim {quoted(again.get('name'))} twice"
            )
        for name in claims.each("*.name"):
            if name.value not in declared:
                yield name.fault(
                    ids.INVALID_NAME, f"{name} is not in the pod's resourceClaims", "declare it there"
                )


def _peak(pod: Node, bound: str, name: str) -> Fraction:
    """Return the most that the containers ask for at once: init containers run in turn, and sidecars stay."""
    peak = running = Fraction(0)
    for container in pod["initContainers"]:
        asked = amount(container["resources"][bound].entry(name))
        peak = max(peak, running + asked)
        running += asked if container.get("restartPolicy") == "Always" else 0
    return max(peak, running + sum(amount(c["resources"][bound].entry(name)) for c in pod["containers"]))


def _holds_containers(bound: str, total: Node) -> Iterator[FieldFault]:
    if _peak(total.up.up.up, bound, str(total.step)) > amount(total):
        yield total.fault(
            ids.REQUEST_OVER_LIMIT, f"the pod's {total} is less than its containers' {bound} together"
        )


def _pod_level(resources: Node) -> Iterator[FieldFault]:
    for request in resources["requests"]:
        yield from _holds_containers("requests", request)
    for limit in resources["limits"]:
        yield from in_pods(lambda total: _holds_containers("requests", total))(limit)
        if str(limit.step).startswith(HUGE_PAGES):
            yield from _holds_containers("limits", limit)
    for limit in resources.up.each("containers.*.resources.limits.*"):
        yield from above(limit, resources["limits"].entry(str(limit.step)))


_pod_resource = must(
    ids.INVALID_RESOURCE,
    lambda name: name in ("cpu", "memory") or name.startswith(HUGE_PAGES),
    "can't be set for a whole pod",
    "use cpu, memory or hugepages-SIZE, or set it on a container",
)

TABLE = (
    of("core.Container", resources=_requirements),
    of(
        "core.PodSpec",
        since(34, _claims),
        at("resources.claims", forbidden("for a whole pod")),
        at("resources.limits", keys(_pod_resource)),
        at("resources.requests", keys(_pod_resource)),
        overhead=overhead,
        resources=(_requirements, _pod_level),
        resourceClaims=unique("*.name"),
    ),
    of("core.ResourceClaim", since(34, requires("name")), request=dns_label),
    of(
        "core.PodResourceClaim",
        exactly_one("resourceClaimName", "resourceClaimTemplateName"),
        name=(required, dns_label),
        resourceClaimName=dns_subdomain,
        resourceClaimTemplateName=dns_subdomain,
    ),
)
