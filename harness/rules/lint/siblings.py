"""Checks that a setting for all of a chart's objects misses none: labels, annotations, namespace, names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.kube.crds import is_crd
from harness.kube.selectors import label_text
from harness.lifecycle.revision import in_crds_folder
from harness.model import ChartSource, FieldPath, Finding, Manifest, Release, Severity, format_path
from harness.model.paths import dig, dig_map
from harness.rules.index.inventory import Inventory, is_test
from harness.rules.index.workloads import Workloads, is_long_running
from harness.rules.ref.stray_namespaces import left_behind
from harness.rules.rule import Rule, check

MISSED_SIBLING = Rule(
    "lint/missed-sibling",
    Severity.WARNING,
    "Common labels or annotations, a namespace or a name override reach a chart's objects, but miss one.",
    "use the same helper or value in this template as in the others",
    "# the other templates include the helper that adds commonLabels\nlabels:\n  app: web",
)

_FOR_ALL = re.compile("common|global", re.IGNORECASE)
_METADATA_MAP = re.compile("(labels|annotations)$", re.IGNORECASE)
_NAME_LABELS = ("app.kubernetes.io/name", "app")
_REACHED_PER_MISS = 3


class _Spread(NamedTuple):
    """Lists the objects that a setting reaches, and those that it misses with the field that lacks it."""

    reached: list[Manifest]
    missed: list[tuple[Manifest, FieldPath]]
    what: str = "objects"
    least: int = _REACHED_PER_MISS
    """The setting is reported only if it reaches this many objects for each one that it misses."""


@check(MISSED_SIBLING)
def missed_siblings(release: Release) -> Iterator[Finding]:
    if release.source is None or not release.values:
        return
    from harness.chart.tree import enabled_tree

    by_chart: dict[str, list[Manifest]] = defaultdict(list)
    for manifest in release.manifests:
        if manifest.kind and not (is_test(manifest) or is_crd(manifest) or in_crds_folder(manifest)):
            by_chart[(manifest.file or "").rpartition("templates/")[0]].append(manifest)
    nodes = list(enabled_tree(release.source, release.values).walk())
    for node in nodes:
        # The objects of a chart with two aliases can't be told apart by their file.
        if sum(other.source is node.source for other in nodes) > 1:
            continue
        objects = by_chart[node.source.label_of("")]
        for scope in dict.fromkeys([node.scope, (*node.scope, "global"), ("global",)]):
            for name, value in dig_map(release.values, *scope).items():
                for spread in _spreads((*scope, name), value, objects, node.source, release):
                    yield from _findings((*scope, name), spread)


def _findings(key: FieldPath, spread: _Spread) -> Iterator[Finding]:
    # A template counts once, however many objects it writes.
    missed = {(manifest.file, manifest.kind): (manifest, path) for manifest, path in reversed(spread.missed)}
    reached = {(manifest.file, manifest.kind) for manifest in spread.reached}
    if len(reached) >= spread.least * len(missed):
        for manifest, path in reversed(missed.values()):
            message = f"{format_path(key)} reaches the chart's other {spread.what}, but not"
            whose = "the pods of " if spread.what == "pods" else ""
            yield MISSED_SIBLING.finding(manifest, path, f"{message} {whose}{manifest.ref}")


def _spreads(
    key: FieldPath, value: Any, objects: list[Manifest], chart: ChartSource, release: Release
) -> Iterator[_Spread]:
    name = str(key[-1])
    if isinstance(value, dict) and (field := _METADATA_MAP.search(name)):
        is_for_all = bool(_FOR_ALL.search(".".join(map(str, key[-2:]))))
        yield from _metadata_spreads(field[1].lower(), value, objects, is_for_all, release)
    elif not value or not isinstance(value, str) or "{{" in value:
        return
    elif name.lower() in ("namespace", "namespaceoverride", "forcenamespace"):
        yield _namespace_spread(value, objects, release)
    elif name.lower() in ("nameoverride", "fullnameoverride") and value != chart.name:
        yield from _name_spreads(value, name.lower().startswith("full"), objects, chart, release)


def _metadata_spreads(
    field: str, entries: dict[str, Any], objects: list[Manifest], is_for_all: bool, release: Release
) -> Iterator[_Spread]:
    names = {name for name, value in entries.items() if label_text(value) and "{{" not in name}

    def spread(places: list[tuple[Manifest, FieldPath]], what: str, least: int) -> _Spread:
        paths = [(manifest, (*at, "metadata", field)) for manifest, at in places]
        missed = [
            (manifest, path) for manifest, path in paths if names - dig_map(manifest.body, *path).keys()
        ]
        return _Spread([place[0] for place in paths if place not in missed], missed, what, least)

    if not names:
        return
    own = spread([(manifest, ()) for manifest in objects], "objects", _REACHED_PER_MISS - is_for_all)
    yield own
    # Many charts keep such labels off their pods, and a Job's pods are seldom meant.
    pods = [pod for pod in release.derived(Workloads).pods if pod.owner in objects and pod.path]
    said = {manifest for manifest, _ in own.missed} if len(own.reached) > len(own.missed) else set()
    places = [(pod.owner, pod.path) for pod in pods if is_long_running(pod) and pod.owner not in said]
    is_common = is_for_all or len(own.reached) >= _REACHED_PER_MISS * max(len(own.missed), 1)
    yield spread(places, "pods", 1 if is_common else _REACHED_PER_MISS)


def _namespace_spread(namespace: str, objects: list[Manifest], release: Release) -> _Spread:
    """Return the objects that name the release's namespace. Rules of `ref/` report the other strays."""
    inventory = release.derived(Inventory)
    reached = [each for each in objects if inventory.namespace_of(each) == namespace != release.namespace]
    # A template that writes its object to both namespaces means to.
    both = {(each.file, each.kind) for each in reached}
    stayed = (each for each in left_behind(release) if each in objects and each.namespace)
    missed = [each for each in stayed if (each.file, each.kind) not in both]
    return _Spread(reached, [(each, ("metadata", "namespace")) for each in missed if reached], least=2)


def _name_spreads(
    override: str, is_full: bool, objects: list[Manifest], chart: ChartSource, release: Release
) -> Iterator[_Spread]:
    usual = f"{release.name}-" if is_full else f"{release.name}-{chart.name}"
    reached = [each for each in objects if override in each.name]
    missed = [each for each in objects if f"{each.name}-".startswith(usual) and override not in each.name]
    yield _Spread(reached, [(each, ("metadata", "name")) for each in missed], least=2)
    for label in () if is_full else _NAME_LABELS:
        texts = [(each, label_text(dig(each.labels, label))) for each in objects if each not in missed]
        stale = [each for each, text in texts if text == chart.name]
        reached = [each for each, text in texts if text == override]
        yield _Spread(reached, [(each, ("metadata", "labels", label)) for each in stale], least=2)
