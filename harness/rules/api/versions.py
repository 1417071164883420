"""Reports kinds that the cluster does not serve, or will stop serving."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from harness.kube.catalog import CatalogEntry, builtin_groups, entry_for, history, served
from harness.kube.crds import GroupKind, crd_versions, installed_crds, known_crds
from harness.model import Cluster, Finding, Manifest, Release, Severity
from harness.model.cluster import NEWEST_MINOR
from harness.model.paths import dig_text
from harness.model.spelling import closest
from harness.rules.rule import Rule, check

NOT_SERVED = Rule(
    "api/not-served",
    Severity.ERROR,
    "The cluster does not serve this kind at this apiVersion: it was removed, comes later, or never existed.",
    "use an apiVersion that the cluster serves; .Capabilities.APIVersions.Has chooses one for each cluster",
    "apiVersion: policy/v1beta1  # on 1.25\nkind: PodDisruptionBudget",
)
DEPRECATED = Rule(
    "api/deprecated",
    Severity.WARNING,
    "The cluster serves this apiVersion, but it is deprecated and a later version removes it.",
    "move to the replacement before the cluster is upgraded: Helm can't upgrade a release of removed kinds",
    "apiVersion: policy/v1beta1  # on 1.21\nkind: PodDisruptionBudget",
)

# A beta API is deprecated three versions before its removal, but for these, which had longer.
_NOTICE = 3
_DEPRECATED_SINCE = {
    "admissionregistration.k8s.io/v1beta1": 16,
    "apiextensions.k8s.io/v1beta1": 16,
    "batch/v1beta1": 21,
    "discovery.k8s.io/v1beta1": 21,
    "extensions/v1beta1": 14,
    "policy/v1beta1": 21,
    "rbac.authorization.k8s.io/v1beta1": 17,
    "scheduling.k8s.io/v1beta1": 14,
}
_NO_SUCCESSOR = {"PodSecurityPolicy": "use Pod Security admission, which is set by labels on the namespace"}


class VersionProblem(NamedTuple):
    rule: Rule
    field: str
    message: str
    hint: str | None = None
    severity: Severity | None = None


@check(NOT_SERVED, DEPRECATED)
def served_versions(release: Release) -> Iterator[Finding]:
    for manifest in release.manifests:
        if manifest.api_version and manifest.kind and (verdict := _judge(release, manifest)):
            rule, field, message, hint, severity = verdict
            yield rule.finding(manifest, (field,), message, hint=hint, severity=severity)


def _judge(release: Release, manifest: Manifest) -> VersionProblem | None:
    defined = manifest.group, manifest.kind
    if defined in installed_crds(release):
        return _custom(release, manifest, defined)
    verdict = _builtin(release.cluster.minor, manifest.api_version, manifest.kind)
    if verdict and verdict.rule is NOT_SERVED and _is_declared(release.cluster, manifest):
        return None
    if verdict is None and defined in known_crds(release) and not _is_declared(release.cluster, manifest):
        verdict = _custom(release, manifest, defined)
        return verdict and verdict._replace(severity=Severity.WARNING)
    return verdict


def _is_declared(cluster: Cluster, manifest: Manifest) -> bool:
    if f"{manifest.api_version}/{manifest.kind}" in cluster.api_versions:
        return True
    if manifest.api_version not in cluster.api_versions:
        return False
    # Naming a group version that is served anyway brings no kind with it that the version lacks.
    known = entry_for(cluster.minor, manifest.api_version, manifest.kind)
    return bool(known) or all(
        resource.api_version != manifest.api_version for resource in served(cluster.minor)
    )


def _custom(release: Release, manifest: Manifest, defined: GroupKind) -> VersionProblem | None:
    crd = known_crds(release)[defined]
    versions = {f"{manifest.group}/{each.name}": each for each in crd_versions(crd.body) if each.served}
    if not (version := versions.get(manifest.api_version)):
        message = f"the CRD {crd.name} does not serve {manifest.api_version}"
        return VersionProblem(
            NOT_SERVED, "apiVersion", message, f"use {' or '.join(versions)}" if versions else None
        )
    if version.declaration.get("deprecated") is True:
        message = f"the CRD {crd.name} marks {manifest.api_version} as deprecated"
        return VersionProblem(
            DEPRECATED, "apiVersion", message, dig_text(version.declaration, "deprecationWarning")
        )
    return None


@lru_cache(maxsize=1024)
def _builtin(minor: int, api_version: str, kind: str) -> VersionProblem | None:
    # `/v1` is the core group too.
    entry = entry_for(minor, api_version.removeprefix("/"), kind)
    if entry and entry.on_by_default and "beta" not in api_version:
        return None
    group = api_version.rpartition("/")[0]
    # A CRD's group must hold a dot, so `app/v1` is a slip, while `example.com/v1` may be anyone's.
    if group not in builtin_groups() and "." in group:
        return None
    entries = [
        each
        for each in history(minor)
        if (each.resource.api_version, each.resource.kind) == (api_version, kind)
    ]
    if not entries:
        return _never_existed(minor, api_version, kind)
    subject, hint = f"{api_version} {kind}", _replacement(minor, api_version, kind)
    minors = sorted(each for entry in entries if entry.on_by_default for each in entry.minors)
    if minor in minors:
        removal = minors[-1] + 1
        if removal > max(minor, NEWEST_MINOR) or minor < _DEPRECATED_SINCE.get(
            api_version, removal - _NOTICE
        ):
            return None
        return VersionProblem(
            DEPRECATED, "apiVersion", f"{subject} is deprecated, and is removed in 1.{removal}", hint
        )
    return VersionProblem(NOT_SERVED, "apiVersion", f"{subject} {_why_absent(minor, entries, minors)}", hint)


def _why_absent(minor: int, entries: list[CatalogEntry], served_minors: list[int]) -> str:
    first = min(entry.minors[0] for entry in entries)
    last = max(entry.minors[-1] for entry in entries)
    if minor < first:
        return f"came with Kubernetes 1.{first}"
    if not served_minors and entries[0].resource.group in ("apps", "extensions"):
        return "was removed in Kubernetes 1.16"
    if minor > last:
        return f"was removed in Kubernetes 1.{last + 1}"
    return "is switched off by default; if the cluster switches it on, declare it with --api-versions"


def _replacement(minor: int, api_version: str, kind: str) -> str | None:
    if kind in _NO_SUCCESSOR and not any(_others(minor, api_version, kind)):
        return _NO_SUCCESSOR[kind]
    best = max(_others(minor, api_version, kind), key=_maturity, default=None)
    return best and f"use {best}, or choose for each cluster with .Capabilities.APIVersions.Has"


def _maturity(api_version: str) -> tuple[str, bool, str, bool]:
    major, _, beta = api_version.rpartition("/")[2].partition("beta")
    return major, not beta, beta, "." in api_version


def _others(minor: int, api_version: str, kind: str) -> list[str]:
    return [
        each.api_version for each in served(minor) if each.kind == kind and each.api_version != api_version
    ]


def _never_existed(minor: int, api_version: str, kind: str) -> VersionProblem | None:
    message = f"there is no {kind} in {api_version}"
    if any(each.resource.kind == kind for each in history(minor)):
        return VersionProblem(NOT_SERVED, "apiVersion", message, _replacement(minor, api_version, kind))
    group = api_version.rpartition("/")[0]
    match = closest(
        kind, {each.resource.kind for each in history(minor) if each.resource.group == group}, 0.85
    )
    if match:
        return VersionProblem(NOT_SERVED, "kind", f"{message}; did you mean {match!r}?", "correct the kind")
    # A CRD or an aggregated API may add a group version, but no kind to one that is built in.
    if group and all(each.api_version != api_version for each in served(minor)):
        return None
    return VersionProblem(NOT_SERVED, "kind", message, "write the apiVersion that this kind belongs to")
