"""The containers of one object, with their command lines."""

from harness.kube.flags import CommandLine, command_line
from harness.kube.pods import Container, custom_pod_of, pod_of
from harness.model import Manifest


def containers_of(manifest: Manifest) -> list[Container]:
    pod = pod_of(manifest) or custom_pod_of(manifest)
    return pod.containers if pod else []


def command_lines(manifest: Manifest) -> list[tuple[Container, CommandLine]]:
    return [(container, command_line(container)) for container in containers_of(manifest)]
