"""Models what `helm upgrade` does to the objects of the previous release: patch them, or delete them."""

import re
from typing import Any, NamedTuple

from harness.kube.catalog import entry_for
from harness.kube.crds import CRD_KIND, known_crds
from harness.kube.schemas import Type
from harness.model import Json, Manifest, Release
from harness.model.paths import dig, dig_text

_SOURCE_COMMENT = re.compile(r"^# Source: (.*)", re.MULTILINE)
# The types in which a patch drops every key that the chart does not write.
_UNIONS = ("DeploymentStrategy", "Volume")


class ChangedObject(NamedTuple):
    old: Manifest
    new: Manifest


class Upgrade(NamedTuple):
    changed: list[ChangedObject]
    removed: list[Manifest]
    """The release no longer has these previous objects. `is_kept` says which stay in the cluster."""
    added: list[Manifest]


def upgrade_of(release: Release) -> Upgrade:
    """Return the objects that an upgrade adds, changes and removes. Hooks are left out: none is patched."""
    return release.derived(_upgrade)


def _upgrade(release: Release) -> Upgrade:
    if release.previous is None:
        return Upgrade([], [], [])
    # Both land in the same namespace: a release can't move.
    before, after = (
        {
            _identity(manifest, release): manifest
            for manifest in side.manifests
            if manifest.name and not manifest.hooks
        }
        for side in (release.previous, release)
    )
    # What moves to crds/ leaves the release: Helm installs that folder once, and never upgrades it.
    moved = {
        key
        for key, old in before.items()
        if key in after and in_crds_folder(after[key]) and "templates" in _folders(old)
    }
    staying = [ChangedObject(before[key], new) for key, new in after.items() if key in before]
    return Upgrade(
        [change for change in staying if change.old.body != change.new.body],
        [old for key, old in before.items() if key not in after or key in moved],
        [new for key, new in after.items() if key not in before],
    )


def _identity(manifest: Manifest, release: Release) -> tuple[str, str, str | None, str]:
    if entry := entry_for(release.cluster.minor, manifest.api_version, manifest.kind):
        namespaced = entry.resource.namespaced
    else:
        crd = known_crds(release).get((manifest.group, manifest.kind))
        namespaced = not crd or dig(crd.body, "spec", "scope") != "Cluster"
    return (
        manifest.group,
        manifest.kind,
        release.namespace_of(manifest) if namespaced else None,
        manifest.name,
    )


def _folders(manifest: Manifest) -> list[str]:
    """Return the folders of the object's file, or those that a saved `helm template` output names for it."""
    folders = (manifest.file or "").split("/")[:-1]
    comment = _SOURCE_COMMENT.search(manifest.text[:1000])
    in_chart = "crds" in folders or "templates" in folders
    return comment[1].split("/")[:-1] if comment and not in_chart else folders


def in_crds_folder(manifest: Manifest) -> bool:
    folders = _folders(manifest)
    return manifest.kind == CRD_KIND and "crds" in folders and "templates" not in folders


def is_kept(manifest: Manifest) -> bool:
    """Return whether Helm leaves the object in the cluster when it leaves the release."""
    policy = dig_text(manifest.annotations, "helm.sh/resource-policy")
    return policy.strip().lower() == "keep" or in_crds_folder(manifest)


def as_applied(old: Json) -> Json:
    """Return the fields of a previous object that Helm knows it applied; a live object doesn't show them."""
    return {} if dig(old, "metadata", "uid") else old


def patched(live: Any, old: Any, new: Json, of: Type | None) -> Json:
    """Return `live` after a three-way patch, which sets what `new` has and removes what only `old` has."""
    live, old = (side if isinstance(side, dict) else {} for side in (live, old))
    is_union = of is not None and of.name in _UNIONS and old != new
    result = {} if is_union else {key: value for key, value in live.items() if key not in old}
    for key, value in new.items():
        below = of and of.child(key)
        if isinstance(value, dict):
            result[key] = patched(live.get(key), old.get(key), value, below)
        elif isinstance(value, list) and below and below.merge_keys:
            result[key] = [_patched_item(live.get(key), old.get(key), item, below) for item in value]
        elif value is None:
            result.pop(key, None)
        else:
            result[key] = value
    return result


def _patched_item(live: Any, old: Any, new: Any, of: Type) -> Any:
    key = of.merge_keys[0]
    in_live, in_old = (
        [item for item in side if dig(item, key) == dig(new, key)] if isinstance(side, list) else []
        for side in (live, old)
    )
    if isinstance(new, dict) and len(in_live) == len(in_old) == 1:
        return patched(in_live[0], in_old[0], new, of.item)
    return new
