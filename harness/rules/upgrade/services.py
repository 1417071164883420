"""Checks what may change in a Service, part of which the server chose when it was created."""

from collections.abc import Iterator

from harness.kube.stored import ALLOCATED_ADDRESS
from harness.model.paths import dig
from harness.rules.upgrade.compare import RefusedChange, Update

_ALLOCATED = "that is the one which the cluster gave it"
_KEEPS_ALLOCATIONS_SINCE = 22


def _both_have_an_address(update: Update) -> bool:
    return "ExternalName" not in update.sides("spec", "type")


def cluster_ip(update: Update) -> Iterator[RefusedChange]:
    path = "spec", "clusterIP"
    old, new = update.sides(*path)
    if not _both_have_an_address(update) or (old and old == new) or (not old and new == ALLOCATED_ADDRESS):
        return
    if new:
        yield RefusedChange(path, unless="" if old or new == "None" else _ALLOCATED)
    elif update.minor < _KEEPS_ALLOCATIONS_SINCE and (old or dig(update.written, *path) == ""):
        yield RefusedChange(
            path, f"before Kubernetes 1.{_KEEPS_ALLOCATIONS_SINCE} a Service's address can't be cleared"
        )
    elif old == "None" and update.new["spec"]["type"] != "ClusterIP":
        yield RefusedChange(("spec", "type"), "the Service stays headless, since its clusterIP is immutable")


def families(update: Update) -> Iterator[RefusedChange]:
    old, new = update.sides("spec", "ipFamilies", 0)
    headless = "None" in update.sides("spec", "clusterIP")
    if _both_have_an_address(update) and old and new and old != new and not headless:
        yield RefusedChange(("spec", "ipFamilies", 0), "a Service's first family is immutable")
    elif _both_have_an_address(update) and not old and new == "IPv6" and not headless:
        yield RefusedChange(("spec", "ipFamilies", 0), unless="IPv6 is the cluster's first family")
    for index in 0, 1:
        old, new = update.sides("spec", "clusterIPs", index)
        if _both_have_an_address(update) and old and new and old != new and (index or not _moved(update)):
            yield RefusedChange(("spec", "clusterIPs", index))


def _moved(update: Update) -> bool:
    return any(update.differences("spec", "clusterIP"))


def load_balancer(update: Update) -> Iterator[RefusedChange]:
    if update.sides("spec", "type") != ("LoadBalancer", "LoadBalancer"):
        return
    yield from map(RefusedChange, update.differences("spec", "loadBalancerClass"))
    path = "spec", "healthCheckNodePort"
    old, new = update.sides(*path)
    cleared = old and not new and update.minor < _KEEPS_ALLOCATIONS_SINCE
    stays_local = update.sides("spec", "externalTrafficPolicy") == ("Local", "Local")
    if stays_local and old != new and (new or cleared):
        yield RefusedChange(path, unless="" if old else _ALLOCATED)


def ranges(update: Update) -> Iterator[RefusedChange]:
    """Refuse a change to a ServiceCIDR's ranges, unless it adds the second family."""
    old, new = (side or [] for side in update.sides("spec", "cidrs"))
    if new[: len(old)] != old:
        yield RefusedChange(("spec", "cidrs"))
