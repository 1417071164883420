"""Sorts a render as Helm does: into `crds/`, hooks and ordinary objects, each in the order of creation."""

import re
from typing import NamedTuple

from harness.gocompat.yaml import read
from harness.kube.crds import CRD_KIND
from harness.model import ChartSource, Manifest
from harness.model.paths import dig_text

HOOK = "helm.sh/hook"
DELETE_POLICY = "helm.sh/hook-delete-policy"
BEFORE_CREATION, SUCCEEDED = "before-hook-creation", "hook-succeeded"

_SOURCE_COMMENT = re.compile(r"^# Source: (.*)", re.MULTILINE)
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
# Other kinds come after these, in alphabetical order.
_KIND_ORDER = {
    kind: rank
    for rank, kind in enumerate(
        (
            *("PriorityClass", "Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange"),
            *("PodSecurityPolicy", "PodDisruptionBudget", "ServiceAccount", "Secret", "SecretList"),
            *("ConfigMap", "StorageClass", "PersistentVolume", "PersistentVolumeClaim", CRD_KIND),
            *("ClusterRole", "ClusterRoleList", "ClusterRoleBinding", "ClusterRoleBindingList", "Role"),
            *("RoleList", "RoleBinding", "RoleBindingList", "Service", "DaemonSet", "Pod"),
            *("ReplicationController", "ReplicaSet", "Deployment", "HorizontalPodAutoscaler", "StatefulSet"),
            *("Job", "CronJob", "IngressClass", "Ingress", "APIService"),
        )
    )
}


class Hook(NamedTuple):
    manifest: Manifest
    events: tuple[str, ...]
    weight: int
    name: str
    policies: tuple[str, ...]


class SortedRender(NamedTuple):
    crds: list[Manifest]
    """These objects come from the files in `crds/`, and need not be CRDs."""
    hooks: list[Hook]
    objects: list[Manifest]

    def hooks_of(self, event: str) -> list[Hook]:
        """Return an event's hooks by weight, then name, then kind. One that names it twice runs twice."""
        hooks = [hook for hook in self.hooks for each in hook.events if each == event]
        return sorted(hooks, key=lambda hook: (hook.weight, hook.name))


def sort_render(manifests: tuple[Manifest, ...], source: ChartSource | None) -> SortedRender:
    result, templated = SortedRender([], [], []), []
    for manifest in manifests:
        if not manifest.kind:
            continue
        if folder_of(manifest, source) == "crds":
            result.crds.append(manifest)
        else:
            # Helm sorts documents, so the items of a List go by the List's kind and annotations.
            templated.append((Manifest(read(manifest.text).value) if manifest.prefix else manifest, manifest))
    templated.sort(key=lambda pair: (_KIND_ORDER.get(pair[0].kind, len(_KIND_ORDER)), pair[0].kind))
    for document, manifest in templated:
        if document.hooks:
            result.hooks.append(_hook(document, manifest))
        else:
            result.objects.append(manifest)
    return result


def _hook(document: Manifest, manifest: Manifest) -> Hook:
    weight = str(document.annotations.get("helm.sh/hook-weight"))
    policies = dig_text(document.annotations, DELETE_POLICY).lower().split(",")
    return Hook(
        manifest,
        tuple(event.lower() for event in document.hooks),
        int(weight) if _INTEGER.fullmatch(weight) else 0,
        document.name,
        tuple(map(str.strip, policies)) if DELETE_POLICY in document.annotations else (BEFORE_CREATION,),
    )


def folder_of(manifest: Manifest, source: ChartSource | None = None) -> str | None:
    """Return `templates` or `crds`, by the object's file or else by the comment of `helm template`."""
    file = (manifest.file or "").removeprefix(source.label_of("") if source else "")
    if folder := _folder_in(file):
        return folder
    comment = _SOURCE_COMMENT.search(manifest.text[:1000])
    return _folder_in(comment[1]) if comment else None


def _folder_in(path: str) -> str | None:
    return "templates" if "/templates/" in f"/{path}" else "crds" if "/crds/" in f"/{path}" else None


def in_crds_folder(manifest: Manifest) -> bool:
    return manifest.kind == CRD_KIND and folder_of(manifest) == "crds"


def is_kept(manifest: Manifest) -> bool:
    """Return whether an upgrade leaves the object when it leaves the release. `Keep` is not enough."""
    return dig_text(manifest.annotations, "helm.sh/resource-policy") == "keep"
