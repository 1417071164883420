"""Finds the pod template and the containers in a workload."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harness.model import FieldPath, Json, Manifest
from harness.model.paths import dig_map, select

_TEMPLATE = ("spec", "template")
_TEMPLATE_PATHS: dict[str, FieldPath] = {
    "Pod": (),
    "PodTemplate": ("template",),
    "CronJob": ("spec", "jobTemplate", *_TEMPLATE),
    **dict.fromkeys(
        ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job"), _TEMPLATE
    ),
}
_GROUPS = ("", "apps", "batch", "extensions")
_CUSTOM_WORKLOADS = {
    "argoproj.io": ("Rollout",),
    "apps.kruise.io": ("CloneSet", "StatefulSet", "DaemonSet"),
    "apps.openshift.io": ("DeploymentConfig",),
}


class Container(NamedTuple):
    path: FieldPath
    body: Json


class Pod(NamedTuple):
    """This is a Pod, or the template of a workload's pods. `path` leads to its `metadata` and `spec`."""

    owner: Manifest
    path: FieldPath
    labels: Json
    spec: Json

    @property
    def containers(self) -> list[Container]:
        """Return the ordinary containers, then the init containers."""
        return [
            Container(path, body)
            for field in ("containers", "initContainers")
            for path, body in select(self.spec, field, "*", at=(*self.path, "spec"))
            if isinstance(body, dict)
        ]

    @property
    def running_containers(self) -> list[Container]:
        """Return the containers that run for the pod's whole life: the ordinary ones and the sidecars."""
        return [
            container
            for container in self.containers
            if container.path[-2] == "containers" or container.body.get("restartPolicy") == "Always"
        ]


def pod_of(manifest: Manifest) -> Pod | None:
    """Return the pod or pod template of a built-in workload."""
    path = _TEMPLATE_PATHS.get(manifest.kind)
    if path is None or manifest.group not in _GROUPS:
        return None
    return _pod_at(manifest, path)


def custom_pod_of(manifest: Manifest) -> Pod | None:
    """Return the pod template of a well-known custom workload, which the API server doesn't validate."""
    if manifest.kind in _CUSTOM_WORKLOADS.get(manifest.group, ()) and dig_map(manifest.body, *_TEMPLATE):
        return _pod_at(manifest, _TEMPLATE)
    return None


def _pod_at(manifest: Manifest, path: FieldPath) -> Pod:
    template = dig_map(manifest.body, *path)
    return Pod(manifest, path, dig_map(template, "metadata", "labels"), dig_map(template, "spec"))


def pods_in(manifests: Iterable[Manifest]) -> Iterator[Pod]:
    return filter(None, map(pod_of, manifests))
