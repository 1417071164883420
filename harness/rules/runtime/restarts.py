"""Finds changed settings that running pods never see."""

import re
from collections.abc import Iterator

from harness.kube.embedded import EmbeddedFile, files_of, mounts_of
from harness.kube.pods import Pod
from harness.model import Finding, Manifest, Release, Severity
from harness.model.paths import dig, dig_list, dig_text
from harness.rules.causes import once_per_cause
from harness.rules.index.references import Reference, resolved
from harness.rules.index.workloads import Workloads, container_texts
from harness.rules.names import listing
from harness.rules.rule import Rule, check

STALE_CONFIG = Rule(
    "runtime/stale-config",
    Severity.WARNING,
    "An upgrade changes a ConfigMap or Secret that pods read only when they start, and restarts none of "
    "them.",
    "put a checksum of it in the pod template's annotations",
    "envFrom: [{configMapRef: {name: settings}}]   # LOG_LEVEL changes, and the pod template does not",
)

_RESTARTERS = ("reloader.stakater.com/", "wave.pusher.com/")
_RELOADS = re.compile(r"reload|watch|sidecar", re.IGNORECASE)
_SHORTEST_GENERATED = 8


@check(STALE_CONFIG, reads_previous=True)
def stale_config(release: Release) -> Iterator[Finding]:
    # A release that upgrades itself changes only what is random or tells its version.
    if release.previous and not (release.case and release.case.chart_version):
        yield from once_per_cause(_stale(release, release.previous))


def _stale(release: Release, previous: Release) -> Iterator[tuple[Manifest, Finding]]:
    earlier = {(old.kind, release.namespace_of(old), old.name): old for old in previous.manifests}
    reported = set()
    for reference, config in release.derived(resolved):
        owner = reference.source
        pod = release.derived(Workloads).by_owner.get(owner)
        old_owner, old = (earlier.get((new.kind, reference.namespace, new.name)) for new in (owner, config))
        if not pod or not old_owner or _template(old_owner) != _template(owner):
            continue
        # A snapshot's objects have no text, and what it masks, such as a checksum, would pass for unchanged.
        if not old or not old.text or old.body == config.body or (owner, config) in reported:
            continue
        if owner.hooks or owner.kind in ("Job", "CronJob", "Pod") or dig(owner.body, "spec", "replicas") == 0:
            continue
        if any(mark in key for mark in _RESTARTERS for key in owner.annotations):
            continue
        if stale := _read_once(release, pod, reference, config, _changed_keys(old, config)):
            how = "when they start" if "volumes" in reference.path else "as variables"
            reported.add((owner, config))
            message = (
                f"the upgrade changes {listing(sorted(stale), 3)} in {config.ref}, which the pods read "
                f"{how}, but does not restart them"
            )
            yield config, STALE_CONFIG.finding(owner, reference.path, message)


def _template(workload: Manifest) -> object:
    return dig(workload.body, "spec", "template")


def _changed_keys(before: Manifest, after: Manifest) -> set[str]:
    """Return the keys whose text changes, but not those of a Secret that each render may generate anew."""
    old, new = ({file.key: file.text for file in files_of(side)} for side in (before, after))
    keys = {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)}
    if after.kind == "Secret":
        keys -= {key for key in old.keys() & new.keys() if _may_be_generated(old[key], new[key])}
    return keys


def _may_be_generated(old: str, new: str) -> bool:
    return len(old) == len(new) >= _SHORTEST_GENERATED or "-----BEGIN " in new


def _read_once(
    release: Release, pod: Pod, reference: Reference, config: Manifest, keys: set[str]
) -> set[str]:
    """Return those of the keys that a pod reads only at its start, through one reference."""
    if "env" in reference.path:
        return keys & {dig_text(reference.holder, "key")}
    if "envFrom" in reference.path:
        return keys
    files = files_of(config) if "volumes" in reference.path else []
    return {file.key for file in files if file.key in keys and _is_read_once(release, pod, file)}


def _is_read_once(release: Release, pod: Pod, file: EmbeddedFile) -> bool:
    """Tell whether the pod misses a change to a mounted file, although the kubelet updates whole volumes."""
    mounts = [mount for mount in mounts_of(file, release) if mount.pod.owner is pod.owner]
    running = [container.path for container in pod.running_containers]
    if mounts and all(mount.container.path not in running for mount in mounts):
        return True
    for _, container, location in mounts:
        for mount in dig_list(container.body, "volumeMounts"):
            folder = dig_text(mount, "mountPath").rstrip("/")
            if dig(mount, "subPath") and f"{location}/".startswith(f"{folder}/"):
                return True
    given = any(mount.location in text for mount in mounts for _, text in container_texts(mount.container))
    return given and not _may_reload(pod)


def _may_reload(pod: Pod) -> bool:
    texts = [
        str(container.body.get(field))
        for container in pod.running_containers
        for field in ("name", "image", "command", "args", "env")
    ]
    return any(map(_RELOADS.search, texts))
