"""Finds containers that the kubelet refuses to start as root."""

from collections.abc import Iterator
from typing import Any

from harness.kube.images import parse_image
from harness.kube.pods import Container, Pod
from harness.model import FieldPath, Finding, Release, Severity
from harness.model.paths import dig, dig_text
from harness.rules.index.workloads import Workloads
from harness.rules.rule import Rule, check

ROOT_USER = Rule(
    "runtime/root-user",
    Severity.ERROR,
    "A container runs as root under `runAsNonRoot`, so the kubelet never starts it. It is a warning if the "
    "user comes from a well-known image.",
    "give the container another `runAsUser`, or `runAsNonRoot: false` if it needs root",
    "securityContext: {runAsNonRoot: true}\ninitContainers:\n  - securityContext: {runAsUser: 0}",
)

# These official images set no user.
_ROOT_IMAGES = frozenset(
    f"docker.io/library/{name}"
    for name in ("alpine", "bash", "busybox", "debian", "httpd", "nginx", "node", "python", "redis", "ubuntu")
)


def security_setting(pod: Pod, container: Container, *field: str) -> tuple[FieldPath, Any]:
    """Return the path and the value of a security setting: the container's own, or else its pod's."""
    own = dig(container.body, "securityContext", *field)
    if own is not None:
        return (*container.path, "securityContext", *field), own
    return (*pod.path, "spec", "securityContext", *field), dig(pod.spec, "securityContext", *field)


@check(ROOT_USER)
def root_users(release: Release) -> Iterator[Finding]:
    for pod in release.derived(Workloads).pods:
        systems = dig(pod.spec, "os", "name"), dig(pod.spec, "nodeSelector", "kubernetes.io/os")
        for container in pod.containers:
            demand, non_root = security_setting(pod, container, "runAsNonRoot")
            if non_root is not True:
                continue
            subject = f"container {dig_text(container.body, 'name')!r}"
            refusal = "under runAsNonRoot, so the kubelet refuses to start it"
            path, user = security_setting(pod, container, "runAsUser")
            image = parse_image(dig_text(container.body, "image"))
            if "windows" in systems:
                path, name = security_setting(pod, container, "windowsOptions", "runAsUserName")
                if str(name).lower() == "containeradministrator":
                    yield ROOT_USER.finding(pod.owner, path, f"{subject} runs as {name} {refusal}")
            elif user == 0 and user is not False:
                yield ROOT_USER.finding(pod.owner, path, f"{subject} runs as user 0 {refusal}")
            elif user is None and image.full_name in _ROOT_IMAGES and not _assigns_users(release):
                message = f"{subject} has no runAsUser, and its image {image.name} runs as root {refusal}"
                yield ROOT_USER.finding(pod.owner, demand, message, severity=Severity.WARNING)


def _assigns_users(release: Release) -> bool:
    """Tell whether the cluster is OpenShift, whose admission gives each pod a user."""
    return any(name.startswith("security.openshift.io/") for name in release.cluster.api_versions)
