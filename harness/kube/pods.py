"""Finds the pod template and the containers in a built-in workload."""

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


class Container(NamedTuple):
    path: FieldPath
    body: Json


class Pod(NamedTuple):
    """A Pod, or the template of a workload's pods. `path` leads to its `metadata` and `spec`."""

    owner: Manifest
    path: FieldPath
    labels: Json
    spec: Json

    @property
    def containers(self) -> list[Container]:
        """Ordinary containers, then init containers."""
        return [
            Container(path, body)
            for field in ("containers", "initContainers")
            for path, body in select(self.spec, field, "*", at=(*self.path, "spec"))
            if isinstance(body, dict)
        ]


def pod_of(manifest: Manifest) -> Pod | None:
    path = _TEMPLATE_PATHS.get(manifest.kind)
    if path is None or manifest.group not in _GROUPS:
        return None
    template = dig_map(manifest.body, *path)
    return Pod(manifest, path, dig_map(template, "metadata", "labels"), dig_map(template, "spec"))


def pods_in(manifests: Iterable[Manifest]) -> Iterator[Pod]:
    return filter(None, map(pod_of, manifests))
