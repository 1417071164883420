"""Finds the Kubernetes component that reads a config document, and its version."""

import posixpath
from typing import NamedTuple

from harness.kube.embedded import EmbeddedFile, mounts_of
from harness.kube.flags import command_line
from harness.kube.images import parse_image
from harness.model import Release
from harness.model.paths import dig_text


class Component(NamedTuple):
    name: str
    group: str
    deprecated_from: dict[str, int]
    lenient_versions: tuple[str, ...]
    """In these versions it ignores an unknown field; in the others it exits."""


class ConfigReader(NamedTuple):
    minor: int | None
    """This is None if the version is unknown."""
    label: str


COMPONENTS = {
    "KubeSchedulerConfiguration": Component(
        "kube-scheduler", "kubescheduler.config.k8s.io", {"v1beta2": 25, "v1beta3": 26}, ("v1alpha1",)
    ),
    "KubeletConfiguration": Component("kubelet", "kubelet.config.k8s.io", {}, ("v1beta1",)),
}


def readers_of(file: EmbeddedFile, component: Component, release: Release) -> list[ConfigReader]:
    """Return the file's readers. A kubelet has the cluster's version, and a scheduler has its image's."""
    if component.name == "kubelet":
        return [ConfigReader(release.cluster.minor, "the kubelet")]
    readers = []
    for mount in mounts_of(file, release):
        image = parse_image(dig_text(mount.container.body, "image"))
        # Builds on Kubernetes' libraries number themselves as those do: v0.N is 1.N.
        if (
            posixpath.basename(image.repository) != component.name
            or not image.version
            or image.version.major > 1
        ):
            continue
        given = command_line(mount.container).named("config")[-1:]
        if all(not flag.known or posixpath.normpath(flag.value or "") == mount.location for flag in given):
            readers.append(ConfigReader(image.version.minor, f"{component.name} {image.tag}"))
    return list(dict.fromkeys(readers)) or [ConfigReader(None, component.name)]
