"""Checks what may change in a bare Pod, which is little more than its images."""

from collections.abc import Iterator
from itertools import islice

from harness.model import FieldPath, Key
from harness.model.paths import dig, dig_list, dig_map
from harness.rules.upgrade.compare import RefusedChange, Update

_CHECKED_APART = ("activeDeadlineSeconds", "tolerations", "schedulingGates")
_WHILE_GATED = ("nodeSelector", "affinity")
_FROZEN_ANNOTATIONS = ("container.apparmor.security.beta.kubernetes.io/", "kubernetes.io/config.mirror")
_TERMS = (
    "spec",
    "affinity",
    "nodeAffinity",
    "requiredDuringSchedulingIgnoredDuringExecution",
    "nodeSelectorTerms",
)


def spec(update: Update) -> Iterator[RefusedChange]:
    changed = (path for path in update.differences("spec") if not _may_change(update, path[1:]))
    for path in islice(changed, 1):
        yield RefusedChange(path, "a Pod can change little but its images")


def _may_change(update: Update, path: FieldPath) -> bool:
    if path[0] in ("containers", "initContainers"):
        return path[2:] == ("image",)
    if path[0] == "terminationGracePeriodSeconds":
        old, new = update.sides("spec", *path)
        return bool(old < 0 and new == 1)
    return path[0] in _CHECKED_APART or (path[0] in _WHILE_GATED and _is_gated(update))


def _is_gated(update: Update) -> bool:
    return bool(dig(update.old, "spec", "schedulingGates"))


def deadline(update: Update) -> Iterator[RefusedChange]:
    path = "spec", "activeDeadlineSeconds"
    old, new = update.sides(*path)
    if old is not None and (new is None or new > old):
        yield RefusedChange(path, "once set it can only shrink")


def tolerations(update: Update) -> Iterator[RefusedChange]:
    path = "spec", "tolerations"
    old, new = ([{**item, "tolerationSeconds": 0} for item in side or ()] for side in update.sides(*path))
    if any(item not in new for item in old):
        yield RefusedChange(path, "a Pod's tolerations can only be added to")


def scheduling(update: Update) -> Iterator[RefusedChange]:
    """Refuse a change to a Pod's choice of nodes, unless it narrows it while the Pod has scheduling gates."""
    old_gates, new_gates = (side or [] for side in update.sides("spec", "schedulingGates"))
    if any(gate not in old_gates for gate in new_gates):
        yield RefusedChange(("spec", "schedulingGates"), "scheduling gates can only be removed")
    if not _is_gated(update):
        return
    for path in update.differences("spec", "nodeSelector"):
        if dig(update.old, *path) is not None:
            yield RefusedChange(path, "a gated Pod's node selector can only be added to")
    for field in "podAffinity", "podAntiAffinity":
        yield from map(RefusedChange, islice(update.differences("spec", "affinity", field), 1))
    old, new = dig_list(update.old, *_TERMS), dig_list(update.new, *_TERMS)
    narrowed = len(old) == len(new) and all(
        dig_list(after, field)[: len(before[field])] == before[field]
        for before, after in zip(old, new, strict=True)
        for field in before
    )
    if old and not narrowed:
        yield RefusedChange(_TERMS, "a gated Pod's node affinity can only be narrowed")


def annotations(update: Update) -> Iterator[RefusedChange]:
    old, new = (dig_map(side, "metadata", "annotations") for side in (update.old, update.new))
    for key in new | old:
        if key.startswith(_FROZEN_ANNOTATIONS) and old.get(key) != new.get(key):
            yield RefusedChange(("metadata", "annotations", Key(key)))
