"""Finds selectors that match nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.kube.selectors import LabelIndex, Selector, label_selector, label_text, map_selector
from harness.model import FieldPath, Finding, Json, Manifest, Release, Severity, Trait
from harness.model.paths import dig, dig_list, dig_map, dig_text
from harness.rules.causes import once_per_cause
from harness.rules.index.grants import CHANGE, CREATE, Grants
from harness.rules.index.inventory import Inventory, kind_of
from harness.rules.index.user_names import user_names
from harness.rules.index.workloads import NAMESPACE_LABEL, Workloads, within, without_controller_labels
from harness.rules.names import MAX_CANDIDATES, is_typo
from harness.rules.ref.namespaces import NAMESPACE, wrong_namespace
from harness.rules.rule import Rule, check

SELECTOR = Rule(
    "ref/selector",
    Severity.ERROR,
    "The selector of a Service, PodDisruptionBudget, NetworkPolicy, ServiceMonitor or PodMonitor matches "
    "nothing. It is an error if the release shows which object was meant, otherwise a warning.",
    "build the selector and the labels from the same helper, and render both under the same condition",
    "kind: Service\nspec:\n  selector: {app: web}   # the pods have app.kubernetes.io/name: web",
    traits=(Trait.MISSING_OBJECT,),
)

_FIELDS = {
    "Service": "selector",
    "PodDisruptionBudget": "selector",
    "NetworkPolicy": "podSelector",
    "PodMonitor": "selector",
    "ServiceMonitor": "selector",
}
_POD_MAKERS = ("pods", "deployments.apps", "statefulsets.apps", "daemonsets.apps", "jobs.batch")


class Labelled(NamedTuple):
    """This is a Service with its labels, or a workload with the labels of its pods."""

    manifest: Manifest
    labels: Json


class SelectorMatch(NamedTuple):
    source: Manifest
    path: FieldPath
    selector: Selector
    namespaces: list[str] | None
    """None stands for all namespaces."""
    matched: list[Manifest]


def selections(release: Release) -> list[SelectorMatch]:
    found = []
    for source in release.derived(Inventory).rendered(*_FIELDS):
        path = ("spec", _FIELDS[source.kind])
        written = dig(source.body, *path)
        if written is None or dig(source.body, "spec", "type") == "ExternalName":
            continue
        read = map_selector if source.kind == "Service" else label_selector
        selector, namespaces = without_controller_labels(read(written)), _namespaces(release, source)
        if selector.requirements:
            scoped = [selector] if namespaces is None else [within(selector, name) for name in namespaces]
            matched = [manifest for each in scoped for manifest in _matching(release, source, each)]
            found.append(SelectorMatch(source, path, selector, namespaces, matched))
    return found


def _namespaces(release: Release, source: Manifest) -> list[str] | None:
    if dig(source.body, "spec", "namespaceSelector", "any") is True:
        return None
    names = dig_list(source.body, "spec", "namespaceSelector", "matchNames")
    return list(map(label_text, names)) or [release.namespace_of(source)]


def _matching(release: Release, source: Manifest, selector: Selector) -> list[Manifest]:
    if source.kind == "ServiceMonitor":
        return release.derived(_services).matching(selector)[:MAX_CANDIDATES]
    return [pod.owner for pod in release.derived(Workloads).index.matching(selector)[:MAX_CANDIDATES]]


def _services(release: Release) -> LabelIndex[Manifest]:
    everything = (*release.manifests, *release.cluster.objects)
    services = (manifest for manifest in everything if kind_of(manifest) == "Service")
    return LabelIndex(
        ({**item.labels, NAMESPACE_LABEL: release.namespace_of(item)}, item) for item in services
    )


@check(SELECTOR, NAMESPACE)
def empty_selectors(release: Release) -> Iterator[Finding]:
    return once_per_cause(_empty_selectors(release))


def _empty_selectors(release: Release) -> Iterator[tuple[object, Finding]]:
    for source, path, selector, namespaces, matched in release.derived(selections):
        if matched:
            continue
        declared = release.derived(Inventory).declared
        elsewhere = [other for other in _matching(release, source, selector) if other not in declared]
        if elsewhere and namespaces:
            listed = dig_list(source.body, "spec", "namespaceSelector", "matchNames")
            at = ("spec", "namespaceSelector", "matchNames") if listed else None
            chosen = source.kind.endswith("Monitor") or release.derived(_selected).keys() >= set(elsewhere)
            found = wrong_namespace(
                release, source, path, at, namespaces[0], elsewhere[0], target_in_use=chosen
            )
        else:
            found = _unmatched(release, source, path, selector, namespaces)
        cause = source.kind == "ServiceMonitor", frozenset(selector.requirements), str(namespaces)
        yield from ((cause, finding) for finding in found)


def _selected(release: Release) -> dict[Manifest, list[Manifest]]:
    """Return each object that is selected, with the objects that select it."""
    found: dict[Manifest, list[Manifest]] = {}
    for selection in release.derived(selections):
        for manifest in selection.matched:
            found.setdefault(manifest, []).append(selection.source)
    return found


def _unmatched(
    release: Release, source: Manifest, path: FieldPath, selector: Selector, namespaces: list[str] | None
) -> Iterator[Finding]:
    noun = "Service" if source.kind == "ServiceMonitor" else "pod"
    everyone = _candidates(release, source)
    candidates = [c for c in everyone if namespaces is None or release.namespace_of(c.manifest) in namespaces]
    if not candidates and (everyone or release.name is None or not release.derived(Workloads).pods):
        return  # It is about another namespace's objects, or the release only adds to another one.
    nearest = max(candidates, key=lambda other: _similarity(source, selector, other), default=None)
    unmet = selector.unmet(nearest.labels if nearest else {})
    values = {value for requirement in unmet for value in requirement.values}
    paired = nearest is not None and _is_counterpart(source, nearest.manifest)
    given = bool(values) and all(value in release.derived(user_names) for value in values - {release.name})
    if given and not (paired and len(unmet) < len(selector.requirements)):
        return
    certain = paired and not given and nearest is not None and _similarity(source, selector, nearest)[0] > 0
    near_miss = nearest is not None and _is_near_miss(values, nearest)
    if not paired and not near_miss and nearest and _is_spare(release, source, nearest):
        return
    if release.derived(Inventory).operator_crs or (
        not near_miss and _may_be_created(release, source, namespaces)
    ):
        if not (certain or _is_about_own_service(release, source, selector, values)):
            return
        certain = False
    if nearest and noun == "pod" and _labelled_at_run_time(release, selector, nearest):
        return
    message = f"{path[-1]} {selector} matches no {noun} of the release"
    if nearest:
        has = ", ".join(_label(nearest.labels, requirement.key) for requirement in unmet)
        message += f"; the nearest, {nearest.manifest.ref}, has {has}"
    at = (*path, "matchLabels") if dig_map(source.body, *path, "matchLabels") else path
    yield SELECTOR.finding(source, at, message, severity=None if certain else Severity.WARNING)


def _is_near_miss(unmet: set[str], nearest: Labelled) -> bool:
    """Tell whether each unmatched label value is there under another key, or is misspelt."""
    there = list(map(label_text, nearest.labels.values()))
    return all(any(value == other or is_typo(value, other) for other in there) for value in unmet)


def _is_spare(release: Release, source: Manifest, nearest: Labelled) -> bool:
    """Tell whether the selector belongs to a harmless budget or policy of a disabled component.

    That shows in the nearest workload having one of its own.
    """
    return source.kind in ("PodDisruptionBudget", "NetworkPolicy") and any(
        other.kind == source.kind and _is_counterpart(other, nearest.manifest)
        for other in release.derived(_selected).get(nearest.manifest, [])[:MAX_CANDIDATES]
    )


def _may_be_created(release: Release, source: Manifest, namespaces: list[str] | None) -> bool:
    """Tell whether a controller of the release has the right to create what the selector is for."""
    resources = ("services",) if source.kind == "ServiceMonitor" else _POD_MAKERS
    return any(
        release.derived(Grants).pods_that_may(CREATE, resource, namespace)
        for resource in resources
        for namespace in namespaces or [release.namespace_of(source)]
    )


def _is_about_own_service(release: Release, source: Manifest, selector: Selector, unmet: set[str]) -> bool:
    """Tell whether a monitor is for a Service that the chart renders, and not for an operator's."""
    ours = any(release.name in requirement.values for requirement in selector.requirements)
    asked_for = not release.derived(Inventory).operator_strings.isdisjoint(unmet)
    return source.kind == "ServiceMonitor" and ours and release.name not in unmet and not asked_for


def _candidates(release: Release, source: Manifest) -> list[Labelled]:
    inventory, workloads = release.derived(Inventory), release.derived(Workloads)
    namesakes = inventory.named(source.name)
    if source.kind == "ServiceMonitor":
        services = (*namesakes, *release.derived(_first_services))
        return [Labelled(other, other.labels) for other in services if kind_of(other) == "Service"]
    pods = (*map(workloads.by_owner.get, namesakes), *workloads.long_running[:MAX_CANDIDATES])
    return [Labelled(pod.owner, pod.labels) for pod in pods if pod]


def _first_services(release: Release) -> list[Manifest]:
    return release.derived(Inventory).rendered("Service")[:MAX_CANDIDATES]


def _is_counterpart(source: Manifest, other: Manifest) -> bool:
    """Tell whether names alone show that `source` is meant for `other`."""
    roles = ("", "-headless", "-metrics", "-pdb", "-monitor", "-service", "-svc")
    return dig_text(other.body, "spec", "serviceName") == source.name or any(
        source.name == other.name + role or other.name == source.name + role for role in roles
    )


def _similarity(source: Manifest, selector: Selector, other: Labelled) -> tuple[int, bool, int]:
    """Return a key that orders candidates. Its first number is 0 if only a name ties the two together."""
    values = set(map(label_text, other.labels.values())) | {other.manifest.name}
    shared = sum(not values.isdisjoint(requirement.values) for requirement in selector.requirements)
    return min(shared, 1), _is_counterpart(source, other.manifest), shared


def _labelled_at_run_time(release: Release, selector: Selector, nearest: Labelled) -> bool:
    """Tell whether the pod may give itself the one missing label, as the leader of a database does."""
    unmet = selector.unmet(nearest.labels)
    pod = release.derived(Workloads).by_owner[nearest.manifest]
    return len(unmet) == 1 < len(selector.requirements) and (
        unmet[0].key not in nearest.labels and release.derived(Grants).may(pod, CHANGE, "pods")
    )


def _label(labels: Json, key: str) -> str:
    return f"{key}={label_text(labels[key])}" if key in labels else f"no {key}"
