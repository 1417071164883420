"""Checks what may change in a Job."""

from collections.abc import Iterator
from itertools import islice

from harness.model import FieldPath
from harness.model.paths import dig, dig_map
from harness.rules.upgrade.compare import RefusedChange, Update, differences

_TEMPLATE = "spec", "template"
_POD = *_TEMPLATE, "spec"
# What a queue may set on a suspended Job that has not started.
_SCHEDULING = (
    (*_TEMPLATE, "metadata", "labels"),
    (*_TEMPLATE, "metadata", "annotations"),
    (*_POD, "nodeSelector"),
    (*_POD, "tolerations"),
    (*_POD, "schedulingGates"),
    (*_POD, "affinity", "nodeAffinity"),
)
_SCHEDULING_SINCE = 23
_ELASTIC_SINCE = 27
_RESOURCES_SINCE = 36


def selector(update: Update) -> Iterator[RefusedChange]:
    if any(update.sides("spec", "manualSelector")):
        yield from map(RefusedChange, islice(update.differences("spec", "selector"), 1))


def completions(update: Update) -> Iterator[RefusedChange]:
    old, new = update.sides("spec", "completions")
    spec = update.new["spec"]
    if old == new:
        return
    if spec.get("completionMode") != "Indexed" or update.minor < _ELASTIC_SINCE:
        yield RefusedChange(("spec", "completions"))
    elif new != spec.get("parallelism"):
        yield RefusedChange(("spec", "completions"), "it can change only to the same value as `parallelism`")


def template(update: Update) -> Iterator[RefusedChange]:
    changed = (path for path in update.differences(*_TEMPLATE) if not _may_change(update, path))
    for path in islice(changed, 1):
        yield RefusedChange(path, "a Job's pod template is immutable")


def _may_change(update: Update, path: FieldPath) -> bool:
    if not dig(update.old, "spec", "suspend") or update.minor < _SCHEDULING_SINCE:
        return False
    if path == (*_POD, "affinity"):
        of = update.type.fields["spec"].fields["template"].fields["spec"].fields["affinity"]
        inner = differences(dig_map(update.old, *path), dig_map(update.new, *path), of)
        return all(below[0] == "nodeAffinity" for below in inner)
    if update.minor >= _RESOURCES_SINCE and path[5:6] == ("resources",):
        return True
    return any(path[: len(free)] == free for free in _SCHEDULING)
