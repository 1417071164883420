"""Checks the keys of ConfigMaps and Secrets, and the files that they become in a container."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from harness.kube.pods import Container, Pod
from harness.model import Finding, Manifest, Release, Severity, Trait
from harness.model.paths import dig, dig_list, dig_map, dig_text, select
from harness.rules.index.grants import CHANGE, Grants
from harness.rules.index.inventory import Inventory, kind_of
from harness.rules.index.known import CERTIFICATE_KEYS
from harness.rules.index.references import Reference, references, resolved
from harness.rules.index.workloads import Workloads, container_texts, is_long_running
from harness.rules.names import is_variant, listing
from harness.rules.ref.missing import names_written
from harness.rules.rule import Rule, check

KEY = Rule(
    "ref/key",
    Severity.ERROR,
    "A reference asks for a key that the ConfigMap or Secret does not have.",
    "correct the key, render it under the same condition as the reference, or mark that `optional`",
    "secretKeyRef: {name: db, key: password}   # the Secret's key is db-password",
)
SUB_PATH = Rule(
    "ref/sub-path",
    Severity.ERROR,
    "A mount's `subPath` names no file of its volume, so the container gets an empty folder in its place.",
    "make subPath equal to a key of the ConfigMap or Secret, or to the `path` of one of the volume's `items`",
    "volumeMounts:\n  - {name: config, mountPath: /etc/app.yml, subPath: app.yml}   # the key is app.yaml",
)
MOUNTED_FILE = Rule(
    "ref/mounted-file",
    Severity.WARNING,
    "An argument or a variable names a file in a mounted ConfigMap or Secret that has no such file.",
    "correct the path, or the key that the file is rendered under",
    "args: [--config=/etc/app/config.yaml]   # /etc/app holds only app.yaml",
)

# A whole value, or what follows a flag's `=`.
_FILE_ARGUMENT = re.compile(r"(?:-[\w.-]+=)?(/[\w./-]+)")
_FILLED_BY_CONTROLLERS = ("inject", "replicat", "reflect", "secret-generator")


def keys_of(release: Release, target: Manifest) -> list[str] | None:
    """Return the object's keys, or None if more may appear on the cluster or it is a declared stub."""
    if target.kind == "Certificate":
        more = dig(target.body, "spec", "keystores") or dig(target.body, "spec", "additionalOutputFormats")
        return None if more else list(CERTIFICATE_KEYS)
    keys = [key for field in ("data", "stringData", "binaryData") for key in dig_map(target.body, field)]
    marks = " ".join((*target.annotations, *target.labels))
    inventory = release.derived(Inventory)
    if (
        dig(target.body, "type") == "kubernetes.io/service-account-token"
        or any(mark in marks for mark in _FILLED_BY_CONTROLLERS)
        or (target.kind, target.name) in inventory.creators
        or (not keys and (target in inventory.declared or _may_be_changed(release, target.kind)))
    ):
        return None
    return keys


def _may_be_changed(release: Release, kind: str) -> bool:
    resource = f"{kind.lower()}s"
    return any(release.derived(Grants).anyone_may(verb, resource) for verb in CHANGE)


@check(KEY)
def missing_keys(release: Release) -> Iterator[Finding]:
    known: dict[Manifest, dict[str, None] | None] = {}
    for reference, target in (*release.derived(resolved), *_issued(release)):
        if reference.kind not in ("ConfigMap", "Secret") or reference.optional:
            continue
        at = reference.path[:-1]
        for path, key in (
            *select(reference.holder, "key", at=at),
            *select(reference.holder, "items", "*", "key", at=at),
        ):
            if target not in known:
                keys = keys_of(release, target)
                known[target] = None if keys is None else dict.fromkeys(keys)
            present = known[target]
            if present is None or not isinstance(key, str) or not key or key in present:
                continue
            named = reference.name in release.derived(names_written)[reference.kind]
            if not named and not _may_be_filled_by_job(release, reference, key, present):
                message = f"{reference} has no key {key!r}; it has {listing(present)}"
                doubt = _may_be_changed(release, reference.kind)
                severity = Severity.WARNING if doubt else None
                yield KEY.finding(reference.source, path, message, severity=severity)


def _may_be_filled_by_job(release: Release, reference: Reference, key: str, present: Iterable[str]) -> bool:
    """Tell whether another Job of the release may add the key, unless it looks like a typo."""
    pods = release.derived(Grants).pods_that_may(CHANGE, f"{reference.kind.lower()}s", reference.namespace)
    jobs = [pod for pod in pods if not is_long_running(pod) and pod.owner is not reference.source]
    return bool(jobs) and not any(is_variant(key, other) for other in present)


def _issued(release: Release) -> Iterator[tuple[Reference, Manifest]]:
    """Yield the references to a Secret that only a Certificate creates, each with that Certificate."""
    inventory = release.derived(Inventory)
    for reference in release.derived(references) if inventory.rendered("Certificate") else ():
        for creator in inventory.creators.get((reference.kind, reference.name), ()):
            nearby = (
                kind_of(creator) == "Certificate" and inventory.namespace_of(creator) == reference.namespace
            )
            if nearby and not inventory.find(reference.kind, reference.namespace, reference.name):
                yield reference, creator


@check(SUB_PATH, MOUNTED_FILE)
def missing_files(release: Release) -> Iterator[Finding]:
    for pod in release.derived(Workloads).pods:
        namespace = release.namespace_of(pod.owner)
        volumes = {
            dig_text(volume, "name"): files
            for volume in dig_list(pod.spec, "volumes")
            if (files := _files_of(release, namespace, volume)) is not None
        }
        for container in pod.containers if volumes else ():
            yield from _sub_paths(pod, container, volumes)
            yield from _named_files(pod, container, volumes)


def _sub_paths(pod: Pod, container: Container, volumes: dict[str, list[str]]) -> Iterator[Finding]:
    for path, mount in select(container.body, "volumeMounts", "*", at=container.path):
        name, sub_path = dig_text(mount, "name"), dig_text(mount, "subPath")
        if sub_path and name in volumes and not _holds(volumes[name], sub_path):
            message = (
                f"subPath {sub_path!r} is no file of volume {name!r}, which holds {listing(volumes[name])}"
            )
            yield SUB_PATH.finding(pod.owner, (*path, "subPath"), message)


def _named_files(pod: Pod, container: Container, volumes: dict[str, list[str]]) -> Iterator[Finding]:
    mounts = {
        posixpath.normpath(dig_text(mount, "mountPath")): mount
        for mount in dig_list(container.body, "volumeMounts")
    }
    for path, text in container_texts(container):
        if not (match := _FILE_ARGUMENT.fullmatch(text)):
            continue
        file = posixpath.normpath(match[1])
        folder = max(
            (folder for folder in mounts if f"{file}/".startswith(f"{folder}/")), key=len, default=file
        )
        mount = mounts.get(folder)
        files = volumes.get(dig_text(mount, "name"))
        if folder == file or files is None or dig(mount, "subPath") or dig(mount, "subPathExpr"):
            continue
        if not _holds(files, file[len(folder) + 1 :]) and not _holds(list(mounts), file):
            message = f"there is no file {file}: the volume at {folder} holds {listing(files)}"
            finding = MOUNTED_FILE.finding(pod.owner, path, message)
            # An empty volume waits for the user's files.
            yield finding if files else replace(finding, traits=(*finding.traits, Trait.ABOUT_INPUT))


def _holds(files: list[str], wanted: str) -> bool:
    wanted = posixpath.normpath(wanted)
    if wanted == "." or wanted.startswith("..data"):
        return True
    return any(f"{posixpath.normpath(file)}/".startswith(f"{wanted}/") for file in files)


def _files_of(release: Release, namespace: str, volume: Any) -> list[str] | None:
    """Return all the files of a volume, or None if the release doesn't decide them."""
    files: list[str] = []
    for source in dig_list(volume, "projected", "sources") or [volume]:
        field = next(
            (field for field in ("configMap", "secret", "downwardAPI") if dig_map(source, field)), ""
        )
        spec = dig_map(source, field)
        if items := dig_list(spec, "items"):
            files += [dig_text(item, "path") for item in items]
            continue
        kind, name = field[:1].upper() + field[1:], dig_text(spec, "name") or dig_text(spec, "secretName")
        target = release.derived(Inventory).find(kind, namespace, name)
        keys = keys_of(release, target) if target and not spec.get("optional") else None
        if keys is None:
            return None
        files += keys
    return files
