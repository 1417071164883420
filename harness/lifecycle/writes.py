"""Finds why the API server refuses one write, for the way in which Helm 3 or Helm 4 sends it."""

from collections.abc import Container, Iterator

from harness.kube.catalog import entry_for
from harness.kube.selectors import label_selector
from harness.lifecycle.admission import Refusal
from harness.lifecycle.list_keys import BadKey, bad_keys, item_key
from harness.lifecycle.outcome import Fault, FaultKind
from harness.lifecycle.store import Identity, ObjectStore
from harness.model import FieldPath, Manifest, format_path
from harness.model.paths import dig, dig_list, dig_map

# The lists whose key has a default.
_KEYS_DEFAULT = ("imagePullSecrets",)
# The labels of the ClusterRoles that Kubernetes makes.
_BUILT_IN_LABELS = [
    {"kubernetes.io/bootstrapping": "rbac-defaults", f"rbac.authorization.k8s.io/aggregate-to-{role}": "true"}
    for role in ("view", "edit", "admin")
]


def missing_fault(manifest: Manifest, path: FieldPath, missing: Identity, step: str) -> Fault:
    return Fault(
        FaultKind.MISSING_OBJECT, manifest, path, f"{missing} does not exist {step}", missing=missing
    )


def refusal_fault(
    manifest: Manifest, refusal: Refusal, step: str, new_quotas: Container[object] = ()
) -> Fault:
    """Return admission's refusal as a fault, which is doubtful if it comes from one of the new quotas."""
    if refusal.missing:
        return missing_fault(manifest, refusal.path, refusal.missing, step)
    unless = "Helm is quicker than the quota's controller" if refusal.quota in new_quotas else ""
    return Fault(FaultKind.ADMISSION, manifest, refusal.path, refusal.message, unless)


def apply_faults(new: Manifest, old: Manifest | None, store: ObjectStore) -> Iterator[Fault]:
    """Yield what server-side apply refuses, and a plain create or patch accepts."""
    for bad in bad_keys(new, store.minor):
        if bad.first is not None:
            what = " and ".join(bad.keys) or "value"
            key = "/".join(map(str, item_key(dig(new.body, *bad.path), bad.keys)))
            first = _item(bad, bad.first)
            message = f"server-side apply refuses a list item with the same {what} as {first} ({key})"
            yield Fault(FaultKind.LIST_KEY, new, _key_path(bad), message)
        elif (item := dig(new.body, *bad.path)) is None or (item == {} and bad.path[-2] not in _KEYS_DEFAULT):
            yield Fault(FaultKind.LIST_KEY, new, bad.path, "server-side apply refuses an empty list item")
    yield from _server_fields(new, "uid", "managedFields", *["resourceVersion"] * bool(old))
    if old and (new.group, new.kind) == ("rbac.authorization.k8s.io", "ClusterRole"):
        yield from _aggregated_rules(new, old, store)


def patch_faults(new: Manifest, old: Manifest, store: ObjectStore) -> Iterator[Fault]:
    """Yield why Helm 3's patch is refused, or can't be computed since a live or a new item has no key."""
    # A custom resource's patch holds only what the chart has changed.
    is_built_in = entry_for(store.minor, new.api_version, new.kind)
    sent = (each for each in ("uid", "resourceVersion") if is_built_in or _own(old, each) != _own(new, each))
    yield from _server_fields(new, *sent)
    for side in old, new:
        for bad in bad_keys(side, store.minor):
            path, fields = bad.path[:-1], dig_map(side.body, *bad.path)
            is_compared = bad.keys and dig_list(old.body, *path) and isinstance(dig(new.body, *path), list)
            # The server stores no empty or null key, so the live item lacks one that the chart's text has.
            if is_compared and (not fields.get(bad.keys[0]) if side is old else bad.keys[0] not in fields):
                item = "the previous release's " * (side is old) + _item(bad, bad.path[-1])
                message = f"Helm 3 can't patch this list, as {item} has no {bad.keys[0]}"
                yield Fault(FaultKind.LIST_KEY, new, path, message)
                return


def _own(manifest: Manifest, field: str) -> object:
    return dig(manifest.body, "metadata", field)


def _server_fields(new: Manifest, *fields: str) -> Iterator[Fault]:
    for field in fields:
        if _own(new, field):
            yield Fault(
                FaultKind.FIELD_CONFLICT, new, ("metadata", field), f"only the server may set `{field}`"
            )
            return


def _item(bad: BadKey, index: int | str) -> str:
    return format_path((bad.path[-2], index))


def _key_path(bad: BadKey) -> FieldPath:
    return (*bad.path, *bad.keys) if len(bad.keys) == 1 else bad.path


def _aggregated_rules(new: Manifest, old: Manifest, store: ObjectStore) -> Iterator[Fault]:
    """Yield the conflict with the controller that fills in the rules of an aggregated ClusterRole."""
    selectors = [
        label_selector(each) for each in dig_list(old.body, "aggregationRule", "clusterRoleSelectors")
    ]
    if not selectors or "rules" not in new.body:
        return
    parts = [
        role
        for role in store.of_kind("ClusterRole", "")
        if role.name != new.name and any(selector.matches(role.labels) for selector in selectors)
    ]
    rules = [rule for role in parts for rule in dig_list(role.body, "rules")]
    takes_built_in = any(selector.matches(labels) for selector in selectors for labels in _BUILT_IN_LABELS)
    if takes_built_in or (rules and rules != new.body["rules"]):
        message = (
            "server-side apply refuses to overwrite `rules`, which the aggregation controller has filled in"
        )
        yield Fault(FaultKind.FIELD_CONFLICT, new, ("rules",), message)
